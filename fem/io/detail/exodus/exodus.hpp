#pragma once

#include <string>
#include <string_view>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::exodus {

/// The mesh in the bytes of an Exodus II file. A node's tag is its place in the file, from 1.
/// Throws an Error that names `source`. Defined only with netCDF.
gmsh::Contents parse(std::string bytes, std::string_view source);

}  // namespace hexfree::detail::exodus
