#include <hexfree/fem/io/detail/gmsh/contents.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/foreign_formats.hpp>
#include <hexfree/fem/io/detail/gmsh/scanner.hpp>

namespace hexfree::detail::gmsh {
namespace {

constexpr const char* save_again = "Gmsh converts it: gmsh old.msh -save -format msh41 -o new.msh";

class Parser {
 public:
  Parser(std::string_view bytes, std::string_view source) : in_(bytes, source) { file_.source = source; }

  Contents run() && {
    while (const auto name = in_.open_section()) {
      if (read_section(*name))
        in_.close_section();
      else
        in_.skip_section();
    }
    if (file_.version == 0)
      refuse(file_.source, "this is not a Gmsh mesh: it has no $MeshFormat section. ",
             "From a .geo script, gmsh -3 (or -2) makes the .msh file. ",
             "meshio converts many other formats: meshio convert --output-format gmsh22 FILE converted.msh");
    return std::move(file_);
  }

 private:
  /// Returns false for a section that does not describe the mesh.
  bool read_section(std::string_view name) {
    if (name == "MeshFormat") {
      read_format();
    } else if (name == "NOD") {
      in_.fail("format version 1 cannot be read, only 2.0 to 2.2 and 4.1. ", save_again);
    } else if (name == "PhysicalNames") {
      read_names();
    } else if (name == "Entities" || name == "PartitionedEntities") {
      if (version() == 2) return false;
      read_entities(name == "PartitionedEntities");
    } else if (name == "Nodes" || name == "ParametricNodes") {
      version() == 2 ? read_node_list(name == "ParametricNodes") : read_node_blocks();
    } else if (name == "Elements") {
      version() == 2 ? read_element_list() : read_element_blocks();
    } else if (name == "Periodic") {
      read_periodic();
    } else {
      return false;
    }
    return true;
  }

  int version() const {
    if (file_.version == 0) in_.fail("no $MeshFormat section comes before this one, so the format is not known.");
    return file_.version;
  }

  void read_format() {
    const std::string_view written = in_.word("the format version");
    std::string_view number = written;
    while (number.size() > 3 && number.back() == '0') number.remove_suffix(1);
    const int major = number == "4.1"                                                          ? 4
                      : number == "2" || number == "2.0" || number == "2.1" || number == "2.2" ? 2
                                                                                               : 0;
    if (major == 0)
      in_.fail("format version ", excerpt(written), " cannot be read, only 2.0 to 2.2 and 4.1. ", save_again);
    if (!file_.elements.empty() && major != file_.version)
      in_.fail("a second $MeshFormat section changes the format version.");
    file_.version = major;

    const int file_type = in_.integer("the file type");
    if (file_type != 0 && file_type != 1)
      in_.fail("the file type is ", file_type, ", but it must be 0 (ASCII) or 1 (binary).");
    const int data_size = in_.integer("the data size");
    binary_ = file_type == 1;
    if (!binary_) return in_.read_as_text();
    if (data_size != 8 && !(major == 4 && data_size == 4))
      in_.fail("binary data of size ", data_size, " cannot be read. Save the file as ASCII.");
    in_.read_byte_order(major == 4 ? data_size : 4);
  }

  int read_dimension() {
    const int dim = in_.integer("a dimension");
    if (dim < 0 || dim > 3) in_.fail("a dimension is ", dim, ", but it must be 0 to 3.");
    return dim;
  }

  /// A minus sign marks a reversed entity in a group, or a ghost in a partition.
  int read_unsigned_tag(const char* what) {
    const int tag = in_.integer(what);
    if (tag == std::numeric_limits<int>::min()) in_.fail(what, " is ", tag, ", which is out of range.");
    return tag < 0 ? -tag : tag;
  }

  std::vector<int> read_tags(const char* what) {
    std::vector<int> tags(in_.count("the number of tags", 1));
    for (int& tag : tags) tag = read_unsigned_tag(what);
    return tags;
  }

  void read_names() {
    for (auto left = in_.count("the number of physical names", 2); left > 0; --left) {
      PhysicalGroup group{-1, read_unsigned_tag("a physical group"), {}};
      if (!in_.next_is('"')) {  // Format 2.0 gives no dimension.
        group.dim = group.id;
        group.id = read_unsigned_tag("a physical group");
      }
      std::string_view name = in_.rest_of_line();
      if (name.size() >= 2 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
      group.name = name;
      if (!name.empty()) file_.names.push_back(std::move(group));
    }
  }

  void read_entities(bool partitioned) {
    in_.begin_data();
    if (partitioned) {
      file_.partition_count = in_.natural("the number of partitions");
      for (auto left = 2 * in_.count("the number of ghost entities", 2); left > 0; --left)
        in_.integer("a ghost entity");
    }
    std::array<GlobalIndex, 4> counts{};
    for (GlobalIndex& count : counts) count = in_.count("the number of entities", 5);
    for (int dim = 0; dim <= 3; ++dim)
      for (GlobalIndex i = 0; i < counts[dim]; ++i) read_entity(dim, partitioned);
  }

  void read_entity(int dim, bool partitioned) {
    Entity& entity = file_.entities[dim][in_.integer("an entity tag")];
    bool is_cut = false;
    if (partitioned) {
      const int parent_dim = in_.integer("the dimension of a parent entity");
      const int parent = in_.integer("a parent entity");
      is_cut = parent_dim > dim;
      if (parent_dim == dim) entity.parent = parent;
      entity.partitions = read_tags("a partition");
    }
    in_.skip_reals(dim == 0 ? 3 : 6);
    entity.groups = read_tags("a physical group");
    if (is_cut) entity.groups.clear();  // A cut between partitions lists the groups of the entity that it cuts.
    if (dim > 0) read_tags("a bounding entity");
  }

  void read_position(Node& node) {
    for (double& x : node.x) x = in_.real("a coordinate");
  }

  void read_node_list(bool parametric) {
    const GlobalIndex count = in_.count("the number of nodes", 4);
    in_.begin_data();
    for (GlobalIndex i = 0; i < count; ++i) {
      Node& node = file_.nodes.emplace_back(Node{in_.natural("a node tag"), {}});
      const std::size_t start = in_.mark();
      read_position(node);
      if (parametric) {
        const int dim = read_dimension();
        in_.integer("an entity tag");
        in_.skip_reals(dim == 3 ? 0 : dim);
      }
      in_.end_record(start, "a node");
    }
  }

  /// The header of $Nodes and $Elements in format 4. Returns the number of blocks. Their own counts are the ones
  /// that matter, and some programs write a total that differs.
  GlobalIndex read_block_count(const char* total) {
    in_.begin_data();
    const GlobalIndex blocks = in_.count("the number of blocks", 4);
    in_.count(total, 2);
    in_.skip_naturals(2);  // The least and the greatest tag.
    return blocks;
  }

  void read_node_blocks() {
    for (auto blocks = read_block_count("the number of nodes"); blocks > 0; --blocks) {
      const int dim = read_dimension();
      in_.integer("an entity tag");
      const bool parametric = in_.integer("the parametric flag") != 0;
      const std::size_t first = file_.nodes.size();
      for (auto left = in_.count("the number of nodes", 4); left > 0; --left)
        file_.nodes.push_back({in_.natural("a node tag"), {}});
      for (std::size_t i = first; i < file_.nodes.size(); ++i) {
        read_position(file_.nodes[i]);
        const std::size_t start = in_.mark();
        if (parametric) in_.skip_reals(dim);
        in_.end_record(start, "a node");
      }
    }
  }

  const ElementType& read_type() {
    const int number = in_.integer("an element type");
    const ElementType* type = find_element_type(number);
    if (type == nullptr)
      in_.fail("element type ", number, " is not known. Cells must be lines, quadrilaterals or hexahedra.");
    return *type;
  }

  /// Where an element belongs.
  struct Labels {
    int entity = 0;
    int group = 0;
  };

  void read_element_nodes(GlobalIndex tag, const ElementType& type, Labels labels, std::size_t start) {
    file_.elements.push_back({tag, &type, file_.element_nodes.size(), labels.entity, labels.group});
    for (int i = 0; i < type.nodes; ++i) file_.element_nodes.push_back(in_.natural("a node tag"));
    in_.end_record(start, "an element of its type");
  }

  /// The tags of format 2 are the physical group, the entity, a count of partitions, the owning partition and the
  /// partitions of ghosts. Any number of them may be there.
  Labels read_element_tags(const ElementType& type, GlobalIndex count) {
    Labels labels;
    int partitions = 0;
    for (GlobalIndex i = 0; i < count; ++i) {
      const int tag = read_unsigned_tag("a tag of an element");
      if (i == 0) labels.group = tag;
      if (i == 1) labels.entity = tag;
      if (i == 2) partitions = tag;
      if (i < 3 || partitions != count - 3 || tag == 0) continue;
      file_.named_partitions.insert(tag);
      if (i == 3) file_.owning_partitions[type.dim()].insert(tag);
    }
    return labels;
  }

  void read_element_list() {
    GlobalIndex left = in_.count("the number of elements", 2);
    in_.begin_data();
    for (; left > 0 && !binary_; --left) {
      const GlobalIndex tag = in_.natural("an element tag");
      const std::size_t start = in_.mark();
      const ElementType& type = read_type();
      read_element_nodes(tag, type, read_element_tags(type, in_.count("the number of tags", 1)), start);
    }
    while (left > 0) {  // Binary elements come in runs of one type.
      const ElementType& type = read_type();
      const GlobalIndex run = in_.count("the number of elements", 1 + type.nodes);
      if (run > left) in_.fail("a run of ", run, " elements follows, but the section's count leaves ", left, ".");
      const GlobalIndex tags = in_.count("the number of tags", 1);
      for (GlobalIndex i = 0; i < run; ++i) {
        const GlobalIndex tag = in_.natural("an element tag");
        read_element_nodes(tag, type, read_element_tags(type, tags), in_.mark());
      }
      left -= run;
    }
  }

  void read_element_blocks() {
    for (auto blocks = read_block_count("the number of elements"); blocks > 0; --blocks) {
      read_dimension();
      const int entity = in_.integer("an entity tag");
      const ElementType& type = read_type();
      for (auto left = in_.count("the number of elements", 1 + type.nodes); left > 0; --left) {
        const GlobalIndex tag = in_.natural("an element tag");
        read_element_nodes(tag, type, {.entity = entity}, in_.mark());
      }
    }
  }

  void read_periodic() {
    if (version() == 4) in_.begin_data();  // Format 2 keeps this section in text.
    for (auto links = in_.count("the number of periodic links", 4); links > 0; --links) {
      EntityLink& link = file_.periodic.emplace_back();
      link.dim = read_dimension();
      link.image = in_.integer("an entity tag");
      link.source = in_.integer("an entity tag");
      link.affine.resize(version() == 4 ? in_.count("the size of an affine map", 1) : in_.accept("Affine") ? 16 : 0);
      for (double& entry : link.affine) entry = in_.real("an entry of an affine map");
      for (auto left = in_.count("the number of periodic nodes", 2); left > 0; --left) {
        const GlobalIndex image = in_.natural("a node tag");
        link.nodes.vertices.emplace_back(in_.natural("a node tag"), image);
      }
    }
  }

  Scanner in_;
  Contents file_;
  bool binary_ = false;
};

}  // namespace

Contents parse(std::string_view bytes, std::string_view source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  if (bytes.empty()) refuse(source, "the file is empty.");
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    refuse(source, "the file is in UTF-16, which is not a Gmsh format. Save it as UTF-8.");
  if (bytes.starts_with("\x1F\x8B")) refuse(source, "the file is compressed, not a Gmsh mesh. Unpack it with gunzip.");
  // Other formats have lines that start with $ too, so they must not reach the parser.
  if (bytes.find("$MeshFormat") == std::string_view::npos)
    if (const std::string foreign = describe_foreign_file(bytes, source); !foreign.empty()) refuse(source, foreign);
  return Parser(bytes, source).run();
}

}  // namespace hexfree::detail::gmsh
