#pragma once

#include <string>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::gmsh {

/// The links between the boundaries of cells of that dimension. Needs index_nodes.
std::vector<PeriodicLink> periodic_links(const Contents& file, int dim);

/// What the links lack to join all the boundaries that the file calls periodic, or nothing.
std::string periodic_fault(const Contents& file, int dim, const std::vector<PeriodicLink>& links);

}  // namespace hexfree::detail::gmsh
