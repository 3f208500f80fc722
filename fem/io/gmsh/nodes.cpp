#include <hexfree/fem/io/gmsh/nodes.hpp>

#include <hexfree/fem/io/gmsh/scanner.hpp>

namespace hexfree::detail::gmsh {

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

const Node* find_node(const Contents& file, GlobalIndex tag) {
  const auto& nodes = file.nodes;
  // Tags usually have no gaps.
  const std::size_t guess = nodes.empty() ? 0 : tag - nodes.front().tag;
  if (guess < nodes.size() && nodes[guess].tag == tag) return &nodes[guess];
  const auto found = std::partition_point(nodes.begin(), nodes.end(), [&](const Node& node) { return node.tag < tag; });
  return found != nodes.end() && found->tag == tag ? &*found : nullptr;
}

}  // namespace hexfree::detail::gmsh
