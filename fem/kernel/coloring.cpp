#include <hexfree/fem/kernel/coloring.hpp>

#include <KokkosGraph_Distance2Color.hpp>
#include <KokkosKernels_Handle.hpp>
#include <algorithm>
#include <limits>
#include <numeric>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

/// Each cell in turn takes the first color that its neighbours leave.
std::vector<int> color_in_order(const CellDofs& shared, const std::vector<int>& order, LocalIndex dof_count) {
  // The graph holds only the DoFs that are listed, which are far fewer than all at a high degree.
  using Array = Kokkos::View<int*, Kokkos::HostSpace>;
  const auto cells = static_cast<int>(order.size());
  const Array starts("hexfree::coloring::starts", cells + 1);
  const Array entries("hexfree::coloring::entries", shared.dofs.size());
  std::vector<int> numbers(dof_count, -1);
  int listed = 0;
  for (int row = 0; row < cells; ++row) {
    for (int k = 0; k < shared.per_cell; ++k) {
      int& number = numbers[shared.dofs[order[row] * shared.per_cell + k]];
      if (number < 0) number = listed++;
      entries(row * shared.per_cell + k) = number;
    }
    starts(row + 1) = (row + 1) * shared.per_cell;
  }

  // The parallel algorithms give other colors in each run.
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Kokkos::DefaultHostExecutionSpace,
                                                   Kokkos::HostSpace, Kokkos::HostSpace>
      handle;
  handle.create_distance2_graph_coloring_handle(KokkosGraph::COLORING_D2_SERIAL);
  KokkosGraph::Experimental::bipartite_color_rows(&handle, cells, listed, starts, entries);
  const auto from_one = handle.get_distance2_graph_coloring_handle()->get_vertex_colors();
  std::vector<int> colors(cells);
  for (int row = 0; row < cells; ++row) colors[order[row]] = static_cast<int>(from_one(row)) - 1;
  handle.destroy_distance2_graph_coloring_handle();
  return colors;
}

/// The cells by the parities of their indices, were the mesh a grid. There this order needs the fewest colors.
/// Each cell gets its parities from a corner that an earlier cell has labelled.
std::vector<int> order_by_parity(const CellDofs& corners, LocalIndex dof_count) {
  std::vector<std::vector<int>> by_parity(corners.per_cell);
  std::vector<std::int8_t> labels(dof_count, -1);
  for (std::size_t cell = 0; cell < corners.dofs.size() / corners.per_cell; ++cell) {
    const LocalIndex* own = &corners.dofs[cell * corners.per_cell];
    int known = 0;
    while (known < corners.per_cell && labels[own[known]] < 0) ++known;
    const int parity = known < corners.per_cell ? labels[own[known]] ^ known : 0;
    for (int k = 0; k < corners.per_cell; ++k) labels[own[k]] = static_cast<std::int8_t>(parity ^ k);
    by_parity[parity].push_back(static_cast<int>(cell));
  }
  std::vector<int> order;
  for (const std::vector<int>& cells : by_parity) order.insert(order.end(), cells.begin(), cells.end());
  return order;
}

int color_count(const std::vector<int>& colors) { return 1 + *std::max_element(colors.begin(), colors.end()); }

}  // namespace

std::vector<int> color_cells(const CellDofs& shared, const CellDofs& corners, LocalIndex dof_count) {
  if (shared.dofs.size() > std::numeric_limits<int>::max())
    throw Error("MatrixFree", "coloring ", shared.dofs.size(), " cell entries passes the limit of local indices. ",
                "Use more ranks, or Scatter::atomic.");
  if (shared.dofs.empty()) return {};
  std::vector<int> order = order_by_parity(corners, dof_count);
  std::vector<int> colors = color_in_order(shared, order, dof_count);
  if (color_count(colors) <= corners.per_cell) return colors;

  std::iota(order.begin(), order.end(), 0);
  std::vector<int> others = color_in_order(shared, order, dof_count);
  return color_count(others) < color_count(colors) ? others : colors;
}

}  // namespace hexfree::detail
