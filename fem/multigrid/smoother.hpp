#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include <hexfree/fem/multigrid/hierarchy.hpp>
#include <hexfree/fem/operators/operator.hpp>

namespace hexfree {

/// @addtogroup multigrid
/// @{

/// A method that damps, on one level of a multigrid, the errors that the next coarser level cannot represent. Chebyshev
/// is one.
///
/// `smoother.apply(b, x)` overwrites x with an approximate solution of A x = b, and `smoother.smooth(b, x)` improves
/// the given x. Both are collective, and queue their work on the vectors' execution space instance. For CG, smooth must
/// do what x += apply(b - A x) would, and apply must be linear and symmetric. A member `name()`, if there is one, is
/// what Multigrid::smoothers() reports.
template <class S, class Number>
concept Smoother = Real<Number> && requires(const S& smoother, const Vector<Number>& b, Vector<Number>& x) {
  smoother.apply(b, x);
  smoother.smooth(b, x);
};

namespace detail {

/// Any Smoother.
template <Real Number>
struct LevelSmoother {
  using Step = std::function<void(const Vector<Number>&, Vector<Number>&)>;

  std::string name;
  Step apply;
  Step smooth;

  template <class S>
  static LevelSmoother of(S smoother, std::string name = "user") {
    static_assert(Smoother<S, Number>,
                  "hexfree: a smoother needs `void apply(const Vector<Number>& b, Vector<Number>& x) const` and the "
                  "same for `smooth`, in the precision of the operator that it was made for.");
    if constexpr (requires { std::string(smoother.name()); }) name = smoother.name();
    const std::shared_ptr<const S> shared = share_until_kokkos_ends<S>(std::move(smoother));
    return LevelSmoother{std::move(name), [shared](const Vector<Number>& b, Vector<Number>& x) { shared->apply(b, x); },
                         [shared](const Vector<Number>& b, Vector<Number>& x) { shared->smooth(b, x); }};
  }

  template <class S>
  static std::optional<LevelSmoother> of(std::optional<S> smoother) {
    if (!smoother) return std::nullopt;
    return of(std::move(*smoother));
  }
};

template <Real Number>
using SmootherMaker =
    std::function<std::optional<LevelSmoother<Number>>(const Operator<Number>&, const MultigridLevel&)>;

template <class Make>
concept TakesAnyLevel = requires(const Make& make, const Operator<float>& in_float, const Operator<double>& in_double,
                                 const MultigridLevel& level) {
  make(in_float, level);
  make(in_double, level);
};

}  // namespace detail

/// Makes your own Smoother for each level but the coarsest, and again at each Multigrid::update.
class SmootherFactory {
 public:
  /// Makes an empty factory, so that the library chooses the smoother of every level.
  SmootherFactory() = default;

  /// Wraps a function `make(A, level)`, which takes the level's Operator and its MultigridLevel. The function returns a
  /// Smoother, or a std::optional of one, which is empty on all ranks where the library is to choose. The levels may be
  /// in either precision, so write `const auto& A`.
  template <detail::TakesAnyLevel Make>
  SmootherFactory(const Make& make) : makers_(erased<float>(make), erased<double>(make)) {}

  /// Whether the factory has a function.
  explicit operator bool() const { return static_cast<bool>(std::get<0>(makers_)); }

 private:
  friend struct detail::Access;

  template <Real Number, class Make>
  static detail::SmootherMaker<Number> erased(const Make& make) {
    return [make](const Operator<Number>& A, const MultigridLevel& level) {
      return detail::LevelSmoother<Number>::of(make(A, level));
    };
  }

  const auto& internals() const { return makers_; }

  std::tuple<detail::SmootherMaker<float>, detail::SmootherMaker<double>> makers_;
};

/// @}

}  // namespace hexfree
