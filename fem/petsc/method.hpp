#pragma once

#include <memory>
#include <string>

#include <hexfree/fem/multigrid/multigrid.hpp>

namespace hexfree {
namespace detail {

/// All that describes a petsc::Method.
struct PetscRecipe {
  enum class Kind { by_options, direct, multigrid };

  Kind kind;
  std::string options;
  std::string prefix;
  bool singular = false;
  bool verify = true;
};

}  // namespace detail

namespace petsc {

class Solver;

/// @addtogroup petsc
/// @{

/// Describes how PETSc solves with an assembled matrix. Pass it to a Solver, or assign it to
/// MultigridOptions::coarse_solver or NewtonOptions::linear_solver.
class Method {
 public:
  /// Describes any KSP by PETSc's options, as in "-ksp_type preonly -pc_type gamg". The program's command line and
  /// PETSC_OPTIONS override them. There, and only there, each name takes the prefix, as in -outer_pc_type for "outer_".
  explicit Method(std::string options = "", std::string prefix = "");
  /// Copies the description of the method, but not the Solver that `other` last made.
  Method(const Method& other) : recipe_(other.recipe_) {}
  /// Copies the description of the method, but not the Solver that `other` last made.
  Method& operator=(const Method& other);
  ~Method() = default;

  /// Makes a Solver for the matrix. If this Method's last Solver is not in use and has the same sparsity pattern, that
  /// Solver is updated instead. Collective.
  CoarseSolver operator()(const SparseMatrix<double>& matrix);

 private:
  friend struct detail::Access;

  explicit Method(const detail::PetscRecipe& recipe) : recipe_(recipe) {}
  const detail::PetscRecipe& internals() const { return recipe_; }

  detail::PetscRecipe recipe_;
  std::shared_ptr<Solver> last_;
};

/// The options of direct() and distributed_multigrid().
struct MethodOptions {
  /// Whether the matrix may have a null space, as it has without supports or in an enclosed flow. The method then gives
  /// one of the solutions, if there are any. It also treats the softest modes of a very slender body as null vectors.
  bool singular = false;
  /// For direct() only: whether two trial solves make sure that the matrix is not singular to rounding. Factors that
  /// fail this may still be a good preconditioner.
  bool verify = true;
  /// PETSc options that override the method's own.
  std::string options{};
};

/// A sparse direct solver on all ranks, by MUMPS: L D L^T for a symmetric matrix, and else L U. It needs no definite
/// matrix, so it solves systems too. Its prefix on the command line is direct_.
Method direct(const MethodOptions& options = {});

/// Two V-cycles of an algebraic multigrid that is spread over all ranks: hypre's BoomerAMG for a scalar field, and
/// PETSc's GAMG for several components. It is a fixed linear operator, for symmetric positive definite matrices of one
/// field. Its prefix on the command line is amg_.
Method distributed_multigrid(const MethodOptions& options = {});

/// @}

}  // namespace petsc
}  // namespace hexfree
