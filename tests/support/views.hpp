#pragma once

#include <vector>

#include <hexfree/core/detail/buffer.hpp>

#include "testing.hpp"

namespace hexfree::test {

/// The values in a View of their own, as an application would hold them.
template <class T>
DeviceView<T> view_of(const std::vector<T>& values) {
  DeviceView<T> view("application", values.size());
  detail::copy_to_device<T>(world(), values, view.data());
  return view;
}

}  // namespace hexfree::test
