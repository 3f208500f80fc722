#pragma once

#include <concepts>
#include <type_traits>

#include <hexfree/core/tensor.hpp>

namespace hexfree::detail {

/// The same on every processor, so that code compiled with other flags agrees with the library on data layouts.
inline constexpr int simd_bytes = 32;

// A function returns a Pack in a register with AVX and in memory without, and the linker keeps one copy of an inline
// function for all its callers. This namespace gives the two kinds other names. KernelForm lies in it because all code
// that handles Packs depends on one of the two types. So neither may appear in a function that the libraries export.
#ifdef __AVX__
inline namespace with_avx {
#else
inline namespace without_avx {
#endif

/// One number for each of several cells, in a vector register of the host.
template <class Number>
struct alignas(simd_bytes) Pack {
  static constexpr int width = simd_bytes / sizeof(Number);
  typedef Number Register __attribute__((vector_size(simd_bytes)));  // NOLINT(modernize-use-using): GCC needs it.
  Register lanes;

  Pack& operator+=(const Pack& other) { return *this = *this + other; }
  Pack& operator-=(const Pack& other) { return *this = *this - other; }
  friend Pack operator+(const Pack& a, const Pack& b) { return {a.lanes + b.lanes}; }
  friend Pack operator-(const Pack& a, const Pack& b) { return {a.lanes - b.lanes}; }
  friend Pack operator-(const Pack& a) { return {-a.lanes}; }
  friend Pack operator*(const Pack& a, const Pack& b) { return {a.lanes * b.lanes}; }
  friend Pack operator*(Number a, const Pack& b) { return {a * b.lanes}; }
  friend Pack reciprocal(const Pack& a) { return {1 / a.lanes}; }
};

/// How a kernel spreads its cells: over the SIMD lanes of one thread, or over the threads of a team. The library uses
/// the form of its backend. Tests also run the GPU's form on host threads.
enum class KernelForm { host, gpu };

}  // namespace with_avx or without_avx

inline constexpr KernelForm native_form = runs_on_host ? KernelForm::host : KernelForm::gpu;

/// What a thread computes with: a Pack in the host's form, and one number in the GPU's.
template <class Number, KernelForm form = native_form>
using Lanes = std::conditional_t<form == KernelForm::host, Pack<Number>, Number>;

template <class Number, KernelForm form = native_form>
inline constexpr int lane_count = form == KernelForm::host ? simd_bytes / static_cast<int>(sizeof(Number)) : 1;

/// The Value whose lanes are make(0), make(1) and so on.
template <class Value, class Make>
KOKKOS_FORCEINLINE_FUNCTION Value from_lanes(const Make& make) {
  if constexpr (std::is_floating_point_v<Value>)
    return make(0);
  else if constexpr (Value::width == 4)
    return {typename Value::Register{make(0), make(1), make(2), make(3)}};
  else
    return {typename Value::Register{make(0), make(1), make(2), make(3), make(4), make(5), make(6), make(7)}};
}

template <std::floating_point Number>
KOKKOS_FORCEINLINE_FUNCTION Number get_lane(Number value, int /*lane*/) {
  return value;
}

template <class Number>
Number get_lane(const Pack<Number>& pack, int lane) {
  return pack.lanes[lane];
}

template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION auto get_lane(const Tensor<T, n>& tensor, int lane) {
  Tensor<decltype(get_lane(tensor[0], 0)), n> result;
  HEXFREE_UNROLL
  for (int i = 0; i < n; ++i) result[i] = get_lane(tensor[i], lane);
  return result;
}

template <std::floating_point Number>
KOKKOS_FORCEINLINE_FUNCTION void set_lane(Number& target, int /*lane*/, Number value) {
  target = value;
}

template <class Number>
void set_lane(Pack<Number>& pack, int lane, Number value) {
  pack.lanes[lane] = value;
}

template <class T, class Single, int n>
KOKKOS_FORCEINLINE_FUNCTION void set_lane(Tensor<T, n>& tensor, int lane, const Tensor<Single, n>& value) {
  HEXFREE_UNROLL
  for (int i = 0; i < n; ++i) set_lane(tensor[i], lane, value[i]);
}

}  // namespace hexfree::detail
