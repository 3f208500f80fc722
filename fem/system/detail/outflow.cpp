#include <hexfree/fem/system/detail/outflow.hpp>

#include <memory>
#include <optional>
#include <vector>

#include <hexfree/fem/operators/boundary_term.hpp>

namespace hexfree::detail {
namespace {

template <int dim>
struct AlongNormal {
  static constexpr int components = dim;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    Access::submitted(q).value = q.normal();
  }
};

/// Whether the constraints leave most of a pressure's load on this boundary. On a wall they take it all, be that a wall
/// with slip or without. `load` is work space.
template <int dim, Real Number>
bool is_open(const MatrixFree<dim, Number>& velocity, const MatrixFree<dim, Number>& unconstrained, int id,
             Vector<Number>& load) {
  const BoundaryTerm<dim> pressure({id}, AlongNormal<dim>{});
  hexfree::add_boundary_source(velocity, pressure, load = 0);
  const double free_part = load.l1_norm();
  Vector<Number> whole = unconstrained.make_vector();
  hexfree::add_boundary_source(unconstrained, pressure, whole);
  return free_part > 0.3 * whole.l1_norm();
}

template <int dim, Real Number>
MatrixFree<dim, Number> with_constraints(const MatrixFree<dim, Number>& field, const Constraints& constraints) {
  const Engine<Number>& engine = *internals(field);
  const ConstrainedDofs dofs{engine.restriction().dofs, std::make_shared<LocalConstraints>(engine.dofs(), constraints)};
  return Access::make<MatrixFree<dim, Number>>(
      field.has_space() ? std::optional(field.space()) : std::nullopt, constraints,
      std::make_shared<const Engine<Number>>(dofs, engine.options(), engine.shared_restriction()));
}

}  // namespace

template <int dim, Real Number>
MatrixFree<dim, Number> held_at_outflow(const MatrixFree<dim, Number>& pressure,
                                        const MatrixFree<dim, Number>& velocity) {
  const MatrixFree<dim, Number> unconstrained = with_constraints(velocity, {});
  Vector<Number> load = velocity.make_vector();
  std::vector<int> open;
  for (const int id : internals(pressure)->cells().boundary_ids)
    if (is_open(velocity, unconstrained, id, load)) open.push_back(id);
  Constraints constraints = pressure.constraints();
  if (!open.empty()) constraints.boundaries.push_back({open});
  return with_constraints(pressure, constraints);
}

template MatrixFree<1, float> held_at_outflow(const MatrixFree<1, float>&, const MatrixFree<1, float>&);
template MatrixFree<2, float> held_at_outflow(const MatrixFree<2, float>&, const MatrixFree<2, float>&);
template MatrixFree<3, float> held_at_outflow(const MatrixFree<3, float>&, const MatrixFree<3, float>&);
template MatrixFree<1, double> held_at_outflow(const MatrixFree<1, double>&, const MatrixFree<1, double>&);
template MatrixFree<2, double> held_at_outflow(const MatrixFree<2, double>&, const MatrixFree<2, double>&);
template MatrixFree<3, double> held_at_outflow(const MatrixFree<3, double>&, const MatrixFree<3, double>&);

}  // namespace hexfree::detail
