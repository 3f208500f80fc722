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
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/mesh/detail/checks/boundary_contacts.hpp>
#include <hexfree/fem/mesh/detail/checks/collapsed_cells.hpp>
#include <hexfree/fem/mesh/detail/checks/curved_faces.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>
#include <hexfree/fem/mesh/detail/checks/overlaps.hpp>
#include <hexfree/fem/mesh/detail/coarse/curve_order.hpp>
#include <hexfree/fem/mesh/detail/coarse/face_labels.hpp>
#include <hexfree/fem/mesh/detail/coarse/part_labels.hpp>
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
  const std::string text = first_text(comm, source);
  return text.empty() ? "" : text + ": ";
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
  std::vector<int> ranks;
  comm.fail_together("Mesh", [&] {
    ranks.reserve(places.size());
    for (const GlobalIndex place : places) ranks.push_back(even_owner(comm, total, place));
  });
  const Routing routing(comm, ranks);
  places = routing.send(places);
  trees.first = even_range(comm, total).begin;

  const auto move = [&](auto& list, std::size_t width) {
    if (comm.size() > 1) list = routing.send(list, width);
    std::vector<std::decay_t<decltype(list[0])>> sorted;
    comm.fail_together("Mesh", [&] { sorted = huge_vector<typename decltype(sorted)::value_type>(list.size()); });
    for (std::size_t i = 0; i < places.size(); ++i)
      std::copy_n(&list[i * width], width, &sorted[(places[i] - trees.first) * width]);
    list.swap(sorted);
  };
  move(trees.vertices, trees.vertices_per_tree());
  move(trees.nodes, trees.numbers_per_tree());
  move(trees.material_ids, 1);
  move(cells.tags, 1);
}

/// Says which ids were given to inner faces, or nothing.
std::string describe_inner_ids(const std::vector<int>& ids, const std::vector<PhysicalGroup>& groups, int dim) {
  constexpr std::size_t most_listed = 8;
  if (ids.empty()) return "";
  std::string list;
  for (std::size_t i = 0; i < std::min(ids.size(), most_listed); ++i) {
    list += join(i == 0 ? "" : ", ", ids[i]);
    for (const PhysicalGroup& group : groups)
      if (group.dim == dim - 1 && group.id == ids[i]) list += join(" (\"", group.name, "\")");
  }
  if (ids.size() > most_listed) list += join(" and ", ids.size() - most_listed, " more");
  return join(ids.size() == 1 ? "the group " : "the groups ", list, ids.size() == 1 ? " has" : " have",
              " inner faces, which lie between two cells.");
}

MeshPointer assemble(const Communicator& comm, NamedTrees cells, const std::vector<FaceTag>& faces,
                     const std::vector<PhysicalGroup>& groups, const std::vector<PeriodicLink>& links,
                     const MeshOptions& options, const GivenParts& parts, int untagged_id) {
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

  const std::vector<int> inner_ids = find_boundary(comm, cells.trees, cells.tags, faces, untagged_id, cells.prefix);

  Findings findings(cells.prefix, options.allow_nonmatching);
  const auto tag = [&cells, first = cells.trees.first](GlobalIndex tree) { return cells.tags[tree - first]; };
  check_collapsed_cells(
      comm, cells.trees, cells.trees.first, tag, [&](GlobalIndex tree) { return join("cell ", tag(tree)); }, findings);
  check_curved_faces(comm, cells.trees, cells.tags, findings);
  MeshNames names{label_boundary(comm, cells.trees, faces, untagged_id), {}, groups_of_all_ranks(comm, groups)};
  names.parts = label_parts(comm, cells.trees, parts, faces, inner_ids, names.groups);
  findings.note(describe_inner_ids(inner_ids, names.groups, cells.trees.dim),
                "Inner faces are no boundary, so the group's boundary id leaves them out.",
                "Mesh::part_id lets them carry Dirichlet data. For other conditions, give each side its own nodes, as "
                "Gmsh's Crack plugin does.");
  // Periodic faces are no boundary, so they may lie on each other.
  const MeshPointer mesh = with_periodic_links(mesh_of_trees(comm, std::move(cells.trees), std::move(names)), links);
  check_boundary_contacts(comm, *mesh->trees, cells.tags, findings);
  check_overlaps(comm, *mesh->trees, cells.tags, findings);
  return with_notes(mesh, findings.notes());
}

}  // namespace

template <int dim>
MeshPointer assemble_mesh(const Communicator& comm, CellList<dim> cells, const MeshOptions& options,
                          const GivenParts* parts, int untagged_id) {
  require_same_on_all_ranks(comm, "Mesh",
                            {{"dim", dim},
                             {"options.partition", static_cast<int>(options.partition)},
                             {"options.allow_nonmatching", options.allow_nonmatching}});
  std::vector<FaceTag> faces;
  comm.fail_together("Mesh", [&] { faces.reserve(cells.faces.size()); });
  for (const TaggedFace<dim>& face : cells.faces) {
    Corners corners{};
    std::copy(face.vertices.begin(), face.vertices.end(), corners.begin());
    faces.push_back({EntityKey::of_corners(corners, 1 << (dim - 1)), face.id});
  }
  NamedTrees named{
      {dim, cells.geometry_degree, 0, std::move(cells.vertices), std::move(cells.nodes), std::move(cells.material_ids)},
      std::move(cells.tags),
      message_prefix(comm, cells.source)};
  return assemble(comm, std::move(named), faces, cells.groups, cells.periodic, options,
                  parts != nullptr ? *parts : GivenParts(), untagged_id);
}

template MeshPointer assemble_mesh(const Communicator&, CellList<1>, const MeshOptions&, const GivenParts*, int);
template MeshPointer assemble_mesh(const Communicator&, CellList<2>, const MeshOptions&, const GivenParts*, int);
template MeshPointer assemble_mesh(const Communicator&, CellList<3>, const MeshOptions&, const GivenParts*, int);

}  // namespace hexfree::detail
