#include <hexfree/fem/mesh/detail/cells/device_maps.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/mesh/detail/cells/shared_vertices.hpp>
#include <hexfree/fem/mesh/detail/data/tree_map.hpp>

namespace hexfree::detail {
namespace {

KOKKOS_INLINE_FUNCTION double magnitude(double x) { return x < 0 ? -x : x; }

std::vector<double> monomial_matrix(int degree) {
  const Matrix1D at = lagrange_values(lagrange_nodes(degree), std::vector<double>{0, 0.5, 1});
  Matrix1D result(3, degree + 1);
  for (int node = 0; node <= degree; ++node) {
    result(0, node) = at(1, node);
    result(1, node) = at(2, node) - at(0, node);
    result(2, node) = 2 * (at(0, node) - 2 * at(1, node) + at(2, node));
  }
  return result.entries;
}

/// Fills in the kinds and the sizes.
void classify(const Context& context, DeviceMaps& maps) {
  const auto cells = static_cast<LocalIndex>(maps.origins.size() / maps.dim);
  maps.to_monomials = to_device(context, "hexfree::maps::to_monomials", monomial_matrix(maps.degree));
  if (cells == 0) return;
  const PolynomialFit fit = maps.fit();
  const auto node_buffer = to_device(context, "hexfree::maps::nodes", lagrange_nodes(maps.degree));
  const Buffer<double> size_buffer(context, "hexfree::maps::sizes", cells);
  maps.kinds = {context, "hexfree::maps::kinds", std::size_t(cells)};
  const double* node_positions = node_buffer.data();
  double* sizes = size_buffer.data();
  GeometryKind* kinds = maps.kinds.data();
  Kokkos::parallel_for(
      "hexfree::maps::classify", index_range(context.execution_space(), cells), KOKKOS_LAMBDA(LocalIndex cell) {
        double departure[4] = {};  // [kind]: the largest term that needs at least this kind.
        const auto note = [&](GeometryKind kind, double value) {
          double& most = departure[static_cast<int>(kind)];
          most = magnitude(value) > most ? magnitude(value) : most;
        };
        for (int c = 0; c < fit.dim; ++c) {
          double p[3][3][3] = {};
          for (int k = 0; k < fit.powers(2); ++k)
            for (int j = 0; j < fit.powers(1); ++j)
              for (int i = 0; i < fit.powers(0); ++i) {
                p[k][j][i] = fit.coefficient(cell, c, i, j, k);
                if (i == 2 || j == 2 || k == 2)
                  note(GeometryKind::quadratic, p[k][j][i]);
                else if (i + j + k > 0)
                  note(i + j + k > 1 ? GeometryKind::multilinear : GeometryKind::affine, p[k][j][i]);
              }
          for (int node = 0; fit.nodes[0] > 3 && node < fit.nodes_per_cell(); ++node) {
            const int n = fit.nodes[0];
            const double x = node_positions[node % n] - 0.5;
            const double y = node_positions[node / n % n] - 0.5;
            const double z = node_positions[node / n / n] - 0.5;
            const auto row = [&](int k, int j) { return p[k][j][0] + x * (p[k][j][1] + x * p[k][j][2]); };
            const auto slab = [&](int k) { return row(k, 0) + y * (row(k, 1) + y * row(k, 2)); };
            note(GeometryKind::stored, slab(0) + z * (slab(1) + z * slab(2)) - fit.cells.offset(cell, c, node));
          }
        }
        int kind = 3;
        while (kind > 0 && departure[kind] <= shape_tolerance * departure[0]) --kind;
        sizes[cell] = departure[0];
        kinds[cell] = static_cast<GeometryKind>(kind);
      });

  constexpr const char* label = "hexfree::maps::summary";
  for (int kind = 0; kind < geometry_kinds; ++kind)
    maps.cells_of_kind[kind] = sum_of(
        context, label, cells, KOKKOS_LAMBDA(std::int64_t cell) { return static_cast<int>(kinds[cell]) == kind; });
  maps.greatest_size = greatest<double>(
      context, label, cells, KOKKOS_LAMBDA(std::int64_t cell) { return sizes[cell]; });
  maps.least_size = -greatest<double>(
      context, label, cells, KOKKOS_LAMBDA(std::int64_t cell) { return -sizes[cell]; });
}

DeviceMaps unset_maps(const Context& context, int dim, int degree, LocalIndex cells) {
  const std::size_t coordinates = std::size_t(cells) * dim;
  return {dim,
          degree,
          {context, "hexfree::maps::origins", coordinates},
          {context, "hexfree::maps::offsets", coordinates * power(degree + 1, dim)}};
}

struct SlotOfVertex {
  const LocalIndex* vertices;
  int dim;

  KOKKOS_FUNCTION std::int64_t operator()(LocalIndex cell, int vertex, int c) const {
    return std::int64_t{vertices[(std::int64_t{cell} << dim) + vertex]} * dim + c;
  }
};

}  // namespace

DeviceMaps maps_of_mesh(const Context& context, const MeshData& mesh, const Buffer<Cell>& boxes) {
  const Region region("hexfree::CellSet::maps");
  const int dim = mesh.dim;
  const int degree = mesh.trees->geometry_degree;
  const int nodes = power(degree + 1, dim);
  const auto cells = static_cast<LocalIndex>(boxes.size());
  DeviceMaps maps = unset_maps(context, dim, degree, cells);
  const Buffer<double> tree_buffer = readable_on_device(context, "hexfree::trees::nodes", mesh.trees->nodes);
  const Buffer<double> point_buffer = to_device(context, "hexfree::maps::nodes", lagrange_nodes(degree));
  const double* trees = tree_buffer.data();
  const double* points = point_buffer.data();
  const GlobalIndex first_tree = mesh.trees->first;
  const Cell* box = boxes.data();
  double* origins = maps.origins.data();
  double* offsets = maps.offsets.data();
  for_each_entry(
      context, "hexfree::maps::restrict", cells, dim, KOKKOS_LAMBDA(LocalIndex cell, int c) {
        const std::int64_t coordinate = std::int64_t{cell} * dim + c;
        const double* tree = trees + (box[cell].tree - first_tree) * nodes * dim;
        origins[coordinate] = restrict_tree_map(dim, degree, points, tree + c, box[cell], offsets + coordinate * nodes);
      });
  classify(context, maps);
  return maps;
}

DeviceMaps maps_of_coarse_cells(const Context& context, const MeshData& mesh) {
  const GlobalIndex first = mesh.trees->first;
  const auto whole = KOKKOS_LAMBDA(std::int64_t tree) { return Cell{first + tree}; };
  return maps_of_mesh(context, mesh, tabulate<Cell>(context, "hexfree::cells::boxes", mesh.trees->size(), whole));
}

void share_vertices(const Context& context, const Buffer<LocalIndex>& vertices, LocalIndex count, DeviceMaps& maps) {
  if (maps.degree > 1) return;
  const int dim = maps.dim;
  const Buffer<double> positions =
      shared_vertices(context, maps.nodes(), static_cast<LocalIndex>(vertices.size() >> dim), std::int64_t{count} * dim,
                      SlotOfVertex{vertices.data(), dim});
  if (positions.empty()) return;
  maps.origins = positions;
  maps.offsets = {};
  maps.vertices = vertices;
}

DeviceMaps maps_of_nodes(const Context& context, int dim, int degree, LocalIndex cells, const double* positions) {
  const Region region("hexfree::CellSet::maps");
  const int nodes = power(degree + 1, dim);
  DeviceMaps maps = unset_maps(context, dim, degree, cells);
  double* origins = maps.origins.data();
  double* offsets = maps.offsets.data();
  for_each_entry(
      context, "hexfree::maps::subtract_origins", cells, dim * nodes, KOKKOS_LAMBDA(LocalIndex cell, int k) {
        const std::int64_t first = std::int64_t{cell} * dim * nodes;
        const int c = k / nodes;
        offsets[first + k] = positions[first + k % nodes * dim + c] - positions[first + c];
        if (k % nodes == 0) origins[std::int64_t{cell} * dim + c] = positions[first + c];
      });
  classify(context, maps);
  return maps;
}

}  // namespace hexfree::detail
