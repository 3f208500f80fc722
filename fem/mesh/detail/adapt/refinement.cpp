#include <hexfree/fem/mesh/detail/adapt/refinement.hpp>

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

/// The descendant with that Morton index among those `depth` levels down.
Cell descendant(Cell cell, int dim, int depth, GlobalIndex morton_index) {
  cell.level += depth;
  for (int bit = depth - 1; bit >= 0; --bit)
    for (int d = 0; d < dim; ++d)
      cell.index[d] = 2 * cell.index[d] + static_cast<std::int32_t>(morton_index >> (bit * dim + d) & 1);
  return cell;
}

/// Moves on to the next cell of the same level in Morton order, which must lie in the same tree.
void step_along_curve(Cell& cell, int dim) {
  for (int bit = 1;; bit *= 2)
    for (int d = 0; d < dim; ++d)
      if (((cell.index[d] ^= bit) & bit) != 0) return;
}

}  // namespace

MeshPointer refine_uniformly(const MeshPointer& mesh, int times) {
  constexpr const char* function = "Mesh::refined";
  const int dim = mesh->dim;
  require_same_on_all_ranks(mesh->comm, function, {{"times", times}});
  if (times < 0) throw Error(function, "times is ", times, ", but must not be negative.");
  if (times == 0) return mesh;
  if (times > max_level(dim) - mesh->finest_level)
    throw Error(function, "times is ", times, " on a mesh of level ", mesh->finest_level, ", but the limit in ", dim,
                "D is level ", max_level(dim), ". Refine less.");
  const int shift = dim * times;
  require_room_for_cells(mesh->comm, function, std::ldexp(static_cast<double>(mesh->global_cells), shift),
                         sizeof(Cell));

  // Parents move and not children, since one parent can feed many ranks.
  const IndexRange share = even_range(mesh->comm, mesh->global_cells << shift);
  const IndexRange needed =
      share.begin == share.end ? IndexRange{} : IndexRange{share.begin >> shift, ((share.end - 1) >> shift) + 1};
  const std::vector<Cell> parents = RangeFetch(mesh->comm, mesh->range(), needed)(mesh->cells);
  std::vector<Cell> cells;
  mesh->comm.fail_together(function, [&] { reserve_huge(cells, share.end - share.begin); });
  Cell cell;
  for (GlobalIndex i = share.begin; i < share.end; ++i) {
    if (i == share.begin || i >> shift != (i - 1) >> shift)
      cell = descendant(parents[(i >> shift) - needed.begin], dim, times, i);
    else
      step_along_curve(cell, dim);
    cells.push_back(cell);
  }
  return with_cells(*mesh, std::move(cells));
}

MeshPointer coarsen_finest_level(const MeshData& mesh) {
  if (mesh.finest_level == 0) throw Error("Mesh::coarsened", "the mesh has no refined cell. Ask can_coarsen() first.");
  std::vector<Cell> cells;
  mesh.comm.fail_together("Mesh::coarsened", [&] {
    for (const Cell& cell : mesh.cells) {
      if (cell.level < mesh.finest_level)
        cells.push_back(cell);
      else if (cell.child_number() == 0)
        cells.push_back(cell.parent());
    }
  });
  return with_cells_split_evenly(mesh, std::move(cells));
}

MeshPointer with_cells_split_evenly(const MeshData& mesh, std::vector<Cell> cells) {
  const auto count = static_cast<GlobalIndex>(cells.size());
  const IndexRange held = consecutive_range(mesh.comm, count);
  const RangeFetch fetch(mesh.comm, held, even_range(mesh.comm, mesh.comm.sum(count)));
  if (fetch.moves()) cells = fetch(cells);
  return with_cells(mesh, std::move(cells));
}

}  // namespace hexfree::detail
