#pragma once

#include <vector>

#include "fem/nonlinear/problems.hpp"

namespace hexfree::test {

/// A vector field and a pressure of one degree less.
template <int dim>
std::vector<Space<dim>> taylor_hood(const Mesh<dim>& mesh, int degree = 2) {
  return {Space<dim>(mesh, {.degree = degree, .components = dim}), Space<dim>(mesh, {.degree = degree - 1})};
}

/// With the vector field held on these boundaries.
template <class Number = double, int dim>
System<dim, Number> held_system(const Mesh<dim>& mesh, const std::vector<int>& ids, int degree = 2) {
  const std::vector<Space<dim>> spaces = taylor_hood(mesh, degree);
  return System<dim, Number>({{spaces[0], dirichlet(spaces[0], ids)}, {spaces[1]}});
}

/// Where a field begins in the host matrix's numbering.
template <int dim, class Number>
GlobalIndex first_of_field(const System<dim, Number>& system, int field) {
  GlobalIndex first = 0;
  for (int f = 0; f < field; ++f) first += system.field(f).partitioner()->global_size();
  return first;
}

template <int dim, class Number>
host::Numbers part_of(const System<dim, Number>& system, const host::Numbers& all, int field) {
  return {all.begin() + first_of_field(system, field), all.begin() + first_of_field(system, field + 1)};
}

/// From entries in the host matrix's numbering, with NaN in the ghosts.
template <int dim, class Number>
Vector<Number> vector_of_fields(const System<dim, Number>& system, const host::Numbers& all) {
  Vector<Number> x = nans_like(system.make_vector());
  for (int f = 0; f < system.fields(); ++f)
    system.block(x, f).equ(1, vector_of(system.field(f).make_vector(), part_of(system, all, f)));
  return x;
}

template <int dim, class Number>
host::Numbers entries_by_field(const System<dim, Number>& system, const Vector<Number>& x) {
  host::Numbers all;
  for (int f = 0; f < system.fields(); ++f)
    for (const double entry : all_entries(system.block(x, f))) all.push_back(entry);
  return all;
}

template <int dim, class Number, class AnyOperator>
host::Numbers product_by_field(const System<dim, Number>& system, const AnyOperator& A, const host::Numbers& x) {
  Vector<Number> y = nans_like(system.make_vector());
  A.apply(vector_of_fields(system, x), y);
  return entries_by_field(system, y);
}

/// Stokes's terms with a viscosity that varies, a convection, and a pressure that acts on itself. The two couplings
/// differ, so that a transposed block would show.
template <int dim>
struct Oseen {
  using Fields = hexfree::Fields<Uses<dim, values | gradients | coordinates>, Uses<1, values>>;

  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_gradient((2 + u.coordinates()[0]) * u.get_gradient());
    u.submit_value(u.get_gradient() * u.coordinates() + 3 * u.get_value());
    u.submit_divergence(-p.get_value());
    p.submit_value(2 * u.get_divergence() + u.get_value()[1] + 5 * p.get_value());
  }

  static host::Field on_host(const host::Vec& x, const host::Field& in) {
    host::Field out{};
    out[dim].value = in[1].value + 5 * in[dim].value;
    for (int c = 0; c < dim; ++c) {
      out[c].value = 3 * in[c].value;
      for (int d = 0; d < dim; ++d) {
        out[c].gradient[d] = (2 + x[0]) * in[c].gradient[d] - (c == d ? in[dim].value : 0);
        out[c].value += in[c].gradient[d] * x[d];
      }
      out[dim].value += 2 * in[c].gradient[c];
    }
    return out;
  }
};

}  // namespace hexfree::test
