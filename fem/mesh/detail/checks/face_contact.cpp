#include <hexfree/fem/mesh/detail/checks/face_contact.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include <hexfree/fem/mesh/detail/checks/points.hpp>

namespace hexfree::detail {
namespace {

/// A bit for each corner of `face` at which `other` has one too.
unsigned common_corners(const FacePatch& face, const FacePatch& other, double tolerance) {
  unsigned common = 0;
  for (int k = 0; k < face.corner_count(); ++k)
    for (int j = 0; j < other.corner_count(); ++j)
      if (distance(face.corner(k), other.corner(j)) <= tolerance) common |= 1U << k;
  return common;
}

}  // namespace

FaceContact contact_of(const FacePatch& face, const FacePatch& other) {
  using Kind = FaceContact::Kind;
  const double tilt = distance(face.normal(), scaled(-1, other.normal()));
  // A sample of a much larger face could lie next to a point where the two are only tangent.
  if (tilt > facing_normals || other.longest_side() > 2 * face.longest_side()) return {};

  const double side = other.longest_side();
  const double scale = largest_coordinate(other.centre()) + side;
  // The two faces of a very thin layer are close too, so the cells' thickness bounds the tolerance.
  const double cap = std::min(1e-3 * side, 0.1 * std::min(face.depth(), other.depth()));
  const double rounding = rounding_of_seven_digits(scale, cap);
  // Rounding gives two planes of one x the same x. So a far smaller distance between such planes is a real gap.
  const double tolerance = face.is_axis_aligned() && other.is_axis_aligned() ? std::min(1e-9 * scale, cap) : rounding;

  const unsigned common =
      common_corners(face, other, std::max(0.02 * std::min(face.shortest_side(), other.shortest_side()), rounding));
  const bool matching = std::popcount(common) == face.corner_count();
  if (matching) {
    const std::optional<FacePatch::Foot> foot = face.foot_of(other.centre());
    return {foot && std::abs(foot->height) <= rounding ? Kind::touching : Kind::none};
  }

  // The samples keep clear of the rim by more than matching corners may differ.
  constexpr double samples[] = {0.5, 0.05, 0.95};
  FaceContact contact;
  std::optional<double> widest_gap;
  for (int j = 0; j < (face.corner_count() > 2 ? 3 : 1); ++j)
    for (int i = 0; i < 3; ++i) {
      const Point3 x = other.at(samples[i], samples[j]);
      const std::optional<FacePatch::Foot> foot = face.foot_of(x);
      if (!foot) continue;
      if (foot->height < -tolerance && face.cell_contains(x, *foot)) return {Kind::nonmatching};
      widest_gap = std::max(widest_gap.value_or(0), std::abs(foot->height));
      // A hole with steeper sides than about 18 degrees is taken to be meant.
      if (i + j == 0 && foot->height > 0 && tilt < 0.32)
        contact.spanned_corners = common_corners(face, other, tolerance);
    }
  if (widest_gap && *widest_gap <= std::min(5 * rounding, cap))
    contact.kind = *widest_gap <= tolerance ? Kind::nonmatching : Kind::touching;
  return contact;
}

}  // namespace hexfree::detail
