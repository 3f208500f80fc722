#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>

#include <cmath>
#include <utility>

#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/data/jacobian_check.hpp>

namespace hexfree::detail {
namespace {

constexpr int max_line = max_geometry_degree + 1;
using Line = std::array<double, max_line>;

/// Sets L_i(x) and L_i(x + step) - L_i(x), the latter without cancellation, for the equally spaced Lagrange basis.
void evaluate_basis(int degree, double x, double step, Line& values, Line& changes) {
  for (int i = 0; i <= degree; ++i) {
    double value = 1;
    double change = 0;
    double denominator = 1;
    for (int j = 0; j <= degree; ++j) {
      if (j == i) continue;
      const double factor = degree * x - j;
      change = change * (factor + degree * step) + value * degree * step;
      value *= factor;
      denominator *= i - j;
    }
    values[i] = value / denominator;
    changes[i] = change / denominator;
  }
}

double size_in_tree(const Cell& cell) { return 1.0 / (1 << cell.level); }

/// Calls work(line, stride) for each line along `direction` of an array [node][dim] with n nodes a direction.
template <class Work>
void for_each_line(int dim, int n, int direction, double* numbers, const Work& work) {
  const int stride = dim * power(n, direction);
  const int count = dim * power(n, dim);
  for (int start = 0; start < count; start += n * stride)
    for (int i = 0; i < stride; ++i) work(numbers + start + i, stride);
}

// Both functions below turn each line into its value at the cell's lower end and the changes from there. The value in
// all directions is the origin. Summing the rest gives offsets that never held a number of the tree's size.

template <int dim>
void restrict_linear(const Cell& cell, double* origin, double* offsets) {
  const double size = size_in_tree(cell);
  for (int d = 0; d < dim; ++d)
    for (int v = 0; v < 1 << dim; ++v)
      for (int c = 0; c < dim && (v >> d & 1) == 0; ++c) {
        double& upper = offsets[(v | 1 << d) * dim + c];
        upper = size * (upper - offsets[v * dim + c]);
        offsets[v * dim + c] += cell.index[d] * upper;
      }
  for (int c = 0; c < dim; ++c) origin[c] += std::exchange(offsets[c], 0.0);
  for (int d = 0; d < dim; ++d)
    for (int v = 0; v < 1 << dim; ++v)
      for (int c = 0; c < dim && (v >> d & 1) == 0; ++c) offsets[(v | 1 << d) * dim + c] += offsets[v * dim + c];
}

void restrict_curved(int dim, const std::vector<double>& points, const Cell& cell, double* origin, double* offsets) {
  const int n = static_cast<int>(points.size());
  const double size = size_in_tree(cell);
  for (int d = 0; d < dim; ++d) {
    std::array<Line, max_line> matrix;
    for (int q = 1; q < n; ++q) evaluate_basis(n - 1, cell.index[d] * size, points[q] * size, matrix[0], matrix[q]);
    for_each_line(dim, n, d, offsets, [&](double* line, int stride) {
      Line old;
      for (int i = 0; i < n; ++i) old[i] = line[i * stride];
      for (int q = 0; q < n; ++q) {
        double sum = 0;
        for (int i = 0; i < n; ++i) sum += matrix[q][i] * old[i];
        line[q * stride] = sum;
      }
    });
  }
  for (int c = 0; c < dim; ++c) origin[c] += std::exchange(offsets[c], 0.0);
  for (int d = 0; d < dim; ++d)
    for_each_line(dim, n, d, offsets, [n](double* line, int stride) {
      for (int q = 1; q < n; ++q) line[q * stride] += line[0];
    });
}

template <int dim>
void map_cell(const Trees& trees, const std::vector<double>& points, const Cell& cell, double* origin,
              double* offsets) {
  const double* nodes = trees.nodes_of(cell.tree);
  const int count = trees.numbers_per_tree();
  std::copy_n(nodes, dim, origin);
  for (int i = 0; i < count; i += dim)
    for (int c = 0; c < dim; ++c) offsets[i + c] = nodes[i + c] - nodes[c];
  if (trees.geometry_degree > 1)
    restrict_curved(dim, points, cell, origin, offsets);
  else if (cell.level > 0)
    restrict_linear<dim>(cell, origin, offsets);
}

Trees with_mapped_nodes(const Trees& trees, const PointMap& map, int geometry_degree) {
  const int dim = trees.dim;
  const int n = geometry_degree + 1;
  Trees result{dim, geometry_degree, trees.first, trees.vertices, {}, trees.material_ids, trees.face_labels};
  result.nodes.reserve(trees.size() * result.numbers_per_tree());
  for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree)
    for (int node = 0; node < power(n, dim); ++node) {
      Point3 reference{};
      for (int d = 0; d < dim; ++d) reference[d] = static_cast<double>(node / power(n, d) % n) / geometry_degree;
      const Point3 x = map_point(trees, {tree}, reference);
      const Point3 image = map(x);
      if (!std::isfinite(image[0] + image[1] + image[2]))
        throw Error("Mesh::transformed", "function is not finite at ", point_text(dim, x), ".");
      result.nodes.insert(result.nodes.end(), image.begin(), image.begin() + dim);
    }
  return result;
}

}  // namespace

std::string point_text(int dim, const Point3& x) {
  std::string text;
  for (int d = 0; d < dim; ++d) text += join(d == 0 ? "(" : ", ", x[d]);
  return text + ")";
}

void require_geometry_degree(std::string_view function, int geometry_degree) {
  if (geometry_degree < 1 || geometry_degree > max_geometry_degree)
    throw Error(function, "geometry_degree is ", geometry_degree, ", but must be from 1 to ", max_geometry_degree, ".");
}

Point3 map_point(const Trees& trees, const Cell& cell, const Point3& reference) {
  const int dim = trees.dim;
  std::array<int, 3> counts{1, 1, 1};
  std::array<Line, 3> values{{{1}, {1}, {1}}};
  for (int d = 0; d < dim; ++d) {
    Line unused;
    counts[d] = trees.geometry_degree + 1;
    evaluate_basis(trees.geometry_degree, (cell.index[d] + reference[d]) * size_in_tree(cell), 0, values[d], unused);
  }
  const double* first = trees.nodes_of(cell.tree);
  const double* node = first;
  Point3 x{};
  for (int k = 0; k < counts[2]; ++k)
    for (int j = 0; j < counts[1]; ++j)
      for (int i = 0; i < counts[0]; ++i, node += dim)
        for (int c = 0; c < dim; ++c) x[c] += values[0][i] * values[1][j] * values[2][k] * (node[c] - first[c]);
  for (int c = 0; c < dim; ++c) x[c] += first[c];
  return x;
}

CellMaps::CellMaps(MeshPointer mesh) : mesh_(std::move(mesh)), points_(lagrange_nodes(mesh_->trees->geometry_degree)) {}

void CellMaps::operator()(LocalIndex cell, double* origin, double* offsets) const {
  const auto map = mesh_->dim == 3 ? map_cell<3> : mesh_->dim == 2 ? map_cell<2> : map_cell<1>;
  map(*mesh_->trees, points_, mesh_->cells[cell], origin, offsets);
}

MeshPointer transform_trees(const MeshData& mesh, const PointMap& map, int geometry_degree) {
  constexpr const char* function = "Mesh::transformed";
  Trees trees;
  GlobalIndex mirrored = 0;
  mesh.comm.fail_together(function, [&] {
    require_geometry_degree(function, geometry_degree);
    if (!map) throw Error(function, "function is empty.");
    require_host_bytes(function, "the curved mesh",
                       Trees{mesh.dim, geometry_degree}.bytes_per_tree() * static_cast<double>(mesh.trees->size()));
    trees = with_mapped_nodes(*mesh.trees, map, geometry_degree);
    mirrored = orient_trees(function, trees, [&](GlobalIndex tree) {
      return "the image of the coarse cell at " + point_text(mesh.dim, map_point(*mesh.trees, {tree}, {0.5, 0.5, 0.5}));
    });
  });
  if (mesh.comm.max(mirrored) > 0) {
    if (mesh.comm.max(static_cast<GlobalIndex>(trees.size()) - mirrored) > 0)
      throw Error(function, "function folds the mesh: it mirrors some cells and not others.");
    // Mirroring a tree keeps its list of cells only if they all have one level.
    if (!mesh.is_uniform()) throw Error(function, "function mirrors an adapted mesh. Transform it before adapting.");
  }
  MeshData result = mesh;
  result.trees = std::make_shared<const Trees>(std::move(trees));
  return std::make_shared<const MeshData>(std::move(result));
}

}  // namespace hexfree::detail
