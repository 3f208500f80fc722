#include <hexfree/fem/mesh/detail/data/jacobian_check.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

enum class Shape { positive, negative, tangled, flat };

/// Samples the Jacobian determinant of a map of degree g at 2 g + 1 Gauss-Lobatto points a direction.
class JacobianSampler {
 public:
  JacobianSampler(int dim, int degree) : dim_(dim), degree_(degree) {
    const std::vector<double> points = lagrange_nodes(2 * degree);
    values_ = lagrange_values(equidistant_nodes(degree), points);
    derivatives_ = lagrange_derivatives(equidistant_nodes(degree), points);
    const int n = values_.rows;
    faces_at_point_.resize(power(n, dim));
    for (int q = 0; q < power(n, dim); ++q)
      for (int d = 0; d < dim; ++d) faces_at_point_[q] += int{q / power(n, d) % n % (n - 1) == 0};
    offsets_.resize(power(degree + 1, dim) * dim);
  }

  Shape shape(const double* nodes) {
    const double rounding = scale_to_unit_size(nodes);
    if (!std::isfinite(rounding)) return Shape::flat;
    const double sensitivity = evaluate_determinants();

    const auto range = std::minmax_element(determinants_.begin(), determinants_.end());
    const double sign = *range.second >= -*range.first ? 1 : -1;
    const double largest = std::max(*range.second, -*range.first);
    const double noise = rounding * degree_ * degree_ * sensitivity;
    if (largest <= noise) return Shape::flat;
    // An angle of 180 degrees is allowed, also when a file gives it with few digits. Where two curved sides
    // interpolate one smooth boundary, their errors open it by up to a degree more.
    const double on_face = -1e-6 * largest - noise;
    const double at_angle = degree_ > 1 ? -0.02 * largest - noise : on_face;
    const std::array<double, 4> bounds{1e-12 * largest, on_face, at_angle, at_angle};
    for (std::size_t q = 0; q < determinants_.size(); ++q)
      if (sign * determinants_[q] <= bounds[faces_at_point_[q]]) return Shape::tangled;
    return sign > 0 ? Shape::positive : Shape::negative;
  }

 private:
  /// Fills offsets_, and returns their rounding error.
  double scale_to_unit_size(const double* nodes) {
    double size = 0;
    double distance = 0;
    for (std::size_t i = 0; i < offsets_.size(); i += dim_)
      for (int c = 0; c < dim_; ++c) {
        offsets_[i + c] = nodes[i + c] - nodes[c];
        size = std::max(size, std::abs(offsets_[i + c]));
        distance = std::max(distance, std::abs(nodes[i + c]));
      }
    if (size == 0) return std::numeric_limits<double>::infinity();
    for (double& offset : offsets_) offset /= size;
    return 4 * std::numeric_limits<double>::epsilon() * distance / size;
  }

  /// Fills determinants_, and returns how much they can change for a unit change of the Jacobian's entries.
  double evaluate_determinants() {
    std::array<std::vector<double>, 3> columns;
    std::array<double, 3> lengths{1, 1, 1};
    for (int d = 0; d < dim_; ++d) {
      std::array<const Matrix1D*, 3> matrices{&values_, &values_, &values_};
      matrices[d] = &derivatives_;
      columns[d] = contract(std::span(matrices.data(), dim_), offsets_, dim_);
      lengths[d] = 0;
      for (const double entry : columns[d]) lengths[d] = std::max(lengths[d], std::abs(entry));
    }
    determinants_.resize(faces_at_point_.size());
    for (std::size_t q = 0; q < faces_at_point_.size(); ++q) {
      const auto j = [&](int d, int c) { return columns[d][q * dim_ + c]; };
      const auto minor = [&](int a, int b) { return j(0, a) * j(1, b) - j(0, b) * j(1, a); };
      determinants_[q] = dim_ == 1   ? j(0, 0)
                         : dim_ == 2 ? minor(0, 1)
                                     : minor(0, 1) * j(2, 2) + minor(1, 2) * j(2, 0) + minor(2, 0) * j(2, 1);
    }
    double sensitivity = 0;
    for (int d = 0; d < dim_; ++d) sensitivity += lengths[(d + 1) % 3] * lengths[(d + 2) % 3];
    return sensitivity;
  }

  int dim_;
  int degree_;
  Matrix1D values_;
  Matrix1D derivatives_;
  std::vector<int> faces_at_point_;
  std::vector<double> offsets_;
  std::vector<double> determinants_;
};

void mirror(Trees& trees, std::size_t tree) {
  GlobalIndex* vertices = &trees.vertices[tree * trees.vertices_per_tree()];
  for (int v = 0; v < trees.vertices_per_tree(); v += 2) std::swap(vertices[v], vertices[v + 1]);
  const int dim = trees.dim;
  const int degree = trees.geometry_degree;
  for (int start = 0; start < trees.numbers_per_tree(); start += (degree + 1) * dim) {
    double* line = &trees.nodes[tree * trees.numbers_per_tree() + start];
    for (int i = 0; 2 * i < degree; ++i)
      std::swap_ranges(line + i * dim, line + (i + 1) * dim, line + (degree - i) * dim);
  }
  if (!trees.face_labels.empty()) std::swap(trees.face_labels[tree * 2 * dim], trees.face_labels[tree * 2 * dim + 1]);
  if (!trees.part_labels.empty()) trees.part_labels[tree] ^= 1;
}

}  // namespace

GlobalIndex orient_trees(std::string_view function, Trees& trees, const std::function<std::string(GlobalIndex)>& name) {
  JacobianSampler sampler(trees.dim, trees.geometry_degree);
  GlobalIndex mirrored = 0;
  for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree) {
    const Shape shape = sampler.shape(trees.nodes_of(tree));
    if (shape == Shape::tangled)
      throw Error(function, name(tree), " is tangled: its Jacobian changes sign. ",
                  "Check the order of its nodes, or use smaller cells there.");
    if (shape == Shape::flat)
      throw Error(function, name(tree), " is flat: its Jacobian is zero to the precision of its coordinates.");
    if (shape == Shape::negative) {
      mirror(trees, tree - trees.first);
      ++mirrored;
    }
  }
  return mirrored;
}

}  // namespace hexfree::detail
