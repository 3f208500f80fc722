#include <hexfree/fem/io/detail/exodus/exodus.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/fem/io/detail/exodus/block_types.hpp>
#include <hexfree/fem/io/detail/exodus/boundary_sides.hpp>
#include <hexfree/fem/io/detail/exodus/netcdf_file.hpp>
#include <hexfree/fem/io/detail/gmsh/scanner.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail::exodus {
namespace {

/// A block, a side set or a node set.
struct Group {
  const char* kind;
  std::size_t number;  // From 1. It ends the names of the group's dimensions and variables.
  int id;
  std::string name;

  std::string own(const char* stem) const { return join(stem, number); }
  std::string describe() const { return join(kind, " ", id, name.empty() ? "" : join(" (\"", name, "\")")); }
};

struct Block {
  Group group;
  std::size_t first;  // Among the file's elements.
  std::size_t size;
  std::size_t width;  // The nodes of an element.
  std::string type_name;
  int dim;
  std::optional<BlockType> type{};  // None if the block is left out.
  std::size_t first_cell = 0;       // In Contents::elements.
};

/// An entry of a side set.
struct Side {
  const Block* block;
  std::size_t element;  // In the block.
  int number;
};

class Reader {
 public:
  Reader(std::string bytes, std::string_view source) : in_(std::move(bytes), source) {
    out_.source = source;
    out_.version = 2;
    out_.is_exodus = true;
  }

  gmsh::Contents run() && {
    space_dim_ = in_.count("num_dim");
    if (space_dim_ == 0)
      in_.fail(
          "this is a netCDF or HDF5 file, but no Exodus II mesh: it has no dimension num_dim. meshio converts many ",
          "other formats: meshio convert --output-format gmsh22 FILE converted.msh");
    if (space_dim_ > 3) in_.fail("num_dim is ", space_dim_, ", but must be 2 or 3.");
    if (in_.count("num_elems_global") > in_.count("num_elem"))
      in_.fail("this is one piece of a decomposed mesh: it holds ", in_.count("num_elem"), " of ",
               in_.count("num_elems_global"),
               " elements. Join the pieces with epu; hexfree partitions the mesh itself.");
    list_blocks();
    read_nodes();
    read_blocks();
    read_side_sets();
    read_node_sets();
    find_surface_sets(out_, cell_types_);
    return std::move(out_);
  }

 private:
  std::vector<Group> groups(const char* kind, const char* dimension, const std::string& prefix) {
    constexpr int lowest_id = -(1 << 30);  // Those below are the ids of parts, and netCDF's mark of an unwritten entry.
    const std::size_t count = in_.count(dimension);
    const std::vector<int> ids = in_.read<int>(prefix + "_prop1", count);
    const std::vector<std::string> names = in_.names(prefix + "_names", count);
    std::vector<Group> result;
    result.reserve(count);
    std::set<int> taken;
    for (std::size_t k = 0; k < count; ++k) {
      if (ids[k] < lowest_id) in_.fail(kind, " number ", k + 1, " has the id ", ids[k], ", or none was written.");
      if (!taken.insert(ids[k]).second)
        out_.notes.push_back(join("more than one ", kind, " has the id ", ids[k], ", which cannot tell them apart."));
      result.push_back({kind, k + 1, ids[k], names[k]});
    }
    return result;
  }

  void list_blocks() {
    std::size_t elements = 0;
    for (const Group& group : groups("block", "num_el_blk", "eb")) {
      const std::size_t size = in_.count(group.own("num_el_in_blk"));
      if (size == 0) continue;
      const std::size_t width = in_.count(group.own("num_nod_per_el"));
      if (!in_.has(group.own("connect")))
        in_.fail(group.describe(), " does not list the nodes of its elements in ", group.own("connect"), ".");
      const std::string name = in_.attribute(group.own("connect"), "elem_type");
      const int dim = dimension_of(name, static_cast<int>(width), static_cast<int>(space_dim_));
      blocks_.push_back({group, elements, size, width, name, dim});
      if (dim < 0) refuse_type(blocks_.back());
      dim_ = std::max(dim_, dim);
      elements += size;
    }
    if (elements != in_.count("num_elem"))
      in_.fail("num_elem is ", in_.count("num_elem"), ", but the blocks have ", elements, " elements.");
    if (elements == 0) in_.fail("the file has no elements.");
    if (dim_ > static_cast<int>(space_dim_))
      in_.fail("num_dim is ", space_dim_, ", but it has elements of dimension ", dim_, ".");
  }

  [[noreturn]] void refuse_type(const Block& block) const {
    in_.fail(block.group.describe(), " has elements of the type ", gmsh::excerpt(block.type_name), " with ",
             block.width,
             " nodes, which cannot be read. Cells must be quadrilaterals or hexahedra of order 1 or 2, or with the ",
             "option split, triangles, tetrahedra or wedges.");
  }

  void read_nodes() {
    const std::size_t count = in_.count("num_nodes");
    const bool in_one_variable = in_.has("coord");
    std::vector<double> all = in_.read<double>("coord", in_one_variable ? space_dim_ * count : 0);
    for (std::size_t d = 0; d < space_dim_ && !in_one_variable; ++d) {
      const std::vector<double> some = in_.read<double>(join("coord", "xyz"[d]), count);
      all.insert(all.end(), some.begin(), some.end());
    }
    require_host_bytes("read_mesh", join("the nodes of ", out_.source),
                       static_cast<double>(count * sizeof(gmsh::Node)));
    out_.nodes.resize(count);
    for (std::size_t k = 0; k < all.size(); ++k) {
      constexpr double unwritten = 9e36;  // netCDF gives 9.97e36 for an entry that was never written.
      if (!(std::abs(all[k]) < unwritten))
        in_.fail("node ", k % count + 1, " has a coordinate that is not finite, or that was never written.");
      out_.nodes[k % count].tag = static_cast<GlobalIndex>(k % count + 1);
      out_.nodes[k % count].x[k / count] = all[k];
    }
  }

  GlobalIndex checked_node(const Group& group, long long node) const {
    if (node < 1 || node > std::ssize(out_.nodes))
      in_.fail(group.describe(), " uses node ", node, ", but the file has the nodes 1 to ", out_.nodes.size(), ".");
    return node;
  }

  void read_blocks() {
    // The numbers that the mesh generator shows.
    const std::vector<long long> tags =
        in_.read<long long>("elem_num_map", in_.has("elem_num_map") ? in_.count("num_elem") : 0);
    for (Block& block : blocks_) {
      if (block.dim < dim_) {
        out_.notes.push_back(join(block.group.describe(), " is left out, since its elements of the type ",
                                  gmsh::excerpt(block.type_name), " have a lower dimension than the cells."));
        continue;
      }
      block.type = block_type(block.type_name, static_cast<int>(block.width), static_cast<int>(space_dim_));
      if (!block.type) refuse_type(block);
      const std::vector<long long> nodes = in_.read<long long>(block.group.own("connect"), block.size * block.width);
      block.first_cell = out_.elements.size();
      for (std::size_t k = 0; k < block.size; ++k) {
        const auto tag = tags.empty() ? static_cast<GlobalIndex>(block.first + k + 1) : tags[block.first + k];
        out_.elements.push_back({tag, block.type->type, out_.element_nodes.size(), 0, block.group.id});
        for (const int place : block.type->nodes)
          out_.element_nodes.push_back(checked_node(block.group, nodes[k * block.width + place]));
      }
      cell_types_.resize(out_.elements.size(), &*block.type);
      refuse_order_of_vtk(block);
      if (!block.group.name.empty()) out_.names.push_back({dim_, block.group.id, block.group.name});
    }
  }

  /// VTK lists the middles of the upper edges where Exodus has those of the upright ones.
  void refuse_order_of_vtk(const Block& block) const {
    const gmsh::Element& first = out_.elements[block.first_cell];
    if (first.type->shape != gmsh::Shape::hexahedron || first.type->order != 2) return;
    const auto x = [&](int node) { return out_.nodes[out_.nodes_of(first)[node] - 1].x; };
    const auto distance_to_middle = [&](int a, int b) {
      return distance(difference(x(10), x(a)), difference(x(b), x(10)));
    };
    if (distance_to_middle(4, 5) < 0.2 * distance_to_middle(0, 4))
      in_.fail(block.group.describe(),
               " lists the nodes of its quadratic hexahedra in the order of VTK, as meshio writes ",
               "them, and not in that of Exodus. Save the mesh in Gmsh's format, or with HEX8 cells.");
  }

  std::vector<Side> sides_of(const Group& set) const {
    const std::size_t count = in_.count(set.own("num_side_ss"));
    const std::vector<long long> elements = in_.read<long long>(set.own("elem_ss"), count);
    const std::vector<int> numbers = in_.read<int>(set.own("side_ss"), count);
    const std::size_t all = blocks_.back().first + blocks_.back().size;
    std::vector<Side> sides;
    for (std::size_t k = 0; k < count; ++k) {
      if (elements[k] < 1 || static_cast<std::size_t>(elements[k]) > all)
        in_.fail(set.describe(), " uses element ", elements[k], ", but the file has the elements 1 to ", all, ".");
      const auto element = static_cast<std::size_t>(elements[k] - 1);
      const Block& block = *std::partition_point(
          blocks_.begin(), blocks_.end(), [&](const Block& other) { return other.first + other.size <= element; });
      sides.push_back({&block, element - block.first, numbers[k]});
    }
    return sides;
  }

  /// Exodus counts the edges of a plain triangle among three coordinates from 3, as those of a shell. Some programs
  /// count them from 1 there too. Side sets lie mostly on the boundary, which tells the two apart.
  bool triangles_count_from_one(const std::vector<std::vector<Side>>& sets) const {
    std::vector<Side> sides;
    for (const std::vector<Side>& set : sets)
      std::copy_if(set.begin(), set.end(), std::back_inserter(sides),
                   [](const Side& side) { return is_plain_triangle(*side.block); });
    if (sides.empty() || std::any_of(sides.begin(), sides.end(), [](const Side& side) { return side.number > 3; }))
      return false;
    const std::set<CellSide> boundary = boundary_sides(out_, cell_types_, std::vector(out_.nodes.size() + 1, true));
    const auto on_boundary = [&](int first) {
      return std::count_if(sides.begin(), sides.end(), [&](const Side& side) {
        return side.number >= first && boundary.contains({side.block->first_cell + side.element, side.number - first});
      });
    };
    return 2 * on_boundary(1) > std::ssize(sides) && on_boundary(1) > on_boundary(3);
  }

  static bool is_plain_triangle(const Block& block) {
    return block.type && block.type->is_shell && block.type->type->shape == gmsh::Shape::triangle &&
           block.type_name.find_first_of("Ss") == std::string::npos;
  }

  void read_side_sets() {
    const std::vector<Group> sets = groups("side set", "num_side_sets", "ss");
    std::vector<std::vector<Side>> sides(sets.size());
    std::transform(sets.begin(), sets.end(), sides.begin(), [&](const Group& set) { return sides_of(set); });
    const bool from_one = triangles_count_from_one(sides);
    for (std::size_t k = 0; k < sets.size(); ++k) {
      std::size_t left_out = 0;
      for (const Side& side : sides[k])
        left_out += add_face(sets[k], side, from_one && is_plain_triangle(*side.block)) ? 0 : 1;
      if (left_out > 0)
        out_.notes.push_back(join(sets[k].describe(), " has ", left_out, " sides that are left out. They are the ",
                                  "surfaces of shells, or belong to a block that is left out."));
      if (!sets[k].name.empty()) out_.names.push_back({dim_ - 1, sets[k].id, sets[k].name});
    }
    // libMesh and MOOSE count their side sets from 0.
    if (std::any_of(sets.begin(), sets.end(), [](const Group& set) { return set.id == 0; }))
      for (const Group& set : sets) out_.untagged_id = std::min(out_.untagged_id, set.id - 1);
  }

  /// Returns false for a side that is no face of a cell.
  bool add_face(const Group& set, const Side& side, bool counts_from_one) {
    if (!side.block->type) return false;
    const BlockType& type = *side.block->type;
    const gmsh::Element cell = out_.elements[side.block->first_cell + side.element];
    const int first = type.is_shell && !counts_from_one ? 3 : 1;
    const int last = first + static_cast<int>(type.sides.size()) - 1;
    if (side.number < 1 || side.number > last)
      in_.fail(set.describe(), " names side ", side.number, " of element ", cell.tag, ", which has the sides 1 to ",
               last, ".");
    if (side.number < first) return false;
    out_.elements.push_back(
        element_of_side(out_, type, {side.block->first_cell + side.element, side.number - first}, set.id));
    return true;
  }

  void read_node_sets() {
    for (const Group& set : groups("node set", "num_node_sets", "ns")) {
      std::vector<GlobalIndex> nodes;
      for (const long long node : in_.read<long long>(set.own("node_ns"), in_.count(set.own("num_nod_ns"))))
        nodes.push_back(checked_node(set, node));
      out_.node_sets.push_back({set.id, set.name, sorted_distinct(std::move(nodes))});
    }
  }

  NetcdfFile in_;
  gmsh::Contents out_;
  std::size_t space_dim_ = 0;
  int dim_ = 0;  // Of the cells.
  std::vector<Block> blocks_;
  std::vector<const BlockType*> cell_types_;  // [cell]
};

}  // namespace

gmsh::Contents parse(std::string bytes, std::string_view source) { return Reader(std::move(bytes), source).run(); }

}  // namespace hexfree::detail::exodus
