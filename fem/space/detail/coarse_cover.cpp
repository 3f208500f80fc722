#include <hexfree/fem/space/coarse_cover.hpp>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* function = "coarse_cover";

std::vector<HangingCode> code_of_every_cell(const LocalCells& cells) {
  return cells.hanging_codes.empty() ? std::vector<HangingCode>(cells.size) : cells.hanging_codes;
}

/// Some ranks' cells of a space, with their indices in a partitioner of their own.
struct FetchedCells {
  std::shared_ptr<const Partitioner> partitioner;
  std::vector<LocalIndex> dof_indices;
};

FetchedCells fetch_dofs(const RangeFetch& fetch, const LocalCells& cells, std::size_t width) {
  if (!fetch.moves()) return {cells.partitioner, cells.dof_indices};
  const Partitioner& partitioner = *cells.partitioner;
  std::vector<GlobalIndex> globals(cells.dof_indices.size());
  for (std::size_t i = 0; i < globals.size(); ++i) globals[i] = partitioner.local_to_global(cells.dof_indices[i]);
  globals = fetch(globals, width);

  std::vector<GlobalIndex> ghosts;
  for (const GlobalIndex global : globals)
    if (!partitioner.owns(global)) ghosts.push_back(global);
  FetchedCells result{std::make_shared<const Partitioner>(partitioner.communicator(), partitioner.owned_size(),
                                                          sorted_distinct(std::move(ghosts))),
                      std::vector<LocalIndex>(globals.size())};
  for (std::size_t i = 0; i < globals.size(); ++i)
    result.dof_indices[i] = result.partitioner->global_to_local(globals[i]);
  return result;
}

}  // namespace

CoarseCover coarse_cover(const MeshData& fine_mesh, const LocalCells& fine, const MeshData& coarse_mesh,
                         const LocalCells& coarse) {
  if (fine.components != coarse.components)
    throw Error(function, "fine has ", fine.components, " components, but coarse has ", coarse.components, ".");
  if (&fine_mesh == &coarse_mesh)
    return {coarse.partitioner, coarse.dof_indices, code_of_every_cell(coarse),
            std::vector<std::int8_t>(fine.size, -1)};

  const Communicator& comm = fine_mesh.comm;
  const bool coarsened = coarse_mesh.finest_level < fine_mesh.finest_level;
  const auto is_merged = [&](const Cell& cell) { return coarsened && cell.level == fine_mesh.finest_level; };
  const auto starts_coarse_cell = [&](const Cell& cell) { return !is_merged(cell) || cell.child_number() == 0; };
  const std::vector<Cell>& cells = fine_mesh.cells;
  IndexRange wanted = consecutive_range(comm, std::count_if(cells.begin(), cells.end(), starts_coarse_cell));
  const char* mismatch = "coarse lies neither on fine's mesh nor on fine.mesh().coarsened().";
  if (comm.max(wanted.end) != coarse_mesh.global_cells) throw Error(function, mismatch);
  if (!cells.empty() && !starts_coarse_cell(cells.front())) --wanted.begin;

  const RangeFetch fetch(comm, coarse_mesh.range(), wanted);
  const std::size_t width = static_cast<std::size_t>(power(coarse.degree + 1, coarse.dim)) * coarse.components;
  const std::vector<Cell> coarse_cells = fetch(coarse_mesh.cells);
  const std::vector<HangingCode> codes = fetch(code_of_every_cell(coarse));
  const FetchedCells fetched = fetch_dofs(fetch, coarse, width);

  CoarseCover cover{fetched.partitioner, {}, {}, {}};
  comm.fail_together(function, [&] {
    require_host_bytes(function, "the transfer between two levels",
                       static_cast<double>(cells.size() * width * sizeof(LocalIndex)));
    cover.dof_indices.reserve(cells.size() * width);
    for (std::size_t i = 0, k = 0; i < cells.size(); ++i) {
      if (i > 0 && starts_coarse_cell(cells[i])) ++k;
      const bool merged = is_merged(cells[i]);
      if (coarse_cells[k] != (merged ? cells[i].parent() : cells[i])) throw Error(function, mismatch);
      const LocalIndex* dofs = &fetched.dof_indices[k * width];
      cover.dof_indices.insert(cover.dof_indices.end(), dofs, dofs + width);
      cover.hanging_codes.push_back(codes[k]);
      cover.child.push_back(static_cast<std::int8_t>(merged ? cells[i].child_number() : -1));
    }
  });
  return cover;
}

}  // namespace hexfree::detail
