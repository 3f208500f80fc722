#pragma once

#include <hexfree/fem/mesh/detail/checks/contact_tolerance.hpp>
#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>

namespace hexfree::detail {

/// Where a coarse and a fine mesh of one curved interface meet, a coarse face is a chord of several fine ones: its
/// corners lie on them, and a gap opens in between. A hole that is meant can look the same. No single pair of faces
/// shows which it is, so the evidence of all pairs is summed. The masks have a bit for each corner of the coarse face.
struct ChordEvidence {
  unsigned exact_corners = 0;    // They lie on a face that goes on along this one.
  unsigned shallow_corners = 0;  // The same, and a gap opens there by less than about 18 degrees.
  unsigned gap_corners = 0;      // As far as 7 digits tell they lie on such a face, and a gap opens there.
  bool centre = false;           // The centre lies on such a face too, as that of a curved face does.

  ChordEvidence& operator+=(const ChordEvidence& other);
  bool is_possible(const FacePatch& face) const;
  bool is_certain(const FacePatch& face) const;
};

/// What `other` shows about `face`.
ChordEvidence chord_evidence(const FacePatch& face, const FacePatch& other, const ContactTolerance& tolerance);

}  // namespace hexfree::detail
