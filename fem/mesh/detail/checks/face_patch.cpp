#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <hexfree/fem/mesh/detail/data/tree_map.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {
namespace {

/// How far past its edge a patch counts. A point over the line between two patches must lie over one of them.
constexpr double rim = 1e-3;

/// The rows of the inverse of the matrix with these columns.
std::array<Point3, 3> inverse(const std::array<Point3, 3>& columns) {
  const double factor = 1 / dot(columns[0], cross(columns[1], columns[2]));
  return {scaled(factor, cross(columns[1], columns[2])), scaled(factor, cross(columns[2], columns[0])),
          scaled(factor, cross(columns[0], columns[1]))};
}

Point3 times(const std::array<Point3, 3>& rows, const Point3& x) {
  return {dot(rows[0], x), dot(rows[1], x), dot(rows[2], x)};
}

}  // namespace

template <class Visit>
void FacePatch::for_each_node(const Visit& visit) const {
  for (int j = 0; j <= (dim_ > 2 ? degree_ : 0); ++j)
    for (int i = 0; i <= (dim_ > 1 ? degree_ : 0); ++i) visit(node(i, j));
}

FacePatch::FacePatch(int dim, int degree, const double* cell_nodes, int face) : dim_(dim), degree_(degree) {
  const auto stride = [&](int axis) { return power(degree + 1, axis % dim) * dim; };
  const bool upper = face % 2 == 1;
  first_ = cell_nodes + (upper ? degree * stride(face / 2) : 0);
  strides_ = {dim > 1 ? stride(face / 2 + 1) : 0, dim > 2 ? stride(face / 2 + 2) : 0,
              (upper ? -1 : 1) * stride(face / 2)};

  const Jet middle = jet({0.5, 0.5, 0});
  const Point3 across = cross(middle.tangents[0], middle.tangents[1]);
  const Point3 inward = difference(jet({0.5, 0.5, 1}).offset, middle.offset);
  for (int d = 0; d < dim; ++d) centre_[d] = first_[d] + middle.offset[d];
  normal_ = scaled((dot(across, middle.tangents[2]) > 0 ? -1 : 1) / length(across), across);
  depth_ = std::abs(dot(inward, normal_));
  const double side_u = dim > 1 ? length(middle.tangents[0]) : depth_;
  const double side_v = dim > 2 ? length(middle.tangents[1]) : side_u;
  shortest_side_ = std::min(side_u, side_v);
  longest_side_ = std::max(side_u, side_v);

  axes_ = inverse({middle.tangents[0], middle.tangents[1], normal_});
  Point3 spread{};
  for_each_node([&](const Point3& x) {
    const Point3 local = times(axes_, difference(x, centre_));
    for (int d = 0; d < 3; ++d) {
      low_[d] = std::min(low_[d], local[d]);
      high_[d] = std::max(high_[d], local[d]);
      spread[d] = std::max(spread[d], std::abs(x[d] - centre_[d]));
    }
  });
  axis_aligned_ = *std::min_element(spread.begin(), spread.begin() + dim) <= 1e-14 * largest_coordinate(centre_);
}

bool FacePatch::has_area() const {
  return std::isfinite(length(normal_) + length(low_) + length(high_) + length(centre_)) &&
         shortest_side_ > 1e-14 * (longest_side_ + largest_coordinate(centre_));
}

Point3 FacePatch::node(int i, int j) const { return point_at(first_ + i * strides_[0] + j * strides_[1], dim_); }

Point3 FacePatch::corner(int k) const { return node((k & 1) * degree_, (k >> 1) * degree_); }

Point3 FacePatch::at(double u, double v) const {
  Point3 x = jet({u, v, 0}).offset;
  for (int d = 0; d < dim_; ++d) x[d] += first_[d];
  return x;
}

FacePatch::Jet FacePatch::jet(const Point3& uvw) const {
  // evaluate_basis has no cancellation, so the change over a tiny step is the derivative.
  constexpr double step = 0x1p-60;
  MapLine values[3] = {{1}, {1}, {1}};
  MapLine changes[3] = {};
  int counts[] = {1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (strides_[axis] == 0) continue;
    counts[axis] = degree_ + 1;
    evaluate_basis(degree_, uvw[axis], step, values[axis], changes[axis]);
  }
  Jet result{};
  for (int k = 0; k < counts[2]; ++k)
    for (int j = 0; j < counts[1]; ++j)
      for (int i = 0; i < counts[0]; ++i) {
        const double* x = first_ + i * strides_[0] + j * strides_[1] + k * strides_[2];
        for (int d = 0; d < dim_; ++d) {
          const double offset = x[d] - first_[d];
          result.offset[d] += values[0][i] * values[1][j] * values[2][k] * offset;
          result.tangents[0][d] += changes[0][i] / step * values[1][j] * values[2][k] * offset;
          result.tangents[1][d] += values[0][i] * (changes[1][j] / step) * values[2][k] * offset;
          result.tangents[2][d] += values[0][i] * values[1][j] * (changes[2][k] / step) * offset;
        }
      }
  if (dim_ < 2) result.tangents[0] = {0, 1, 0};
  if (dim_ < 3) result.tangents[1] = {0, 0, 1};
  return result;
}

FaceBox FacePatch::box_of_range(const Point3& low, const Point3& high) const {
  const std::array<Point3, 3> sides = inverse(axes_);
  FaceBox box{centre_, {}, normal_, normal_};
  for (int axis = 0; axis < 3; ++axis) {
    if (strides_[axis] == 0) continue;
    box.half_sides[axis] = scaled((high[axis] - low[axis]) / 2, sides[axis]);
    for (int d = 0; d < 3; ++d) box.centre[d] += (low[axis] + high[axis]) / 2 * sides[axis][d];
  }
  return box;
}

FaceBox FacePatch::inner_box() const {
  constexpr double share = 0.92;
  return box_of_range({share * low_[0], share * low_[1], low_[2]}, {share * high_[0], share * high_[1], high_[2]});
}

std::array<Point3, 2> FacePatch::search_range() const {
  // A curved patch reaches past its nodes, and a face that covers a corner may lie mostly beside the patch.
  constexpr double margin = 0.03;
  // An arc of 67 degrees rises so far over its chord. The second bound keeps a search short in a stack of thin fins.
  const double above = std::min(0.15 * longest_side_, 10 * depth_);
  const double below = std::min(above, 0.9 * depth_);  // The far surface of a thin layer is out of reach.
  return {{{low_[0] - margin, low_[1] - margin, low_[2] - below},
           {high_[0] + margin, high_[1] + margin, high_[2] + above}}};
}

FaceBox FacePatch::search_box() const {
  const auto [low, high] = search_range();
  FaceBox box = box_of_range(low, high);
  for (int d = 0; d < 3; ++d) {
    box.lowest_normal[d] = -normal_[d] - facing_normals;
    box.highest_normal[d] = -normal_[d] + facing_normals;
  }
  return box;
}

/// Newton's method for the (u, v, w) of a point, or for its (u, v, height) if `along_normal`.
std::optional<Point3> FacePatch::solve(const Point3& x, Point3 start, bool along_normal) const {
  const Point3 target = difference(x, point_at(first_, dim_));
  for (int iteration = 0; iteration < 12; ++iteration) {
    Jet here = jet({start[0], start[1], along_normal ? 0 : start[2]});
    if (along_normal) here.tangents[2] = normal_;
    const Point3 step = times(inverse(here.tangents), difference(target, here.offset));
    start = {start[0] + step[0], start[1] + step[1], along_normal ? step[2] : start[2] + step[2]};
    if (std::abs(step[0]) + std::abs(step[1]) + (along_normal ? 0 : std::abs(step[2])) < 1e-6) return start;
  }
  return std::nullopt;
}

std::optional<FacePatch::Foot> FacePatch::foot_of(const Point3& x) const {
  const Point3 local = times(axes_, difference(x, centre_));
  const auto [low, high] = search_range();
  for (int d = 0; d < 3; ++d)
    if (local[d] < low[d] || local[d] > high[d]) return std::nullopt;
  const std::optional<Point3> foot = solve(x, {0.5 + local[0], 0.5 + local[1], 0}, true);
  if (!foot || std::max(std::abs((*foot)[0] - 0.5), std::abs((*foot)[1] - 0.5)) > 0.5 + rim) return std::nullopt;
  return Foot{(*foot)[0], (*foot)[1], (*foot)[2]};
}

bool FacePatch::cell_contains(const Point3& x, const Foot& foot) const {
  constexpr double clearance = 0.01;
  const std::optional<Point3> place = solve(x, {foot.u, foot.v, 0}, false);
  return place && std::max(std::abs((*place)[0] - 0.5), std::abs((*place)[1] - 0.5)) < 0.5 - clearance &&
         (*place)[2] > 0 && (*place)[2] < 1 - clearance;
}

bool FacePatch::closed_cell_contains(const Point3& x) const {
  const std::optional<Point3> place = solve(x, {0.5, 0.5, 0.5}, false);
  return place && largest_coordinate(difference(*place, {0.5, 0.5, 0.5})) <= 0.5 + 1e-6;
}

bool FacePatch::goes_on(const Foot& foot, const Point3& direction) const {
  const auto ends = [](double t, double step) { return step < 0 ? t < rim : t > 1 - rim; };
  return !ends(foot.u, dot(axes_[0], direction)) && !ends(foot.v, dot(axes_[1], direction));
}

double tilt_between(const FacePatch& a, const FacePatch& b) { return distance(a.normal(), scaled(-1, b.normal())); }

}  // namespace hexfree::detail
