#include <hexfree/fem/mesh/detail/cells/device_maps.hpp>

#include <algorithm>

#include <hexfree/fem/kernel/detail/cell/line_geometry.hpp>

namespace hexfree::detail {
namespace {

/// A cell counts as affine, multilinear or quadratic if it differs from that by this share of its extent.
constexpr double shape_tolerance = 1e-13;

KOKKOS_INLINE_FUNCTION double magnitude(double x) { return x < 0 ? -x : x; }

/// Finds the polynomial in x - 1/2, of degree 2 or less, that meets a cell's map at 0, 1/2 and 1.
struct PolynomialFit {
  int dim;
  int nodes[3];  // In each direction, and 1 past the dimension.
  const double* offsets;
  const double* to_monomials;

  KOKKOS_FUNCTION int nodes_per_cell() const { return nodes[0] * nodes[1] * nodes[2]; }
  KOKKOS_FUNCTION int powers(int d) const { return nodes[d] < 3 ? nodes[d] : 3; }
  KOKKOS_FUNCTION const double* values(LocalIndex cell, int c) const {
    return offsets + (std::int64_t{cell} * dim + c) * nodes_per_cell();
  }

  /// Of x^i y^j z^k in coordinate c.
  KOKKOS_FUNCTION double coefficient(LocalIndex cell, int c, int i, int j, int k) const {
    const double* value = values(cell, c);
    double sum = 0;
    for (int z = 0; z < nodes[2]; ++z)
      for (int y = 0; y < nodes[1]; ++y) {
        double row = 0;
        for (int x = 0; x < nodes[0]; ++x) row += to_monomials[i * nodes[0] + x] * *value++;
        sum += row * (dim > 1 ? to_monomials[j * nodes[0] + y] : 1) * (dim > 2 ? to_monomials[k * nodes[0] + z] : 1);
      }
    return sum;
  }
};

PolynomialFit fit_of(const DeviceMaps& maps, const Buffer<double>& to_monomials) {
  const int n = maps.degree + 1;
  return {maps.dim, {n, maps.dim > 1 ? n : 1, maps.dim > 2 ? n : 1}, maps.offsets.data(), to_monomials.data()};
}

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

struct CellClass {
  float size;
  GeometryKind kind;
};

std::vector<CellClass> classify(const Context& context, const PolynomialFit& fit, LocalIndex cells) {
  const auto node_buffer = to_device(context, "hexfree::maps::nodes", lagrange_nodes(fit.nodes[0] - 1));
  const Buffer<CellClass> result(context, "hexfree::maps::classes", cells);
  const double* node_positions = node_buffer.data();
  CellClass* classes = result.data();
  Kokkos::parallel_for(
      "hexfree::maps::classify", index_range(context.execution_space(), cells), KOKKOS_LAMBDA(LocalIndex cell) {
        double departure[4] = {};  // By the kind that it takes to hold it.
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
            note(GeometryKind::stored, slab(0) + z * (slab(1) + z * slab(2)) - fit.values(cell, c)[node]);
          }
        }
        int kind = 3;
        while (kind > 0 && departure[kind] <= shape_tolerance * departure[0]) --kind;
        classes[cell] = {static_cast<float>(departure[0]), static_cast<GeometryKind>(kind)};
      });
  return to_host(context, classes, cells);
}

template <int dim, class Number>
KOKKOS_FUNCTION void write_affine(const PolynomialFit& fit, const double* origin, LocalIndex cell, Number* out,
                                  int step) {
  Matrix<double, dim> tangents;
  Tensor<double, dim> centre;
  for (int c = 0; c < dim; ++c) {
    centre[c] = origin[c] + fit.coefficient(cell, c, 0, 0, 0);
    for (int r = 0; r < dim; ++r) tangents[r][c] = fit.coefficient(cell, c, r == 0, r == 1, r == 2);
  }
  const Metric<double, dim> metric = metric_of(tangents, centre);
  out[0] = static_cast<Number>(metric.det);
  for (int c = 0; c < dim; ++c) {
    out[(1 + dim * dim + c) * step] = static_cast<Number>(centre[c]);
    for (int r = 0; r < dim; ++r) {
      out[(1 + r * dim + c) * step] = static_cast<Number>(metric.adjugate[r][c]);
      out[(1 + dim * dim + dim + r * dim + c) * step] = static_cast<Number>(tangents[r][c]);
    }
  }
}

}  // namespace

DeviceMaps::DeviceMaps(const Context& context, const LocalCells& cells)
    : dim(cells.dim),
      degree(cells.geometry_degree),
      origins(context, "hexfree::maps::origins", std::size_t(cells.size) * dim),
      offsets(context, "hexfree::maps::offsets", origins.size() * power(degree + 1, dim)),
      material_ids(to_device(context, "hexfree::maps::material_ids", cells.material_ids)),
      to_monomials_(to_device(context, "hexfree::maps::to_monomials", monomial_matrix(degree))) {
  const std::size_t nodes = power(degree + 1, dim);
  const std::size_t cells_per_copy = std::min<std::size_t>(cells.size, (1 << 18) / nodes);
  std::vector<double> by_node(nodes * dim);
  std::vector<double> some_origins(cells_per_copy * dim);
  std::vector<double> some_offsets(some_origins.size() * nodes);
  for (std::size_t first = 0; first < std::size_t(cells.size); first += cells_per_copy) {
    const std::size_t count = std::min(cells_per_copy, cells.size - first);
    for (std::size_t i = 0; i < count; ++i) {
      cells.geometry(static_cast<LocalIndex>(first + i), &some_origins[i * dim], by_node.data());
      for (int c = 0; c < dim; ++c)
        for (std::size_t node = 0; node < nodes; ++node)
          some_offsets[(i * dim + c) * nodes + node] = by_node[node * dim + c];
    }
    copy_to_device<double>(context, {some_origins.data(), count * dim}, origins.data() + first * dim);
    copy_to_device<double>(context, {some_offsets.data(), count * dim * nodes}, offsets.data() + first * dim * nodes);
  }

  kinds.reserve(cells.size);
  for (const CellClass& cell : classify(context, fit_of(*this, to_monomials_), cells.size)) {
    least_size = kinds.empty() ? cell.size : std::min<double>(least_size, cell.size);
    greatest_size = kinds.empty() ? cell.size : std::max<double>(greatest_size, cell.size);
    kinds.push_back(cell.kind);
  }
}

template <Real Number>
void DeviceMaps::write_compact(const Context& context, GeometryKind kind, const LocalIndex* cell_ids, LocalIndex count,
                               int block, Number* geometry) const {
  const PolynomialFit fit = fit_of(*this, to_monomials_);
  const int entries = compact_geometry_entries(kind, dim);
  const int terms = kind == GeometryKind::quadratic ? 3 : 2;
  const int monomials = power(terms, dim);
  const double* all_origins = origins.data();
  Kokkos::parallel_for(
      "hexfree::maps::write_compact", index_range(context.execution_space(), count), KOKKOS_LAMBDA(LocalIndex place) {
        const LocalIndex cell = cell_ids[place];
        const double* origin = all_origins + std::int64_t{cell} * fit.dim;
        Number* out = geometry + interleaved_start(place, entries, block);
        if (kind == GeometryKind::affine) {
          if (fit.dim == 1) write_affine<1>(fit, origin, cell, out, block);
          if (fit.dim == 2) write_affine<2>(fit, origin, cell, out, block);
          if (fit.dim == 3) write_affine<3>(fit, origin, cell, out, block);
          return;
        }
        for (int m = 0; m < monomials; ++m)
          for (int c = 0; c < fit.dim; ++c)
            out[(m * fit.dim + c) * block] = static_cast<Number>(
                fit.coefficient(cell, c, m % terms, m / terms % terms, m / terms / terms) + (m == 0 ? origin[c] : 0));
      });
}

template void DeviceMaps::write_compact(const Context&, GeometryKind, const LocalIndex*, LocalIndex, int, float*) const;
template void DeviceMaps::write_compact(const Context&, GeometryKind, const LocalIndex*, LocalIndex, int,
                                        double*) const;

}  // namespace hexfree::detail
