#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace hexfree::detail {

/// Asks for huge pages, where the system has them, for host memory that has not been touched yet. Faults of small
/// pages take up to half of the set-up time.
inline void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

/// Reserves room on such pages.
template <class T>
void reserve_huge(std::vector<T>& list, std::size_t size) {
  list.reserve(size);
  advise_huge_pages(list.data(), size * sizeof(T));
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
