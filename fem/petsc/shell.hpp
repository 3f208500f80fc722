#pragma once

#include <petscpc.h>

#include <functional>
#include <memory>
#include <utility>

#include <hexfree/fem/operators/detail/faces/face_physics.hpp>
#include <hexfree/fem/petsc/handle.hpp>
#include <hexfree/linalg/operator.hpp>

namespace hexfree {
namespace detail {

/// An operator without its type, kept alive.
template <Real Number>
struct ShellOperator {
  std::shared_ptr<const void> object;
  OperatorRef<Number> ref;
  std::function<Vector<Number>()> diagonal{};  // Empty if the operator has none.
};

template <Real Number, class Operator>
ShellOperator<Number> keep_for_shell(Operator A) {
  const auto kept = share_until_kokkos_ends<Operator>(std::move(A));
  ShellOperator<Number> shell{kept, OperatorRef<Number>::to(*kept)};
  if constexpr (requires { Vector<Number>(kept->diagonal()); })
    shell.diagonal = [kept] { return Vector<Number>(kept->diagonal()); };
  return shell;
}

template <Real Number>
petsc::Handle<Mat> make_shell_mat(const ShellOperator<Number>& A, const Vector<Number>& like);

template <Real Number>
void make_shell_pc(PC pc, const ShellOperator<Number>& preconditioner, const Vector<Number>& like);

}  // namespace detail

namespace petsc {

/// @addtogroup petsc
/// @{

/// A Mat whose MatMult applies A to vectors with the layout of `like`. It keeps a copy of A, and has MatGetDiagonal if
/// A has `diagonal()`. An exception of A becomes a PETSc error with its message.
/// Collective. Throws Error on all ranks if the indices do not fit PETSc's integers, or if A is known not to be linear.
template <Real Number, LinearOperator<Number> Operator>
Handle<Mat> shell_mat(Operator A, const Vector<Number>& like) {
  return detail::make_shell_mat(detail::keep_for_shell<Number>(std::move(A)), like);
}

/// A Mat whose MatMult applies a copy of A, to vectors with the layout of `A.make_vector()`. Collective. The overload
/// with `like` gives the details and the errors.
template <class Operator>
Handle<Mat> shell_mat(Operator A) {
  const auto like = A.make_vector();
  return shell_mat(std::move(A), like);
}

/// Makes the PC a shell that applies the preconditioner to vectors with the layout of `like`. It keeps a copy of the
/// preconditioner. Collective. Throws Error on all ranks if the PC lives on other ranks than `like`.
template <Real Number, LinearOperator<Number> Preconditioner>
void set_shell_pc(PC pc, Preconditioner preconditioner, const Vector<Number>& like) {
  detail::make_shell_pc(pc, detail::keep_for_shell<Number>(std::move(preconditioner)), like);
}

/// @}

}  // namespace petsc
}  // namespace hexfree
