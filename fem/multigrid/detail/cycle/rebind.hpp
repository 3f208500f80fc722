#pragma once

#include <optional>
#include <type_traits>

#include <hexfree/core/detail/user_code.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>

namespace hexfree::detail {

template <class Functor, class Level, class Number>
concept RebindsByPrecision = requires(Functor& functor, Level& level) {
  functor.template rebind<Number>(level);
};

/// Whether the functor has a `rebind` that takes this level. It need not be const, nor a template.
template <class Functor, int dim, class Number>
concept RebindsTo = RebindsByPrecision<Functor, MatrixFree<dim, Number>, Number> ||
    requires(Functor& functor, MatrixFree<dim, Number>& level) {
  functor.rebind(level);
};

template <class Functor, int dim>
concept Rebinds = RebindsTo<Functor, dim, float> || RebindsTo<Functor, dim, double>;

template <class Functor, int dim, Real Number>
auto call_rebind(Functor functor, MatrixFree<dim, Number> level) {
  if constexpr (RebindsByPrecision<Functor, MatrixFree<dim, Number>, Number>)
    return functor.template rebind<Number>(level);
  else
    return functor.rebind(level);
}

/// What the functor's `rebind` returns for a level. One that takes only the other precision gets the level in that.
template <int dim, Real Number, class Functor>
auto rebound(const Functor& functor, const MatrixFree<dim, Number>& level) {
  if constexpr (RebindsTo<Functor, dim, Number>) {
    std::optional<decltype(call_rebind(functor, level))> result;
    call_user_code(level.context(), [&] { result.emplace(call_rebind(functor, level)); });
    return *result;  // NOLINT(bugprone-unchecked-optional-access): the call has set it, or has thrown.
  } else {
    using Other = std::conditional_t<std::is_same_v<Number, float>, double, float>;
    return rebound(functor, MatrixFree<dim, Other>(level, level.options()));
  }
}

}  // namespace hexfree::detail
