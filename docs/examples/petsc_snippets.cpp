// The short pieces of code in docs/petsc.md. They are compiled, and tests/fem/petsc runs their like.
#include <hexfree/petsc.hpp>

namespace petsc = hexfree::petsc;

void methods(const hexfree::MatrixFree<3, double>& cells, const hexfree::Operator<double>& A) {
  const petsc::Solver gamg(A.assemble(), petsc::Method("-ksp_type preonly -pc_type gamg"));

  const auto multigrid =
      hexfree::make_multigrid(cells, hexfree::Laplace{}, {}, {.coarse_solver = petsc::distributed_multigrid()});

  const hexfree::NewtonOptions options{.linear_solver = petsc::direct()};
}

void free_body(const hexfree::MatrixFree<3, double>& cells, const hexfree::Operator<double>& K,
               const hexfree::Operator<double>& M, const hexfree::Multigrid<double>& multigrid) {
  petsc::EigenOptions options;
  options.linear.null_space = hexfree::rigid_body_modes(cells);
  const auto modes = petsc::lowest_eigenpairs(K, M, multigrid, 10, options);
}

void own_vectors(const hexfree::Operator<double>& A, Vec x, Vec y) {
  const auto like = A.make_vector();
  A.apply(*petsc::AsVector(x, like, petsc::Use::read), *petsc::AsVector(y, like, petsc::Use::write));
}
