#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace hexfree::detail {

/// Reserves room, on huge pages where the system has them. Faults of small pages take up to half of the set-up time.
template <class T>
void reserve_huge(std::vector<T>& list, std::size_t size) {
  list.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  void* start = list.data();
  std::size_t bytes = size * sizeof(T);
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

/// `size` copies of the value, in room from reserve_huge.
template <class T>
std::vector<T> huge_vector(std::size_t size, const T& value = {}) {
  std::vector<T> list;
  reserve_huge(list, size);
  list.resize(size, value);
  return list;
}

}  // namespace hexfree::detail
