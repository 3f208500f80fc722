// An application that owns PETSc, and solves -laplace(u) = 1 with PETSc's CG on hexfree's operator and multigrid.
// PETSc's options work as usual: try -ksp_monitor or -ksp_type gmres.
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <hexfree/petsc.hpp>

namespace petsc = hexfree::petsc;

/// Returns whether PETSc's CG and hexfree's agree.
bool solve(const hexfree::Context& context) {
  const hexfree::Space space(hexfree::warped_cube<3>(context, 3).refined(2), {.degree = 2});
  const hexfree::MatrixFree<3, double> cells(space, hexfree::dirichlet(space));
  const auto A = hexfree::make_operator(cells, hexfree::Laplace{});
  const auto multigrid = hexfree::make_multigrid(cells, hexfree::Laplace{});
  auto x = A.make_vector();
  auto b = A.make_vector();
  const auto one = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> /*position*/) { return 1.0; };
  hexfree::add_source(cells, one, b);

  KSP ksp = nullptr;
  PC pc = nullptr;
  PetscCallAbort(PETSC_COMM_WORLD, KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCallAbort(PETSC_COMM_WORLD, KSPSetType(ksp, KSPCG));
  PetscCallAbort(PETSC_COMM_WORLD, KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCallAbort(PETSC_COMM_WORLD, KSPSetTolerances(ksp, 1e-10, 0, PETSC_DEFAULT, 100));
  PetscCallAbort(PETSC_COMM_WORLD, KSPGetPC(ksp, &pc));

  const petsc::Handle<Mat> mat = petsc::shell_mat(A);
  petsc::set_shell_pc(pc, multigrid, x);
  PetscCallAbort(PETSC_COMM_WORLD, KSPSetOperators(ksp, mat, mat));
  PetscCallAbort(PETSC_COMM_WORLD, KSPSetFromOptions(ksp));
  PetscCallAbort(PETSC_COMM_WORLD, KSPSolve(ksp, petsc::AsVec(b), petsc::AsVec(x)));

  PetscInt iterations = 0;
  PetscCallAbort(PETSC_COMM_WORLD, KSPGetIterationNumber(ksp, &iterations));
  PetscCallAbort(PETSC_COMM_WORLD, KSPDestroy(&ksp));
  hexfree::write_vtu("petsc_application.vtu", space, {{"u", x}});
  auto y = A.make_vector();
  const auto report = hexfree::conjugate_gradient(A, y, b, multigrid, {.rtol = 1e-10});
  const double difference = (y -= x).l2_norm() / x.l2_norm();
  if (context.rank() == 0)
    std::printf("PETSc takes %d iterations and hexfree %d, and they differ by %.1e\n", static_cast<int>(iterations),
                report.iterations, difference);
  return difference < 1e-8 && std::abs(iterations - report.iterations) <= 1;
}

int main(int argc, char** argv) {
  if (PetscInitialize(&argc, &argv, nullptr, nullptr) != 0) return 1;
  bool agree = false;
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    agree = solve(hexfree::Context(PETSC_COMM_WORLD));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return PetscFinalize() == 0 && agree ? 0 : 1;
}
