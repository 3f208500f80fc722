#include <hexfree/fem/mesh/detail/checks/chords.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {

ChordEvidence& ChordEvidence::operator+=(const ChordEvidence& other) {
  gap_corners |= other.gap_corners;
  exact_corners |= other.exact_corners;
  shallow_corners |= other.shallow_corners;
  centre = centre || other.centre;
  return *this;
}

bool ChordEvidence::is_possible(const FacePatch& face) const {
  return std::popcount(gap_corners) == face.corner_count();
}

bool ChordEvidence::is_certain(const FacePatch& face) const {
  return std::popcount(shallow_corners) == face.corner_count() ||
         (centre && std::popcount(exact_corners) == face.corner_count());
}

ChordEvidence chord_evidence(const FacePatch& face, const FacePatch& other, const ContactTolerance& tolerance) {
  ChordEvidence evidence;
  // The two surfaces of a thin part meet at its sharp edges too, but in between a whole cell parts them.
  const double close = std::min(0.01 * face.shortest_side(), 0.5 * std::min(face.depth(), other.depth()));
  const std::optional<FacePatch::Foot> centre = other.foot_of(face.centre());
  evidence.centre = centre && std::abs(centre->height) <= close;

  const double tilt = tilt_between(face, other);
  // The other face cuts the curve short as well, so a corner between its nodes reaches into its cell.
  const double deepest = std::min(0.5 * tilt * other.longest_side(), 0.9 * other.depth()) + tolerance.certain;
  for (int k = 0; k < face.corner_count(); ++k) {
    const std::optional<FacePatch::Foot> foot = other.foot_of(face.corner(k));
    if (!foot || foot->height > tolerance.possible || foot->height < -deepest) continue;
    const Point3 inward = difference(face.centre(), face.corner(k));
    if (!other.goes_on(*foot, inward)) continue;
    const bool exact = foot->height <= tolerance.certain;
    const bool gap_opens = dot(inward, other.normal()) > tolerance.possible;
    const bool overlaps = foot->height < -tolerance.certain;
    if (exact) evidence.exact_corners |= 1U << k;
    // A gap with steeper sides than 50 degrees is taken for a hole that is meant. A square in a circle has 45.
    if (gap_opens && (tilt < 0.85 || overlaps)) evidence.gap_corners |= 1U << k;
    if (gap_opens && tilt < 0.32 && exact) evidence.shallow_corners |= 1U << k;
  }
  return evidence;
}

}  // namespace hexfree::detail
