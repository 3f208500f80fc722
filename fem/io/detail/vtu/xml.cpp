#include <hexfree/fem/io/detail/vtu/xml.hpp>

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::detail::vtu {
namespace {

Compressed compressed(std::string_view bytes) {
  constexpr std::size_t block_size = std::size_t{1} << 18;
  constexpr std::size_t blocks_per_trial = 16;
  const std::size_t blocks = (bytes.size() + block_size - 1) / block_size;
  std::vector<std::uint64_t> header{blocks, block_size, bytes.size() % block_size};
  Compressed result;
  std::vector<Bytef> buffer(compressBound(block_size));
  int level = Z_BEST_SPEED;
  for (std::size_t i = 0; i < blocks; ++i) {
    const std::string_view block = bytes.substr(i * block_size, block_size);
    if (i % blocks_per_trial == 0) level = Z_BEST_SPEED;
    uLongf size = buffer.size();
    if (compress2(buffer.data(), &size, reinterpret_cast<const Bytef*>(block.data()), block.size(), level) != Z_OK)
      throw std::bad_alloc();  // The only failure with a buffer of that size.
    result.blocks.append(reinterpret_cast<const char*>(buffer.data()), size);
    header.push_back(size);
    if (4 * size > 3 * block.size()) level = Z_NO_COMPRESSION;  // Most doubles hardly shrink, and take the longest.
  }
  result.header.assign(reinterpret_cast<const char*>(header.data()), header.size() * sizeof(std::uint64_t));
  return result;
}

void write_base64(OutputFile& file, std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr std::size_t digits_per_write = std::size_t{1} << 18;
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    unsigned bits = 0;
    for (std::size_t k = 0; k < count; ++k) bits |= static_cast<unsigned char>(bytes[i + k]) << (16 - 8 * k);
    for (std::size_t k = 0; k < 4; ++k) text += k <= count ? digits[bits >> (18 - 6 * k) & 63] : '=';
    if (text.size() == digits_per_write) file.write(std::exchange(text, {}));
  }
  file.write(text);
}

std::string opening(const char* type, bool lagrange_hexahedra) {
  const char* version = lagrange_hexahedra ? "2.2" : "1.0";  // meshio refuses any version after 1.0.
  return join("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"", type, R"(" version=")", version,
              R"(" byte_order=")", std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
              "\" header_type=\"UInt64\" compressor=\"vtkZLibDataCompressor\">\n");
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text)
    result +=
        std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c) : join("&#", int{c}, ";");
  return result;
}

bool is_xml_text(std::string_view text) {
  constexpr char32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    const int length = std::countl_one(lead);
    if (length == 1 || length > 4) return false;
    char32_t code = lead & 0x7F >> length;
    for (int k = 1; k < length; ++k) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[i++] & 0x3F);
    }
    const bool allowed =
        (code >= ' ' && code < 0xD800) || (code >= 0xE000 && code < 0xFFFE) || (code >= 0x10000 && code < 0x110000);
    if (!allowed || code < least_of_length[length]) return false;
  }
  return true;
}

void Piece::add_bytes(Section section, const char* type, int bits, std::string_view name, int components,
                      std::string_view bytes) {
  // One component is the default. meshio makes a matrix of an array that states it.
  const std::string attributes = join("type=\"", type, bits, "\" Name=\"", escaped(name), '"',
                                      components > 1 ? join(" NumberOfComponents=\"", components, '"') : "");
  arrays_.push_back({section, escaped(name), components, attributes, compressed(bytes)});
}

void Piece::write_section(OutputFile& file, Section section, bool in_index) const {
  constexpr const char* tags[] = {"PointData", "CellData", "Points", "Cells"};
  const char* tag = tags[static_cast<int>(section)];
  const char* prefix = in_index ? "P" : "";
  // A viewer shows this field first.
  const auto scalar = std::find_if(arrays_.begin(), arrays_.end(), [&](const Array& array) {
    return section == Section::point_data && array.section == section && array.components == 1;
  });
  file.write(join("<", prefix, tag, scalar != arrays_.end() ? join(" Scalars=\"", scalar->name, '"') : "", ">\n"));
  std::size_t next_offset = 0;
  for (const Array& array : arrays_) {
    const std::size_t offset = next_offset;
    next_offset += array.data.header.size() + array.data.blocks.size();
    if (array.section != section) continue;
    file.write(join("<", prefix, "DataArray ", array.attributes));
    if (in_index) {
      file.write("/>\n");
    } else if (appends_raw_bytes()) {
      file.write(join(R"( format="appended" offset=")", offset, "\"/>\n"));
    } else {
      file.write(R"( format="binary">)");
      write_base64(file, array.data.header);
      write_base64(file, array.data.blocks);
      file.write("</DataArray>\n");
    }
  }
  file.write(join("</", prefix, tag, ">\n"));
}

void Piece::write(OutputFile& file, std::size_t points, std::size_t cells) const {
  file.write(opening("UnstructuredGrid", lagrange_hexahedra_));
  file.write(join("<UnstructuredGrid>\n<Piece NumberOfPoints=\"", points, "\" NumberOfCells=\"", cells, "\">\n"));
  for (const Section section : {Section::point_data, Section::cell_data, Section::points, Section::cells})
    write_section(file, section, false);
  file.write("</Piece>\n</UnstructuredGrid>\n");
  if (appends_raw_bytes()) {
    file.write("<AppendedData encoding=\"raw\">\n_");
    for (const Array& array : arrays_) {
      file.write(array.data.header);
      file.write(array.data.blocks);
    }
    file.write("\n</AppendedData>\n");
  }
  file.write("</VTKFile>\n");
}

void Piece::write_index(OutputFile& file, const std::vector<std::string>& piece_names) const {
  file.write(opening("PUnstructuredGrid", lagrange_hexahedra_) + "<PUnstructuredGrid GhostLevel=\"0\">\n");
  for (const Section section : {Section::point_data, Section::cell_data, Section::points})
    write_section(file, section, true);
  for (const std::string& name : piece_names) file.write(join("<Piece Source=\"", escaped(name), "\"/>\n"));
  file.write("</PUnstructuredGrid>\n</VTKFile>\n");
}

}  // namespace hexfree::detail::vtu
