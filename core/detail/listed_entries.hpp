#pragma once

// Moves a few entries of a device array to or from the host, such as those that a message needs.
#include <cstdint>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

/// array[positions[k]] for each k.
template <class T>
std::vector<T> entries_at(const Context& context, const T* array, const std::vector<LocalIndex>& positions) {
  const Buffer<LocalIndex> list = readable_on_device(context, "hexfree::listed::positions", positions);
  const LocalIndex* position = list.data();
  const auto entry = KOKKOS_LAMBDA(std::int64_t k) { return array[position[k]]; };
  return to_host(context, tabulate<T>(context, "hexfree::listed::get", list.size(), entry));
}

/// Sets array[positions[k]] = values[k]. Equal positions must get equal values.
template <class T>
void set_entries_at(const Context& context, T* array, const std::vector<LocalIndex>& positions,
                    const std::vector<T>& values) {
  const Buffer<LocalIndex> list = readable_on_device(context, "hexfree::listed::positions", positions);
  const Buffer<T> staged = readable_on_device(context, "hexfree::listed::values", values);
  const LocalIndex* position = list.data();
  const T* value = staged.data();
  for_each_index(
      context, "hexfree::listed::set", list.size(), KOKKOS_LAMBDA(std::int64_t k) { array[position[k]] = value[k]; });
}

}  // namespace hexfree::detail
