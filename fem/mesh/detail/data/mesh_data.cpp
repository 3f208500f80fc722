#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

MeshPointer finish(MeshData mesh) {
  const Communicator& comm = mesh.comm;
  mesh.first_cell = consecutive_range(comm, mesh.size()).begin;
  mesh.global_cells = comm.sum<GlobalIndex>(mesh.size());
  mesh.global_trees = comm.max(mesh.trees->range().end);
  int coarsest = max_level(mesh.dim);
  int finest = 0;
  for (const Cell& cell : mesh.cells) {
    coarsest = std::min(coarsest, cell.level);
    finest = std::max(finest, cell.level);
  }
  mesh.coarsest_level = comm.min(coarsest);
  mesh.finest_level = comm.max(finest);
  return std::make_shared<const MeshData>(std::move(mesh));
}

std::shared_ptr<const Trees> fetch_trees(const MeshData& mesh, IndexRange wanted) {
  const Trees& held = *mesh.trees;
  const RangeFetch fetch(mesh.comm, held.range(), wanted);
  if (!fetch.moves()) return mesh.trees;
  return std::make_shared<const Trees>(
      Trees{held.dim, held.geometry_degree, wanted.begin, fetch(held.vertices, held.vertices_per_tree()),
            fetch(held.nodes, held.numbers_per_tree()), fetch(held.material_ids),
            fetch(held.face_labels, held.faces_per_tree()),
            mesh.names->parts.list.empty() ? std::vector<int>() : fetch(held.part_labels)});
}

}  // namespace

const Cell& MeshData::checked_cell(std::string_view function, LocalIndex cell) const {
  if (cell < 0 || cell >= size())
    throw Error(function, "cell is ", cell, ", but rank ", comm.rank(), " has ", size(), " cells.");
  return cells[cell];
}

MeshPointer mesh_of_trees(const Communicator& comm, Trees trees, MeshNames names) {
  MeshData mesh{comm, trees.dim};
  comm.fail_together("Mesh", [&] { mesh.cells = huge_vector<Cell>(trees.size()); });
  for (LocalIndex i = 0; i < mesh.size(); ++i) mesh.cells[i].tree = trees.first + i;
  names.boundary_ids = boundary_ids_in_use(comm, trees, names);
  mesh.trees = std::make_shared<const Trees>(std::move(trees));
  mesh.names = std::make_shared<const MeshNames>(std::move(names));
  return finish(std::move(mesh));
}

MeshPointer with_cells(const MeshData& mesh, std::vector<Cell> cells) {
  const IndexRange trees = cells.empty() ? IndexRange{} : IndexRange{cells.front().tree, cells.back().tree + 1};
  return finish({mesh.comm, mesh.dim, fetch_trees(mesh, trees), mesh.names, mesh.periodicity, std::move(cells)});
}

std::vector<int> boundary_ids_in_use(const Communicator& comm, const Trees& trees, const MeshNames& names) {
  std::vector<bool> used(names.label_ids.size());
  for (const int label : trees.face_labels)
    if (label != interior_face) used[label] = true;
  std::vector<int> ids;
  for (std::size_t label = 0; label < used.size(); ++label)
    if (used[label]) ids.insert(ids.end(), names.label_ids[label].begin(), names.label_ids[label].end());
  return sorted_distinct(gather_lists(comm, ids));
}

void require_room_for_cells(const Communicator& comm, std::string_view function, double global_cells,
                            double bytes_per_cell) {
  const double share = std::ceil(global_cells / comm.size());
  comm.fail_together(function, [&] {
    if (share > static_cast<double>(max_local_size))
      throw Error(function, std::setprecision(15), "the mesh would have ", global_cells, " cells, ", share,
                  " on a rank, but the limit of local indices is ", max_local_size, ". Use fewer cells or more ranks.");
  });
  require_host_bytes(comm, function, join("a rank's part of ", std::llround(global_cells), " cells"),
                     share * bytes_per_cell);
}

}  // namespace hexfree::detail
