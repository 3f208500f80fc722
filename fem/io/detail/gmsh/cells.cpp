#include <hexfree/fem/io/detail/gmsh/cells.hpp>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/io/detail/gmsh/cell_geometry.hpp>
#include <hexfree/fem/io/detail/gmsh/contents.hpp>
#include <hexfree/fem/io/detail/gmsh/inner_nodes.hpp>
#include <hexfree/fem/io/detail/gmsh/nodes.hpp>
#include <hexfree/fem/io/detail/gmsh/parts.hpp>
#include <hexfree/fem/io/detail/gmsh/periodic_links.hpp>
#include <hexfree/fem/io/detail/gmsh/scanner.hpp>
#include <hexfree/fem/io/detail/gmsh/split.hpp>

namespace hexfree::detail::gmsh {
namespace {

constexpr const char* entity_names[] = {"Point", "Curve", "Surface", "Volume"};

/// An element of the highest dimension, and the first physical group that it is in.
struct Cell {
  const Element* element;
  int material_id;
};

const Node& node_of(const Contents& file, const Element& element, GlobalIndex tag) {
  const Node* node = find_node(file, tag);
  if (node == nullptr)
    refuse(file.source, "element ", element.tag, " uses node ", tag, ", which is missing from $Nodes.");
  return *node;
}

const Element* first_other_shape(const Contents& file, int dim) {
  for (const Element& element : file.elements)
    if (element.type->dim() == dim && !element.type->is_tensor_product()) return &element;
  return nullptr;
}

[[noreturn]] void refuse_shape(const Contents& file, const Element& element) {
  const bool is_2d = element.type->dim() == 2;
  const char* in_gmsh =
      is_2d
          ? " Gmsh makes only quadrilaterals with Mesh.RecombineAll = 1 and Mesh.SubdivisionAlgorithm = 1. If this is "
            "the skin of a volume, define a Physical Volume."
          : " Gmsh makes an all-hex mesh with Mesh.SubdivisionAlgorithm = 2, or from transfinite or extruded volumes "
            "with Recombine.";
  refuse(file.source, "element ", element.tag, " is a ", element.type->shape_name(),
         is_2d ? ", but cells in 2D must be quadrilaterals." : ", but cells in 3D must be hexahedra.",
         " The option split of read_mesh (--split in hexfree-solve) cuts ",
         is_2d ? "triangles" : "tetrahedra and prisms, but no pyramids,", " into such cells.",
         file.is_exodus ? "" : in_gmsh);
}

/// A piece of a partitioned mesh has false boundaries, and would give a plausible wrong answer.
void check_partitions(const Contents& file, int dim) {
  std::set<int> present = file.owning_partitions[dim];
  const Entity* last = nullptr;
  for (const Element& element : file.elements) {
    const Entity* entity = element.type->dim() == dim ? file.entity_of(element) : nullptr;
    if (entity != nullptr && entity != last && entity->partitions.size() == 1)
      present.insert(entity->partitions.front());
    last = entity;
  }
  // Format 2 does not state the count. A piece names other partitions, or has gaps where their nodes would be.
  GlobalIndex count = file.partition_count;
  if (file.version == 2 && present.size() == 1) {
    const bool has_gaps = file.nodes.back().tag > static_cast<GlobalIndex>(file.nodes.size());
    if (has_gaps || file.named_partitions.size() > 1) count = std::max(*file.named_partitions.rbegin(), 2);
  }
  // A partitioner may leave partitions empty, and then no entity lies in them.
  bool lacks_some = present.size() < 2;
  for (const auto& [tag, entity] : file.entities[dim - 1])
    for (const int partition : entity.partitions) lacks_some = lacks_some || !present.contains(partition);
  if (count > 1 && static_cast<GlobalIndex>(present.size()) < count && lacks_some)
    refuse(file.source, "this is one piece of a partitioned mesh: it holds ", present.size(), " of at least ", count,
           " partitions. Save the whole mesh in one file (Mesh.PartitionSplitMeshFiles = 0); hexfree partitions it "
           "itself.");
}

void check_flat(const Contents& file, int dim, const std::vector<Cell>& cells) {
  if (dim == 3) return;
  Box box;
  for (const Cell& cell : cells)
    for (const GlobalIndex tag : file.nodes_of(*cell.element)) box.add(node_of(file, *cell.element, tag));
  for (int d = dim; d < 3; ++d) {
    if (box.agree(box.low[d], box.high[d], 1e-7)) continue;  // Such a slope changes lengths by 1e-14.
    refuse(file.source,
           dim == 2 ? join("the ", cells.front().element->type->shape_name(),
                           "s form a surface that does not lie in a plane of constant z")
                    : "the lines form a curve that is not parallel to the x axis",
           ": ", "xyz"[d], " runs from ", box.low[d], " to ", box.high[d], ".",
           file.is_exodus ? " Turn a flat mesh into the xy plane."
                          : join(" If they bound a ", entity_names[dim + 1], ", define a Physical ",
                                 entity_names[dim + 1], " and mesh it with gmsh -", dim + 1, "."));
  }
}

/// Once any physical group exists, Gmsh saves only the elements in groups. A flat face of a volume looks like a 2D
/// mesh.
void check_no_entity_above(const Contents& file, int dim) {
  for (int above = 3; above > dim; --above)
    if (!file.entities[above].empty())
      refuse(file.source, "the model has a ", entity_names[above], ", but the file has elements of dimension ", dim,
             " at most. Define a Physical ", entity_names[above], " and mesh it with gmsh -", above, ".");
}

std::vector<Cell> listed_cells(const Contents& file, int dim) {
  std::vector<Cell> cells;
  for (const Element& element : file.elements) {
    if (element.type->dim() != dim) continue;
    const auto groups = file.groups_of(element);
    cells.push_back({&element, groups.empty() ? 0 : groups.front()});
  }
  return cells;
}

/// Format 2 lists an element once for each of its groups, under a new tag and perhaps reversed.
std::vector<Cell> distinct_cells(const Contents& file, int dim) {
  std::vector<Cell> cells = listed_cells(file, dim);
  std::vector<GlobalIndex> sorted_nodes;
  std::vector<std::size_t> starts{0};
  for (const Cell& cell : cells) {
    const auto nodes = file.nodes_of(*cell.element);
    const auto first = sorted_nodes.insert(sorted_nodes.end(), nodes.begin(), nodes.end());
    std::sort(first, sorted_nodes.end());
    starts.push_back(sorted_nodes.size());
  }
  const auto before = [&](std::size_t a, std::size_t b) {
    const GlobalIndex* nodes = sorted_nodes.data();
    return std::lexicographical_compare(nodes + starts[a], nodes + starts[a + 1], nodes + starts[b],
                                        nodes + starts[b + 1]);
  };
  std::vector<std::size_t> order(cells.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), before);
  for (std::size_t i = 1; i < order.size(); ++i)
    if (!before(order[i - 1], order[i])) cells[order[i]].element = nullptr;
  std::erase_if(cells, [](const Cell& cell) { return cell.element == nullptr; });
  return cells;
}

template <int dim>
void add_cells(const Contents& file, const std::vector<Cell>& cells, CellList<dim>& list) {
  for (const Cell& cell : cells) list.geometry_degree = std::max(list.geometry_degree, cell.element->type->order);
  const std::size_t numbers = cells.size() * power(list.geometry_degree + 1, dim) * dim;
  require_host_bytes("read_gmsh", join("the geometry of ", file.source), static_cast<double>(numbers) * sizeof(double));
  reserve_huge(list.nodes, numbers);

  constexpr int file_corner[] = {0, 1, 3, 2, 4, 5, 7, 6};  // Gmsh goes around a face.
  std::map<const ElementType*, CellGeometry> geometries;
  std::vector<double> coordinates;
  for (const Cell& cell : cells) {
    const Element& element = *cell.element;
    const auto nodes = file.nodes_of(element);
    list.tags.push_back(element.tag);
    list.material_ids.push_back(cell.material_id);
    for (int corner = 0; corner < 1 << dim; ++corner) list.vertices.push_back(nodes[file_corner[corner]]);
    coordinates.clear();
    for (const GlobalIndex tag : nodes)
      std::copy_n(node_of(file, element, tag).x.begin(), dim, std::back_inserter(coordinates));
    geometries.try_emplace(element.type, *element.type, list.geometry_degree)
        .first->second.append(coordinates, list.nodes);
  }
}

template <int dim>
void add_faces(const Contents& file, CellList<dim>& list) {
  const auto is_face = [](const Element& element) {
    return element.type->dim() == dim - 1 && element.type->is_tensor_product();
  };
  std::size_t count = 0;
  for (const Element& element : file.elements) count += is_face(element) ? file.groups_of(element).size() : 0;
  require_host_bytes("read_gmsh", join("the boundary of ", file.source),
                     static_cast<double>(count) * sizeof(TaggedFace<dim>));
  list.faces.reserve(count);

  for (const Element& element : file.elements) {
    if (!is_face(element)) continue;
    TaggedFace<dim> face{};
    std::copy_n(file.nodes_of(element).begin(), face.vertices.size(), face.vertices.begin());
    for (const int group : file.groups_of(element)) list.faces.push_back({face.vertices, group});
  }
}

template <int dim>
CellList<dim> make_list(const Contents& file, const std::vector<Cell>& cells) {
  CellList<dim> list;
  list.source = file.source;
  add_cells(file, cells, list);
  add_faces(file, list);
  for (const PhysicalGroup& group : file.names)
    for (const int group_dim : {dim, dim - 1})
      if (group.dim == group_dim || group.dim == -1) list.groups.push_back({group_dim, group.id, group.name});
  return list;
}

std::vector<const Element*> elements_of(const std::vector<Cell>& cells) {
  std::vector<const Element*> elements(cells.size());
  std::transform(cells.begin(), cells.end(), elements.begin(), [](const Cell& cell) { return cell.element; });
  return elements;
}

}  // namespace

Cells make_cells(Contents file, Simplices simplices) {
  int dim = 0;
  for (const Element& element : file.elements) dim = std::max(dim, element.type->dim());
  if (dim == 0)
    refuse(file.source,
           "the file has no cells: no line, quadrilateral or hexahedral element. Mesh the model, and put its domain in "
           "a physical group.");
  const Element* other_shape = first_other_shape(file, dim);
  const bool splits = other_shape != nullptr;
  if (splits && simplices == Simplices::refused) refuse_shape(file, *other_shape);
  index_nodes(file);
  for (const Element& element : file.elements)
    for (const GlobalIndex tag : file.nodes_of(element)) node_of(file, element, tag);
  check_partitions(file, dim);
  std::vector<Cell> cells = distinct_cells(file, dim);
  check_flat(file, dim, cells);
  check_no_entity_above(file, dim);
  if (splits) {
    file = split_elements(file, elements_of(cells));
    index_nodes(file);
    cells = listed_cells(file, dim);
  }

  Cells result;
  result.has_periodic_section = !file.periodic.empty();
  if (dim == 1) result.list = make_list<1>(file, cells);
  if (dim == 2) result.list = make_list<2>(file, cells);
  if (dim == 3) result.list = make_list<3>(file, cells);
  result.periodic = periodic_boundaries(file, dim);
  const std::vector<const Element*> elements = elements_of(cells);
  // The pieces of different elements never share the nodes between their vertices.
  if (!splits) result.unshared = describe_unshared_face_nodes(file, elements);
  result.parts = parts_of(file, elements);
  result.untagged_id = file.untagged_id;
  result.notes = file.notes;
  return result;
}

Cells parse_cells(std::string_view bytes, std::string_view source) {
  return make_cells(parse(bytes, source), Simplices::refused);
}

std::string read_bytes(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  if (failure) refuse(path, "the file cannot be opened: ", failure.message(), ".");
  if (fs::is_directory(status)) refuse(path, "this is a directory, not a mesh file.");
  if (!fs::is_regular_file(status) && !fs::is_fifo(status)) refuse(path, "this is not a file.");
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path, "the file cannot be opened: ", std::generic_category().message(errno), ".");

  std::string bytes;
  if (const auto size = fs::file_size(path, failure); !failure) {
    require_host_bytes("read_gmsh", path, static_cast<double>(size));
    bytes.reserve(size);
  }
  std::vector<char> piece(std::size_t{1} << 16);
  while (file.read(piece.data(), static_cast<std::streamsize>(piece.size())).gcount() > 0)
    bytes.append(piece.data(), file.gcount());
  if (file.bad()) refuse(path, "reading failed after ", bytes.size(), " bytes.");
  return bytes;
}

}  // namespace hexfree::detail::gmsh
