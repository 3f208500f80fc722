#include <hexfree/fem/operators/rigid_body_modes.hpp>

#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/mesh/detail/cells/map_at_point.hpp>
#include <hexfree/fem/space/detail/served_dofs.hpp>

namespace hexfree::detail {
namespace {

/// The function offset + slope * x[direction] in one component of a field.
struct LinearFunction {
  int component;
  double offset;
  double slope = 0;
  int direction = 0;
};

/// Writes it to the served nodes, and leaves the other components alone.
void write_at_nodes(const DofMap& dofs, const ServedDofs& served, const LinearFunction& function, double* values) {
  const LocalIndex* served_dofs = served.of_cells.data();
  const MapAtPoint map(dofs.cells->maps());
  const LineBasis line = LineBasis::of_degree(dofs.element.degree);
  const int nodes = dofs.element.nodes_per_cell();
  const int components = dofs.element.components;
  for_each_entry(
      dofs.context(), "hexfree::rigid_body_modes", dofs.cells->size, nodes, KOKKOS_LAMBDA(LocalIndex cell, int node) {
        const LocalIndex dof = served_dofs[(std::int64_t{cell} * components + function.component) * nodes + node];
        if (dof < 0) return;
        const int n = line.size;
        const double reference[3] = {line.nodes[node % n], line.nodes[node / n % n], line.nodes[node / n / n]};
        const double x = map.origin(cell, function.direction) + map(cell, reference).parts[0][function.direction];
        values[dof] = function.offset + function.slope * x;
      });
}

/// Each of the functions is for another component. Collective.
Vector<double> at_nodes(const DofMap& dofs, const ServedDofs& served, const std::shared_ptr<const Partitioner>& layout,
                        const std::vector<LinearFunction>& functions) {
  Vector<double> result(dofs.context(), layout);
  for (const LinearFunction& function : functions) write_at_nodes(dofs, served, function, result.data());
  if (served.has_ghosts) result.compress();
  return result;
}

}  // namespace

std::vector<Vector<double>> translations_of(const DofMap& dofs, const std::shared_ptr<const Partitioner>& layout) {
  const ServedDofs served(dofs);
  std::vector<Vector<double>> modes(dofs.element.components);
  for (int c = 0; c < dofs.element.components; ++c) modes[c] = at_nodes(dofs, served, layout, {{c, 1}});
  return modes;
}

std::vector<Vector<double>> rotations_of(const DofMap& dofs, const std::shared_ptr<const Partitioner>& layout) {
  const int dim = dofs.element.dim;
  std::vector<Vector<double>> modes;
  if (dim == 1 || dofs.element.components != dim) return modes;
  const ServedDofs served(dofs);
  Point3 centre{};
  for (int d = 0; d < dim; ++d) centre[d] = dim * at_nodes(dofs, served, layout, {{0, 0, 1, d}}).mean();
  for (int a = 0; a < dim; ++a)
    for (int b = 0; b < a; ++b)
      modes.push_back(at_nodes(dofs, served, layout, {{a, -centre[b], 1, b}, {b, centre[a], -1, a}}));
  return modes;
}

}  // namespace hexfree::detail
