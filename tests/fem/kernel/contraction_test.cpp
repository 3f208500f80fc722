#include "fem/comparisons.hpp"

namespace hexfree::test {

/// Writes the field to `at_points`, and integrates `submitted`. Both are [point][value, then each derivative].
struct ExposeSweeps {
  static constexpr Flags evaluate = values | gradients | reference_cell;
  double* at_points;
  const double* submitted;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const GlobalIndex first = q.index() * (1 + Point::dim);
    at_points[first] = q.get_value();
    q.submit_value(submitted[first]);
    typename Point::Gradient flux;
    for (int d = 0; d < Point::dim; ++d) {
      at_points[first + 1 + d] = q.get_gradient()[d];
      flux[d] = submitted[first + 1 + d];
    }
    q.submit_gradient(flux);
  }

  template <class Cell>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const double* src, double* dst) const {
    const FEEvaluation<Cell> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate();
    phi.apply_quad_point_operations(*this);
    phi.integrate();
    phi.distribute_local_to_global(dst);
  }
};

template <int dim, int nodes, class Rule>
void expect_dense_sums() {
  SCOPED_TRACE(detail::join(dim, "D, ", nodes, " nodes, ", Rule::quadrature.name()));
  const Space<dim> space(cube<dim>(self(), 2), {.degree = nodes - 1});
  const MatrixFree<dim, double> matrix_free(space, {}, {.quadrature = Rule::quadrature});
  const int size = Rule::quadrature.size;
  const host::Rule rule = Rule::quadrature == gauss(size) ? host::gauss_rule(size) : host::lobatto_rule(size);
  const int points = matrix_free.points_per_cell();
  const host::Numbers x = random_numbers(space.global_size(), 1);
  const host::Numbers submitted = random_numbers(matrix_free.local_cells() * points * (1 + dim), 2);
  host::Numbers expected_y = random_numbers(space.global_size(), 3);
  Vector<double> y = vector_of(matrix_free.make_vector(), expected_y);
  const auto written = detail::to_device(self(), "written", host::Numbers(submitted.size()));
  const auto read = detail::to_device(self(), "read", submitted);

  matrix_free.template cell_loop<nodes - 1, Rule>(ExposeSweeps{written.data(), read.data()}, vector_of(y, x), y);

  host::Numbers expected_field(submitted.size());
  for (LocalIndex cell = 0; cell < matrix_free.local_cells(); ++cell)
    for (int q = 0; q < points; ++q) {
      const auto shapes = host::shapes_at(dim, host::lobatto_rule(nodes).points, host::grid_point(dim, rule.points, q));
      double weight = 1;
      for (int d = 0; d < dim; ++d) weight *= host::grid_point(dim, rule.weights, q)[d];
      for (std::size_t i = 0; i < shapes.size(); ++i)
        for (int part = 0; part <= dim; ++part) {
          const double entry = part == 0 ? shapes[i].value : shapes[i].gradient[part - 1];
          const int place = (cell * points + q) * (1 + dim) + part;
          expected_field[place] += entry * x[space.cell_dofs(cell)[i]];
          expected_y[space.cell_dofs(cell)[i]] += weight * entry * submitted[place];
        }
    }
  EXPECT_LT(relative_difference(detail::to_host(self(), written.data(), written.size()), expected_field), 1e-14);
  EXPECT_LT(relative_difference(y.to_host(), expected_y), 1e-14);
}

template <int nodes, class Rule>
void expect_dense_sums_in_each_dimension() {
  expect_dense_sums<1, nodes, Rule>();
  expect_dense_sums<2, nodes, Rule>();
  expect_dense_sums<3, nodes, Rule>();
}

TEST(Contractions, WithAsManyPointsAsNodes) {
  expect_dense_sums_in_each_dimension<4, Gauss<4>>();
  expect_dense_sums<3, 3, Gauss<3>>();
}

TEST(Contractions, WithMorePointsThanNodes) {
  expect_dense_sums_in_each_dimension<3, Gauss<4>>();
  expect_dense_sums_in_each_dimension<3, GaussLobatto<5>>();
}

TEST(Contractions, WithFewerPointsThanNodes) {
  expect_dense_sums_in_each_dimension<4, Gauss<3>>();
  expect_dense_sums<3, 2, Gauss<1>>();
}

TEST(Contractions, WithTheNodesAsPoints) {
  expect_dense_sums_in_each_dimension<5, GaussLobatto<5>>();
  expect_dense_sums<3, 2, GaussLobatto<2>>();
}

}  // namespace hexfree::test
