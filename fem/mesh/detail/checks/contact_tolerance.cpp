#include <hexfree/fem/mesh/detail/checks/contact_tolerance.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {
namespace {

/// Whether the number is one of single precision, or a decimal one with at most 7 digits.
bool has_seven_digits(double x) {
  x = std::abs(x);
  if (x <= std::numeric_limits<float>::max() && static_cast<double>(static_cast<float>(x)) == x) return true;
  const double digits = x * std::pow(10.0, 6 - std::floor(std::log10(x)));
  return std::abs(digits - std::round(digits)) <= 1e-15 * digits;
}

/// Only the corners count, since a reader may have computed the other nodes.
bool has_seven_digits(const FacePatch& face) {
  for (int k = 0; k < face.corner_count(); ++k)
    for (const double x : face.corner(k))
      if (!has_seven_digits(x)) return false;
  return true;
}

}  // namespace

ContactTolerance contact_tolerance(const FacePatch& face, const FacePatch& other) {
  const double side = other.longest_side();
  const double scale = largest_coordinate(other.centre()) + side;
  // The two faces of a very thin layer are close too, so the cells' thickness bounds the tolerance.
  const double cap = std::min(1e-3 * side, 0.1 * std::min(face.depth(), other.depth()));
  const double rounding = rounding_of_seven_digits(scale, cap);
  // Rounding gives two planes of one x the same x. So a far smaller distance between such planes is a real gap.
  const bool rounded =
      !(face.is_axis_aligned() && other.is_axis_aligned()) && has_seven_digits(face) && has_seven_digits(other);
  return {rounded ? rounding : std::min(1e-13 * scale + 1e-8 * side, cap), rounding, std::min(5 * rounding, cap)};
}

}  // namespace hexfree::detail
