#pragma once

#include <array>
#include <concepts>
#include <cstdint>

namespace hexfree {

/// A position among one rank's entries or cells.
using LocalIndex = std::int32_t;

/// A position among the entries or cells of all ranks, or in a per-point array.
using GlobalIndex = std::int64_t;

/// The number types of vectors and operators.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A point in space, on the host.
template <int dim>
using Coordinates = std::array<double, static_cast<std::size_t>(dim)>;

/// The most entries, ghosts included, that one rank can hold. The kernel keeps two marks in each 32-bit index.
inline constexpr GlobalIndex max_local_size = (GlobalIndex{1} << 30) - 1;

}  // namespace hexfree
