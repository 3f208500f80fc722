#include <hexfree/fem/io/detail/vtu/xml.hpp>

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::detail::vtu {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text)
    result +=
        std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c) : join("&#", int{c}, ";");
  return result;
}

/// The count of blocks, the size of a full one, that of a last partial one, each compressed size, and the blocks.
std::string compressed(std::string_view bytes) {
  constexpr std::size_t block_size = std::size_t{1} << 18;
  constexpr std::size_t blocks_per_trial = 16;
  const std::size_t blocks = (bytes.size() + block_size - 1) / block_size;
  std::vector<std::uint64_t> header{blocks, block_size, bytes.size() % block_size};
  std::string result((header.size() + blocks) * sizeof(std::uint64_t), '\0');
  std::vector<Bytef> buffer(compressBound(block_size));
  int level = Z_BEST_SPEED;
  for (std::size_t i = 0; i < blocks; ++i) {
    const std::string_view block = bytes.substr(i * block_size, block_size);
    if (i % blocks_per_trial == 0) level = Z_BEST_SPEED;
    uLongf size = buffer.size();
    if (compress2(buffer.data(), &size, reinterpret_cast<const Bytef*>(block.data()), block.size(), level) != Z_OK)
      throw std::bad_alloc();  // The only failure with a buffer of that size.
    result.append(reinterpret_cast<const char*>(buffer.data()), size);
    header.push_back(size);
    if (4 * size > 3 * block.size()) level = Z_NO_COMPRESSION;  // Most doubles hardly shrink, and take the longest.
  }
  std::memcpy(result.data(), header.data(), header.size() * sizeof(std::uint64_t));
  return result;
}

std::string opening(const char* type, const char* version) {
  return join("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"", type, R"(" version=")", version,
              R"(" byte_order=")", std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
              "\" header_type=\"UInt64\" compressor=\"vtkZLibDataCompressor\">\n");
}

}  // namespace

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
  const auto place = std::find_if(arrays_.begin(), arrays_.end(), [&](const Array& a) { return a.section > section; });
  arrays_.insert(place, {section, escaped(name), components, attributes, compressed(bytes)});
}

std::string Piece::describe(Section section, bool in_index) const {
  constexpr const char* tags[] = {"PointData", "CellData", "Points", "Cells"};
  const char* prefix = in_index ? "P" : "";
  std::string lines;
  std::string scalars;  // The field that a viewer shows first.
  std::size_t offset = 0;
  for (const Array& array : arrays_) offset += array.bytes.size();
  for (const Array& array : arrays_) {
    offset -= array.bytes.size();
    if (array.section != section) continue;
    if (section == Section::point_data && array.components == 1 && scalars.empty())
      scalars = join(" Scalars=\"", array.name, '"');
    lines += join("<", prefix, "DataArray ", array.attributes,
                  in_index ? "" : join(R"( format="appended" offset=")", offset, '"'), "/>\n");
  }
  const char* tag = tags[static_cast<int>(section)];
  return join("<", prefix, tag, scalars, ">\n", lines, "</", prefix, tag, ">\n");
}

void Piece::write(OutputFile& file, std::size_t points, std::size_t cells) const {
  file.write(opening("UnstructuredGrid", version_));
  file.write(join("<UnstructuredGrid>\n<Piece NumberOfPoints=\"", points, "\" NumberOfCells=\"", cells, "\">\n"));
  for (const Section section : {Section::point_data, Section::cell_data, Section::points, Section::cells})
    file.write(describe(section, false));
  file.write("</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_");
  // meshio looks each array up by its offset while it rewrites the offsets, and takes the first in the XML that fits.
  // In reverse order, that is never one that it has rewritten.
  for (auto array = arrays_.rbegin(); array != arrays_.rend(); ++array) file.write(array->bytes);
  file.write("\n</AppendedData>\n</VTKFile>\n");
}

void Piece::write_index(OutputFile& file, const std::vector<std::string>& piece_names) const {
  file.write(opening("PUnstructuredGrid", version_) + "<PUnstructuredGrid GhostLevel=\"0\">\n");
  for (const Section section : {Section::point_data, Section::cell_data, Section::points})
    file.write(describe(section, true));
  for (const std::string& name : piece_names) file.write(join("<Piece Source=\"", escaped(name), "\"/>\n"));
  file.write("</PUnstructuredGrid>\n</VTKFile>\n");
}

}  // namespace hexfree::detail::vtu
