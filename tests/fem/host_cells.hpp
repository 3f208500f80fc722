#pragma once

#include <hexfree/fem/space/space.hpp>

namespace hexfree::test {

/// The library's own lists of a space's cells.
template <int dim>
const detail::HostCells& host_cells(const Space<dim>& space) {
  return detail::internals(space)->on_host();
}

}  // namespace hexfree::test
