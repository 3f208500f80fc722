#pragma once

#include <cstdint>

namespace hexfree::detail {

/// How a cell's map is kept, from the cheapest to the most general. line_geometry.hpp has the layouts.
enum class GeometryKind : std::uint8_t { affine, multilinear, quadratic, stored };

inline constexpr int geometry_kinds = 4;

}  // namespace hexfree::detail
