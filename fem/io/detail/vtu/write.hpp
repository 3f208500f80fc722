#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <hexfree/fem/io/vtu/field.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail::vtu {

/// Values on the host at the nodes of some cells.
struct NodalField {
  std::string name;
  VtuKind kind;
  const HostCells* cells;
  std::vector<std::span<const double>> layers;  // Each is [owned node][component]. See LayeredField.
  std::map<int, int> layer_of_material{};
};

/// See write_vtu. The nodes of `cells` become VTK's points.
std::string write(const std::string& path, const HostCells& cells, const std::vector<NodalField>& fields,
                  const std::vector<VtuField>& cell_fields);

/// Whether write_vtu would replace the file `other` for this `path`, under any of its names. Collective.
bool would_replace(const Communicator& comm, const std::string& path, const std::string& other);

/// See hexfree::check_writable.
void check_writable(const Communicator& comm, const std::string& path);

}  // namespace hexfree::detail::vtu
