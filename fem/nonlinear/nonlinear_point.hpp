#pragma once

#include <type_traits>

#include <hexfree/fem/kernel/point_data.hpp>
#include <hexfree/fem/operators/detail/joined.hpp>

namespace hexfree {
namespace detail {

/// The History of a functor that declares none.
struct NoHistory {};

template <class Functor>
struct HistoryOfFunctor {
  using Type = NoHistory;
};
template <class Functor>
requires requires { typename Functor::History; }
struct HistoryOfFunctor<Functor> {
  using Type = typename Functor::History;
};

template <class Functor, class Layout>
struct HistoryOfFunctor<JoinedIn<Functor, Layout>> : HistoryOfFunctor<Functor> {};

template <class Functor>
using HistoryOf = typename HistoryOfFunctor<Functor>::Type;

template <class Functor>
inline constexpr bool has_history = !std::is_same_v<HistoryOf<Functor>, NoHistory>;

/// What a nonlinear functor has said at a point, beside its submissions.
template <class History>
struct PointVerdict {
  History proposed;
  bool rejected = false;
};

}  // namespace detail

/// @addtogroup nonlinear
/// @{

/// The point that the functor of a nonlinear problem gets: a QuadraturePoint or a BoundaryPoint whose field consists of
/// dual numbers, with members for the history and the load factor. In a System, the point of the first field has the
/// history.
template <class Base, class History>
class NonlinearPoint : public Base {
 public:
  using Number = typename Base::Number;  ///< The precision: float or double.
  /// The functor's History as it is read: numbers and Tensors in the point's precision, and a struct as it is.
  using Committed = typename detail::PointValue<History>::template In<Number>;

  /// This point's history, as of the last accepted load step.
  KOKKOS_FORCEINLINE_FUNCTION const Committed& history() const {
    require_history();
    return committed_;
  }
  /// Proposes this point's new history, which is committed if the state is accepted. Without a proposal, the history
  /// stays as it is.
  KOKKOS_FORCEINLINE_FUNCTION void propose_history(const History& next) {
    require_history();
    verdict_.proposed = next;
  }
  /// Proposes a new history from a number or a Tensor that depends on the field. Its derivatives are dropped.
  template <detail::Mixed<History> Other>
  KOKKOS_FORCEINLINE_FUNCTION void propose_history(const Other& next) {
    propose_history(static_cast<const History&>(value_of(next)));
  }

  /// The share of the load that the current load step of Newton's method applies. It rises to 1.
  KOKKOS_FORCEINLINE_FUNCTION Number load_factor() const { return load_factor_; }
  /// Says that this state is not admissible, as in an inverted cell. The residual then contains NaN, so that Newton's
  /// method backs off.
  KOKKOS_FORCEINLINE_FUNCTION void reject() { verdict_.rejected = true; }

 private:
  friend struct detail::Access;

  KOKKOS_FORCEINLINE_FUNCTION NonlinearPoint(const Base& point, const Committed& committed, double factor)
      : Base(point), committed_(committed), load_factor_(static_cast<Number>(factor)) {
    verdict_.proposed = committed;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void require_history() {
    static_assert(!std::is_same_v<History, detail::NoHistory>,
                  "hexfree: a functor that keeps a history names its type, as in `using History = double;`");
  }

  Committed committed_;
  Number load_factor_;
  detail::PointVerdict<History> verdict_{};
};

/// @}

namespace detail {

template <class Base, class History, class Uses, bool is_first>
struct PartOfPoint<NonlinearPoint<Base, History>, Uses, is_first> {
  using OfBase = PartOfPoint<Base, Uses, is_first>;
  static constexpr bool keeps_history = is_first && !std::is_same_v<History, NoHistory>;
  using Type = NonlinearPoint<typename OfBase::Type, std::conditional_t<is_first, History, NoHistory>>;

  KOKKOS_FORCEINLINE_FUNCTION static Type make(const NonlinearPoint<Base, History>& q, int first) {
    if constexpr (keeps_history)
      return Access::make_in_kernel<Type>(OfBase::make(q, first), q.history(), q.load_factor());
    else
      return Access::make_in_kernel<Type>(OfBase::make(q, first), NoHistory{}, q.load_factor());
  }

  KOKKOS_FORCEINLINE_FUNCTION static void merge(const Type& part, NonlinearPoint<Base, History>& q, int first) {
    OfBase::merge(part, q, first);
    if (Access::verdict(part).rejected) q.reject();
    if constexpr (keeps_history) q.propose_history(Access::verdict(part).proposed);
  }
};

}  // namespace detail
}  // namespace hexfree
