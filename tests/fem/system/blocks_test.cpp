// Operators of several fields, and their blocks, against the host matrix.
#include <algorithm>
#include <utility>
#include <vector>

#include "fem/system/systems.hpp"
#include "support/views.hpp"

namespace hexfree::test {
namespace {

template <int row, int column, class Physics>
void expect_block(const SystemOperator<Physics>& A, const host::Matrix& expected) {
  using Number = typename Physics::Number;
  SCOPED_TRACE(detail::join("block ", row, ", ", column));
  const auto& system = A.system();
  host::Numbers x = random_numbers(A.size());
  std::fill(x.begin(), x.begin() + first_of_field(system, column), 0);
  std::fill(x.begin() + first_of_field(system, column + 1), x.end(), 0);
  const host::Numbers y = part_of(system, expected.times(x), row);
  Vector<Number> in_block = nans_like(system.make_vector());
  Vector<Number> result = system.block(in_block, row);

  const auto block = A.template block<row, column>();
  block.apply(system.block(vector_of_fields(system, x), column), result);

  EXPECT_LT(relative_difference(all_entries(result), y), rounding<Number>);
  if constexpr (row == column) {
    EXPECT_LT(relative_difference(product(block.assemble(), part_of(system, x, column)), y), rounding<Number>);
    EXPECT_LT(relative_difference(all_entries(block.diagonal()), part_of(system, expected.diagonal(), row)),
              rounding<Number>);
  }
}

template <class Physics>
void expect_whole(const SystemOperator<Physics>& A, const host::Matrix& expected) {
  const double tolerance = rounding<typename Physics::Number>;
  const host::Numbers x = random_numbers(A.size());
  const host::Numbers y = expected.times(x);

  EXPECT_LT(relative_difference(product_by_field(A.system(), A, x), y), tolerance);
  EXPECT_LT(relative_difference(product_by_field(A.system(), A.assemble(), x), y), tolerance);
  EXPECT_LT(relative_difference(entries_by_field(A.system(), A.diagonal()), expected.diagonal()), tolerance);
}

template <class Physics>
void expect_whole_and_blocks(const SystemOperator<Physics>& A, const host::Matrix& expected) {
  constexpr int count = Physics::Layout::count;
  expect_whole(A, expected);
  [&]<int... k>(std::integer_sequence<int, k...>) { (expect_block<k / count, k % count>(A, expected), ...); }
  (std::make_integer_sequence<int, count * count>());
}

/// On faces, each field acts on the other.
template <int dim>
struct Membrane {
  using Fields = hexfree::Fields<Uses<dim, values>, Uses<1, values>>;

  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_value(p.get_value() * u.normal() + 0.5 * u.get_value());
    p.submit_value(3 * dot(u.get_value(), u.normal()));
  }
};

struct Leak {
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(7 * q.get_value());
  }
};

/// The last boundary has both terms. On the first, the pressure and one component of the velocity are held.
template <int degree, bool also_in_float = false, int dim>
void expect_oseen(const Mesh<dim>& mesh, int periodic = 0) {
  const std::vector<Space<dim>> spaces = taylor_hood(mesh, degree);
  const int held = mesh.boundary_ids().front();
  const int open = mesh.boundary_ids().back();
  host::Matrix expected(spaces, periodic);
  expected.add_cells(host::gauss_rule(degree + 1), Oseen<dim>::on_host);
  expected.add_faces_of_fields(open, host::gauss_rule(degree + 1),
                               [](const host::Vec&, const host::Vec& normal, const host::Field& in) {
                                 host::Field out{};
                                 out[dim].value = 7 * in[dim].value;
                                 for (int c = 0; c < dim; ++c) {
                                   out[c].value = in[dim].value * normal[c] + 0.5 * in[c].value;
                                   out[dim].value += 3 * in[c].value * normal[c];
                                 }
                                 return out;
                               });
  expected.fix(held, 1);
  expected.fix(held, dim);
  const BoundaryTerms<dim> terms{{{open}, Membrane<dim>{}}, {{open}, Leak{}, 1}};

  for (const Scatter scatter : all_scatters) {
    SCOPED_TRACE(detail::join(dim, "D, degree ", degree, ", scatter ", static_cast<int>(scatter)));
    const System<dim, double> system(
        {{spaces[0], dirichlet(spaces[0], {held}, {1})}, {spaces[1], dirichlet(spaces[1], {held})}},
        {.scatter = scatter});
    expect_whole_and_blocks(make_operator<degree, degree - 1>(system, Oseen<dim>{}, terms), expected);
    if constexpr (also_in_float) {
      const System<dim, float> narrow(system, {.scatter = scatter, .overlap = false});
      expect_whole_and_blocks(make_operator<degree, degree - 1>(narrow, Oseen<dim>{}, terms), expected);
    }
  }
}

template <int dim>
Mesh<dim> turned_and_adapted(int cells, int geometry_degree) {
  return irregular(bent(Mesh<dim>(world(), grid<dim>(cells, 5)), geometry_degree));
}

TEST(TaylorHood, EqualsTheHostMatrixIn2D) {
  for (const Mesh<2>& mesh : {cube<2>(world(), 3), shell<2>(world(), 3), turned_and_adapted<2>(5, 2)}) {
    expect_oseen<2>(mesh);
    expect_oseen<3>(mesh);
  }
}

TEST(TaylorHood, EqualsTheHostMatrixIn3D) {
  for (const Mesh<3>& mesh : {cube<3>(world()), bent(cube<3>(world(), 2), 3), turned_and_adapted<3>(2, 1)}) {
    expect_oseen<2, true>(mesh);
    expect_oseen<3>(mesh);
  }
}

TEST(TaylorHood, EqualsTheHostMatrixWithOneAndMoreCellsAcrossPeriodicBoundaries) {
  for (const int cells : {1, 2, 3}) {
    expect_oseen<2, true>(periodic_in(cube<3>(world(), cells), 2), 2);
    expect_oseen<3>(periodic_in(cube<2>(world(), cells), 1), 1);
  }
  expect_oseen<2>(irregular(periodic_in(cube<2>(world(), 4), 1)), 1);
}

/// Each field reads and submits other things, and acts on each of the others.
template <int dim>
struct ThreeFields {
  using Fields = hexfree::Fields<Uses<1, gradients, values>, Uses<dim, values, gradients>, Uses<1, values | gradients>>;

  template <class A, class B, class C>
  KOKKOS_FUNCTION void operator()(A& a, B& b, C& c) const {
    a.submit_value(a.get_gradient()[0] + b.get_value()[0] + 2 * c.get_value());
    b.submit_divergence(a.get_gradient()[1] + b.get_value()[1] - c.get_value());
    c.submit_gradient(c.get_gradient() + 3 * b.get_value() - a.get_gradient());
    c.submit_value(c.get_value());
  }
};

template <int dim>
void expect_three_fields(const Mesh<dim>& mesh) {
  const std::vector spaces{Space<dim>(mesh, {.degree = 1}), Space<dim>(mesh, {.degree = 2, .components = dim}),
                           Space<dim>(mesh, {.degree = 3})};
  host::Matrix expected(spaces);
  expected.add_cells(host::gauss_rule(4), [](const host::Vec&, const host::Field& in) {
    const host::Shape& c = in[dim + 1];
    host::Field out{};
    out[0].value = in[0].gradient[0] + in[1].value + 2 * c.value;
    out[dim + 1].value = c.value;
    for (int d = 0; d < dim; ++d) {
      out[1 + d].gradient[d] = in[0].gradient[1] + in[2].value - c.value;
      out[dim + 1].gradient[d] = c.gradient[d] + 3 * in[1 + d].value - in[0].gradient[d];
    }
    return out;
  });
  expected.fix(2, dim + 1);

  for (const Scatter scatter : all_scatters) {
    const System<dim, double> system({{spaces[0]}, {spaces[1]}, {spaces[2], dirichlet(spaces[2], {2})}},
                                     {.scatter = scatter});
    expect_whole_and_blocks(make_operator<1, 2, 3>(system, ThreeFields<dim>{}), expected);
  }
}

TEST(ThreeFields, EqualTheHostMatrix) {
  expect_three_fields(turned_and_adapted<2>(5, 3));
  expect_three_fields(turned_and_adapted<3>(2, 2));
}

struct FourFields {
  using Fields = hexfree::Fields<Uses<1, gradients>, Uses<1, values>, Uses<2, values>, Uses<1, gradients>>;

  template <class A, class B, class C, class D>
  KOKKOS_FUNCTION void operator()(A& a, B& b, C& c, D& d) const {
    a.submit_gradient(a.get_gradient() + c.get_value());
    b.submit_value(b.get_value() + d.get_gradient()[1]);
    c.submit_value(c.get_value() - 2 * d.get_gradient());
    d.submit_gradient(b.get_value() * Tensor<double, 2>{{1, 2}} + d.get_gradient());
  }
};

TEST(FourFields, EqualTheHostMatrixWithPointsAtTheNodesOfSome) {
  const Mesh<2> mesh = turned_and_adapted<2>(4, 1);
  const Space<2> linear(mesh, {.degree = 1});
  const Space<2> quadratic(mesh, {.degree = 2});
  const Space<2> cubic(mesh, {.degree = 3, .components = 2});
  host::Matrix expected(std::vector{quadratic, linear, cubic, quadratic});
  expected.add_cells(host::lobatto_rule(3), [](const host::Vec&, const host::Field& in) {
    host::Field out{};
    out[1].value = in[1].value + in[4].gradient[1];
    for (int d = 0; d < 2; ++d) {
      out[0].gradient[d] = in[0].gradient[d] + in[2 + d].value;
      out[2 + d].value = in[2 + d].value - 2 * in[4].gradient[d];
      out[4].gradient[d] = (1 + d) * in[1].value + in[4].gradient[d];
    }
    return out;
  });
  const System<2, double> system({{quadratic}, {linear}, {cubic}, {quadratic}}, {.quadrature = gauss_lobatto(3)});

  expect_whole(make_operator<GaussLobatto<3>, 2, 1, 3, 2>(system, FourFields{}), expected);
}

TEST(TaylorHood, WithAffineConstraintsEqualsTheHostMatrix) {
  const std::vector<Space<2>> spaces = taylor_hood(bent(cube<2>(world(), 4), 2));
  const GlobalIndex last = spaces[1].global_size() - 1;
  const GlobalIndex first = spaces[0].global_size();
  host::Matrix expected(spaces);
  expected.add_cells(host::gauss_rule(3), Oseen<2>::on_host);
  expected.substitute({3, {{first - 1, 0.5}, {40, -2}}});
  expected.substitute({first + last, {{first + 1, 0.25}}});
  const System<2, double> system({{spaces[0], {.affine = {{3, {{first - 1, 0.5}, {40, -2}}}}}},
                                  {spaces[1], {.affine = {{last, {{1, 0.25}}, 6}}}}});
  const host::Numbers given = random_numbers(first + last + 1);
  Vector<double> x = vector_of_fields(system, given);

  system.distribute_constraints(x);

  expect_whole_and_blocks(make_operator<2, 1>(system, Oseen<2>{}), expected);
  EXPECT_EQ(entries_by_field(system, x)[3], 0.5 * given[first - 1] - 2 * given[40]);
  EXPECT_EQ(entries_by_field(system, x).back(), 0.25 * given[first + 1] + 6);
}

TEST(TaylorHood, OnAnApplicationsViewsEqualsTheHostMatrix) {
  const std::vector<Space<2>> spaces = taylor_hood(irregular(bent(cube<2>(world(), 4), 1)));
  host::Matrix expected(spaces);
  expected.add_cells(host::gauss_rule(3), Oseen<2>::on_host);
  expected.fix(3, 2);
  std::vector<double> nodes;
  for (LocalIndex cell = 0; cell < spaces[0].mesh().local_cells(); ++cell)
    for (int k = 0; k < 4; ++k)
      for (const double x : spaces[0].mesh().map(cell, {k % 2 * 1.0, k / 2 % 2 * 1.0})) nodes.push_back(x);
  const detail::HostCells& u = host_cells(spaces[0]);
  const detail::HostCells& p = host_cells(spaces[1]);
  const CellViews velocity{.degree = 2,
                           .components = 2,
                           .partitioner = u.partitioner,
                           .dof_indices = view_of(u.dof_indices),
                           .nodes = view_of(nodes),
                           .hanging_codes = view_of(u.hanging_codes),
                           .boundary_faces = view_of(u.boundary_faces)};
  CellViews pressure{.partitioner = p.partitioner, .dof_indices = view_of(p.dof_indices)};

  const System<2, double> system(world(), {{velocity}, {pressure, {.boundaries = {{{3}}}}}});

  expect_whole_and_blocks(make_operator<2, 1>(system, Oseen<2>{}), expected);
  if (world().rank() == 0) pressure.dof_indices = view_of(std::vector(p.dof_indices.begin(), p.dof_indices.end() - 4));
  EXPECT_THAT(error_of([&] {
                System<2, double>(world(), {{velocity}, {pressure}});
              }),
              AllOf(HasSubstr("field 1"), HasSubstr("cells")));
}

}  // namespace
}  // namespace hexfree::test
