#pragma once

#include <string>

#include <hexfree/fem/io/gmsh.hpp>

namespace hexfree {

/// @addtogroup files
/// @{

/// How a Gmsh or Exodus II file becomes a mesh.
struct MeshFileOptions {
  /// Cuts each triangle, tetrahedron and prism into one quadrilateral or hexahedron for each of its vertices. In a mesh
  /// that has any of them, quadrilaterals and hexahedra are cut in the same way. The geometry, of order 1 or 2, and the
  /// groups are kept.
  bool split = false;
  bool periodic = false;           ///< See GmshOptions::periodic.
  bool allow_nonmatching = false;  ///< See MeshOptions::allow_nonmatching.
  double periodic_tolerance = 0;   ///< See GmshOptions::periodic_tolerance.
};

/// Whether hexfree was built with netCDF, which Exodus II files need.
bool has_exodus();

/// A Gmsh or Exodus II file that has been read, for programs that learn the dimension from it. The format is recognized
/// from the file's content. Exodus's blocks become material ids, its side sets boundary ids, and its node sets parts.
class MeshFile {
 public:
  /// Reads the file on rank 0. Collective. Throws an Error on all ranks that names the file and the cause.
  MeshFile(const Context& context, const std::string& path, const MeshFileOptions& options = {});

  /// The dimension of the cells.
  int dim() const { return file_.dim(); }
  /// Whether the file pairs periodic boundaries.
  bool has_periodic_section() const { return file_.has_periodic_section(); }

  /// Builds the file's mesh. Collective. Throws Error unless `dimension` is dim(), and for cells that Mesh refuses.
  template <int dimension>
  Mesh<dimension> mesh() const {
    return file_.mesh<dimension>({options_.periodic, options_.allow_nonmatching, options_.periodic_tolerance});
  }

 private:
  MeshFileOptions options_;
  GmshFile file_;
};

/// Reads the mesh in a Gmsh or Exodus II file. MeshFile describes the ids and the errors. Collective.
template <int dim>
Mesh<dim> read_mesh(const Context& context, const std::string& path, const MeshFileOptions& options = {}) {
  return MeshFile(context, path, options).mesh<dim>();
}

/// @}

}  // namespace hexfree
