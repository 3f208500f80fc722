#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::gmsh {

/// What a file says about the periodic boundaries of its cells. It is kept until the tolerance is known.
struct PeriodicBoundaries {
  std::vector<PeriodicLink> listed;       ///< The pairs of nodes that the file lists.
  std::vector<std::vector<double>> maps;  ///< The distinct affine maps. See EntityLink::affine.
  std::vector<Node> nodes;                ///< Those that a map may pair, sorted by tag.
  std::vector<GlobalIndex> vertices;      ///< Those that need a partner.
  std::string fault;                      ///< Why no tolerance can join the boundaries, or empty.
};

/// For the cells of that dimension. Needs index_nodes.
PeriodicBoundaries periodic_boundaries(const Contents& file, int dim);

/// The links that join all those boundaries. See GmshOptions::periodic_tolerance.
/// Throws an Error that names `source` if a vertex is left without a partner.
std::vector<PeriodicLink> periodic_links(const PeriodicBoundaries& boundaries, double tolerance,
                                         std::string_view source);

}  // namespace hexfree::detail::gmsh
