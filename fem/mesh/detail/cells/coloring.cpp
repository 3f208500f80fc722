#include <hexfree/fem/mesh/detail/cells/coloring.hpp>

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
  // Kokkos Kernels also bars the color of row i from column i, which costs colors. So the first columns stay empty.
  int listed = cells;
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

/// The parities of each vertex's indices, were the mesh a grid: a union-find whose links carry the difference.
class Parities {
 public:
  explicit Parities(LocalIndex count) : links_(count) {
    for (LocalIndex vertex = 0; vertex < count; ++vertex) links_[vertex] = {vertex, 0};
  }

  /// Records that the parities of two vertices differ in these bits, unless their difference is known.
  void relate(LocalIndex a, LocalIndex b, int bits) {
    const Link from_a = find(a);
    const Link from_b = find(b);
    if (from_a.to != from_b.to)
      links_[std::max(from_a.to, from_b.to)] = {std::min(from_a.to, from_b.to), from_a.bits ^ from_b.bits ^ bits};
  }

  int of(LocalIndex vertex) { return find(vertex).bits; }

 private:
  struct Link {
    LocalIndex to;
    int bits;
  };

  Link find(LocalIndex vertex) {
    int bits = 0;
    while (links_[vertex].to != vertex) {
      Link& link = links_[vertex];
      link = {links_[link.to].to, link.bits ^ links_[link.to].bits};
      bits ^= link.bits;
      vertex = link.to;
    }
    return {vertex, bits};
  }

  std::vector<Link> links_;
};

/// The cells by the parities of their first corner. On a grid this order needs the fewest colors.
std::vector<int> order_by_parity(const CellDofs& corners) {
  const auto cells = static_cast<int>(corners.dofs.size() / corners.per_cell);
  Parities parities(1 + *std::max_element(corners.dofs.begin(), corners.dofs.end()));
  for (int cell = 0; cell < cells; ++cell)
    for (int k = 1; k < corners.per_cell; ++k)
      parities.relate(corners.dofs[cell * corners.per_cell], corners.dofs[cell * corners.per_cell + k], k);
  std::vector<std::vector<int>> by_parity(corners.per_cell);
  for (int cell = 0; cell < cells; ++cell)
    by_parity[parities.of(corners.dofs[cell * corners.per_cell])].push_back(cell);
  std::vector<int> order;
  for (const std::vector<int>& some : by_parity) order.insert(order.end(), some.begin(), some.end());
  return order;
}

int color_count(const std::vector<int>& colors) { return 1 + *std::max_element(colors.begin(), colors.end()); }

}  // namespace

std::vector<int> color_cells(const CellDofs& shared, const CellDofs& corners, LocalIndex dof_count) {
  if (shared.dofs.size() > max_local_size)
    throw Error("MatrixFree", "coloring ", shared.dofs.size(), " cell entries passes the limit of local indices. ",
                "Use more ranks, or Scatter::atomic.");
  if (shared.dofs.empty()) return {};
  std::vector<int> order = order_by_parity(corners);
  std::vector<int> colors = color_in_order(shared, order, dof_count);
  if (color_count(colors) <= corners.per_cell) return colors;

  std::iota(order.begin(), order.end(), 0);
  std::vector<int> others = color_in_order(shared, order, dof_count);
  return color_count(others) < color_count(colors) ? others : colors;
}

}  // namespace hexfree::detail
