#pragma once

#include <array>
#include <concepts>
#include <cstdint>

namespace hexfree {

/// @addtogroup start
/// @{

/// An index into one rank's entries or cells.
using LocalIndex = std::int32_t;

/// An index into the entries or cells of all ranks, or into an array of per-point data.
using GlobalIndex = std::int64_t;

/// The number types of vectors and operators.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// The coordinates of a point in space, on the host.
template <int dim>
using Coordinates = std::array<double, static_cast<std::size_t>(dim)>;

/// The most vector entries, ghosts included, that one rank can have. Kernels use two bits of each 32-bit index as
/// flags.
inline constexpr GlobalIndex max_local_size = (GlobalIndex{1} << 30) - 1;

/// @}

}  // namespace hexfree
