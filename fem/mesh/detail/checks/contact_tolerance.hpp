#pragma once

#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>

namespace hexfree::detail {

/// The distances up to which two faces count as lying on each other.
struct ContactTolerance {
  double certain;   // The digits that their coordinates have cannot tell them apart.
  double possible;  // Coordinates with 7 digits could not. That is enough for a note, but not for a refusal.
  double nearly;    // A few times as much.
};

/// For a face and one that is not much larger.
ContactTolerance contact_tolerance(const FacePatch& face, const FacePatch& other);

}  // namespace hexfree::detail
