#pragma once

#include <string>
#include <vector>

namespace hexfree {

/// Named values on the host, for write_vtu.
struct VtuField {
  std::string name;            ///< Any UTF-8 text without control characters.
  std::vector<double> values;  ///< [owned node or local cell][component].
};

}  // namespace hexfree
