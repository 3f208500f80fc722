#include <algorithm>
#include <vector>

#include <hexfree/fem/multigrid/detail/levels/transfer.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/stretch.hpp>

#include "core/recorder.hpp"
#include "fem/comparisons.hpp"

namespace hexfree::test {

/// Of degree 1 in each component.
template <int dim>
struct TwoPlanes {
  KOKKOS_FUNCTION Tensor<double, 2> operator()(const Tensor<double, dim>& x) const {
    return {{x[0], 2 * x[0] + 1 - x[dim - 1]}};
  }
};

template <int dim>
void expect_embedding_and_its_transpose(const Space<dim>& fine_space, const Mesh<dim>& coarse_mesh) {
  SCOPED_TRACE(detail::join(dim, "D, degree ", fine_space.degree()));
  const Space<dim> coarse_space(coarse_mesh, {.degree = std::max(1, fine_space.degree() / 2), .components = 2});
  const MatrixFree<dim, double> fine(fine_space, dirichlet(fine_space, {1}, {0}));
  const MatrixFree<dim, double> coarse(coarse_space, dirichlet(coarse_space, {1}, {0}));
  const detail::Transfer<double> transfer(detail::internals(fine)->restriction().field(),
                                          detail::internals(coarse)->restriction().field());
  Vector<double> on_coarse = coarse.make_vector();
  Vector<double> prolongated = fine.make_vector();

  // Any coarse function keeps its distance from another.
  on_coarse = vector_of(on_coarse, random_numbers(on_coarse.size()));
  coarse.set_constrained_values(0, on_coarse);
  transfer.prolongate_add(on_coarse, prolongated);
  const Quadrature rule = gauss(fine_space.degree() + 2);
  EXPECT_NEAR(l2_error(fine, prolongated, TwoPlanes<dim>{}, rule), l2_error(coarse, on_coarse, TwoPlanes<dim>{}, rule),
              1e-13);

  Vector<double> b = vector_of(prolongated, random_numbers(prolongated.size(), 2));
  const Vector<double> subtracted = vector_of(prolongated, random_numbers(prolongated.size(), 3));
  Vector<double> restricted = coarse.make_vector();
  transfer.restrict_difference(b, subtracted, restricted);
  b -= subtracted;
  EXPECT_NEAR(restricted.dot(on_coarse), b.dot(prolongated), 1e-13 * b.l2_norm() * prolongated.l2_norm());
}

template <int dim>
void expect_transfers(const Mesh<dim>& mesh, int highest_degree) {
  for (int degree = 1; degree <= highest_degree; ++degree)
    expect_embedding_and_its_transpose(Space<dim>(mesh, {.degree = degree, .components = 2}),
                                       degree > 1 ? mesh : coarser(mesh));
}

TEST(Transfer, EmbedsTheCoarseSpaceAndRestrictsByTheTranspose) {
  expect_transfers(cube<1>(world(), 3).refined(), max_degree);
  expect_transfers(Mesh<2>(world(), grid<2>(3, 1)).refined(), max_degree);
  expect_transfers(cube<3>(world()).refined(), max_degree);
  SKIP_WITHOUT_P4EST();
  expect_transfers(randomly_adapted(Mesh<2>(world(), grid<2>(3, 2)), 3, 1), 6);
  expect_transfers(randomly_adapted(Mesh<3>(world(), grid<3>(2, 3)), 3, 2), 4);
}

/// Solves with a right-hand side of ones.
template <class Preconditioner>
SolverReport solve_ones(const Operator<double>& A, const Preconditioner& preconditioner, Vector<double>& x,
                        SolverOptions options = {}) {
  options.rtol = 1e-9;
  x = A.make_vector();
  return conjugate_gradient(A, x, A.make_vector(1), preconditioner, options);
}

template <int dim>
int poisson_iterations(const Mesh<dim>& mesh, int degree) {
  const Space<dim> space(mesh, {.degree = degree});
  const MatrixFree<dim, double> matrix_free(space, dirichlet(space));
  const Operator<double> A = make_operator(matrix_free, Laplace{});
  Vector<double> x = A.make_vector();
  Vector<double> b = A.make_vector();
  add_source(matrix_free, Wave<dim>{}, b);
  const SolverReport report = conjugate_gradient(A, x, b, make_multigrid(matrix_free, Laplace{}), {.rtol = 1e-9});
  return report.converged() ? report.iterations : -1;
}

TEST(Multigrid, TakesFewIterationsAtAnyDegreeAndScale) {
  for (const int degree : builtin_degrees()) {
    if (degree > 8) continue;
    EXPECT_THAT(poisson_iterations(warped_cube<3>(world(), 3).refined(degree <= 2 ? 2 : 0), degree),
                AllOf(testing::Gt(0), testing::Le(8)))
        << degree;
  }
  for (const double size : {1e-9, 1e9}) {
    const auto scale = [size](const Coordinates<3>& x) {
      return Coordinates<3>{size * x[0], size * x[1], size * x[2]};
    };
    EXPECT_THAT(poisson_iterations(warped_cube<3>(world(), 3).transformed(scale, 1).refined(2), 1),
                AllOf(testing::Gt(0), testing::Le(8)))
        << size;
  }
  SKIP_WITHOUT_P4EST();
  EXPECT_THAT(poisson_iterations(randomly_adapted(cube<3>(world()).refined(2), 3, 1), 1),
              AllOf(testing::Gt(0), testing::Le(10)));
}

/// The mesh made `stretch` times thinner along the diagonal of its first two axes, which shears its cells.
template <int dim>
Mesh<dim> squeezed(const Mesh<dim>& mesh, double stretch) {
  const auto squeeze = [stretch](Coordinates<dim> x) {
    const double shift = (1 - 1 / stretch) * (x[0] + x[1]) / 2;
    x[0] -= shift;
    x[1] -= shift;
    return x;
  };
  return mesh.transformed(squeeze, 2);
}

TEST(Multigrid, ChoosesItsStepsByTheStretchOfAllButAFewCells) {
  const auto smoothing_steps = [](const auto& mesh) {
    return detail::smoothing_steps(*detail::internals(Space(mesh))->cells);
  };
  const auto with_one_thin_cell = [](int cells) {
    const auto move_corner = [cells](Coordinates<2> x) {
      if (x[0] + x[1] < 0.5 / cells) x = {-10.0 / cells, -10.0 / cells};
      return x;
    };
    return cube<2>(world(), cells).transformed(move_corner, 1);
  };

  EXPECT_EQ(smoothing_steps(cube<1>(world(), 3)), 4);
  EXPECT_EQ(smoothing_steps(warped_cube<3>(world(), 3).refined(2)), 4);
  EXPECT_EQ(smoothing_steps(squeezed(cube<2>(world()), 4)), 7);
  EXPECT_EQ(smoothing_steps(squeezed(cube<3>(world()), 8).refined()), 14);
  EXPECT_EQ(smoothing_steps(squeezed(cube<3>(world()), 1000)), 16);
  EXPECT_EQ(smoothing_steps(with_one_thin_cell(4)), 16);
  EXPECT_EQ(smoothing_steps(with_one_thin_cell(40)), 4);
}

TEST(Multigrid, ItsIterationsOnStretchedCellsDoNotGrowUnlessTheStepsAreFixed) {
  SKIP_WITHOUT_DEGREE(2);
  const auto flatten = [](const Coordinates<2>& x) { return Coordinates<2>{x[0], x[1] / 8}; };
  for (const int refinements : {3, 6}) {
    const Space<2> space(cube<2>(world()).transformed(flatten, 1).refined(refinements), {.degree = 2});
    const MatrixFree<2, double> matrix_free(space, dirichlet(space));
    const Operator<double> A = make_operator(matrix_free, Laplace{});
    const Multigrid<double> chosen = make_multigrid(matrix_free, Laplace{});
    const Multigrid<double> given = make_multigrid(matrix_free, Laplace{}, {}, {.follow_stretch = false});
    const Multigrid<double> halved = make_multigrid(matrix_free, Laplace{}, {}, {.smoother = {.degree = 2}});
    Vector<double> x;

    const SolverReport report = solve_ones(A, chosen, x);

    EXPECT_TRUE(report.converged());
    EXPECT_LE(report.iterations, 8);
    EXPECT_THAT(chosen.smoothing_steps(), testing::Each(14));
    EXPECT_THAT(given.smoothing_steps(), testing::Each(4));
    EXPECT_THAT(halved.smoothing_steps(), testing::Each(7));
    EXPECT_GT(solve_ones(A, given, x).iterations, 2 * report.iterations);
  }
}

TEST(Multigrid, IsSymmetricRepeatsBitForBitAndAllocatesNothing) {
  SKIP_WITHOUT_DEGREE(2);
  const Space<2> space(bent(cube<2>(world()), 3).refined(5), {.degree = 2});
  const MatrixFree<2, double> matrix_free(space, dirichlet(space, {1}));
  const Operator<double> A = make_operator(matrix_free, Laplace{});
  const Multigrid<double> exact = make_multigrid<double>(matrix_free, Laplace{}, {}, {.coarse_size = 0});
  std::vector<Vector<double>> v(4, A.make_vector());
  v[0] = vector_of(v[0], random_numbers(A.size(), 1));
  v[1] = vector_of(v[0], random_numbers(A.size(), 2));

  exact.apply(v[0], v[2]);
  EXPECT_THAT(record([&] { exact.apply(v[1], v[3]); }).allocations, testing::IsEmpty());
  EXPECT_NEAR(v[1].dot(v[2]), v[0].dot(v[3]), 1e-12 * v[0].dot(v[2]));
  EXPECT_EQ(exact.levels().size(), 7);
  EXPECT_EQ(exact.levels().back().cells, 1);

  for (const int k : {0, 1}) EXPECT_TRUE(solve_ones(A, make_multigrid(matrix_free, Laplace{}), v[k]).converged());
  EXPECT_EQ(all_entries(v[0]), all_entries(v[1]));
}

struct Conductivity {
  KOKKOS_FUNCTION double operator()(const SamplePoint<2>& q) const {
    return (q.material_id() % 2 == 0 ? 1 : 1000) * (1 + q.coordinates()[0]);
  }
};

/// Diffusion with a coefficient at every point, which it makes anew for each level.
template <class Number>
struct Diffusion {
  static constexpr Flags evaluate = gradients;
  DeviceView<Number> coefficient;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(coefficient(q.index()) * q.get_gradient());
  }
  template <class Other>
  Diffusion<Other> rebind(const MatrixFree<2, Other>& level) const {
    return {point_data(level, Conductivity{})};
  }
};

TEST(Multigrid, FollowsAUsersCoefficientAndTakesAnInexactCoarseSolver) {
  const Space<2> space(Mesh<2>(world(), grid<2>(4)).refined(3), {.degree = 3});
  const MatrixFree<2, double> matrix_free(space, dirichlet(space));
  const Diffusion<double> physics{point_data(matrix_free, Conductivity{})};
  const Operator<double> A = make_operator<3>(matrix_free, physics);
  int coarse_solves = 0;
  const auto rough_cg = [&](const SparseMatrix<double>& matrix) -> CoarseSolver {
    return [&coarse_solves, matrix, jacobi = Jacobi(matrix.diagonal())](const Vector<double>& b, Vector<double>& x) {
      x = 0;
      conjugate_gradient(matrix, x, b, jacobi, {.rtol = 0.1});
      ++coarse_solves;
    };
  };
  Vector<double> x;

  const SolverReport by_default = solve_ones(A, make_multigrid<3>(matrix_free, physics), x);
  const SolverReport inexact =
      solve_ones(A, make_multigrid<3>(matrix_free, physics, {}, {.coarse_solver = rough_cg}), x, {.flexible = true});

  EXPECT_TRUE(by_default.converged() && inexact.converged());
  EXPECT_LE(by_default.iterations, 10);
  EXPECT_LE(inexact.iterations, 15);
  EXPECT_EQ(coarse_solves, inexact.iterations);
  EXPECT_LT(relative_difference(product(A, all_entries(x)), host::Numbers(A.size(), 1)), 2e-9);
}

TEST(Multigrid, SolvesASingularProblemOnceItsNullSpaceIsDeclared) {
  SKIP_WITHOUT_DEGREE(2);
  for (const int periodic : {0, 3}) {
    const MatrixFree<3, double> matrix_free(
        Space<3>(periodic_in(cube<3>(world()), periodic).refined(3), {.degree = 2}));
    const Operator<double> A = make_operator(matrix_free, Laplace{});
    Vector<double> expected = vector_of(A.make_vector(), random_numbers(A.size()));
    expected.add(-expected.mean());
    Vector<double> b = A.make_vector();
    A.apply(expected, b);
    Vector<double> x = A.make_vector();

    const SolverReport report = conjugate_gradient(
        A, x, b, make_multigrid(matrix_free, Laplace{}, {}, {.coarse_size = periodic == 0 ? 1000 : 0}),
        {.rtol = 1e-11, .null_space = {A.make_vector(1)}});

    EXPECT_TRUE(report.converged());
    EXPECT_LE(report.iterations, 12);
    EXPECT_LT(relative_difference(all_entries(x), all_entries(expected)), 1e-9);
  }
}

TEST(Multigrid, ItsIterationsForElasticityDoNotGrow) {
  SKIP_WITHOUT_DEGREE(2);
  std::vector<int> counts;
  for (const int refinements : {3, 5}) {
    const Space<2> space(bent(cube<2>(world()), 2).refined(refinements), {.degree = 2, .components = 2});
    const MatrixFree<2, double> matrix_free(space, dirichlet(space, {1}));
    const LinearElasticity<2> physics{1.5, 1};
    Vector<double> x;
    const SolverReport report = solve_ones(make_operator(matrix_free, physics),
                                           make_multigrid(matrix_free, physics, {}, {.coarse_size = 50}), x);
    EXPECT_TRUE(report.converged());
    counts.push_back(report.iterations);
  }
  EXPECT_LE(counts[1], counts[0] + 1);
  EXPECT_LE(counts[1], 15);
}

/// A multigrid that CG knows nothing of.
struct CycleAlone {
  Multigrid<double> multigrid;
  void apply(const Vector<double>& b, Vector<double>& x) const { multigrid.apply(b, x); }
};

TEST(CoarseStart, ItSavesIterationsForASmoothLoadAndLeavesARoughOneAlone) {
  SKIP_WITHOUT_DEGREE(4);
  const Space<3> space(warped_cube<3>(world(), 3).refined(2), {.degree = 4});
  const MatrixFree<3, double> cells(space, dirichlet(space));
  const Operator<double> A = make_operator(cells, Laplace{});
  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{});
  Vector<double> smooth = A.make_vector();
  make_operator(cells, Mass{}).apply_plain(A.make_vector(1), smooth);
  const Vector<double> rough = vector_of(smooth, random_numbers(A.size()));
  Vector<double> x = A.make_vector();
  Vector<double> y = A.make_vector();

  const SolverReport started = conjugate_gradient(A, x, smooth, multigrid);
  const SolverReport plain = conjugate_gradient(A, y, smooth, CycleAlone{multigrid});

  EXPECT_LT(started.iterations, plain.iterations);
  A.apply(x, y);
  EXPECT_NEAR((y -= smooth).l2_norm() / smooth.l2_norm() / started.true_residual, 1, 1e-3);
  EXPECT_LT(started.true_residual, 1e-10);
  EXPECT_EQ(conjugate_gradient(A, x = 0, rough, multigrid).residual,
            conjugate_gradient(A, y = 0, rough, CycleAlone{multigrid}).residual);

  // The squares of this residual underflow.
  const SolverReport tiny = conjugate_gradient(A, x = 0, smooth *= 1e-158, multigrid);
  A.apply(x, y);
  EXPECT_TRUE(!tiny.converged() || (y -= smooth).l2_norm() < 1e-5 * smooth.l2_norm());
}

}  // namespace hexfree::test
