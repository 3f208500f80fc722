#include <hexfree/fem/mesh/detail/cells/merging.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/mesh/detail/cells/entity_search.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* merging_function = "make_multigrid";
constexpr const char* merging_label = "hexfree::cells::merging";

/// Cells that touch share a vertex, since the mesh is balanced. So each vertex notes the finest level that it will have
/// around it, and a cell stays if its parent would be two levels above that. The middle of the parent belongs to all
/// siblings and their descendants: it tells a cell that one of those stays or is refined.
struct MergingRules {
  const Cell* boxes;
  const LocalIndex* vertices;  // [cell][corner]
  int corners;
  bool* merges;
  int* finest_level;  // [vertex]

  KOKKOS_FUNCTION void operator()(LocalIndex cell, int corner) const {
    atomic_raise(finest_level + vertices[std::int64_t{cell} * corners + corner],
                 boxes[cell].level - (merges[cell] ? 1 : 0));
  }

  KOKKOS_FUNCTION bool must_stay(std::int64_t cell) const {
    const LocalIndex* vertex = vertices + cell * corners;
    const Cell box = boxes[cell];
    bool stays = finest_level[vertex[(corners - 1) ^ box.child_number()]] >= box.level;
    for (int corner = 0; corner < corners; ++corner) stays = stays || finest_level[vertex[corner]] > box.level;
    return stays;
  }
};

Buffer<bool> refined_cells(const CellSet& cells) {
  const Cell* boxes = cells.boxes.data();
  return tabulate<bool>(
      cells.context, merging_label, cells.size, KOKKOS_LAMBDA(LocalIndex cell) { return boxes[cell].level > 0; });
}

/// Returns how many cells it has stopped from merging.
std::int64_t stop_cells(const CellSet& cells, const MergingRules& rules) {
  return sum_of(
      cells.context, merging_label, cells.size, KOKKOS_LAMBDA(std::int64_t cell) {
        if (!rules.merges[cell] || !rules.must_stay(cell)) return 0;
        rules.merges[cell] = false;
        return 1;
      });
}

/// Stops cells until the rest may merge. Each round takes the news one cell further. Collective.
void keep_the_balance(const CellSet& cells, const Buffer<bool>& merges) {
  const Context& context = cells.context;
  const Communicator& comm = context.communicator();
  Buffer<int> levels;
  std::vector<LocalIndex> shared_vertices;
  comm.fail_together(merging_function, [&] {
    levels = filled<int>(context, merging_label, cells.vertices.count, 0);
    for (const SharedEntities::Entity& entity : cells.shared->entities)
      if (entity.dimension == 0) shared_vertices.push_back(entity.number);
  });
  const MergingRules rules{cells.boxes.data(), cells.vertices.numbers.data(), 1 << cells.dim, merges.data(),
                           levels.data()};
  for (GlobalIndex stopped = 1; comm.max(stopped) > 0;) {
    std::vector<int> shared_levels;
    comm.fail_together(merging_function, [&] {
      for_each_entry(context, merging_label, cells.size, rules.corners, rules);
      shared_levels = entries_at(context, levels.data(), shared_vertices);
      shared_levels.resize(cells.shared->entities.size());
    });
    cells.shared->rendezvous.max(shared_levels);
    comm.fail_together(merging_function, [&] {
      shared_levels.resize(shared_vertices.size());
      set_entries_at(context, levels.data(), shared_vertices, shared_levels);
      stopped = stop_cells(cells, rules);
    });
  }
}

}  // namespace

const Buffer<bool>& merging_cells(const CellSet& cells) {
  if (cells.merging) return *cells.merging;
  const Region region("hexfree::CellSet::merging");
  Buffer<bool> merges;
  cells.context.communicator().fail_together(merging_function, [&] { merges = refined_cells(cells); });
  if (!cells.mesh->is_uniform()) keep_the_balance(cells, merges);
  return cells.merging.emplace(merges);
}

MeshPointer coarsen_everywhere(const CellSet& cells) {
  const MeshData& mesh = *cells.mesh;
  const Buffer<bool>& flags = merging_cells(cells);
  std::vector<Cell> coarser;
  mesh.comm.fail_together(merging_function, [&] {
    static_assert(sizeof(bool) == sizeof(std::uint8_t));
    const auto merges = to_host(cells.context, reinterpret_cast<const std::uint8_t*>(flags.data()), flags.size());
    for (std::size_t k = 0; k < merges.size(); ++k) {
      if (merges[k] == 0)
        coarser.push_back(mesh.cells[k]);
      else if (mesh.cells[k].child_number() == 0)
        coarser.push_back(mesh.cells[k].parent());
    }
  });
  return with_cells(mesh, std::move(coarser));
}

}  // namespace hexfree::detail
