#pragma once

#include <memory>
#include <string>
#include <vector>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/io/vtu/field.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail::vtu {

/// See write_vtu.
std::string write(const std::string& path, const MeshPointer& mesh, const std::shared_ptr<const LocalCells>& cells,
                  const std::vector<VtuField>& fields, const std::vector<VtuField>& cell_fields);

/// See hexfree::check_writable.
void check_writable(const Communicator& comm, const std::string& path);

}  // namespace hexfree::detail::vtu
