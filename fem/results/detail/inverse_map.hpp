#pragma once

// Finds, in a kernel, where a point of space lies in a cell, or the nearest place in it.
#include <cmath>
#include <cstdint>
#include <limits>

#include <hexfree/core/tensor.hpp>
#include <hexfree/fem/mesh/detail/cells/map_at_point.hpp>

namespace hexfree::detail {

inline constexpr double not_near = std::numeric_limits<double>::max();

using Position = Tensor<double, 3>;

// On the host, fmin and fmax are calls of the library.
KOKKOS_FORCEINLINE_FUNCTION double smaller(double a, double b) { return a < b ? a : b; }
KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return a > b ? a : b; }

struct DeviceBox {
  Position low;
  Position high;

  KOKKOS_FUNCTION bool meets(const Position& other_low, const Position& other_high) const {
    return low[0] <= other_high[0] && high[0] >= other_low[0] && low[1] <= other_high[1] && high[1] >= other_low[1] &&
           low[2] <= other_high[2] && high[2] >= other_low[2];
  }
};

struct Nearest {
  LocalIndex cell;
  double distance;  // 0 inside the cell but for rounding.
  Position reference;
};

/// What a cell can reach.
struct CellExtent {
  DeviceBox reach;  // Holds all points that the cell may get.
  double size;      // The longest side of the box of its nodes.
  double rounding;  // How far apart two of its points can be by rounding alone.
  bool is_bent;     // Its nodes lie far from the multilinear map of its corners.
};

/// The greatest distance, in one coordinate, of a cell's nodes from the multilinear map of its corners.
KOKKOS_INLINE_FUNCTION double bulge_of(const MapAtPoint& map, const double* offsets) {
  const int n = map.basis.size;
  const int rows = map.dim > 1 ? n : 1;
  const int planes = map.dim > 2 ? n : 1;
  const auto between = [&](double low, double high, int i) { return low + map.basis.nodes[i] * (high - low); };
  const auto edge = [&](int x, int y, int z) {
    const auto corner = [&](int row, int plane) { return offsets[x + n * (row + rows * plane)]; };
    return between(between(corner(0, 0), corner(rows - 1, 0), y),
                   between(corner(0, planes - 1), corner(rows - 1, planes - 1), y), z);
  };
  double most = 0;
  for (int z = 0; z < planes; ++z)
    for (int y = 0; y < rows; ++y) {
      const double low = edge(0, y, z);
      const double high = edge(n - 1, y, z);
      for (int x = 0; x < n; ++x) most = larger(most, ::fabs(offsets[x + n * (y + rows * z)] - between(low, high, x)));
    }
  return most;
}

KOKKOS_INLINE_FUNCTION CellExtent extent_of(const MapAtPoint& map, LocalIndex cell, double tolerance) {
  CellExtent extent{};
  Position bulge{};
  for (int c = 0; c < map.dim; ++c) {
    double low = 0;  // The first node is the origin.
    double high = 0;
    for (int node = 1; node < map.nodes; ++node) {
      low = smaller(low, map.cells.offset(cell, c, node));
      high = larger(high, map.cells.offset(cell, c, node));
    }
    extent.reach.low[c] = map.origin(cell, c) + low;
    extent.reach.high[c] = map.origin(cell, c) + high;
    extent.size = larger(extent.size, high - low);
    extent.rounding += 1e-15 * ::fabs(map.origin(cell, c));
    if (map.basis.size > 2)
      bulge[c] = bulge_of(map, map.cells.offsets + (std::int64_t{cell} * map.dim + c) * map.nodes);
  }
  extent.rounding += 1e-13 * extent.size;
  for (int c = 0; c < map.dim; ++c) {
    // Between its nodes, a cell bulges out by a few times as much as at them.
    const double margin = smaller(4 * bulge[c], 0.25 * extent.size) + tolerance * extent.size + extent.rounding;
    extent.reach.low[c] -= margin;
    extent.reach.high[c] += margin;
    extent.is_bent = extent.is_bent || bulge[c] > 0.02 * extent.size;
  }
  return extent;
}

/// The inverses of the cells' maps.
struct CellShapes {
  MapAtPoint map;
  const CellExtent* extents;
  double tolerance;

  /// The step of Newton's method in the directions that are free to move: it solves the normal equations.
  KOKKOS_FUNCTION static Position step_of(const Matrix<double, 3>& tangents, const Position& miss, unsigned fixed) {
    Matrix<double, 3> gram{};
    Position right{};
    for (int r = 0; r < 3; ++r) {
      gram[r][r] = 1;
      if ((fixed >> r & 1) != 0) continue;
      right[r] = dot(tangents[r], miss);
      for (int s = 0; s < 3; ++s)
        if ((fixed >> s & 1) == 0) gram[r][s] = dot(tangents[r], tangents[s]);
    }
    // The normal equations square the condition, which very thin cells cannot afford.
    if (fixed == 0) {
      gram = transpose(tangents);
      right = miss;
    }
    const Matrix<double, 3> adjugate{{cross(gram[1], gram[2]), cross(gram[2], gram[0]), cross(gram[0], gram[1])}};
    const double det = dot(gram[0], adjugate[0]);
    return det != 0 ? transpose(adjugate) * right / det : Position{};
  }

  /// Goes as far as the first wall. A step that was bent along the wall would lose its way in a thin, sheared cell.
  KOKKOS_FUNCTION static Position step_within_cell(const Position& at, const Matrix<double, 3>& tangents,
                                                   const Position& miss) {
    const auto walls_against = [&](const Position& direction) {
      unsigned walls = 0;
      for (int r = 0; r < 3; ++r)
        walls |= unsigned{(at[r] == 0 && direction[r] < 0) || (at[r] == 1 && direction[r] > 0)} << r;
      return walls;
    };
    // It stays at the walls that the way downhill runs into, and then at those that the step would pass.
    Position step = step_of(tangents, miss, 0);
    if (walls_against(step) != 0)
      for (unsigned fixed = walls_against(tangents * miss), before = ~0U; fixed != before; fixed |= walls_against(step))
        step = step_of(tangents, miss, before = fixed);
    double share = 1;
    for (int r = 0; r < 3; ++r)
      if (step[r] != 0) share = smaller(share, ((step[r] > 0 ? 1 : 0) - at[r]) / step[r]);
    Position next = at + share * step;
    for (int r = 0; r < 3; ++r) next[r] = next[r] < 1e-15 ? 0 : next[r] > 1 - 1e-15 ? 1 : next[r];
    return next;
  }

  KOKKOS_FUNCTION static bool stays_at_its_walls(const Position& at, const Position& next) {
    bool stays = true;
    for (int r = 0; r < 3; ++r)
      stays = stays && (next[r] == at[r] || (at[r] * (1 - at[r]) > 0 && next[r] * (1 - next[r]) > 0));
    return stays;
  }

  /// Moves `reference` within the cell towards the offset `wanted`. Returns the least distance that it has reached.
  /// If it is `damped`, it halves each step that does not come nearer. That is safe, but crawls in a thin, curved cell.
  KOKKOS_FUNCTION double approach(LocalIndex cell, const Position& wanted, bool damped, Position& reference) const {
    double least = not_near;
    Position at = reference;
    for (int iteration = 0; iteration < 30; ++iteration) {
      const MapAtPoint::Value value = map(cell, at.entries);
      Position miss{};
      Matrix<double, 3> tangents{};
      for (int c = 0; c < 3; ++c) {
        miss[c] = wanted[c] - value.parts[0][c];
        for (int r = 0; r < 3; ++r) tangents[r][c] = r == c && r >= map.dim ? 1 : value.parts[1 + r][c];
      }
      const double distance = ::sqrt(dot(miss, miss));
      const bool halves = damped && distance >= least;
      if (distance < least) {
        least = distance;
        reference = at;
      }
      const Position next = halves ? 0.5 * (at + reference) : step_within_cell(at, tangents, miss);
      const Position change = next - at;
      if (distance < 0.01 * extents[cell].rounding || dot(change, change) < 1e-30) break;
      // Most candidates end at a wall, well away from the point, and need no more digits.
      const Position moved = transpose(tangents) * change;
      const bool is_far = distance > 2 * tolerance * extents[cell].size + 1e-3 * extents[cell].size;
      if (is_far && !halves && stays_at_its_walls(at, next) && dot(moved, moved) < 1e-6 * distance * distance) break;
      at = next;
    }
    return least;
  }

  /// A little inside the nearest node, since the Jacobian may be singular in a corner.
  KOKKOS_FUNCTION Position near_node(LocalIndex cell, const Position& wanted) const {
    double least = not_near;
    Position reference{};
    for (int node = 0; node < map.nodes; ++node) {
      Position miss{};
      for (int c = 0; c < map.dim; ++c) miss[c] = wanted[c] - map.cells.offset(cell, c, node);
      if (dot(miss, miss) >= least) continue;
      least = dot(miss, miss);
      for (int d = 0, rest = node; d < map.dim; ++d, rest /= map.basis.size)
        reference[d] = 0.01 + 0.98 * map.basis.nodes[rest % map.basis.size];
    }
    return reference;
  }

  KOKKOS_FUNCTION Nearest nearest_in(LocalIndex cell, const Position& x, bool is_thorough) const {
    Position wanted{};
    Nearest found{cell, 0, {}};
    for (int c = 0; c < map.dim; ++c) {
      wanted[c] = x[c] - map.origin(cell, c);
      found.reference[c] = 0.5;
    }
    const CellExtent& extent = extents[cell];
    found.distance = approach(cell, wanted, false, found.reference);
    // In a bent cell the way from the middle may end at the wrong wall.
    if (found.distance > extent.rounding && (extent.is_bent || is_thorough)) {
      Position other = near_node(cell, wanted);
      const double distance = approach(cell, wanted, true, other);
      if (distance < found.distance) found = {cell, distance, other};
    }
    found.distance = found.distance <= extent.rounding           ? 0
                     : found.distance <= tolerance * extent.size ? found.distance
                                                                 : not_near;
    return found;
  }
};

}  // namespace hexfree::detail
