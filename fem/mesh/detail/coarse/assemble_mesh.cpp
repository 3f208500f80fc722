#include <hexfree/fem/mesh/detail/coarse/assemble_mesh.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/mesh/detail/coarse/curve_order.hpp>
#include <hexfree/fem/mesh/detail/coarse/face_labels.hpp>
#include <hexfree/fem/mesh/detail/coarse/periodic_faces.hpp>
#include <hexfree/fem/mesh/detail/data/jacobian_check.hpp>

namespace hexfree::detail {
namespace {

/// Coarse cells on their way to a mesh.
struct NamedTrees {
  Trees trees;
  std::vector<GlobalIndex> tags;
  std::string prefix{};  // Of messages.

  std::string name(GlobalIndex tree) const { return join(prefix, "cell ", tags[tree - trees.first]); }
};

std::string message_prefix(const Communicator& comm, const std::string& source) {
  const bool first = comm.min(source.empty() ? comm.size() : comm.rank()) == comm.rank();
  const std::vector<char> text =
      gather_lists(comm, first ? std::vector<char>(source.begin(), source.end()) : std::vector<char>());
  return text.empty() ? "" : std::string(text.begin(), text.end()) + ": ";
}

std::vector<PhysicalGroup> groups_of_all_ranks(const Communicator& comm, const std::vector<PhysicalGroup>& groups) {
  std::vector<std::array<int, 3>> headers;
  std::vector<char> text;
  for (const PhysicalGroup& group : groups) {
    headers.push_back({group.dim, group.id, static_cast<int>(group.name.size())});
    text.insert(text.end(), group.name.begin(), group.name.end());
  }
  text = gather_lists(comm, text);
  std::vector<std::tuple<int, int, std::string>> all;
  auto name = text.begin();
  for (const auto& [dim, id, length] : gather_lists(comm, headers)) {
    all.emplace_back(dim, id, std::string(name, name + length));
    name += length;
  }
  std::vector<PhysicalGroup> result;
  for (const auto& [dim, id, group_name] : sorted_distinct(all)) result.push_back({dim, id, group_name});
  return result;
}

/// Checks the lengths of the lists, and fills those that are optional.
void complete_lists(const Communicator& comm, NamedTrees& cells) {
  Trees& trees = cells.trees;
  const std::size_t count = trees.vertices.size() / trees.vertices_per_tree();
  const int degree = comm.max(count > 0 ? trees.geometry_degree : 1);
  comm.fail_together("Mesh", [&] {
    if (count > 0 || !trees.nodes.empty()) require_geometry_degree("Mesh", trees.geometry_degree);
    if (count > 0 && trees.geometry_degree != degree)
      throw Error("Mesh", "geometry_degree is ", trees.geometry_degree, " on rank ", comm.rank(), ", but ", degree,
                  " on another.");
  });
  trees.geometry_degree = degree;
  trees.first = consecutive_range(comm, static_cast<GlobalIndex>(count)).begin;
  comm.fail_together("Mesh", [&] {
    if (trees.material_ids.empty()) trees.material_ids.resize(count);
    if (cells.tags.empty()) {
      cells.tags.resize(count);
      std::iota(cells.tags.begin(), cells.tags.end(), trees.first);
    }
    const auto check = [&](const char* list, std::size_t size, int width) {
      if (size != count * width)
        throw Error("Mesh", cells.prefix, list, " has ", size, " entries on rank ", comm.rank(), ", but ", count,
                    " cells need ", width, " each.");
    };
    check("vertices", trees.vertices.size(), trees.vertices_per_tree());
    check("nodes", trees.nodes.size(), trees.numbers_per_tree());
    check("material_ids", trees.material_ids.size(), 1);
    check("tags", cells.tags.size(), 1);
    if (static_cast<GlobalIndex>(count) > max_local_size)
      throw Error("Mesh", cells.prefix, "rank ", comm.rank(), " gives ", count,
                  " cells, but the limit of local indices is ", max_local_size, ". Spread them over more ranks.");
  });
}

void check_entries(const NamedTrees& cells) {
  const Trees& trees = cells.trees;
  for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree) {
    const double* nodes = trees.nodes_of(tree);
    if (!std::all_of(nodes, nodes + trees.numbers_per_tree(), [](double x) { return std::isfinite(x); }))
      throw Error("Mesh", cells.name(tree), " has a coordinate that is not finite.");
    const GlobalIndex* vertices = trees.vertices_of(tree);
    for (int v = 1; v < trees.vertices_per_tree(); ++v)
      if (std::find(vertices, vertices + v, vertices[v]) != vertices + v)
        throw Error("Mesh", cells.name(tree), " lists the vertex ", vertices[v],
                    " twice. Collapsed cells are not supported.");
  }
}

void spread_along_curve(const Communicator& comm, GlobalIndex total, NamedTrees& cells) {
  Trees& trees = cells.trees;
  std::vector<GlobalIndex> places = places_on_curve(comm, trees);
  std::vector<int> ranks(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) ranks[i] = even_owner(comm, total, places[i]);
  const Routing routing(comm, ranks);
  places = routing.send(places);
  trees.first = even_range(comm, total).begin;

  const auto move = [&](auto& list, std::size_t width) {
    if (comm.size() > 1) list = routing.send(list, width);
    auto sorted = huge_vector<std::decay_t<decltype(list[0])>>(list.size());
    for (std::size_t i = 0; i < places.size(); ++i)
      std::copy_n(&list[i * width], width, &sorted[(places[i] - trees.first) * width]);
    list.swap(sorted);
  };
  move(trees.vertices, trees.vertices_per_tree());
  move(trees.nodes, trees.numbers_per_tree());
  move(trees.material_ids, 1);
  move(cells.tags, 1);
}

MeshPointer assemble(const Communicator& comm, NamedTrees cells, const std::vector<FaceTag>& faces,
                     const std::vector<PhysicalGroup>& groups, const MeshOptions& options) {
  complete_lists(comm, cells);
  const GlobalIndex total = comm.sum(static_cast<GlobalIndex>(cells.trees.size()));
  if (total == 0) throw Error("Mesh", cells.prefix, "no rank gives a cell.");
  constexpr double matching_bytes_per_face = 64;
  require_room_for_cells(comm, "Mesh", static_cast<double>(total),
                         cells.trees.bytes_per_tree() + matching_bytes_per_face * cells.trees.faces_per_tree());
  comm.fail_together("Mesh", [&] { check_entries(cells); });
  if (options.partition == Partition::space_filling_curve) spread_along_curve(comm, total, cells);
  comm.fail_together("Mesh",
                     [&] { orient_trees("Mesh", cells.trees, [&](GlobalIndex tree) { return cells.name(tree); }); });

  find_boundary(comm, cells.trees, cells.tags, cells.prefix);
  MeshNames names{label_boundary(comm, cells.trees, faces), {}, groups_of_all_ranks(comm, groups)};
  return mesh_of_trees(comm, std::move(cells.trees), std::move(names));
}

}  // namespace

template <int dim>
MeshPointer assemble_mesh(const Communicator& comm, CellList<dim> cells, const MeshOptions& options) {
  std::vector<FaceTag> faces;
  for (const TaggedFace<dim>& face : cells.faces) {
    Corners corners{};
    std::copy(face.vertices.begin(), face.vertices.end(), corners.begin());
    faces.push_back({EntityKey::of_corners(corners, 1 << (dim - 1)), face.id});
  }
  NamedTrees named{
      {dim, cells.geometry_degree, 0, std::move(cells.vertices), std::move(cells.nodes), std::move(cells.material_ids)},
      std::move(cells.tags),
      message_prefix(comm, cells.source)};
  return with_periodic_links(assemble(comm, std::move(named), faces, cells.groups, options), cells.periodic);
}

template MeshPointer assemble_mesh(const Communicator&, CellList<1>, const MeshOptions&);
template MeshPointer assemble_mesh(const Communicator&, CellList<2>, const MeshOptions&);
template MeshPointer assemble_mesh(const Communicator&, CellList<3>, const MeshOptions&);

}  // namespace hexfree::detail
