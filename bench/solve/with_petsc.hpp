#pragma once

// All that depends on whether the build has PETSc. Without it, parse_flags refuses the flags that would come here.
#include <functional>
#include <memory>
#include <string>

#ifdef HEXFREE_SOLVE_HAS_PETSC
#include <hexfree/petsc.hpp>
#endif
#include <hexfree/hexfree.hpp>

namespace hexfree::solve {

struct PetscParts {
  std::shared_ptr<const void> guard{};  // PETSc runs for as long as it lives.
  std::function<CoarseSolver(const SparseMatrix<double>&)> method{};
};

/// For "hypre" or "direct". PETSc takes its options from PETSC_OPTIONS, since the flags are the program's.
inline PetscParts start_petsc([[maybe_unused]] const std::string& method, [[maybe_unused]] char** argv) {
#ifdef HEXFREE_SOLVE_HAS_PETSC
  int argc = 1;
  // Naming the type makes a PETSc without hypre say so, where the method would turn to PETSc's own multigrid.
  return {std::make_shared<const petsc::ScopeGuard>(argc, argv),
          method == "hypre" ? petsc::distributed_multigrid({.options = "-pc_type hypre"}) : petsc::direct()};
#else
  return {};
#endif
}

}  // namespace hexfree::solve
