#pragma once

#include <cstdint>

#include <hexfree/core/detail/portable.hpp>

namespace hexfree::detail {

/// 2^64 over the golden ratio. It is odd, so multiplying by it loses no bit.
inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// A hash: each bit of the result depends on all that are given.
HEXFREE_PORTABLE constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * golden_ratio;
  return bits ^ bits >> 32;
}

}  // namespace hexfree::detail
