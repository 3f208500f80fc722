#pragma once

#include <hexfree/fem/mesh/detail/checks/chords.hpp>
#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>

namespace hexfree::detail {

/// How a boundary face lies on one of another cell.
struct FaceContact {
  enum class Kind {
    none,
    touching,    // They match and coincide, or they are only just too far apart for the next kind.
    nonmatching  // They coincide in a part, or they cross as two meshes of one curved interface do.
  };

  Kind kind = Kind::none;
  /// What the other face adds to the case that this one is a chord of several.
  ChordEvidence chord{};
};

/// Only the contact of the larger face with the smaller one is sure to be found.
FaceContact contact_of(const FacePatch& face, const FacePatch& other);

}  // namespace hexfree::detail
