#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <hexfree/fem/io/detail/vtu/output_file.hpp>

namespace hexfree::detail::vtu {

/// Whether an XML attribute can hold the text: it is UTF-8, and has no control character.
bool is_xml_text(std::string_view text);

/// The arrays of one rank, compressed, and the XML that describes them.
class Piece {
 public:
  enum class Section { point_data, cell_data, points, cells };

  template <class T>
  void add(Section section, std::string_view name, int components, const std::vector<T>& values) {
    add_bytes(section,
              std::is_floating_point_v<T> ? "Float"
              : std::is_signed_v<T>       ? "Int"
                                          : "UInt",
              8 * sizeof(T), name, components,
              {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }

  /// Declares the cells to be Lagrange hexahedra, whose node order depends on the version of the file.
  void use_node_order_of_vtk_9() { version_ = "2.2"; }

  /// Writes the .vtu file.
  void write(OutputFile& file, std::size_t points, std::size_t cells) const;

  /// Writes the .pvtu file that joins pieces with these arrays.
  void write_index(OutputFile& file, const std::vector<std::string>& piece_names) const;

 private:
  struct Array {
    Section section;
    std::string name;  // Escaped.
    int components;
    std::string attributes;
    std::string bytes;
  };

  void add_bytes(Section section, const char* type, int bits, std::string_view name, int components,
                 std::string_view bytes);
  std::string describe(Section section, bool in_index) const;

  std::vector<Array> arrays_;    // In the order of the XML: by section, and then as they were added.
  const char* version_ = "1.0";  // meshio refuses any later one.
};

}  // namespace hexfree::detail::vtu
