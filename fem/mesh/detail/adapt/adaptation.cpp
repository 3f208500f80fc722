#include <hexfree/fem/mesh/adaptation.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/fem/mesh/detail/adapt/balance.hpp>
#include <hexfree/fem/mesh/detail/adapt/refinement.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree {
namespace {

constexpr bool with_p4est = HEXFREE_HAVE_P4EST != 0;

}  // namespace

bool has_p4est() { return with_p4est; }

namespace detail {
namespace {

constexpr const char* function = "Forest::adapt";

std::vector<GlobalIndex> vertices_of_all_trees(const MeshData& mesh) {
  const int width = mesh.trees->vertices_per_tree();
  return RangeFetch(mesh.comm, mesh.trees->range(), {0, mesh.global_trees})(mesh.trees->vertices, width);
}

TreeNeighbours match_faces(const MeshData& mesh, const std::vector<GlobalIndex>& vertices) {
  struct Side {
    std::int32_t tree;
    int face;
    Corners corners;
  };
  const int faces = 2 * mesh.dim;
  const int count = 1 << (mesh.dim - 1);
  TreeNeighbours neighbours;
  const auto link = [&](const Side& from, const Side& to, int orientation) {
    const std::size_t i = static_cast<std::size_t>(from.tree) * faces + from.face;
    neighbours.trees[i] = to.tree;
    neighbours.faces[i] = static_cast<std::int8_t>(to.face + faces * orientation);
  };
  neighbours.trees.resize(mesh.global_trees * faces);
  neighbours.faces.resize(mesh.global_trees * faces);

  KeyTable table;
  std::vector<Side> first_sides;
  for (std::int32_t tree = 0; tree < mesh.global_trees; ++tree)
    for (int face = 0; face < faces; ++face) {
      Side side{tree, face,
                corners_of(&vertices[static_cast<std::size_t>(tree) << mesh.dim], face_entity(mesh.dim, face))};
      if (mesh.periodicity) mesh.periodicity->lookup().move_to_representative(side.corners, count);
      link(side, side, 0);
      const std::size_t number = table.insert(EntityKey::of_corners(side.corners, count));
      if (number == first_sides.size()) {
        first_sides.push_back(side);
        continue;
      }
      const Side& other = first_sides[number];
      // p4est has no code for faces that a mirroring periodic map joins. adapt_mesh balances across those.
      if (side_of_cell(face, orientation_of(side.corners, count)) ==
          side_of_cell(other.face, orientation_of(other.corners, count)))
        continue;
      // The orientation is the corner of the higher face that meets corner 0 of the lower one.
      const Corners& lower = face < other.face ? side.corners : other.corners;
      const Corners& higher = face < other.face ? other.corners : side.corners;
      const int orientation = static_cast<int>(std::find(higher.begin(), higher.end(), lower[0]) - higher.begin());
      link(side, other, orientation);
      link(other, side, orientation);
    }
  return neighbours;
}

void check_marks(const MeshData& mesh, std::span<const Mark> marks) {
  GlobalIndex cells = mesh.size();
  mesh.comm.fail_together(function, [&] {
    if (marks.size() != mesh.cells.size())
      throw Error(function, "marks has ", marks.size(), " entries on rank ", mesh.comm.rank(), ", but the mesh has ",
                  mesh.size(), " cells there.");
    for (LocalIndex i = 0; i < mesh.size(); ++i) {
      if (marks[i] != Mark::refine) continue;
      if (mesh.cells[i].level == max_level(mesh.dim))
        throw Error(function, "marks[", i, "] on rank ", mesh.comm.rank(), " refines a cell of level ",
                    mesh.cells[i].level, ", the limit in ", mesh.dim, "D.");
      cells += (1 << mesh.dim) - 1;
    }
  });
  // The new cells stay on their parents' ranks until the end, so the fullest rank decides.
  constexpr double bytes_per_cell = 200;
  mesh.comm.fail_together(function, [&] {
    if (cells > max_local_size)
      throw Error(function, "rank ", mesh.comm.rank(), " would have ", cells,
                  " cells, but the limit of local indices is ", max_local_size,
                  ". Refine fewer cells or use more ranks.");
  });
  require_host_bytes(mesh.comm, function, join("refining to ", cells, " cells"),
                     bytes_per_cell * static_cast<double>(cells));
}

// A template, so that a build without p4est does not refer to the functions that it lacks.
template <bool available = with_p4est>
MeshPointer adapt_once(const MeshData& mesh, const TreeNeighbours& neighbours, std::span<const Mark> marks) {
  check_marks(mesh, marks);
  std::vector<Cell> cells;
  if constexpr (available)
    cells = mesh.dim == 2 ? adapt_with_p4est<2>(mesh, neighbours, marks) : adapt_with_p4est<3>(mesh, neighbours, marks);
  return with_cells_split_evenly(mesh, std::move(cells));
}

}  // namespace

std::shared_ptr<const TreeNeighbours> connect_trees(const MeshData& mesh) {
  if (mesh.dim == 1) throw Error("Forest", "the mesh is 1D, but adaptive meshes have 2 or 3 dimensions.");
  if (!has_p4est())
    throw Error("Forest", "hexfree was built without p4est. Install it (libp4est-dev on Debian), ",
                "and configure hexfree again with -DHEXFREE_WITH_P4EST=ON.");
  constexpr double bytes_per_tree = 600;
  mesh.comm.fail_together("Forest", [&] {
    if (mesh.global_trees * 2 * mesh.dim > max_local_size)
      throw Error("Forest", "the mesh has ", mesh.global_trees, " coarse cells, but the limit is ",
                  max_local_size / (2 * mesh.dim), ". Start from a coarser mesh and refine it.");
  });
  require_host_bytes(mesh.comm, "Forest", join("connecting ", mesh.global_trees, " coarse cells on every rank"),
                     bytes_per_tree * static_cast<double>(mesh.global_trees));
  const std::vector<GlobalIndex> vertices = vertices_of_all_trees(mesh);
  std::shared_ptr<const TreeNeighbours> neighbours;
  mesh.comm.fail_together("Forest",
                          [&] { neighbours = std::make_shared<TreeNeighbours>(match_faces(mesh, vertices)); });
  return neighbours;
}

// p4est knows only which trees share a face. The entity keys find the cells that touch in any other way.
MeshPointer adapt_mesh(const MeshData& mesh, const TreeNeighbours& neighbours, std::span<const Mark> marks) {
  MeshPointer result = adapt_once(mesh, neighbours, marks);
  while (true) {
    const std::vector<LocalIndex> too_coarse = unbalanced_cells(*result);
    if (mesh.comm.max(static_cast<GlobalIndex>(too_coarse.size())) == 0) return result;
    std::vector<Mark> repairs;
    mesh.comm.fail_together(function, [&] { repairs.assign(result->size(), Mark::keep); });
    for (const LocalIndex cell : too_coarse) repairs[cell] = Mark::refine;
    result = adapt_once(*result, neighbours, repairs);
  }
}

}  // namespace detail
}  // namespace hexfree
