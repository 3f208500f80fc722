#pragma once

#include <hexfree/core/detail/lanes.hpp>

/// As in the cell kernel, the name of `get` does not show that it returns a Pack.
template <hexfree::detail::KernelForm form = hexfree::detail::KernelForm::host>
struct Twice {
  static auto get(double x) {
    const auto pack = hexfree::detail::from_lanes<hexfree::detail::Lanes<double, form>>([x](int) { return x; });
    return pack + pack;
  }
};

double twice_with_avx(double x);
