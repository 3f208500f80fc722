#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <hexfree/fem/io/detail/vtu/write.hpp>
#include <hexfree/fem/io/vtu/field.hpp>
#include <hexfree/fem/space/space.hpp>

namespace hexfree {
namespace detail::vtu {

/// A numbering whose nodes can be VTK's points: of a degree that holds the geometry too, and open at periodic faces.
inline std::shared_ptr<const DofMap> numbering_of_points(const std::shared_ptr<const DofMap>& dofs) {
  const MeshPointer& mesh = dofs->cells->mesh;
  const int order = std::max(dofs->element.degree, mesh->trees->geometry_degree);
  if (!mesh->periodicity) return order == dofs->element.degree ? dofs : DofMap::number(dofs->context(), mesh, order, 1);
  auto open = std::make_shared<MeshData>(*mesh);
  open->periodicity.reset();
  return DofMap::number(dofs->context(), open, order, 1);
}

}  // namespace detail::vtu

/// Writes the mesh and the fields for ParaView, in high-order cells, with each cell's `material_id` and `rank`.
/// `fields` hold the owned values of vectors on `space`, or on a space that differs only in its components.
/// `cell_fields` hold the same number of values for each local cell. All ranks list the same names.
/// In 2D a field of two components is a vector, and is written with a third that is zero, as ParaView needs.
/// For other cases, see VtuField::kind.
///
/// One rank writes `path`. Several ranks, or a path that ends in .pvtu, give `<stem>_<rank>.vtu` and `<stem>.pvtu`.
/// Returns the file to open. No earlier file is replaced until all new ones are complete.
/// Collective. Throws Error on all ranks if their paths differ, a field does not fit or a file cannot be written.
template <int dim>
std::string write_vtu(const std::string& path, const Space<dim>& space, const std::vector<VtuField>& fields = {},
                      const std::vector<VtuField>& cell_fields = {}) {
  const std::shared_ptr<const detail::DofMap>& dofs = detail::internals(space);
  const std::shared_ptr<const detail::DofMap> points = detail::vtu::numbering_of_points(dofs);
  const detail::HostCells& cells = dofs->on_host_together("write_vtu");
  return detail::vtu::write(path, cells, points->on_host_together("write_vtu"), fields, cell_fields);
}

/// Throws Error on all ranks unless write_vtu can create its files for `path`. Changes no file. Collective.
inline void check_writable(const Context& context, const std::string& path) {
  detail::vtu::check_writable(context.communicator(), path);
}

}  // namespace hexfree
