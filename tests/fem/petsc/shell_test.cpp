#include <memory>
#include <stdexcept>

#include "problems.hpp"

namespace hexfree::test {
namespace {

petsc::Handle<KSP> conjugate_gradient_on(Mat mat, PC* pc) {
  petsc::Handle<KSP> ksp;
  EXPECT_PETSC(KSPCreate(MPI_COMM_WORLD, ksp.receive()));
  EXPECT_PETSC(KSPSetOperators(ksp, mat, mat));
  EXPECT_PETSC(KSPSetType(ksp, KSPCG));
  EXPECT_PETSC(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  EXPECT_PETSC(KSPSetTolerances(ksp, 1e-10, 0, PETSC_DEFAULT, 1000));
  EXPECT_PETSC(KSPGetPC(ksp, pc));
  return ksp;
}

template <class Preconditioner>
void expect_our_iterations(KSP ksp, const Operator<double>& A, const Preconditioner& preconditioner) {
  Vector<double> b = noise_for(A);
  Vector<double> x = A.make_vector();
  Vector<double> expected = A.make_vector();
  A.condense(x, b);
  const SolverReport report = conjugate_gradient(A, expected, b, preconditioner);
  PetscInt iterations = 0;

  EXPECT_PETSC(KSPSolve(ksp, petsc::AsVec(b), petsc::AsVec(x)));

  EXPECT_PETSC(KSPGetIterationNumber(ksp, &iterations));
  EXPECT_NEAR(iterations, report.iterations, 1);
  EXPECT_LT(relative_gap(x, expected), 1e-8);
}

TEST(PetscShell, PetscsCgTakesOurIterations) {
  const auto cells = cells_on<3>(warped_cube<3>(world(), 2).refined(2), 3);
  const LinearElasticity<3> solid{1, 1};
  const Operator<double> A = make_operator(cells, solid);
  const Multigrid<double> multigrid = make_multigrid(cells, solid);
  PC pc = nullptr;
  const petsc::Handle<KSP> ksp = conjugate_gradient_on(petsc::shell_mat(A), &pc);

  petsc::set_shell_pc(pc, multigrid, A.make_vector());

  expect_our_iterations(ksp, A, multigrid);
}

TEST(PetscShell, PetscsJacobiFindsOurDiagonal) {
  const Operator<double> A = make_operator(cells_on<2>(warped_cube<2>(world(), 4)), Helmholtz{100});
  PC pc = nullptr;
  const petsc::Handle<KSP> ksp = conjugate_gradient_on(petsc::shell_mat(A), &pc);

  EXPECT_PETSC(PCSetType(pc, PCJACOBI));

  expect_our_iterations(ksp, A, Jacobi(A.diagonal()));
}

TEST(PetscShell, ItKeepsAnOperatorInFloatAlive) {
  const auto cells = cells_on<2, float>(cube<2>(world(), 1));  // Some ranks have no cell.
  const petsc::Handle<Mat> mat = petsc::shell_mat(make_operator(cells, Laplace{}));
  const Vector<float> x = noise_for(cells);

  EXPECT_LT(relative_gap(mat_times(mat, x), times(make_operator(cells, Laplace{}), x)), 1e-6);
}

struct Counted {
  std::shared_ptr<int> token;
  void apply(const Vector<double>& /*x*/, Vector<double>& /*y*/) const { throw std::runtime_error("no luck"); }
};

TEST(PetscShell, AnExceptionPassesPetscAsAnErrorAndNothingLeaks) {
  const Counted A{std::make_shared<int>()};
  const Vector<double> x(world(), 3);
  {
    const petsc::Handle<Mat> mat = petsc::shell_mat(A, x);
    PC pc = nullptr;
    const petsc::Handle<KSP> ksp = conjugate_gradient_on(mat, &pc);
    petsc::set_shell_pc(pc, A, x);
    petsc::set_shell_pc(pc, A, x);
    EXPECT_EQ(A.token.use_count(), 3);

    EXPECT_THAT(error_of([&] { times(petsc::AsOperator(world(), mat), x); }), HasSubstr("no luck"));
    EXPECT_THAT(error_of([&] { times(petsc::AsOperator(world(), pc), x); }), HasSubstr("no luck"));
  }
  EXPECT_EQ(A.token.use_count(), 1);
}

TEST(PetscShell, OurSolversTakeAMatAPcAndAKsp) {
  const Operator<double> A = make_operator(cells_on<2>(warped_cube<2>(world(), 4)), Helmholtz{1});
  const petsc::AssembledMat mat(A.assemble());
  PC pc = nullptr;
  const petsc::Handle<KSP> ksp = conjugate_gradient_on(mat, &pc);
  EXPECT_PETSC(PCSetType(pc, PCJACOBI));
  const Vector<double> expected = noise_for(A);
  const Vector<double> b = times(A, expected);
  Vector<double> x = A.make_vector();

  const SolverReport report = conjugate_gradient(petsc::AsOperator(world(), mat), x, b, petsc::AsOperator(world(), pc));

  EXPECT_TRUE(report.converged());
  EXPECT_LT(relative_gap(x, expected), 1e-7);
  EXPECT_LT(relative_gap(times(petsc::AsOperator(world(), pc), b), times(Jacobi(A.diagonal()), b)), 1e-14);
  EXPECT_LT(relative_gap(times(petsc::AsOperator(world(), ksp), b), expected), 1e-7);
}

}  // namespace
}  // namespace hexfree::test
