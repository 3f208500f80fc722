#pragma once

// Scratch is reached through raw pointers, which compile to a GPU's shared-memory instructions. Where Kokkos checks
// the bounds of its Views, these are checked too.
#include <type_traits>

#include <hexfree/core/kokkos.hpp>

namespace hexfree::detail {

/// A place in an array. It aborts if an entry outside the array is used.
template <class T>
class CheckedPointer {
 public:
  KOKKOS_FUNCTION CheckedPointer(T* array, int size, std::ptrdiff_t offset = 0)
      : array_(array), size_(size), offset_(offset) {
    if (array == nullptr) Kokkos::abort("hexfree: a team got no scratch");
  }

  KOKKOS_FUNCTION CheckedPointer operator+(std::ptrdiff_t steps) const { return {array_, size_, offset_ + steps}; }

  KOKKOS_FUNCTION T& operator[](std::ptrdiff_t k) const {
    if (offset_ + k < 0 || offset_ + k >= size_) Kokkos::abort("hexfree: an index lies outside its scratch array");
    return array_[offset_ + k];
  }

  /// The same place in the array's part [start, start + size).
  KOKKOS_FUNCTION CheckedPointer in_part(int start, int size) const {
    if (start < 0 || start + size > size_) Kokkos::abort("hexfree: a part lies outside its scratch array");
    return {array_ + start, size, offset_};
  }

 private:
  T* array_;
  int size_;
  std::ptrdiff_t offset_;
};

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
inline constexpr bool checks_bounds = true;
#else
inline constexpr bool checks_bounds = false;
#endif

template <class T>
using ScratchPointer = std::conditional_t<checks_bounds, CheckedPointer<T>, T*>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION ScratchPointer<T> scratch_array(T* first, [[maybe_unused]] int size) {
  if constexpr (checks_bounds)
    return {first, size};
  else
    return first;
}

/// `pointer + start`, confined to an array of `size` entries.
template <class Pointer>
KOKKOS_FORCEINLINE_FUNCTION Pointer scratch_part(const Pointer& pointer, int start, [[maybe_unused]] int size) {
  if constexpr (checks_bounds)
    return pointer.in_part(start, size);
  else
    return pointer + start;
}

}  // namespace hexfree::detail
