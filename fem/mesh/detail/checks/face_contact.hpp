#pragma once

#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>

namespace hexfree::detail {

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
