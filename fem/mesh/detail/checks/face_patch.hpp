#pragma once

#include <array>
#include <optional>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/mesh/detail/search/box_tree.hpp>

namespace hexfree::detail {

/// The normals of two faces that look at each other sum to a vector of at most this length. That is a tilt of 68
/// degrees, the most at which a corner of a square meets a side of an octagon on the same circle.
inline constexpr double facing_normals = 1.12;

/// A face of a coarse cell of positive orientation, as a surface in space. Its coordinates (u, v) run from 0 to 1.
/// Below 3D, the missing directions are those of the missing axes.
class FacePatch {
 public:
  /// The foot of a point on the patch.
  struct Foot {
    double u, v;
    double height;  // Of the point above the patch, along the normal at its centre. Negative towards the cell.
  };

  /// Keeps the pointer to the cell's nodes.
  FacePatch(int dim, int degree, const double* cell_nodes, int face);

  /// False for a face without area, of which nothing else may be asked.
  bool has_area() const;
  Point3 at(double u, double v) const;
  int corner_count() const { return 1 << (dim_ - 1); }
  Point3 corner(int k) const;
  const Point3& centre() const { return centre_; }
  /// The outward unit normal at the centre.
  const Point3& normal() const { return normal_; }
  /// The lengths of the patch along u and v. In 1D both are the cell's length.
  double shortest_side() const { return shortest_side_; }
  double longest_side() const { return longest_side_; }
  /// The cell's thickness behind the centre.
  double depth() const { return depth_; }
  /// How far the nodes spread along the normal: 0 for a flat face.
  double bulge() const { return high_[2] - low_[2]; }
  /// Whether all nodes have the same x, y or z.
  bool is_axis_aligned() const { return axis_aligned_; }

  /// Around the patch, but for a narrow rim. Faces that only share an edge then have boxes that do not meet.
  FaceBox inner_box() const;
  /// Around the points that foot_of accepts, with the normals that look at the patch.
  FaceBox search_box() const;

  /// Empty unless the point lies over the patch, and near enough to belong to the same curved interface.
  std::optional<Foot> foot_of(const Point3& x) const;
  /// Whether the point lies inside the cell, and clear of its other faces. The search starts at the point's foot.
  bool cell_contains(const Point3& x, const Foot& foot) const;
  /// Whether the point lies in the cell or on its surface. The face needs no area.
  bool closed_cell_contains(const Point3& x) const;
  /// Whether the patch goes on from a foot in that direction, and does not end there.
  bool goes_on(const Foot& foot, const Point3& direction) const;

 private:
  /// A point of the cell as an offset from the first node, and its derivatives by u, v and the depth w.
  struct Jet {
    Point3 offset;
    std::array<Point3, 3> tangents;
  };

  Jet jet(const Point3& uvw) const;
  Point3 node(int i, int j) const;
  FaceBox box_of_range(const Point3& low, const Point3& high) const;
  std::array<Point3, 2> search_range() const;
  template <class Visit>
  void for_each_node(const Visit& visit) const;
  std::optional<Point3> solve(const Point3& x, Point3 start, bool along_normal) const;

  int dim_;
  int degree_;
  const double* first_;           // The face's first node.
  std::array<int, 3> strides_{};  // Between the coordinates of nodes along u, v and w, or 0 for a missing direction.
  Point3 centre_{};
  Point3 normal_{};
  std::array<Point3, 3> axes_{};  // Their products with an offset from the centre are about u - 1/2, v - 1/2, height.
  Point3 low_{};                  // The range of those products on the patch.
  Point3 high_{};
  double shortest_side_ = 0;
  double longest_side_ = 0;
  double depth_ = 0;
  bool axis_aligned_ = false;
};

/// The length of the sum of the normals: about the angle by which two faces fail to look straight at each other.
double tilt_between(const FacePatch& a, const FacePatch& b);

}  // namespace hexfree::detail
