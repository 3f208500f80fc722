#pragma once

#include <hexfree/core/detail/portable.hpp>

namespace hexfree::detail {

/// The one friend of the public classes. hexfree's own code reaches their private members through it, so that these
/// are no part of the interface that users can rely on.
struct Access {
  /// Calls a private constructor on the host.
  template <class T, class... Arguments>
  static T make(const Arguments&... arguments) {
    return T(arguments...);
  }

  /// The same in a kernel. A GPU's compiler would refuse the constructors that `make` calls.
  template <class T, class... Arguments>
  HEXFREE_PORTABLE static T make_in_kernel(const Arguments&... arguments) {
    return T(arguments...);
  }

  /// The sum of what a functor has submitted to a QuadraturePoint.
  template <class Point>
  HEXFREE_PORTABLE static auto& submitted(Point& point) {
    return point.submitted_;
  }

  /// The field at a QuadraturePoint.
  template <class Point>
  HEXFREE_PORTABLE static auto& field(Point& point) {
    return point.field_;
  }

  /// Where a QuadraturePoint lies.
  template <class Point>
  HEXFREE_PORTABLE static auto& site(Point& point) {
    return point.site_;
  }

  /// What a nonlinear functor has said at its point.
  template <class Point>
  HEXFREE_PORTABLE static auto& verdict(Point& point) {
    return point.verdict_;
  }

  /// The internal object behind a public one.
  template <class T>
  static const auto& internals(const T& object) {
    return object.internals();
  }
};

template <class T>
const auto& internals(const T& object) {
  return Access::internals(object);
}

}  // namespace hexfree::detail
