#pragma once

#include <string>
#include <vector>

#include <hexfree/fem/io/detail/vtu/write.hpp>
#include <hexfree/fem/io/vtu/field.hpp>
#include <hexfree/fem/space/space.hpp>

namespace hexfree {

/// Writes the mesh and the fields for ParaView, in high-order cells, with each cell's `material_id` and `rank`.
/// `fields` hold the owned values of vectors on `space`, or on a space that differs only in its components.
/// `cell_fields` hold the same number of values for each local cell. All ranks list the same names.
///
/// One rank writes `path`. Several ranks, or a path that ends in .pvtu, give `<stem>_<rank>.vtu` and `<stem>.pvtu`.
/// Returns the file to open. No earlier file is replaced until all new ones are complete.
/// Collective. Throws Error on all ranks if a field does not fit or a file cannot be written.
template <int dim>
std::string write_vtu(const std::string& path, const Space<dim>& space, const std::vector<VtuField>& fields = {},
                      const std::vector<VtuField>& cell_fields = {}) {
  return detail::vtu::write(path, space.mesh().data(), space.local_cells(), fields, cell_fields);
}

/// Throws Error on all ranks unless write_vtu can create its files for `path`. Changes no file. Collective.
inline void check_writable(const Context& context, const std::string& path) {
  detail::vtu::check_writable(context.communicator(), path);
}

}  // namespace hexfree
