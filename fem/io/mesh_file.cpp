#include <hexfree/fem/io/mesh_file.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <hexfree/fem/io/detail/exodus/exodus.hpp>
#include <hexfree/fem/io/detail/gmsh/cells.hpp>
#include <hexfree/fem/io/detail/gmsh/foreign_formats.hpp>

namespace hexfree {
namespace {

detail::gmsh::Contents contents_of(const std::string& path) {
  std::string bytes = detail::gmsh::read_bytes(path);
  if (!detail::gmsh::may_be_exodus(bytes)) return detail::gmsh::parse(bytes, path);
#if HEXFREE_HAVE_NETCDF
  return detail::exodus::parse(std::move(bytes), path);
#else
  throw Error("read_mesh", path, ": this is a netCDF or HDF5 file, such as Exodus II, but hexfree was built without ",
              "netCDF. Install it (libnetcdf-dev on Debian), and build hexfree again.");
#endif
}

}  // namespace

bool has_exodus() { return HEXFREE_HAVE_NETCDF != 0; }

MeshFile::MeshFile(const Context& context, const std::string& path, const MeshFileOptions& options)
    : options_(options),
      file_(detail::Access::make<GmshFile>("read_mesh", context, path, std::function([&] {
                                             using detail::gmsh::Simplices;
                                             return make_cells(contents_of(path),
                                                               options.split ? Simplices::split : Simplices::refused);
                                           }))) {}

}  // namespace hexfree
