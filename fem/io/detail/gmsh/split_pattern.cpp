#include <hexfree/fem/io/detail/gmsh/split_pattern.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

// Each shape is a product of simplices: a prism is a triangle times a line, and a hexahedron three lines. So a point of
// the reference element has barycentric coordinates in each factor, and an entity is a set of vertices in each factor.
//
// A node lies in the middle of an entity. Its hierarchical basis function is the product, over the factors, of l_a for
// one vertex a and 4 l_a l_b for two. Incomplete elements just lack some of these functions. A piece is multilinear in
// the barycentric coordinates, so its map has the old order in each direction, and its nodes give it exactly.

namespace hexfree::detail::gmsh {
namespace {

/// A set of vertices in each factor, as bits.
using Span = std::array<unsigned, 3>;
/// [factor][vertex]
using Barycentric = std::array<std::array<double, 4>, 3>;

struct Product {
  std::string_view vertices;  // A word for each vertex, with its number in each factor.
  std::string_view middles;   // A word for each further node of order 2, with opposite vertices of its entity.
  std::array<int, 3> sizes;   // The vertices of each factor.
};

/// In the order of Shape, and with Gmsh's order of nodes.
constexpr Product products[] = {
    {"000", "", {1, 1, 1}},
    {"000 100", "01", {2, 1, 1}},
    {"000 100 110 010", "01 12 23 30 02", {2, 2, 1}},
    {"000 100 110 010 001 101 111 011", "01 03 04 12 15 23 26 37 45 47 56 67 02 05 07 16 27 46 06", {2, 2, 2}},
    {"000 100 200", "01 12 20", {3, 1, 1}},
    {"000 100 200 300", "01 12 20 30 32 31", {4, 1, 1}},
    {"000 100 200 010 110 210", "01 02 03 12 14 25 34 35 45 04 05 15", {3, 2, 1}}};

/// The entity of each node.
std::vector<Span> spans_of_nodes(const Product& product, int nodes) {
  std::vector<Span> spans;
  for (std::size_t word = 0; word < product.vertices.size(); word += 4) {
    spans.emplace_back();
    for (int f = 0; f < 3; ++f) spans.back()[f] = 1U << (product.vertices[word + f] - '0');
  }
  for (std::size_t word = 0; std::ssize(spans) < nodes; word += 3) {
    const Span a = spans[product.middles[word] - '0'];
    const Span b = spans[product.middles[word + 1] - '0'];
    spans.push_back({a[0] | b[0], a[1] | b[1], a[2] | b[2]});
  }
  return spans;
}

Barycentric middle_of(const Span& span) {
  Barycentric point{};
  for (int f = 0; f < 3; ++f)
    for (int v = 0; v < 4; ++v) point[f][v] = static_cast<double>(span[f] >> v & 1) / std::popcount(span[f]);
  return point;
}

double hierarchical_value(const Span& node, const Barycentric& point) {
  double value = 1;
  for (int f = 0; f < 3; ++f) {
    if (std::popcount(node[f]) == 2) value *= 4;
    for (int v = 0; v < 4; ++v) value *= (node[f] >> v & 1) != 0 ? point[f][v] : 1;
  }
  return value;
}

/// The nodal basis at a point. A hierarchical function vanishes at all earlier nodes, so back substitution gives it.
std::vector<double> nodal_values(const std::vector<Span>& nodes, const Barycentric& point) {
  std::vector<double> values(nodes.size());
  for (std::size_t n = nodes.size(); n-- > 0;) {
    values[n] = hierarchical_value(nodes[n], point);
    for (std::size_t later = n + 1; later < nodes.size(); ++later)
      values[n] -= values[later] * hierarchical_value(nodes[n], middle_of(nodes[later]));
  }
  return values;
}

/// The entity at a vertex that its edges with these bits span.
Span spanned(const Product& product, const Span& vertex, int edges) {
  Span span = vertex;
  for (int f = 0, edge = 0; f < 3; ++f)
    for (int v = 0; v < product.sizes[f]; ++v)
      if (vertex[f] != 1U << v && (edges >> edge++ & 1) != 0) span[f] |= 1U << v;
  return span;
}

std::uint32_t nodes_on(const std::vector<Span>& nodes, const Span& entity) {
  std::uint32_t bits = 0;
  for (std::size_t n = 0; n < nodes.size(); ++n)
    bits |= std::uint32_t{((nodes[n][0] & ~entity[0]) | (nodes[n][1] & ~entity[1]) | (nodes[n][2] & ~entity[2])) == 0}
            << n;
  return bits;
}

}  // namespace

SplitPattern::SplitPattern(const ElementType& type, int order) {
  constexpr int type_numbers[4][2] = {{15, 15}, {1, 8}, {3, 10}, {5, 12}};
  const Product& product = products[static_cast<std::size_t>(type.shape)];
  const std::vector<Span> nodes = spans_of_nodes(product, type.nodes);
  const int dim = type.dim();
  vertices = static_cast<int>(product.vertices.size() + 1) / 4;
  piece_type = find_element_type(type_numbers[dim][order - 1]);

  // A node of a piece is named by the least and the greatest entity whose middles it lies between.
  std::map<std::pair<Span, Span>, int> numbers;
  for (int vertex = 0; vertex < vertices; ++vertex)
    for (const GridPoint& place : dim == 0 ? std::vector<GridPoint>(1) : node_places(*piece_type)) {
      int reached = 0;
      int begun = 0;
      for (int d = 0; d < dim; ++d) {
        reached |= int{place[d] == order} << d;
        begun |= int{place[d] > 0} << d;
      }
      const Span outer = spanned(product, nodes[vertex], begun);
      const auto [entry, is_new] =
          numbers.emplace(std::pair(spanned(product, nodes[vertex], reached), outer), points.size());
      pieces.push_back(entry->second);
      if (!is_new) continue;
      Barycentric point{};
      for (int corner = 0; corner < 1 << dim; ++corner) {
        if ((corner & reached) != reached || (corner & ~begun) != 0) continue;
        const Barycentric middle = middle_of(spanned(product, nodes[vertex], corner));
        for (int f = 0; f < 3; ++f)
          for (int v = 0; v < 4; ++v)
            point[f][v] += std::ldexp(middle[f][v], -std::popcount(unsigned(begun ^ reached)));
      }
      points.push_back({nodal_values(nodes, point), nodes_on(nodes, outer), reached == begun});
    }
}

}  // namespace hexfree::detail::gmsh
