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
