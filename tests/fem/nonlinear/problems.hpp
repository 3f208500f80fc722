#pragma once

#include <cmath>
#include <vector>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// -div((1 + growth u^2) grad u) + reaction u^3, which is not symmetric unless `growth` is 0. It rejects u > most.
struct Diffusion {
  static constexpr Flags evaluate = values | gradients;
  double growth = 0;
  double reaction = 0;
  double most = 1e30;
  double linear_reaction = 0;
  double origin = 0;    // Of u in the reactions.
  double friction = 0;  // Times the sign of u.

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const auto u = q.get_value();
    if (u > most) q.reject();
    q.submit_gradient((1 + growth * u * u) * q.get_gradient());
    q.submit_value(reaction * pow(u - origin, 3) + linear_reaction * (u - origin) + (u > 0 ? friction : -friction));
  }
};

/// A constant, as a function of position and as a boundary functor.
template <int dim, int count = dim>
struct Uniform {
  static constexpr int components = count;
  Tensor<double, count> value;

  KOKKOS_FUNCTION Tensor<double, count> operator()(const Tensor<double, dim>& /*x*/) const { return value; }
  template <class Number>
  KOKKOS_FUNCTION void operator()(BoundaryPoint<dim, Number, count>& q) const {
    q.submit_value(detail::unwrap_single(value));
  }
};

/// A smooth field whose gradient has no symmetry, and entries of about this size.
template <int dim, int components>
struct Smooth {
  double size;

  KOKKOS_FUNCTION Tensor<double, components> operator()(const Tensor<double, dim>& x) const {
    Tensor<double, components> value;
    for (int c = 0; c < components; ++c)
      value[c] = size * (sin(c + x[c % dim] - 0.7 * x[(c + 1) % dim]) + x[0] * x[0] / 4);
    return value;
  }
};

template <int components, int dim, class Number>
Vector<Number> smooth_state(const MatrixFree<dim, Number>& cells, double size) {
  Vector<Number> u = cells.make_vector();
  interpolate(cells, Smooth<dim, components>{size}, u);
  return u;
}

template <int dim>
MatrixFree<dim, double> held_on(const Mesh<dim>& mesh, int degree, const std::vector<int>& ids, int components = 1) {
  const Space<dim> space(mesh, {.degree = degree, .components = components});
  return MatrixFree<dim, double>(space, dirichlet(space, ids));
}

/// With hanging nodes where p4est is there.
template <int dim>
Mesh<dim> irregular(const Mesh<dim>& mesh) {
  return has_p4est() ? randomly_adapted(mesh, dim == 2 ? 2 : 1, 3) : mesh;
}

/// Found without the solver.
template <class Nonlinear, class Number>
double residual_norm(const Nonlinear& F, const Vector<Number>& u, const Vector<Number>& load) {
  Vector<Number> r = F.make_vector();
  F.residual(u, r);
  r -= load;
  return r.l2_norm();
}

template <class Nonlinear>
Vector<double> free_noise(const Nonlinear& F, unsigned seed) {
  Vector<double> v = vector_of(F.make_vector(), random_numbers(F.size(), seed));
  F.cells().set_constrained_values(0, v);
  return v;
}

/// The apply against a difference quotient, and the diagonal and the matrix against the apply.
template <class Nonlinear>
void expect_tangent(const Nonlinear& F, const Vector<double>& u, double step = 1e-7) {
  const Vector<double> v = free_noise(F, 1);
  const auto residual_at = [&](double t) {
    Vector<double> near = u;
    near.add(t, v);
    Vector<double> r = F.make_vector();
    F.residual(near, r);
    return r;
  };
  Vector<double> quotient = residual_at(step);
  quotient.sadd(0.5 / step, -0.5 / step, residual_at(-step));

  const auto J = F.linearize(u);

  const host::Numbers exact = product(J, all_entries(v));
  const SparseMatrix<double> matrix = J.assemble();
  EXPECT_LT(relative_difference(exact, all_entries(quotient)), 1e-7);
  EXPECT_LT(relative_difference(product(matrix, all_entries(v)), exact), 1e-12);
  EXPECT_LT(relative_difference(all_entries(J.diagonal()), all_entries(matrix.diagonal())), 1e-12);
}

/// For a tangent that is not symmetric.
template <class Nonlinear>
void expect_transpose(const Nonlinear& F, const Vector<double>& u) {
  const Vector<double> v = free_noise(F, 1);
  const Vector<double> w = free_noise(F, 2);
  const auto between = [&](const Vector<double>& left, const Operator<double>& A, const Vector<double>& right) {
    Vector<double> y = F.make_vector();
    A.apply(right, y);
    return left.dot(y);
  };

  const auto J = F.linearize(u);

  const double size = std::abs(between(v, J, v));
  EXPECT_NEAR(between(v, J.transposed(), w), between(w, J, v), 1e-13 * size);
  EXPECT_GT(std::abs(between(v, J, w) - between(w, J, v)), 1e-6 * size);
}

}  // namespace hexfree::test
