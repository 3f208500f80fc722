#pragma once

#include <functional>
#include <memory>
#include <string>

#include <hexfree/core/context.hpp>
#include <hexfree/fem/mesh/mesh.hpp>

namespace hexfree {
namespace detail::gmsh {
struct Cells;
}

/// @addtogroup files
/// @{

/// How a Gmsh file becomes a mesh.
struct GmshOptions {
  bool periodic = false;           ///< Joins the boundary faces that the file's `$Periodic` section pairs.
  bool allow_nonmatching = false;  ///< See MeshOptions::allow_nonmatching.
  /// The PeriodicOptions::tolerance for nodes that `$Periodic` pairs by a transformation, without listing them.
  double periodic_tolerance = 0;
};

/// A Gmsh file that has been read, for programs that learn the dimension from it. The format is 2.0 to 2.2 or 4.1,
/// ASCII or binary. The cells are the elements of the highest dimension: lines, quadrilaterals or hexahedra.
/// Physical groups become material ids, boundary ids and parts. MeshFile reads other formats and shapes too.
class GmshFile {
 public:
  /// Reads the file on rank 0. Collective. Throws an Error on all ranks that names the file, the line or the element,
  /// and the cause.
  GmshFile(const Context& context, const std::string& path);

  /// The dimension of the cells.
  int dim() const { return dim_; }
  /// Whether the file has a `$Periodic` section with a link in it.
  bool has_periodic_section() const { return has_periodic_section_; }

  /// Builds the file's mesh. Collective. Throws Error unless `dimension` is dim(), and for cells that Mesh refuses.
  template <int dimension>
  Mesh<dimension> mesh(const GmshOptions& options = {}) const;

 private:
  friend struct detail::Access;

  /// Rank 0 calls `read`. Its errors become those of `function`.
  GmshFile(const char* function, const Context& context, const std::string& path,
           const std::function<detail::gmsh::Cells()>& read);

  const char* function_;
  Context context_;
  std::string path_;
  std::shared_ptr<const detail::gmsh::Cells> cells_;  // On rank 0.
  int dim_ = 0;
  bool has_periodic_section_ = false;
};

/// Reads the mesh in a Gmsh file. GmshFile describes the formats and the errors. Collective.
template <int dim>
Mesh<dim> read_gmsh(const Context& context, const std::string& path, const GmshOptions& options = {}) {
  return GmshFile(context, path).mesh<dim>(options);
}

/// @}

}  // namespace hexfree
