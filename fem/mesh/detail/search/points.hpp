#pragma once

// Arithmetic on points for the checks of a mesh, and how exactly a file gives a point.
#include <algorithm>
#include <cmath>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

inline Point3 point_at(const double* x, int dim) { return {x[0], dim > 1 ? x[1] : 0, dim > 2 ? x[2] : 0}; }
inline Point3 difference(const Point3& a, const Point3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point3 scaled(double factor, const Point3& a) { return {factor * a[0], factor * a[1], factor * a[2]}; }
inline double dot(const Point3& a, const Point3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Point3 cross(const Point3& a, const Point3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double length(const Point3& a) { return std::sqrt(dot(a, a)); }
inline double distance(const Point3& a, const Point3& b) { return length(difference(a, b)); }
inline double largest_coordinate(const Point3& a) { return std::max({std::abs(a[0]), std::abs(a[1]), std::abs(a[2])}); }

/// How far apart two copies of a point can be when coordinates up to `largest` have 7 digits, as in single precision.
/// A mesh that is small and far from the origin must have more digits, so the result is at most `cap`.
inline double rounding_of_seven_digits(double largest, double cap) { return std::min(2e-6 * largest, cap); }

/// The default tolerance between periodic boundaries that span `extent` together. The map's own numbers are rounded
/// too, which doubles the error.
inline double default_periodic_tolerance(double largest, double extent) {
  return rounding_of_seven_digits(2 * largest, 2e-4 * extent);
}

}  // namespace hexfree::detail
