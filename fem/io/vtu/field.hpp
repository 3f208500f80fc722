#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

namespace hexfree {

/// @addtogroup files
/// @{

/// Whether a field is a vector in space, which is written with three components.
enum class VtuKind {
  automatic,  ///< A field of two components in 2D is a vector. In 1D, one component is a scalar.
  vector,     ///< The field is a vector, and has one component for each dimension.
  plain       ///< The components are written as they are.
};

/// Named values on the host, for write_vtu.
struct VtuField {
  std::string name;                   ///< The name in the file: any UTF-8 text without control characters.
  std::vector<double> values;         ///< The values, as [owned node or local cell][component].
  VtuKind kind = VtuKind::automatic;  ///< Whether the field is padded with zeros to three components.

  /// Lets `auto& [name, values] = field;` take the first two members.
  template <std::size_t k>
  auto& get() {
    return std::get<k>(std::tie(name, values));
  }
  /// Lets `const auto& [name, values] = field;` take the first two members.
  template <std::size_t k>
  const auto& get() const {
    return std::get<k>(std::tie(name, values));
  }
};

/// @}

}  // namespace hexfree

/// @cond
template <>
struct std::tuple_size<hexfree::VtuField> : std::tuple_size<std::tuple<std::string, std::vector<double>>> {};
template <std::size_t k>
struct std::tuple_element<k, hexfree::VtuField> : std::tuple_element<k, std::tuple<std::string, std::vector<double>>> {
};
/// @endcond
