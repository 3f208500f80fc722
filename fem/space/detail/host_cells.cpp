#include <hexfree/fem/space/detail/host_cells.hpp>

#include <algorithm>
#include <array>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {

std::span<const LocalIndex> dofs_of_cell(const HostCells& cells, LocalIndex cell) {
  if (cell < 0 || cell >= cells.size)
    throw Error("Space::cell_dofs", "cell is ", cell, ", but rank ", cells.partitioner->communicator().rank(), " has ",
                cells.size, " cells.");
  const std::size_t count = static_cast<std::size_t>(power(cells.degree + 1, cells.dim)) * cells.components;
  return {&cells.dof_indices[cell * count], count};
}

std::vector<double> contract_all(int dim, const Matrix1D& matrix, std::span<const double> values, int width) {
  const std::array<const Matrix1D*, 3> matrices{&matrix, &matrix, &matrix};
  return contract(std::span(matrices.data(), dim), values, width);
}

std::vector<double> mapped_points(const HostCells& cells, LocalIndex cell, const Matrix1D& matrix) {
  const int dim = cells.dim;
  std::array<double, 3> origin{};
  std::vector<double> offsets(power(cells.geometry_degree + 1, dim) * dim);
  cells.geometry(cell, origin.data(), offsets.data());
  std::vector<double> points = contract_all(dim, matrix, offsets, dim);
  for (std::size_t i = 0; i < points.size(); i += dim)
    for (int d = 0; d < dim; ++d) points[i + d] += origin[d];
  return points;
}

std::vector<double> owned_node_coordinates(const HostCells& cells) {
  const int dim = cells.dim;
  const int n = cells.degree + 1;
  const LocalIndex owned = cells.partitioner->owned_size();
  const Matrix1D to_nodes = lagrange_values(lagrange_nodes(cells.geometry_degree), lagrange_nodes(cells.degree));
  std::vector<double> coordinates(static_cast<std::size_t>(owned / cells.components) * dim);
  for (LocalIndex cell = 0; cell < cells.size; ++cell) {
    const std::vector<double> points = mapped_points(cells, cell, to_nodes);
    const std::span<const LocalIndex> dofs = dofs_of_cell(cells, cell);
    const HangingCode code = hanging_code_of(cells, cell);
    for (int node = 0; node < power(n, dim); ++node)
      if (dofs[node] < owned && !node_hangs(code, dim, cells.degree, node))
        std::copy_n(&points[node * dim], dim,
                    &coordinates[static_cast<std::size_t>(dofs[node] / cells.components) * dim]);
  }
  return coordinates;
}

}  // namespace hexfree::detail
