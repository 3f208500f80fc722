#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "problems.hpp"
#include "support/views.hpp"

namespace hexfree::test {
namespace {

/// For a right-hand side that has a solution, also if A is singular.
template <class AnyOperator>
double residual_of(const petsc::Solver& solver, const AnyOperator& A) {
  const auto b = times(A, noise_for(A));
  return relative_gap(times(A, times(solver, b)), b);
}

template <class Preconditioner>
int iterations_with(const Operator<double>& A, const Preconditioner& preconditioner, SolverOptions options = {}) {
  Vector<double> x = A.make_vector();
  const SolverReport report = conjugate_gradient(A, x, times(A, noise_for(A)), preconditioner, options);
  EXPECT_TRUE(report.converged()) << to_string(report.reason);
  return report.iterations;
}

TEST(PetscDirect, ItSolvesDefiniteIndefiniteAndMixedProblems) {
  const Mesh<2> mesh = warped_cube<2>(world(), 6);
  const auto solid = make_operator(cells_on<2>(mesh, 2), LinearElasticity<2>{1e11, 1e11});
  const auto waves = make_operator(cells_on<2>(mesh), Helmholtz{-300});
  const auto flow = make_operator<2, 1>(flow_on(mesh, {1, 3, 4}), Stokes<2>{1e-3});
  const auto in_float = make_operator(cells_on<2, float>(cube<2>(world(), 1)), Laplace{});

  EXPECT_LT(residual_of(petsc::Solver(solid.assemble(), petsc::direct()), solid), 1e-13);
  EXPECT_LT(residual_of(petsc::Solver(waves.assemble(), petsc::direct()), waves), 1e-12);
  EXPECT_LT(residual_of(petsc::Solver(flow.assemble(), petsc::direct()), flow), 1e-12);
  EXPECT_LT(residual_of(petsc::Solver(in_float.assemble(), petsc::direct()), in_float), 1e-6);
}

TEST(PetscDirect, ASingularMatrixIsRefusedUnlessItIsDeclared) {
  for (const int side : {1, 2, 9}) {
    const Mesh<2> mesh = cube<2>(world(), side);
    std::vector<Operator<double>> singular{make_operator(cells_on<2>(mesh, 1, false, 1), Laplace{}),
                                           make_operator(cells_on<2>(mesh, 2, false), LinearElasticity<2>{1e11, 1e11}),
                                           make_operator<2, 1>(flow_on(mesh, {1, 2, 3, 4}), Stokes<2>{1})};
    for (const Operator<double>& A : singular) {
      EXPECT_THAT(error_of([&] { petsc::Solver(A.assemble(), petsc::direct()).notes(); }), HasSubstr("is singular"));
      EXPECT_LT(residual_of(petsc::Solver(A.assemble(), petsc::direct({.singular = true})), A), 1e-11);
    }
  }
}

TEST(PetscDirect, ALastBitDoesNotMakeAMatrixInvertible) {
  const auto error_with = [](double excess) {
    const SparseMatrix<double> spring(self(), std::make_shared<const Partitioner>(self().communicator(), 2),
                                      view_of<std::int64_t>({0, 2, 4}), view_of<LocalIndex>({0, 1, 0, 1}),
                                      view_of<double>({1, -1, -1, 1 + excess}));
    return error_of([&] { petsc::Solver(spring, petsc::direct()).notes(); });
  };

  for (const double excess : {0x1p-52, 0x1p-51, 0x1p-50}) EXPECT_THAT(error_with(excess), HasSubstr("is singular"));
  EXPECT_EQ(error_with(1e-13), "no error");
}

TEST(PetscDirect, FactorsWithoutARightDigitStillPrecondition) {
  const auto cells = cells_on<2>(box<2>(world(), {2e4, 1}, {20, 1}), 2);
  const Operator<double> A = make_operator(cells, LinearElasticity<2>{0, 1});
  const Vector<double> b = rigid_body_modes(cells)[1];
  Vector<double> x = A.make_vector();

  EXPECT_THAT(error_of([&] { petsc::Solver(A.assemble(), petsc::direct()).notes(); }), HasSubstr(".verify = false"));
  const petsc::Solver solver(A.assemble(), petsc::direct({.verify = false}));
  EXPECT_TRUE(flexible_gmres(A, x, b, solver, {.rtol = 1e-6}).converged());
  EXPECT_FALSE(solver.apply(nans_like(b), x).converged);
}

TEST(PetscDirect, EachRankCanSolveAProblemOfItsOwn) {
  const Operator<double> A = make_operator(cells_on<2>(cube<2>(self(), 2 + world().rank())), Laplace{});
  for (int k = 0; k <= world().rank(); ++k)
    EXPECT_LT(residual_of(petsc::Solver(A.assemble(), petsc::direct()), A), 1e-13);
}

TEST(PetscDirect, AnExceptionOnOneRankDoesNotWaitForTheOthersToDropTheirFactors) {
  const SparseMatrix<double> matrix = make_operator(cells_on<2>(cube<2>(world(), 4)), Laplace{}).assemble();
  petsc::Handle<KSP> last(petsc::Solver(matrix, petsc::direct()).ksp());
  KSP ksp = last;

  if (world().rank() == 0) {
    const auto fail = [&] {
      const petsc::Handle<KSP> own = std::move(last);
      throw Error("test", "alone");
    };
    EXPECT_THAT(error_of(fail), HasSubstr("alone"));
  }

  EXPECT_EQ(world().communicator().sum(1), world().ranks());
  if (world().rank() == 0 && world().ranks() > 1) {
    EXPECT_PETSC(KSPDestroy(&ksp));
  }
}

TEST(PetscDirect, AnUpdateKeepsTheKspAndAFailedOneCanBeMended) {
  const auto cells = cells_on<2>(warped_cube<2>(world(), 4), 1, false);
  petsc::Solver solver(make_operator(cells, Helmholtz{1}).assemble(), petsc::direct());
  const petsc::Handle<KSP> first(solver.ksp());
  const Operator<double> A = make_operator(cells, Helmholtz{50});

  solver.update(A.assemble());

  EXPECT_EQ(solver.ksp(), KSP{first});
  EXPECT_LT(residual_of(solver, A), 1e-13);
  EXPECT_THAT(error_of([&] { solver.update(make_operator(cells, Helmholtz{NAN}).assemble()); }), HasSubstr("finite"));
  EXPECT_THAT(error_of([&] { solver.update(make_operator(cells, Laplace{}).assemble()); }), HasSubstr("singular"));
  EXPECT_THAT(error_of([&] { residual_of(solver, A); }), HasSubstr("last update has failed"));
  solver.update(A.assemble());
  EXPECT_LT(residual_of(solver, A), 1e-13);
}

TEST(PetscMethod, OptionsChooseTheSolverAndYieldToPetscsDatabase) {
  const Operator<double> A = make_operator(cells_on<2>(warped_cube<2>(world(), 6)), Laplace{});
  const petsc::Method method("-ksp_type cg -ksp_rtol 1e-12\n-pc_type bjacobi -sub_pc_type icc -ksp_rotl 1", "mine_");
  const petsc::Solver solver(A.assemble(), method);
  EXPECT_PETSC(PetscOptionsSetValue(nullptr, "-mine_ksp_max_it", "2"));
  const petsc::Solver hurried(A.assemble(), petsc::Method("-ksp_max_it 100 -pc_type none", "mine_"));
  EXPECT_PETSC(PetscOptionsClearValue(nullptr, "-mine_ksp_max_it"));
  Vector<double> x = A.make_vector();

  const petsc::Outcome outcome = hurried.apply(noise_for(A), x);

  EXPECT_FALSE(outcome.converged);
  EXPECT_EQ(outcome.iterations, 2);
  EXPECT_LT(residual_of(solver, A), 1e-10);
  EXPECT_THAT(solver.notes(), testing::ElementsAre(HasSubstr("-mine_ksp_rotl")));
  PetscBool is_left = PETSC_TRUE;
  EXPECT_PETSC(PetscOptionsHasName(nullptr, nullptr, "-mine_ksp_type", &is_left));
  EXPECT_FALSE(is_left);
}

TEST(PetscMethod, MistakesAreErrorsOnAllRanks) {
  const SparseMatrix<double> matrix = make_operator(cells_on<2>(cube<2>(world(), 3)), Laplace{}).assemble();
  const auto error_with = [&](const petsc::Method& method) {
    return error_of([&] { petsc::Solver(matrix, method).notes(); });
  };

  EXPECT_THAT(error_with(petsc::Method("-pc_type nonsense")), HasSubstr("nonsense"));
  EXPECT_THAT(error_with(petsc::Method("pc_type lu")), HasSubstr("needs a dash"));
  EXPECT_THAT(error_with(petsc::Method("-ksp_rtol tiny")), HasSubstr("tiny"));
  EXPECT_THAT(error_with(petsc::Method(world().rank() == 0 ? "" : "-pc_type none")),
              HasSubstr(world().ranks() > 1 ? "differs between the ranks" : "no error"));
  EXPECT_THAT(error_of([&] { times(petsc::Solver(matrix, petsc::direct()), Vector<double>(world(), 1)); }),
              HasSubstr("Every rank must own the same range"));
}

TEST(PetscMethod, TheFieldsOfASystemAreItsSplits) {
  const auto A = make_operator<2, 1>(flow_on(warped_cube<2>(world(), 4), {1, 3, 4}), Stokes<2>{1});
  const petsc::Solver solver(
      A.assemble(), petsc::Method("-ksp_type fgmres -ksp_rtol 1e-10 -pc_type fieldsplit -pc_fieldsplit_type schur "
                                  "-fieldsplit_0_pc_type gamg -fieldsplit_1_pc_type none"));

  EXPECT_LT(residual_of(solver, A), 1e-9);
  EXPECT_THAT(solver.notes(), testing::IsEmpty());
  EXPECT_THAT(error_of([&] { petsc::Solver(A.assemble(), petsc::distributed_multigrid()).notes(); }),
              HasSubstr("one field"));
}

TEST(PetscMethod, ItReusesASolverOnlyOnceThatIsOutOfUse) {
  const auto cells = cells_on<2>(cube<2>(world(), 3));
  const Operator<double> A = make_operator(cells, Laplace{});
  const Operator<double> B = make_operator(cells, Mass{});
  const Vector<double> b = noise_for(A);
  Vector<double> x = A.make_vector();
  petsc::Method method = petsc::direct();
  const auto ksp_of = [](const CoarseSolver& made) { return made.target<detail::SharedSolver>()->solver->ksp(); };
  const CoarseSolver of_a = method(A.assemble());

  const petsc::Handle<KSP> dropped(ksp_of(method(A.assemble())));
  const CoarseSolver of_b = method(B.assemble());

  EXPECT_EQ(ksp_of(of_b), KSP{dropped});
  EXPECT_NE(ksp_of(of_a), KSP{dropped});
  of_a(b, x);
  EXPECT_LT(relative_gap(times(A, x), b), 1e-12);
  of_b(b, x);
  EXPECT_LT(relative_gap(times(B, x), b), 1e-12);
}

template <class Functor>
void expect_good_coarse_solvers(const MatrixFree<3, double>& cells, const Functor& functor, bool singular) {
  const Operator<double> A = make_operator(cells, functor);
  SolverOptions options;
  if (singular) options.null_space = rigid_body_modes(cells);
  const int ours = iterations_with(A, make_multigrid(cells, functor), options);

  for (const petsc::Method& method : {petsc::distributed_multigrid({singular}), petsc::direct({singular})}) {
    Multigrid<double> multigrid = make_multigrid(cells, functor, {}, {.coarse_solver = method});
    multigrid.update(functor);
    SCOPED_TRACE(detail::join(detail::internals(method).prefix, singular ? "singular " : "regular ", A.size()));
    EXPECT_LE(iterations_with(A, multigrid, options), 1.5 * ours);
  }
}

TEST(PetscCoarseSolver, BothReadyMethodsServeScalarsAndSolids) {
  for (const bool singular : {false, true}) {
    expect_good_coarse_solvers(cells_on<3>(warped_cube<3>(world(), 12), 1, !singular), Laplace{}, singular);
    expect_good_coarse_solvers(cells_on<3>(box<3>(world(), {8, 1, 1}, {32, 4, 4}), 3, !singular),
                               LinearElasticity<3>{1e11, 1e11}, singular);
  }
}

TEST(PetscCoarseSolver, TheDistributedMultigridIsSymmetric) {
  for (const int components : {1, 3}) {
    const auto cells = cells_on<3>(warped_cube<3>(world(), 8), components, true, 1);
    const auto A = components == 1 ? make_operator(cells, Laplace{}) : make_operator(cells, LinearElasticity<3>{1, 1});
    const petsc::Solver solver(A.assemble(), petsc::distributed_multigrid());
    const Vector<double> u = noise_for(A, 1);
    Vector<double> v = noise_for(A, 2);

    EXPECT_NEAR(u.dot(times(solver, v)) / v.dot(times(solver, u)), 1, 1e-10);
    EXPECT_TRUE(solver.apply(u, v).converged);
  }
}

}  // namespace
}  // namespace hexfree::test
