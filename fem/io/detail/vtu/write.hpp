#pragma once

#include <string>
#include <vector>

#include <hexfree/fem/io/vtu/field.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail::vtu {

/// See write_vtu. The nodes of `point_cells` become VTK's points.
std::string write(const std::string& path, const HostCells& cells, const HostCells& point_cells,
                  const std::vector<VtuField>& fields, const std::vector<VtuField>& cell_fields);

/// Whether write_vtu would replace the file `other` for this `path`, under any of its names. Collective.
bool would_replace(const Communicator& comm, const std::string& path, const std::string& other);

/// See hexfree::check_writable.
void check_writable(const Communicator& comm, const std::string& path);

}  // namespace hexfree::detail::vtu
