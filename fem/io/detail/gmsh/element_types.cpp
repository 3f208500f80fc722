#include <hexfree/fem/io/detail/gmsh/element_types.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace hexfree::detail::gmsh {
namespace {

/// The type numbers of one shape, by order from 1. Zero marks an order that has no type of its own.
struct Family {
  Shape shape;
  bool complete;
  std::array<int, 10> numbers;
};

constexpr Family families[] = {
    {Shape::point, true, {15}},
    {Shape::line, true, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}},
    {Shape::quadrilateral, true, {3, 10, 36, 37, 38, 47, 48, 49, 50, 51}},
    {Shape::quadrilateral, false, {0, 16, 39, 40, 41, 57, 58, 59, 60, 61}},
    {Shape::hexahedron, true, {5, 12, 92, 93, 94, 95, 96, 97, 98}},
    {Shape::hexahedron, false, {0, 17, 99, 100, 101, 102, 103, 104, 105}},
    {Shape::triangle, true, {2, 9, 21, 23, 25, 42, 43, 44, 45, 46}},
    {Shape::triangle, false, {0, 0, 20, 22, 24, 52, 53, 54, 55, 56}},
    {Shape::tetrahedron, true, {4, 11, 29, 30, 31, 71, 72, 73, 74, 75}},
    {Shape::tetrahedron, false, {0, 0, 137, 32, 33, 79, 80, 81, 82, 83}},
    {Shape::prism, true, {6, 13, 90, 91, 106, 107, 108, 109, 110}},
    {Shape::prism, false, {0, 18, 111, 112, 113, 114, 115, 116, 117}},
    {Shape::pyramid, true, {7, 14, 118, 119, 120, 121, 122, 123, 124}},
    {Shape::pyramid, false, {0, 19, 125, 126, 127, 128, 129, 130, 131}},
};

struct Topology {
  const char* name;
  int dim, vertices, edges;
};

/// In the order of Shape.
constexpr Topology topologies[] = {{"point", 0, 1, 0},       {"line", 1, 2, 1},     {"quadrilateral", 2, 4, 4},
                                   {"hexahedron", 3, 8, 12}, {"triangle", 2, 3, 3}, {"tetrahedron", 3, 4, 6},
                                   {"prism", 3, 6, 9},       {"pyramid", 3, 5, 8}};

constexpr const Topology& topology(Shape shape) { return topologies[static_cast<std::size_t>(shape)]; }

constexpr int node_count(Shape shape, int order, bool complete) {
  if (!complete) return topology(shape).vertices + topology(shape).edges * (order - 1);
  const int n = order + 1;
  // In the order of Shape.
  const int counts[] = {1,
                        n,
                        n * n,
                        n * n * n,
                        n * (n + 1) / 2,
                        n * (n + 1) * (n + 2) / 6,
                        n * n * (n + 1) / 2,
                        n * (n + 1) * (2 * n + 1) / 6};
  return counts[static_cast<std::size_t>(shape)];
}

constexpr auto types = [] {
  std::array<ElementType, 138> table{};
  for (const Family& family : families)
    for (int order = 1; order <= 10; ++order)
      if (const int number = family.numbers[order - 1]; number != 0)
        table[number] = {family.shape, order, family.complete, node_count(family.shape, order, family.complete)};
  return table;
}();

// Gmsh's hexahedron. Its first four corners are the quadrilateral's, and its first two the line's.
constexpr GridPoint corners[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                 {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
constexpr int hexahedron_edges[12][2] = {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3},
                                         {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}};
// A face's first corner, and the corners that end its first and second axis.
constexpr int hexahedron_faces[6][3] = {{0, 3, 1}, {0, 1, 4}, {0, 4, 3}, {1, 2, 5}, {2, 3, 6}, {4, 5, 7}};

/// `point`, moved by `steps` in the direction from one corner to another.
GridPoint moved(GridPoint point, int from, int to, int steps) {
  for (int d = 0; d < 3; ++d) point[d] += steps * (corners[to][d] - corners[from][d]);
  return point;
}

/// Vertices, then the inner nodes of edges, faces and the volume. The inner nodes of a face or a volume form an
/// element of their own, two orders lower.
std::vector<GridPoint> places(int dim, int order, bool complete) {
  if (order < 0) return {};
  if (order == 0) return {GridPoint{}};
  std::vector<GridPoint> result;
  const auto corner = [&](int c) { return moved({}, 0, c, order); };
  const auto add_edge = [&](int from, int to) {
    for (int i = 1; i < order; ++i) result.push_back(moved(corner(from), from, to, i));
  };
  const auto add_face = [&](int first, int end_u, int end_v) {
    for (const GridPoint& inner : places(2, order - 2, true))
      result.push_back(moved(moved(corner(first), first, end_u, inner[0] + 1), first, end_v, inner[1] + 1));
  };

  for (int c = 0; c < 1 << dim; ++c) result.push_back(corner(c));
  if (dim == 1) {
    add_edge(0, 1);
  } else if (dim == 2) {
    for (int c = 0; c < 4; ++c) add_edge(c, (c + 1) % 4);
    if (complete) add_face(0, 1, 3);
  } else {
    for (const auto& edge : hexahedron_edges) add_edge(edge[0], edge[1]);
    if (!complete) return result;
    for (const auto& face : hexahedron_faces) add_face(face[0], face[1], face[2]);
    for (const GridPoint& inner : places(3, order - 2, true))
      result.push_back({inner[0] + 1, inner[1] + 1, inner[2] + 1});
  }
  return result;
}

}  // namespace

int ElementType::dim() const { return topology(shape).dim; }

const char* ElementType::shape_name() const { return topology(shape).name; }

const ElementType* find_element_type(int number) {
  return number > 0 && number < static_cast<int>(types.size()) && types[number].nodes > 0 ? &types[number] : nullptr;
}

std::vector<GridPoint> node_places(const ElementType& type) { return places(type.dim(), type.order, type.complete); }

}  // namespace hexfree::detail::gmsh
