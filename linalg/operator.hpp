#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include <hexfree/linalg/detail/row_weights.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree {

/// @addtogroup solvers
/// @{

/// What the solvers take as an operator or a preconditioner. `A.apply(x, y)` overwrites the owned entries of y, and may
/// use the ghosts of both as work space. It is collective, and queues its work on the vectors' execution space
/// instance.
///
///     struct Twice {
///       void apply(const Vector<double>& x, Vector<double>& y) const { y.equ(2, x); }
///     };
template <class Operator, class Number>
concept LinearOperator = Real<Number> && requires(const Operator& A, const Vector<Number>& x, Vector<Number>& y) {
  A.apply(x, y);
};

/// The identity operator, which stands for no preconditioner.
struct Identity {
  /// Sets y = x.
  template <Real Number>
  void apply(const Vector<Number>& x, Vector<Number>& y) const {
    y.equ(1, x);
  }
};

/// The Jacobi preconditioner, which divides by a diagonal. Copies share its storage.
template <Real Number>
class Jacobi {
 public:
  /// Stores the reciprocals of the diagonal's entries. Collective. Throws Error on all ranks if an entry or its
  /// reciprocal is not finite.
  explicit Jacobi(const Vector<Number>& diagonal);

  /// Sets y_i = x_i / diagonal_i. Throws Error unless x and y have the diagonal's owned ranges.
  void apply(const Vector<Number>& x, Vector<Number>& y) const;

  /// The reciprocals of the diagonal.
  const Vector<Number>& inverse_diagonal() const { return *inverse_; }

 private:
  std::shared_ptr<const Vector<Number>> inverse_;
};

/// @}

namespace detail {

/// What an operator knows of itself beside its apply. A specialization has the static functions
/// `require_linear(A, function)` and `copy_constrained_rows(A, function, b, x)`, as OperatorRef describes them.
/// That of a preconditioner may have `row_weights(A)` or `guess_solution(A, b, x)` instead.
template <class Operator>
struct OperatorFacts {};

/// Refers to any operator, so that the solvers are compiled once. It does not keep the operator alive.
template <Real Number>
class OperatorRef {
 public:
  template <LinearOperator<Number> Operator>
  static OperatorRef to(const Operator& A) {
    OperatorRef ref;
    ref.object_ = std::addressof(A);
    ref.apply_ = [](const void* object, const Vector<Number>& x, Vector<Number>& y) {
      static_cast<const Operator*>(object)->apply(x, y);
    };
    ref.is_identity_ = std::is_same_v<Operator, Identity>;
    if constexpr (std::is_same_v<Operator, Jacobi<Number>>) ref.inverse_diagonal_ = &A.inverse_diagonal();
    if constexpr (requires { OperatorFacts<Operator>::require_linear; }) {
      ref.require_linear_ = [](const void* object, const char* function) {
        OperatorFacts<Operator>::require_linear(*static_cast<const Operator*>(object), function);
      };
      ref.copy_constrained_rows_ = [](const void* object, const char* function, const Vector<Number>& b,
                                      Vector<Number>& x) {
        OperatorFacts<Operator>::copy_constrained_rows(*static_cast<const Operator*>(object), function, b, x);
      };
    }
    if constexpr (requires { OperatorFacts<Operator>::row_weights; })
      ref.row_weights_ = &OperatorFacts<Operator>::row_weights(A);
    if constexpr (requires { OperatorFacts<Operator>::guess_solution; })
      ref.guess_solution_ = [](const void* object, const Vector<Number>& b, Vector<Number>& x) {
        return OperatorFacts<Operator>::guess_solution(*static_cast<const Operator*>(object), b, x);
      };
    return ref;
  }
  static OperatorRef to(const OperatorRef& other) { return other; }

  void apply(const Vector<Number>& x, Vector<Number>& y) const { apply_(object_, x, y); }

  /// Throws an Error of `function` on all ranks if the operator can tell that it is not linear. Collective.
  void require_linear(const char* function) const {
    if (require_linear_ != nullptr) require_linear_(object_, function);
  }
  /// Sets x to b in the constrained rows. Returns false, and does nothing, if the operator does not know them.
  bool copy_constrained_rows(const char* function, const Vector<Number>& b, Vector<Number>& x) const {
    if (copy_constrained_rows_ != nullptr) copy_constrained_rows_(object_, function, b, x);
    return copy_constrained_rows_ != nullptr;
  }

  /// Lets a preconditioner overwrite x with a solution for b that is nearly as good as its apply, and much cheaper. It
  /// need not be symmetric. Returns false on all ranks if there is none. Collective.
  bool guess_solution(const Vector<Number>& b, Vector<Number>& x) const {
    return guess_solution_ != nullptr && guess_solution_(object_, b, x);
  }

  /// Those that a preconditioner asks GMRES to measure the residual with, or null.
  const RowWeights* row_weights() const { return row_weights_; }

  bool is_identity() const { return is_identity_; }
  /// Null unless the operator is a Jacobi.
  const Vector<Number>* inverse_diagonal() const { return inverse_diagonal_; }

 private:
  OperatorRef() = default;

  const void* object_ = nullptr;
  void (*apply_)(const void*, const Vector<Number>&, Vector<Number>&) = nullptr;
  void (*require_linear_)(const void*, const char*) = nullptr;
  void (*copy_constrained_rows_)(const void*, const char*, const Vector<Number>&, Vector<Number>&) = nullptr;
  bool (*guess_solution_)(const void*, const Vector<Number>&, Vector<Number>&) = nullptr;
  const Vector<Number>* inverse_diagonal_ = nullptr;
  const RowWeights* row_weights_ = nullptr;
  bool is_identity_ = false;
};

/// The reciprocals, in the diagonal's layout. Throws an Error of `function` on all ranks for an entry that has no
/// finite reciprocal, or that is not positive though it must be.
template <Real Number>
Vector<Number> invert_diagonal(const char* function, const Vector<Number>& diagonal, bool must_be_positive);

/// Throws an Error of `function` if the two vectors, named in `names`, share their entries.
template <Real Number>
void check_distinct(const char* function, const char* names, const Vector<Number>& a, const Vector<Number>& b) {
  if (&a == &b || (a.owned_size() > 0 && a.data() == b.data()))
    throw Error(function, names, " share their storage. Pass two vectors.");
}

}  // namespace detail
}  // namespace hexfree
