#include <hexfree/fem/mesh/detail/checks/curved_faces.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>
#include <hexfree/fem/mesh/detail/topology/rendezvous.hpp>

namespace hexfree::detail {
namespace {

/// What one cell says about the shape of a face, in a few numbers that do not depend on how the cell is turned.
struct FaceShape {
  GlobalIndex tag;
  Point3 corners;  // Their mean.
  Point3 nodes;    // A mean with unequal weights, so that the two bulges of an S do not cancel.
  double size;
  bool differs = false;  // From the shape that the other cell gives, whose tag is then other_tag.
  GlobalIndex other_tag = 0;
};

FaceShape shape_of(const Trees& trees, GlobalIndex tree, int face, Orientation orientation, GlobalIndex tag) {
  const int dim = trees.dim;
  const int degree = trees.geometry_degree;
  const int strides[] = {1, degree + 1, (degree + 1) * (degree + 1)};
  const int normal = face / 2;
  const double* first = trees.nodes_of(tree) + face % 2 * degree * strides[normal] * dim;
  FaceShape shape{tag, {}, {}, 0};
  double weights = 0;
  for (int j = 0; j <= (dim == 3 ? degree : 0); ++j)
    for (int i = 0; i <= degree; ++i) {
      const int node = i * strides[normal == 0 ? 1 : 0] + j * strides[normal == 2 ? 1 : 2];
      const Point3 offset = difference(point_at(first + node * dim, dim), point_at(first, dim));
      const int a = (orientation & 1) != 0 ? degree - i : i;
      const int b = (orientation & 2) != 0 ? degree - j : j;
      const double weight = std::sqrt(1 + ((orientation & 4) != 0 ? b + a * strides[1] : a + b * strides[1]));
      for (int d = 0; d < dim; ++d) {
        shape.nodes[d] += weight * offset[d];
        if (i % degree == 0 && j % degree == 0) shape.corners[d] += offset[d] / (1 << (dim - 1));
      }
      weights += weight;
    }
  for (int d = 0; d < dim; ++d) {
    shape.nodes[d] = first[d] + shape.nodes[d] / weights;
    shape.corners[d] += first[d];
  }
  const auto side = [&](int axis) {
    return distance(point_at(first, dim), point_at(first + degree * strides[axis] * dim, dim));
  };
  shape.size = std::max(side((normal + 1) % dim), side((normal + dim - 1) % dim));
  return shape;
}

FaceShape compared(const FaceShape& a, const FaceShape& b) {
  FaceShape result = a.tag <= b.tag ? a : b;
  const double tolerance =
      1e-6 * result.size + rounding_of_seven_digits(largest_coordinate(result.corners), 1e-4 * result.size);
  // Cells may give a vertex different positions, which is a way to make a mesh periodic.
  result.differs = distance(a.corners, b.corners) <= tolerance && distance(a.nodes, b.nodes) > 2 * tolerance;
  result.other_tag = std::max(a.tag, b.tag);
  return result;
}

}  // namespace

void check_curved_faces(const Communicator& comm, const Trees& trees, const std::vector<GlobalIndex>& tags,
                        Findings& findings) {
  if (trees.geometry_degree == 1 || trees.dim == 1) return;
  const int count = trees.vertices_per_tree() / 2;
  KeyTable table;
  std::vector<FaceShape> shapes;
  std::vector<bool> reports;  // Whether the cell of the lower side is here, so that one rank counts the face.
  comm.fail_together("Mesh", [&] {
    for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree)
      for (int face = 0; face < trees.faces_per_tree(); ++face) {
        if (trees.face_label(tree, face) != interior_face) continue;
        const Corners corners = corners_of(trees.vertices_of(tree), face_entity(trees.dim, face));
        const Orientation orientation = orientation_of(corners, count);
        const FaceShape shape = shape_of(trees, tree, face, orientation, tags[tree - trees.first]);
        const std::size_t number = table.insert(EntityKey::of_corners(corners, count));
        if (number == shapes.size())
          shapes.push_back(shape);
        else
          shapes[number] = compared(shapes[number], shape);
        reports.resize(shapes.size());
        if (side_of_cell(face, orientation) < 0) reports[number] = true;
      }
  });
  Rendezvous(comm, table.keys()).combine(shapes, compared);

  Finding cracks;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const FaceShape& shape = shapes[i];
    if (!shape.differs || !reports[i]) continue;
    cracks.add({shape.tag, shape.other_tag}, [&] {
      return join("the cells ", shape.tag, " and ", shape.other_tag, " share the vertices of a face at ",
                  point_text(trees.dim, shape.corners), ", but its other nodes lie at different points");
    });
  }
  refuse_closed_crack(cracks.summary(comm, "faces"), findings);
}

void refuse_closed_crack(const std::string& summary, Findings& findings) {
  findings.refuse(summary, "Cells that share the vertices of a face are joined, so the crack is closed.",
                  "A crack needs at least two cells across, so that its sides differ in a vertex. If no crack is "
                  "meant, give both cells the same nodes there.");
}

}  // namespace hexfree::detail
