#include <hexfree/fem/mesh/detail/checks/face_contact.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include <hexfree/fem/mesh/detail/checks/contact_tolerance.hpp>
#include <hexfree/fem/mesh/detail/checks/overlaps.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {
namespace {

using Kind = FaceContact::Kind;

/// Faces that are tilted by more, about 26 degrees, do not lie on each other.
constexpr double parallel_normals = 0.45;

/// A bit for each corner of `face` at which `other` has one too.
unsigned common_corners(const FacePatch& face, const FacePatch& other, double tolerance) {
  unsigned common = 0;
  for (int k = 0; k < face.corner_count(); ++k)
    for (int j = 0; j < other.corner_count(); ++j)
      if (distance(face.corner(k), other.corner(j)) <= tolerance) common |= 1U << k;
  return common;
}

/// Whether the point (u, v) of a face lies next to one of these corners, which is anywhere but at a far rim.
bool is_next_to(unsigned corners, double u, double v) {
  for (int k = 0; k < 4; ++k)
    if ((corners >> k & 1) != 0 && std::max(std::abs(u - (k & 1)), std::abs(v - (k >> 1))) < 0.75) return true;
  return false;
}

/// check_overlaps passes over cells that overlap by less than this, so their faces count as touching.
double slight_overlap(const FacePatch& face, const FacePatch& other) {
  return 2 * overlap_sample_depth * std::min(face.depth(), other.depth());
}

Kind contact_of_matching(const FacePatch& face, const FacePatch& other, const ContactTolerance& tolerance) {
  const std::optional<FacePatch::Foot> foot = face.foot_of(other.centre());
  const bool touching = foot && foot->height <= tolerance.possible &&
                        foot->height >= -std::max(tolerance.possible, slight_overlap(face, other));
  return touching ? Kind::touching : Kind::none;
}

Kind contact_of_samples(const FacePatch& face, const FacePatch& other, const ContactTolerance& tolerance) {
  // Two meshes of one curved interface overlap by no more than this. Flat and parallel faces do not overlap at all.
  const double deepest = tilt_between(face, other) * face.longest_side() + face.bulge() + other.bulge();
  // The two sides of a cusp, such as an airfoil's trailing edge, cross next to it when they are interpolated.
  const unsigned cusps = common_corners(other, face, tolerance.certain);

  // The samples keep clear of the rim by more than matching corners may differ.
  constexpr double samples[] = {0.5, 0.05, 0.95};
  std::optional<double> widest_gap;
  bool overlaps_slightly = false;
  for (int j = 0; j < (face.corner_count() > 2 ? 3 : 1); ++j)
    for (int i = 0; i < 3; ++i) {
      const Point3 x = other.at(samples[i], samples[j]);
      const std::optional<FacePatch::Foot> foot = face.foot_of(x);
      if (!foot) continue;
      widest_gap = std::max(widest_gap.value_or(0), std::abs(foot->height));
      const double overlap = -foot->height;
      if (overlap <= tolerance.certain || is_next_to(cusps, samples[i], samples[j]) || !face.cell_contains(x, *foot))
        continue;
      if (overlap <= deepest) return Kind::nonmatching;
      overlaps_slightly = overlaps_slightly || overlap <= slight_overlap(face, other);
    }
  if (!widest_gap) return Kind::none;
  if (*widest_gap <= tolerance.certain) return Kind::nonmatching;
  return *widest_gap <= tolerance.nearly || overlaps_slightly ? Kind::touching : Kind::none;
}

}  // namespace

FaceContact contact_of(const FacePatch& face, const FacePatch& other) {
  const double tilt = tilt_between(face, other);
  // A sample of a much larger face could lie next to a point where the two are only tangent.
  if (tilt > facing_normals || other.longest_side() > 2 * face.longest_side()) return {};

  const ContactTolerance tolerance = contact_tolerance(face, other);
  const double mismatch = std::max(0.02 * std::min(face.shortest_side(), other.shortest_side()), tolerance.possible);
  if (std::popcount(common_corners(face, other, mismatch)) == face.corner_count())
    return {contact_of_matching(face, other, tolerance)};
  return {tilt <= parallel_normals ? contact_of_samples(face, other, tolerance) : Kind::none,
          chord_evidence(face, other, tolerance)};
}

}  // namespace hexfree::detail
