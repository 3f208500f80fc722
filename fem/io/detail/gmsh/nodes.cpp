#include <hexfree/fem/io/detail/gmsh/nodes.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include <hexfree/fem/io/detail/gmsh/scanner.hpp>

namespace hexfree::detail::gmsh {
namespace {

/// Periodic meshing repeats nodes, with other rounding.
void sort_nodes(Contents& file) {
  auto& nodes = file.nodes;
  const auto by_tag = [](const Node& a, const Node& b) { return a.tag < b.tag; };
  if (!std::is_sorted(nodes.begin(), nodes.end(), by_tag)) std::stable_sort(nodes.begin(), nodes.end(), by_tag);
  Box box;
  for (const Node& node : nodes) box.add(node);
  const auto same = [&](const Node& a, const Node& b) {
    if (a.tag != b.tag) return false;
    for (int d = 0; d < 3; ++d)
      if (!box.agree(a.x[d], b.x[d], 1e-8))
        refuse(file.source, "node ", a.tag, " is listed twice, and its ", "xyz"[d], " differs by ",
               std::abs(a.x[d] - b.x[d]), ".");
    return true;
  };
  nodes.erase(std::unique(nodes.begin(), nodes.end(), same), nodes.end());
}

}  // namespace

void index_nodes(Contents& file) {
  sort_nodes(file);
  const auto& nodes = file.nodes;
  if (nodes.empty()) refuse(file.source, "the file has elements but no nodes.");
  NodeIndex& index = file.node_index;
  const auto bucket = [&](const Node& node) {
    return static_cast<std::size_t>(node.tag - nodes[0].tag) >> index.shift;
  };
  while (bucket(nodes.back()) > nodes.size()) ++index.shift;
  index.starts.assign(bucket(nodes.back()) + 2, 0);
  for (const Node& node : nodes) ++index.starts[bucket(node) + 1];
  std::partial_sum(index.starts.begin(), index.starts.end(), index.starts.begin());
}

const Node* find_node(const Contents& file, GlobalIndex tag) {
  const auto& nodes = file.nodes;
  if (tag < nodes.front().tag || tag > nodes.back().tag) return nullptr;
  const std::size_t* starts = &file.node_index.starts[(tag - nodes.front().tag) >> file.node_index.shift];
  const Node* found = std::partition_point(&nodes[starts[0]], nodes.data() + starts[1],
                                           [&](const Node& node) { return node.tag < tag; });
  return found->tag == tag ? found : nullptr;
}

}  // namespace hexfree::detail::gmsh
