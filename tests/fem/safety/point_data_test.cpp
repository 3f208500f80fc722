#include <type_traits>
#include <utility>

#include <hexfree/fem/multigrid/detail/data/level_data.hpp>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// Its size is no multiple of a word.
struct Flag {
  char letters[3];
};

struct Material {
  Tensor<double, 2> position;
  float stiffness;
  int cell;
};

struct Slope {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 2>& x) const { return 1 + 20 * x[0] + 5 * x[0] * x[1]; }
};
struct Anisotropy {
  KOKKOS_FUNCTION Matrix<double, 2> operator()(const Tensor<double, 2>& x) const {
    return {{{{Slope{}(x), x[1] / 4}}, {{x[1] / 2, Slope{}(x)}}}};
  }
};
struct MaterialAt {
  KOKKOS_FUNCTION Material operator()(const SamplePoint<2>& q) const { return {q.coordinates(), 0.5F, q.cell_id()}; }
};
struct FlagAt {
  KOKKOS_FUNCTION Flag operator()(const SamplePoint<2>& q) const {
    return {{'a', static_cast<char>(q.index_in_cell()), 'c'}};
  }
};

/// Reads data of each kind. Without data, it computes the same values at the point.
struct WithData {
  static constexpr auto evaluate = values | gradients | coordinates;
  bool has_data = false;
  PointData<double> slope{};
  PointData<Matrix<double, 2>> anisotropy{};
  PointData<Material> material{};
  PointData<Flag> flag{};

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    const auto x = q.coordinates();
    if (has_data) {
      static_assert(std::is_same_v<decltype(anisotropy(q)), Matrix<Number, 2>>);
      const Material own = material.at(q);
      const bool fits = own.cell == q.cell_id() && flag(q).letters[1] == q.index_in_cell() && flag(q).letters[2] == 'c';
      q.submit_gradient(anisotropy(q) * q.get_gradient());
      q.submit_value(Number(fits ? own.stiffness + own.position[1] : 100) * slope(q) * q.get_value());
    } else {
      const auto k = Number(Slope{}({{x[0], x[1]}}));
      q.submit_gradient(Matrix<Number, 2>{{{{k, x[1] / 4}}, {{x[1] / 2, k}}}} * q.get_gradient());
      q.submit_value((Number(0.5) + x[1]) * k * q.get_value());
    }
  }
};

template <class Number>
WithData data_on(const MatrixFree<2, Number>& cells) {
  return {true, make_point_data(cells, Slope{}), make_point_data(cells, Anisotropy{}),
          make_point_data(cells, MaterialAt{}), make_point_data(cells, FlagAt{})};
}

struct DataOnCells {
  static constexpr auto evaluate = WithData::evaluate;
  WithData at_point;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const double* src, double* dst) const {
    const FEEvaluation<Cell> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate();
    phi.apply_quad_point_operations(at_point);
    phi.integrate();
    phi.distribute_local_to_global(dst);
  }
};

struct Diffusion {
  static constexpr auto evaluate = gradients | coordinates;
  bool has_data = false;
  PointData<double> k{};

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const auto x = q.coordinates();
    q.submit_gradient((has_data ? k(q) : typename Point::Number(Slope{}({{x[0], x[1]}}))) * q.get_gradient());
  }
};

struct ReadData {
  PointData<double> data;
  KOKKOS_FUNCTION double operator()(const SamplePoint<2>& q) const { return data(q); }
};

struct ReadView {
  DeviceView<double> view;
  KOKKOS_FUNCTION double operator()(const SamplePoint<2>& q) const { return view(q.index()); }
};

struct SquareOfField {
  KOKKOS_FUNCTION double operator()(const SamplePoint<2, 1>& q) const { return q.get_value() * q.get_value(); }
};

constexpr double integral_of_slope = 1 + 10 + 1.25;

/// With hanging nodes where p4est is there.
inline Mesh<2> mesh_for_data() {
  Mesh<2> mesh = cube<2>(world(), 3).refined(2);
  return has_p4est() ? randomly_adapted(mesh, 2, 1) : mesh;
}

TEST(PointData, GivesTheOperatorOfItsFunctionsInAnyOrderAndPrecision) {
  const Space<2> space(bent(mesh_for_data(), 2), {.degree = 5});
  const MatrixFree<2, double> cells(space, dirichlet(space, {1}));
  const WithData functor = data_on(cells);
  const auto direct = make_operator<5>(cells, WithData{});
  const host::Numbers x = random_numbers(direct.size());
  const host::Numbers y = product(direct, x);

  for (const Scatter scatter : all_scatters) {
    const auto A = make_operator<5>(MatrixFree<2, double>(cells, {.scatter = scatter}), functor);
    const auto in_float = make_operator<5>(MatrixFree<2, float>(cells, {.scatter = scatter}), functor);

    EXPECT_LT(relative_difference(product(A, x), y), rounding<double>);
    EXPECT_LT(relative_difference(product(in_float, x), y), rounding<float>);
    EXPECT_LT(relative_difference(all_entries(A.diagonal()), all_entries(direct.diagonal())), rounding<double>);
    EXPECT_LT(relative_difference(all_entries(in_float.diagonal()), all_entries(direct.diagonal())), rounding<float>);
  }
}

TEST(PointData, ReachesACellFunctor) {
  const Space<2> space(mesh_for_data(), {.degree = 1});
  const MatrixFree<2, double> cells(space);
  const host::Numbers x = random_numbers(space.global_size());
  auto y = cells.make_vector();

  cells.cell_loop<1>(DataOnCells{data_on(cells)}, vector_of(y, x), y);

  EXPECT_LT(relative_difference(all_entries(y), product(make_operator<1>(cells, WithData{}), x)), rounding<double>);
}

TEST(PointData, IsRefusedWithAnotherMeshOrRule) {
  const Space<2> space(cube<2>(world(), 4), {.degree = 1});
  const MatrixFree<2, double> cells(space);
  const MatrixFree<2, double> more_points(cells, {.quadrature = gauss(3)});
  const MatrixFree<2, double> other_mesh(Space<2>(cube<2>(world(), 4), {.degree = 1}));
  const ReadData read{make_point_data(cells, Slope{})};
  auto x = cells.make_vector();
  auto y = cells.make_vector();
  const auto names_both_rules = AllOf(HasSubstr("2 Gauss points"), HasSubstr("3 Gauss points"));

  EXPECT_THAT(error_of([&] { make_operator<1>(cells, data_on(more_points)); }), names_both_rules);
  EXPECT_THAT(error_of([&] { cells.cell_loop<1>(DataOnCells{data_on(more_points)}, x, y); }), names_both_rules);
  EXPECT_THAT(error_of([&] { integral(cells, read, gauss(3)); }), names_both_rules);
  EXPECT_THAT(error_of([&] { add_source(more_points, read, x); }), names_both_rules);
  EXPECT_THAT(error_of([&] { interpolate(cells, read, x); }), HasSubstr("2 Gauss-Lobatto points"));
  EXPECT_THAT(error_of([&] { make_operator<1>(other_mesh, data_on(cells)); }), HasSubstr("another mesh"));
  EXPECT_THAT(error_of([&] { make_multigrid<1>(other_mesh, data_on(cells)); }), HasSubstr("another mesh"));
}

TEST(PointData, IsIntegratedWithItsOwnRule) {
  const MatrixFree<2, double> cells(Space<2>(mesh_for_data(), {.degree = 2}));
  const ReadData read{make_point_data(cells, Slope{})};
  auto u = cells.make_vector();
  auto b = cells.make_vector();
  interpolate(cells, Slope{}, u);
  add_source(cells, read, b);

  EXPECT_NEAR(integral(cells, read), integral_of_slope, 1e-12);
  EXPECT_NEAR(b.dot(vector_of(b, host::Numbers(b.size(), 1))), integral_of_slope, 1e-12);
  EXPECT_NEAR(integral(cells, ReadData{make_point_data(cells, u, SquareOfField{})}),
              integral(cells, u, SquareOfField{}), 1e-10);
  EXPECT_EQ(read.data.quadrature(), gauss(3));
  EXPECT_GE(read.data.memory_consumption(), sizeof(double) * 9 * cells.local_cells());
  EXPECT_TRUE(PointData<double>().empty());
}

TEST(PointData, GivesMultigridTheIterationsOfItsFunction) {
  const Space<2> space(mesh_for_data(), {.degree = 2});
  const MatrixFree<2, double> cells(space, dirichlet(space));
  const Diffusion functor{true, make_point_data(cells, Slope{})};
  const auto A = make_operator<2>(cells, functor);
  const auto iterations = [&](const Multigrid<double>& multigrid) {
    auto x = A.make_vector();
    return conjugate_gradient(A, x, A.make_vector(1), multigrid).iterations;
  };

  auto multigrid = make_multigrid<2>(cells, Diffusion{}, {}, {.coarse_size = 20});
  const int expected = iterations(multigrid);
  multigrid.update(functor);

  EXPECT_GE(multigrid.levels().size(), 4);
  EXPECT_LE(iterations(multigrid), expected + 1);
}

/// 1 if the stored position lies outside the quarter of the cell that holds the point. The cells are squares.
struct OutsideOwnQuarter {
  PointData<Material> material;

  KOKKOS_FUNCTION double operator()(const SamplePoint<2>& q) const {
    const Tensor<double, 2> offset = q.inverse_jacobian() * (material(q).position - q.coordinates());
    for (int d = 0; d < 2; ++d) {
      const int half = q.index_in_cell() >> d & 1;
      const double position = (half == 0 ? 0.2113248654 : 0.7886751346) + offset[d];
      if (!(position > 0.5 * half && position < 0.5 * half + 0.5)) return 1;
    }
    return material(q).stiffness == 0.5F ? 0 : 1;
  }
};

TEST(PointData, TakesEachCoarseValueFromThePointsOwnPartOfTheCell) {
  Mesh<2> mesh = mesh_for_data();
  const MatrixFree<2, double> finest(Space<2>(mesh, {.degree = 3}));
  const OutsideOwnQuarter given{make_point_data(finest, MaterialAt{})};
  detail::LevelData data(detail::internals(finest)->restriction().schedule);

  for (;; mesh = coarser(mesh)) {
    const MatrixFree<2, double> level(Space<2>(mesh, {.degree = 1}));
    const OutsideOwnQuarter brought = detail::with_stores(given, [&](const detail::SharedStore& store) {
      return data.on_level(store, detail::internals(level)->restriction().schedule, gauss(2));
    });

    EXPECT_EQ(integral(level, brought), 0) << mesh.global_cells() << " cells";
    if (!mesh.can_coarsen()) break;
  }
}

TEST(PointView, IsIntegratedWithItsOwnRuleOrRefused) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 4), {.degree = 2}));
  const ReadView read{point_data(cells, Slope{})};
  auto x = vector_of(cells.make_vector(), host::Numbers(cells.space().global_size(), 7));

  EXPECT_NEAR(integral(cells, read), integral_of_slope, 1e-12);
  EXPECT_NEAR(integral(cells, read, gauss(3)), integral_of_slope, 1e-12);
  EXPECT_NEAR(integral(cells, Slope{}, gauss(5)), integral_of_slope, 1e-12);
  EXPECT_THAT(error_of([&] { integral(cells, read, gauss(5)); }), HasSubstr("the rule has 5 Gauss points"));
  EXPECT_THAT(error_of([&] { interpolate(cells, read, x); }), HasSubstr("called at 3 Gauss-Lobatto points"));
  EXPECT_THAT(all_entries(x), testing::Each(7));

  const ReadView finer{point_data(MatrixFree<2, double>(cells, {.quadrature = gauss(4)}), Slope{})};
  EXPECT_NEAR(integral(cells, finer), integral_of_slope, 1e-12);
  EXPECT_NEAR(integral(cells, read), integral_of_slope, 1e-12);
  EXPECT_THAT(error_of([&] { integral(cells, finer, gauss(3)); }), HasSubstr("made at 4 Gauss points"));
  EXPECT_THAT(error_of([&] { integral(cells, read, gauss_lobatto(3)); }), HasSubstr("made at 3 Gauss points"));
  EXPECT_THAT(error_of([&] { add_source(cells, finer, x); }), HasSubstr("made at 4 Gauss points"));
}

TEST(PointView, OfTheUserIsIntegratedWithTheRuleThatItsLengthFits) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 4), {.degree = 2}));
  const auto unrelated = point_data(cells, Slope{});
  const auto own_copy = [&](const Quadrature& rule) {
    const auto made = point_data(MatrixFree<2, double>(cells, {.quadrature = rule}), Slope{});
    const DeviceView<double> copy("own", made.size());
    Kokkos::deep_copy(copy, made);
    return std::pair(ReadView{copy}, made);
  };
  const auto usual = own_copy(gauss(4));
  const auto of_operator = own_copy(gauss(3));
  const auto finer = own_copy(gauss(6));
  const auto at_nodes = own_copy(gauss_lobatto(3));
  auto x = cells.make_vector();
  interpolate(cells, at_nodes.first, x);

  EXPECT_NEAR(integral(cells, usual.first), integral_of_slope, 1e-12);
  EXPECT_NEAR(integral(cells, of_operator.first), integral_of_slope, 1e-12);
  EXPECT_NEAR(integral(cells, finer.first, gauss(6)), integral_of_slope, 1e-12);
  EXPECT_LT(l2_error(cells, x, Slope{}), 1e-13);
  EXPECT_THAT(error_of([&] { integral(cells, of_operator.first, gauss(6)); }), HasSubstr("made at 3 Gauss points"));
}

TEST(PointView, IsInterpolatedWhereItsPointsAreTheNodes) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 4), {.degree = 2}), {}, {.quadrature = gauss_lobatto(3)});
  auto from_view = cells.make_vector();
  auto from_data = cells.make_vector();
  auto expected = cells.make_vector();

  interpolate(cells, ReadView{point_data(cells, Slope{})}, from_view);
  interpolate(cells, ReadData{make_point_data(cells, Slope{})}, from_data);
  interpolate(cells, Slope{}, expected);

  EXPECT_EQ(all_entries(from_view), all_entries(expected));
  EXPECT_EQ(all_entries(from_data), all_entries(expected));
}

}  // namespace hexfree::test
