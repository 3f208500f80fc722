#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <hexfree/fem/io/detail/output_file.hpp>

namespace hexfree::detail::vtu {

/// Whether an XML attribute can hold the text: it is UTF-8, and has no control character.
bool is_xml_text(std::string_view text);

/// The text as an XML attribute holds it.
std::string escaped(std::string_view text);

/// An array in zlib's blocks.
struct Compressed {
  std::string header;  // The count of blocks, the size of a full one, that of a last partial one, and each packed size.
  std::string blocks;
};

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
  void use_node_order_of_vtk_9() { lagrange_hexahedra_ = true; }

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
    Compressed data;
  };

  void add_bytes(Section section, const char* type, int bits, std::string_view name, int components,
                 std::string_view bytes);
  void write_section(OutputFile& file, Section section, bool in_index) const;

  /// Raw bytes behind the XML are smaller than base64 within it. But meshio 5.3 fails on them under a recent Python,
  /// so only the files that it refuses anyway have them.
  bool appends_raw_bytes() const { return lagrange_hexahedra_; }

  std::vector<Array> arrays_;
  bool lagrange_hexahedra_ = false;
};

}  // namespace hexfree::detail::vtu
