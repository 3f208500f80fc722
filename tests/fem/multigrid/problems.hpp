#pragma once

#include <cmath>
#include <vector>

#include <hexfree/fem/operators/detail/operator_terms.hpp>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// The iterations to 1e-9 for a random solution, or 1000 if CG fails or ends elsewhere. The energy of the error is
/// measured too, since a residual may hide it.
template <class Number>
int iterations(const Operator<Number>& A, const Multigrid<Number>& multigrid, SolverOptions options = {}) {
  const auto& engine = *detail::internals(A).engine;
  Vector<Number> expected = vector_of(A.make_vector(), random_numbers(A.size()));
  expected.add(1);
  engine.set_constrained(nullptr, 0, expected.data());
  Vector<Number> b = A.make_vector();
  A.apply(expected, b);
  Vector<Number> x = A.make_vector();
  options.rtol = 1e-9;
  options.max_iterations = 200;
  const SolverReport report = conjugate_gradient(A, x, b, multigrid, options);
  const double energy = expected.dot(b);
  x -= expected;
  A.apply(x, b);
  return report.converged() && x.dot(b) < 1e-12 * energy ? report.iterations : 1000;
}

template <int dim, class Functor>
int iterations(const MatrixFree<dim, double>& cells, const Functor& physics, const MultigridOptions& options = {}) {
  return iterations(make_operator(cells, physics), make_multigrid(cells, physics, {}, options));
}

template <int dim>
MatrixFree<dim, double> held(const Mesh<dim>& mesh, int degree, const std::vector<int>& ids, int components = 1) {
  const Space<dim> space(mesh, {.degree = degree, .components = components});
  return MatrixFree<dim, double>(space, dirichlet(space, ids));
}

/// With each direction multiplied by its factor.
template <int dim>
Mesh<dim> scaled(const Mesh<dim>& mesh, const Coordinates<dim>& factors) {
  const auto scale = [&](Coordinates<dim> x) {
    for (int d = 0; d < dim; ++d) x[d] *= factors[d];
    return x;
  };
  return mesh.transformed(scale, 1);
}

/// Conduction in 2D. The conductivity is `k`, times `along_x` in that direction, and times `inside` in the middle of
/// the unit square. `drift` makes it nonsymmetric.
struct Conduction {
  static constexpr Flags evaluate = values | gradients | coordinates;
  double k = 1;
  double along_x = 1;
  double inside = 1;
  double drift = 0;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    const auto x = q.coordinates();
    const bool is_inside = x[0] > 0.25F && x[0] < 0.75F && x[1] > 0.25F && x[1] < 0.75F;
    auto flux = Number(is_inside ? k * inside : k) * q.get_gradient();
    flux[0] *= Number(along_x);
    q.submit_gradient(flux);
    q.submit_value(Number(drift) * q.get_gradient()[0]);
  }
};

}  // namespace hexfree::test
