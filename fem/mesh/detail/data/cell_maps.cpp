#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>

#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/checks/collapsed_cells.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>
#include <hexfree/fem/mesh/detail/data/jacobian_check.hpp>
#include <hexfree/fem/mesh/detail/data/tree_map.hpp>

namespace hexfree::detail {
namespace {

Trees with_mapped_nodes(const Trees& trees, const PointMap& map, int geometry_degree) {
  const int dim = trees.dim;
  const int n = geometry_degree + 1;
  Trees result{dim, geometry_degree,    trees.first,       trees.vertices,
               {},  trees.material_ids, trees.face_labels, trees.part_labels};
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
  MapLine values[3] = {{1}, {1}, {1}};
  for (int d = 0; d < dim; ++d) {
    MapLine unused;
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
  const Trees& trees = *mesh_->trees;
  const int dim = trees.dim;
  const int nodes = trees.numbers_per_tree() / dim;
  std::vector<double> values(nodes);
  for (int c = 0; c < dim; ++c) {
    const Cell& box = mesh_->cells[cell];
    origin[c] =
        restrict_tree_map(dim, trees.geometry_degree, points_.data(), trees.nodes_of(box.tree) + c, box, values.data());
    for (int node = 0; node < nodes; ++node) offsets[node * dim + c] = values[node];
  }
}

MeshPointer transform_trees(const MeshData& mesh, const PointMap& map, int geometry_degree) {
  constexpr const char* function = "Mesh::transformed";
  require_same_on_all_ranks(mesh.comm, function, {{"geometry_degree", geometry_degree}});
  const auto name = [&](GlobalIndex tree) {
    return "the image of the coarse cell at " + point_text(mesh.dim, map_point(*mesh.trees, {tree}, {0.5, 0.5, 0.5}));
  };
  Trees trees;
  GlobalIndex mirrored = 0;
  mesh.comm.fail_together(function, [&] {
    require_geometry_degree(function, geometry_degree);
    if (!map) throw Error(function, "function is empty.");
  });
  require_host_bytes(mesh.comm, function, "the curved mesh",
                     Trees{mesh.dim, geometry_degree}.bytes_per_tree() * static_cast<double>(mesh.trees->size()));
  mesh.comm.fail_together(function, [&] {
    trees = with_mapped_nodes(*mesh.trees, map, geometry_degree);
    mirrored = orient_trees(function, trees, name);
  });
  if (mesh.comm.max(mirrored) > 0) {
    if (mesh.comm.max(static_cast<GlobalIndex>(trees.size()) - mirrored) > 0)
      throw Error(function, "function folds the mesh: it mirrors some cells and not others.");
    // Mirroring a tree keeps its list of cells only if they all have one level.
    if (!mesh.is_uniform()) throw Error(function, "function mirrors an adapted mesh. Transform it before adapting.");
  }
  // A tree may lie on several ranks. The rank with its first cell speaks for it.
  const bool starts_in_tree = !mesh.cells.empty() && mesh.cells[0] != Cell{mesh.cells[0].tree, {}, mesh.cells[0].level};
  Findings findings("", true);
  check_collapsed_cells(
      mesh.comm, trees, trees.first + (starts_in_tree ? 1 : 0), [](GlobalIndex tree) { return tree; }, name, findings);

  std::shared_ptr<MeshData> result;
  mesh.comm.fail_together(function, [&] { result = std::make_shared<MeshData>(mesh); });
  result->trees = std::make_shared<const Trees>(std::move(trees));
  return with_notes(result, findings.notes());
}

}  // namespace hexfree::detail
