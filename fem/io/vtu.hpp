#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <hexfree/fem/io/detail/vtu/write.hpp>
#include <hexfree/fem/io/vtu/output_field.hpp>
#include <hexfree/fem/space/space.hpp>

namespace hexfree {
namespace detail::vtu {

/// See write_vtu. `space` may be null if each field has its own.
std::string write_fields(const std::string& path, const Context& context, const MeshPointer& mesh,
                         const std::shared_ptr<const DofMap>& space, const std::vector<OutputField>& fields,
                         const std::vector<VtuField>& cell_fields);

std::string write_host_fields(const std::string& path, const std::shared_ptr<const DofMap>& space,
                              const std::vector<VtuField>& fields, const std::vector<VtuField>& cell_fields);

}  // namespace detail::vtu

/// @addtogroup files
/// @{

/// Writes the mesh and fields that are on the host for ParaView, in high-order cells, with each cell's `material_id`
/// and `rank`. `fields` hold the owned values of vectors on `space`, or on a space that differs only in its components.
/// `cell_fields` hold the same number of values for each local cell. All ranks list the same names. In 2D a field of
/// two components is a vector, and is written with a third that is zero, as ParaView needs. For other cases, see
/// VtuField::kind.
///
/// A program on one rank writes `path`. Several ranks, or a path that ends in .pvtu, give `<stem>_<rank>.vtu` and
/// `<stem>.pvtu`. Returns the file to open. No earlier file is replaced until all new ones are complete. Collective.
/// Throws Error on all ranks if their paths differ, a field does not fit or a file cannot be written.
template <int dim>
std::string write_vtu(const std::string& path, const Space<dim>& space, const std::vector<VtuField>& fields = {},
                      const std::vector<VtuField>& cell_fields = {}) {
  return detail::vtu::write_host_fields(path, detail::internals(space), fields, cell_fields);
}

/// Writes the mesh and fields that are on the device for ParaView, as in `write_vtu("flow.vtu", space, {{"u", u}, {"p",
/// other_space, p}})`. `cells` is a Space, or a Mesh if each field names its own space. The file has the highest degree
/// of the fields and the geometry. Collective. The cell fields, the file names, the result and the errors are those of
/// the overload for VtuField.
template <int dim, template <int> class SpaceOrMesh>
std::string write_vtu(const std::string& path, const SpaceOrMesh<dim>& cells, const std::vector<OutputField>& fields,
                      const std::vector<VtuField>& cell_fields = {}) {
  if constexpr (std::is_same_v<SpaceOrMesh<dim>, Mesh<dim>>)
    return detail::vtu::write_fields(path, cells.context(), detail::internals(cells), nullptr, fields, cell_fields);
  else
    return detail::vtu::write_fields(path, cells.context(), detail::internals(cells.mesh()), detail::internals(cells),
                                     fields, cell_fields);
}

/// Writes fields that are on the device and listed in braces, as the overload for a std::vector of OutputField does.
/// The list may be empty. Collective.
template <int dim, template <int> class SpaceOrMesh>
std::string write_vtu(const std::string& path, const SpaceOrMesh<dim>& cells, std::initializer_list<OutputField> fields,
                      const std::vector<VtuField>& cell_fields = {}) {
  return write_vtu(path, cells, std::vector(fields), cell_fields);
}

/// Throws Error on all ranks unless write_vtu can create its files for `path`. Changes no file. Collective.
inline void check_writable(const Context& context, const std::string& path) {
  detail::vtu::check_writable(context.communicator(), path);
}

/// @}

}  // namespace hexfree
