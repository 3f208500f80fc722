#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// The integral of state * u v + grad state . grad u v, with the state as a second field.
struct WithState {
  static constexpr Flags evaluate = values | gradients;
  static constexpr Flags integrate = values;
  static constexpr int fields = 2;
  const double* state;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const double* src, double* dst) const {
    const FEEvaluation<Cell> phi(cell);
    const auto other = phi.template other_field<1>();
    phi.read_dof_values(src);
    other.read_dof_values_plain(state);
    phi.evaluate();
    other.evaluate();
    phi.apply_quad_point_operations(
        [](auto& q, const auto& s) {
          q.submit_value(s.get_value() * q.get_value() + dot(s.get_gradient(), q.get_gradient()));
        },
        other);
    phi.integrate();
    phi.distribute_local_to_global(dst);
  }
};

struct Plane {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 3>& x) const { return 2 + x[0] - 3 * x[2]; }
};

/// All that a point tells of its place.
struct Describe {
  template <class Point>
  KOKKOS_FUNCTION Tensor<double, 16> operator()(const Point& q) const {
    Tensor<double, 16> facts{{1.0 * q.cell_id(), 1.0 * q.material_id(), 1.0 * q.index_in_cell(), q.JxW()}};
    for (int k = 0; k < 3; ++k) facts[4 + k] = q.coordinates()[k];
    for (int k = 0; k < 9; ++k) facts[7 + k] = q.inverse_jacobian()[k / 3][k % 3];
    return facts;
  }
};

/// Writes that as point_data lays it out. It only reads.
struct DescribeCells {
  static constexpr Flags evaluate = coordinates;
  static constexpr Flags integrate = gradients;
  double* facts;
  GlobalIndex points;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const double* /*src*/, double* /*dst*/) const {
    FEEvaluation<Cell>(cell).apply_quad_point_operations([&](auto& q) {
      for (int k = 0; k < 16; ++k) facts[k * points + q.index()] = Describe()(q)[k];
    });
  }
};

TEST(CellLoop, AddsToTheFreeEntriesWithASecondField) {
  const Space<3> space(bent(cube<3>(world(), 3), 1), {.degree = 3});
  host::Matrix expected(space);
  expected.add_cells(host::gauss_rule(4), [](const host::Vec& x, const host::Field& u) {
    return host::Field{{{(2 + x[0] - 3 * x[2]) * u[0].value + u[0].gradient[0] - 3 * u[0].gradient[2], {}}}};
  });
  expected.fix(1);
  const host::Numbers x = random_numbers(space.global_size());
  const host::Numbers before = random_numbers(space.global_size(), 2);
  host::Numbers sum = expected.times(x);
  for (GlobalIndex i = 0; i < space.global_size(); ++i) sum[i] = before[i] + (expected.is_constrained(i) ? 0 : sum[i]);

  for (const Scatter scatter : all_scatters) {
    const MatrixFree<3, double> matrix_free(space, dirichlet(space, {1}), {.scatter = scatter});
    Vector<double> state = matrix_free.make_vector();
    interpolate(matrix_free, Plane{}, state);
    state.update_ghost_values();
    Vector<double> y = vector_of(state, before);

    matrix_free.cell_loop<3>(WithState{state.data()}, vector_of(state, x), y);

    EXPECT_LT(relative_difference(all_entries(y), sum), 1e-13);
  }
}

TEST(CellLoop, PointsKnowTheirPlaceWithEveryKindOfGeometry) {
  for (const int geometry_degree : {0, 1, 2, 3}) {
    const Mesh<3> straight(self(), grid<3>(2, 5, self()));
    const Mesh<3> mesh = geometry_degree == 0 ? straight : bent(straight, geometry_degree);
    const MatrixFree<3, double> matrix_free(Space<3>(mesh, {.degree = 3}));
    const GlobalIndex points = GlobalIndex{mesh.local_cells()} * 64;
    const auto facts = detail::to_device(self(), "facts", host::Numbers(16 * points));
    Vector<double> y = matrix_free.make_vector();

    matrix_free.cell_loop<3>(DescribeCells{facts.data(), points}, matrix_free.make_vector(), y);
    const auto data = point_data(matrix_free, Describe{});

    const host::Rule rule = host::gauss_rule(4);
    const std::vector<double> nodes = host::lobatto_rule(4).points;
    host::Numbers expected(16 * points);
    for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
      std::vector<host::Vec> positions(64);
      for (int k = 0; k < 64; ++k) positions[k] = mesh.map(cell, host::grid_point(3, nodes, k));
      for (int q = 0; q < 64; ++q) {
        const host::MappedPoint point = host::map_at(3, nodes, positions.data(), host::grid_point(3, rule.points, q));
        const host::Vec w = host::grid_point(3, rule.weights, q);
        host::Numbers row{1.0 * cell, 1.0 * mesh.material_id(cell), 1.0 * q, point.det * w[0] * w[1] * w[2]};
        for (const host::Vec& part : {point.x, point.inverse[0], point.inverse[1], point.inverse[2]})
          row.insert(row.end(), part.begin(), part.end());
        for (int k = 0; k < 16; ++k) expected[k * points + cell * 64 + q] = row[k];
      }
    }
    EXPECT_THAT(detail::to_host(self(), facts.data(), facts.size()),
                testing::Pointwise(testing::DoubleNear(1e-12), expected));
    EXPECT_THAT(detail::to_host(self(), data.data(), data.size()),
                testing::Pointwise(testing::DoubleNear(1e-12), expected));
    EXPECT_EQ(y.linfty_norm(), 0);
  }
}

void expect_proper_colors(const Space<3>& space) {
  const MatrixFree<3, double> matrix_free(space, dirichlet(space));
  std::multiset<LocalIndex> cells;
  for (int color = 0; color < matrix_free.colors(); ++color) {
    std::map<LocalIndex, LocalIndex> holder;
    for (const LocalIndex cell : matrix_free.cells_of_color(color)) {
      cells.insert(cell);
      for (const LocalIndex dof : space.cell_dofs(cell)) EXPECT_EQ(holder.emplace(dof, cell).first->second, cell);
    }
  }
  EXPECT_EQ(cells.size(), space.mesh().local_cells());
  EXPECT_EQ(std::set(cells.begin(), cells.end()).size(), cells.size());
}

TEST(Colors, NoTwoCellsOfOneShareADof) {
  const Mesh<3> unstructured = read_gmsh<3>(world(), data_file("tet_hexes_rotated.msh"));
  expect_proper_colors(Space<3>(unstructured, {.degree = 3, .components = 2}));
  expect_proper_colors(Space<3>(periodic_in(cube<3>(world(), 3), 3), {.degree = 2}));
  SKIP_WITHOUT_P4EST();
  expect_proper_colors(Space<3>(randomly_adapted(unstructured, 2, 7), {.degree = 2}));
}

TEST(Colors, ACubeTakesEight) { EXPECT_EQ((MatrixFree<3, float>(Space<3>(cube<3>(self(), 11))).colors()), 8); }

TEST(Colors, TwoRunsGiveTheSameBits) {
  for (const Scatter scatter : {Scatter::colored, Scatter::two_pass}) {
    const auto run = [&] {
      const Space<3> space(periodic_in(warped_cube<3>(world(), 7), 1));
      const Operator<double> A = make_operator(MatrixFree<3, double>(space, {}, {.scatter = scatter}), Helmholtz{10});
      return std::pair(product(A, random_numbers(A.size())), all_entries(A.diagonal()));
    };
    EXPECT_EQ(run(), run());
  }
}

TEST(Colors, OnSoManyCellsThatTheyInterleaveTheyGiveTheSumsOfAtomicsAndRepeatTheirBits) {
  const Space<2> space(warped_cube<2>(self(), 27).refined(4));
  const MatrixFree<2, double> colored(space, dirichlet(space));
  const MatrixFree<2, double> atomic(colored, {.scatter = Scatter::atomic});
  const Vector<double> x = vector_of(colored.make_vector(), random_numbers(space.global_size()));
  Vector<double> expected = colored.make_vector();
  make_operator(atomic, Helmholtz{10}).apply(x, expected);

  for (const Operator<double>& A :
       {make_operator(colored, Helmholtz{10}), make_operator<1, Gauss<2>, Threads::per_line>(colored, Helmholtz{10})}) {
    Vector<double> first = A.make_vector(7);
    Vector<double> second = A.make_vector(-3);
    A.apply(x, first);
    A.apply(x, second);

    second -= first;
    first -= expected;
    EXPECT_EQ(second.linfty_norm(), 0);
    EXPECT_LT(first.linfty_norm(), 1e-14 * expected.linfty_norm());
  }
}

TEST(MatrixFree, CopiesAndSetsTheConstrainedEntriesAlone) {
  const Space<2> space(cube<2>(world(), 3), {.degree = 2, .components = 2});
  const MatrixFree<2, float> matrix_free(space, dirichlet(space, {1, 4}, {1}));
  host::Matrix expected(space);
  expected.fix(1, 1);
  expected.fix(4, 1);
  const host::Numbers x = random_numbers(space.global_size());
  Vector<float> copied = matrix_free.make_vector();
  Vector<float> set = vector_of(copied, x);

  matrix_free.copy_constrained_values(set, copied);
  matrix_free.set_constrained_values(7, set);

  const host::Numbers all_copied = all_entries(copied);
  const host::Numbers all_set = all_entries(set);
  for (GlobalIndex i = 0; i < space.global_size(); ++i) {
    EXPECT_EQ(all_copied[i], expected.is_constrained(i) ? x[i] : 0);
    EXPECT_EQ(all_set[i], expected.is_constrained(i) ? 7 : x[i]);
  }
}

TEST(MatrixFree, StoresOnlyWhatIsNeeded) {
  const Space<3> space(cube<3>(self(), 4));
  const auto bytes = [&](Flags needs) {
    return MatrixFree<3, double>(space, {}, {.scatter = Scatter::atomic, .geometry = Geometry::stored, .needs = needs})
        .memory_consumption();
  };
  const std::size_t one_number = 64 * 8 * sizeof(double);

  EXPECT_EQ(bytes(values) - bytes(nothing), one_number);
  EXPECT_EQ(bytes(coordinates) - bytes(nothing), 3 * one_number);
  EXPECT_EQ(bytes(gradients) - bytes(nothing), 10 * one_number);
  EXPECT_THAT(error_of([&] { make_operator(MatrixFree<3, double>(space, {}, {.needs = values}), Laplace{}); }),
              AllOf(HasSubstr("uses gradients"), HasSubstr("`needs`")));
}

TEST(MatrixFree, OperatorsOutliveItsReleaseAndAFailedReinitChangesNothing) {
  const Space<2> space(cube<2>(world(), 3));
  MatrixFree<2, double> matrix_free;
  matrix_free.reinit(space);
  EXPECT_THAT(error_of([&] { matrix_free.reinit(space, dirichlet(space, {9})); }),
              HasSubstr("id 9. The ids are: 1 2 3 4"));
  const Operator<double> mass = make_operator(matrix_free, Mass{});

  matrix_free.release();

  const host::Numbers row_sums = product(mass, host::Numbers(mass.size(), 1));
  EXPECT_NEAR(std::accumulate(row_sums.begin(), row_sums.end(), 0.0), 1, 1e-14);
  EXPECT_EQ(matrix_free.memory_consumption(), 0);
  EXPECT_THAT(error_of([&] { matrix_free.make_vector(); }), HasSubstr("reinit"));
}

TEST(MatrixFree, RefusesKernelsAndVectorsThatDoNotFit) {
  const Space<3> space(cube<3>(world(), 2));
  const MatrixFree<3, double> matrix_free(space);
  const MatrixFree<3, double> more_points(Space<3>(space.mesh(), {.degree = 3}), {}, {.quadrature = gauss(9)});
  const Operator<double> A = make_operator(matrix_free, Mass{});
  Vector<double> x = A.make_vector();
  Vector<double> other = more_points.make_vector();

  EXPECT_THAT(error_of([&] { matrix_free.cell_loop<3>(WithState{}, x, other); }),
              HasSubstr("degree 3, but the MatrixFree has degree 1"));
  EXPECT_THAT(error_of([&] { more_points.cell_loop<3>(WithState{}, x, other); }),
              HasSubstr("4 Gauss points, but the MatrixFree has 9"));
  EXPECT_THAT(error_of([&] { make_operator(MatrixFree<3, double>(matrix_free, {.quadrature = gauss(5)}), Mass{}); }),
              HasSubstr("no kernel for 5 Gauss"));
  EXPECT_THAT(error_of([&] { make_operator(matrix_free, LinearElasticity<3>{1, 1}); }), HasSubstr("`components` is 3"));
  EXPECT_THAT(error_of([&] { A.apply(other, x); }),
              AllOf(HasSubstr("Operator::apply: x has 343 entries"), HasSubstr("make_vector")));
  EXPECT_THAT(error_of([&] { A.apply(x, x); }), HasSubstr("x and y share their storage"));
  EXPECT_THAT(error_of([&] {
                MatrixFree<3, float>(Space<3>(space.mesh().transformed(
                    [](Coordinates<3> p) {
                      return Coordinates<3>{1e-14 * p[0], 1e-14 * p[1], 1e-14 * p[2]};
                    },
                    1)));
              }),
              HasSubstr("range of float"));
}

}  // namespace hexfree::test
