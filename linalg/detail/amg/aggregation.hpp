#pragma once

#include <hexfree/linalg/detail/amg/node_graph.hpp>

namespace hexfree::detail {

/// Groups of strongly coupled nodes. Each has two nodes or more, so coarsening always ends.
struct Aggregates {
  Buffer<LocalIndex> of_node;  ///< no_index for a node that nothing pulls.
  LocalIndex count = 0;
};

/// The result depends on the graph alone, and not on the threads or their timing.
Aggregates find_aggregates(const Context& context, const NodeGraph& graph);

}  // namespace hexfree::detail
