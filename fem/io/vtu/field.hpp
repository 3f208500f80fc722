#pragma once

#include <string>
#include <vector>

namespace hexfree {

/// Whether a field is a vector in space, which is written with three components.
enum class VtuKind {
  automatic,  ///< A field of two components in 2D is a vector. In 1D, one component is a scalar.
  vector,     ///< The field is a vector, and has one component for each dimension.
  plain       ///< The components are written as they are.
};

/// Named values on the host, for write_vtu.
struct VtuField {
  std::string name;                   ///< Any UTF-8 text without control characters.
  std::vector<double> values;         ///< [owned node or local cell][component].
  VtuKind kind = VtuKind::automatic;  ///< Whether zeros fill it up to three components.
};

}  // namespace hexfree
