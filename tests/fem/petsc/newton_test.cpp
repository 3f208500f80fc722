#include "problems.hpp"

namespace hexfree::test {
namespace {

struct Cubic {
  static constexpr auto evaluate = values | gradients;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(10 * q.get_value() * q.get_value() * q.get_value());
  }
};

/// A load whose solution is known.
template <class Nonlinear, class Number>
Vector<Number> load_for(const Nonlinear& F, const Vector<Number>& solution) {
  Vector<Number> load = F.make_vector();
  F.residual(solution, load);
  return load;
}

TEST(PetscNewton, ADirectSolverTakesOneIterationForEachTangentOfAFlow) {
  const System<2, double> system = flow_on(warped_cube<2>(world(), 4), {1, 3, 4});
  const auto F = make_nonlinear<2, 1>(system, NavierStokes<2>{0.1});
  Vector<double> expected = noise_for(system);
  system.set_constrained_values(0, expected);
  Vector<double> u = F.make_vector();

  // The first tangent is symmetric, and the others are not.
  const NewtonReport report = newton(F, u, load_for(F, expected), {.rtol = 1e-12, .linear_solver = petsc::direct()});

  EXPECT_TRUE(report.converged());
  EXPECT_GT(report.iterations(), 2);
  EXPECT_EQ(report.linear_iterations(), report.iterations());
  EXPECT_LT(relative_gap(u, expected), 1e-9);
}

TEST(PetscNewton, AnInexactSolverServesInFloatAndFailuresAreTold) {
  const auto cells = cells_on<2, float>(warped_cube<2>(world(), 4), 1, true, 1);
  const auto F = make_nonlinear<1>(cells, Cubic{});
  Vector<float> expected = noise_for(cells);
  cells.set_constrained_values(0, expected);
  const Vector<float> load = load_for(F, expected);
  Vector<float> u = F.make_vector();
  const auto works_once = [calls = 0](const SparseMatrix<double>& matrix) mutable {
    if (calls++ > 0) throw Error("test", "tired");
    return petsc::direct()(matrix);
  };

  EXPECT_TRUE(newton(F, u, load, {.rtol = 1e-6, .linear_solver = petsc::distributed_multigrid()}).converged());

  EXPECT_LT(relative_gap(u, expected), 1e-4);
  EXPECT_THAT(error_of([&] { newton(F, u = 0, load, {.linear_solver = petsc::Method("-pc_type nonsense")}); }),
              HasSubstr("nonsense"));
  const NewtonReport report = newton(F, u = 0, load, {.linear_solver = works_once});
  EXPECT_EQ(report.reason, NewtonStop::linear_solver);
  EXPECT_THAT(report.notes(), testing::Contains(HasSubstr("tired")));
}

}  // namespace
}  // namespace hexfree::test
