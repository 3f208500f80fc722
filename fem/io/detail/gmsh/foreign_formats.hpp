#pragma once

#include <string>
#include <string_view>

namespace hexfree::detail::gmsh {

/// Says which other format the bytes are in, and how to convert the file `source`. Empty if the format is not known.
/// It goes by the content, since several formats share an extension such as .msh.
std::string describe_foreign_file(std::string_view bytes, std::string_view source);

/// Whether the bytes are netCDF, or HDF5 of no other mesh format that is known.
bool may_be_exodus(std::string_view bytes);

}  // namespace hexfree::detail::gmsh
