#include <hexfree/fem/multigrid/detail/levels/rotations.hpp>

#include <cstdint>
#include <vector>

#include <hexfree/fem/multigrid/detail/levels/served_dofs.hpp>

namespace hexfree::detail {
namespace {

/// Component d of each served node gets its coordinate d.
void write_positions(const CellSet& cells, const ServedDofs& served, double* positions) {
  const LocalIndex* dofs = served.of_cells.data();
  const double* origins = cells.maps().origins.data();
  const double* offsets = cells.maps().offsets.data();
  const int degree = cells.maps().degree;
  const int dim = cells.dim;
  for_each_index(
      cells.context, "hexfree::Multigrid::positions", served.of_cells.size(), KOKKOS_LAMBDA(std::int64_t k) {
        int node = 0;
        for (int d = 0; d < dim; ++d) node += static_cast<int>(k >> d & 1) * degree * power(degree + 1, d);
        const std::int64_t coordinate = k >> dim;
        if (dofs[k] >= 0)
          positions[dofs[k]] = origins[coordinate] + offsets[coordinate * power(degree + 1, dim) + node];
      });
}

/// The rotation in the plane of the directions a and b, about a point.
void write_rotation(const Vector<double>& positions, int dim, int a, int b, const Point3& centre,
                    Vector<double>& mode) {
  const double* x = positions.data();
  double* out = mode.data();
  const double centre_a = centre[a];
  const double centre_b = centre[b];
  for_each_index(
      positions.context(), "hexfree::Multigrid::rotation", positions.owned_size() / dim,
      KOKKOS_LAMBDA(LocalIndex node) {
        out[node * dim + a] = x[node * dim + b] - centre_b;
        out[node * dim + b] = centre_a - x[node * dim + a];
      });
}

/// A vector that is 1 in one component of each node.
void select_component(int dim, int component, Vector<double>& vector) {
  double* out = vector.data();
  for_each_index(
      vector.context(), "hexfree::Multigrid::component", vector.owned_size(),
      KOKKOS_LAMBDA(LocalIndex dof) { out[dof] = dof % dim == component ? 1 : 0; });
}

}  // namespace

std::vector<Vector<double>> rotations_of(const ConstrainedDofs& field) {
  const DofMap& dofs = *field.dofs;
  const int dim = dofs.element.dim;
  std::vector<Vector<double>> modes;
  if (dim == 1 || dofs.element.components != dim) return modes;
  const Vector<double> zeros(dofs.context(), field.constraints->partitioner);
  Vector<double> positions = zeros;
  write_positions(*dofs.cells, ServedDofs(dofs), positions.data());
  positions.compress();
  Vector<double> component = zeros;
  Point3 centre{};
  for (int d = 0; d < dim; ++d) {
    select_component(dim, d, component);
    centre[d] = positions.dot(component) * dim / static_cast<double>(positions.size());
  }
  for (int a = 0; a < dim; ++a)
    for (int b = 0; b < a; ++b) write_rotation(positions, dim, a, b, centre, modes.emplace_back(zeros));
  return modes;
}

}  // namespace hexfree::detail
