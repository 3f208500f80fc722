#include <hexfree/fem/io/detail/gmsh/cell_geometry.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace hexfree::detail::gmsh {

CellGeometry::CellGeometry(const ElementType& type, int degree) : dim_(type.dim()), order_(type.order) {
  const int n = order_ + 1;
  std::vector<bool> given(power(n, dim_));
  for (const GridPoint& point : node_places(type)) {
    places_.push_back(index(point));
    given[index(point)] = true;
  }
  for (int i = 0; i < power(n, dim_); ++i)
    if (!given[i]) blend_from_edges({i % n, i / n % n, i / n / n});
  if (degree > order_) raise_ = lagrange_values(equidistant_nodes(order_), equidistant_nodes(degree));
}

// An incomplete element's monomials are of degree 2 or more in one direction at most. Such a map is the sum, over the
// directions, of the linear blend of the edges along that direction, less dim - 1 times the blend of the corners.
void CellGeometry::blend_from_edges(const GridPoint& point) {
  constexpr int corners = -1;
  for (int along = corners; along < dim_; ++along) {
    for (int corner = 0; corner < 1 << dim_; ++corner) {
      if (along != corners && (corner >> along & 1) != 0) continue;
      GridPoint from = point;
      double weight = along == corners ? 1 - dim_ : 1;
      for (int d = 0; d < dim_; ++d) {
        if (d == along) continue;
        const bool far = (corner >> d & 1) != 0;
        from[d] = far ? order_ : 0;
        weight *= static_cast<double>(far ? point[d] : order_ - point[d]) / order_;
      }
      if (weight != 0) blending_.push_back({index(point), index(from), weight});
    }
  }
}

void CellGeometry::append(std::span<const double> file_nodes, std::vector<double>& nodes) const {
  // Computed nodes are sums of offsets from the first, which keeps the digits of a small cell far from the origin.
  const bool computes = !blending_.empty() || raise_.rows > 0;
  std::array<double, 3> origin{};
  if (computes) std::copy_n(file_nodes.begin(), dim_, origin.begin());

  std::vector<double> grid(power(order_ + 1, dim_) * dim_);
  for (std::size_t i = 0; i < places_.size(); ++i)
    for (int d = 0; d < dim_; ++d) grid[places_[i] * dim_ + d] = file_nodes[i * dim_ + d] - origin[d];
  for (const Term& term : blending_)
    for (int d = 0; d < dim_; ++d) grid[term.to * dim_ + d] += term.weight * grid[term.from * dim_ + d];
  if (raise_.rows > 0) grid = contract(std::vector<const Matrix1D*>(dim_, &raise_), grid, dim_);
  for (std::size_t i = 0; i < grid.size(); i += dim_)
    for (int d = 0; d < dim_; ++d) nodes.push_back(grid[i + d] + origin[d]);
}

}  // namespace hexfree::detail::gmsh
