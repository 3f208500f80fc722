#pragma once

#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>

namespace hexfree::detail {

/// The normals of two faces that look at each other sum to a vector of at most this length.
inline constexpr double facing_normals = 0.45;

/// How far from a face another can lie and still approximate the same curved interface.
inline double reach_of(const FacePatch& face) { return 0.15 * face.longest_side(); }

/// How a boundary face lies on one of another cell.
struct FaceContact {
  enum class Kind {
    none,
    touching,    // They match and coincide, or they are only just too far apart for the next kind.
    nonmatching  // They coincide in a part, or the cells overlap there.
  };

  Kind kind = Kind::none;
  /// A bit for each corner of the face that the other one has too, if that lies over it and is smaller. A face that
  /// gets all its bits from such faces is a chord of them: their other vertices hang, and lie on a curved interface.
  unsigned spanned_corners = 0;
};

/// Only the contact of the larger face with the smaller one is sure to be found.
FaceContact contact_of(const FacePatch& face, const FacePatch& other);

}  // namespace hexfree::detail
