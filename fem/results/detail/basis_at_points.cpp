#include <hexfree/fem/results/detail/basis_at_points.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <hexfree/fem/element/detail/basis_at_point.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* basis_label = "hexfree::Probes::basis";

Buffer<double> tabulate_basis(const Locations& locations, const Element& element) {
  const LineBasis basis = LineBasis::of_degree(element.degree);
  const int dim = element.dim;
  Buffer<double> tables(locations.cells->context, basis_label, locations.own.size() * dim * 2 * basis.size);
  double* table = tables.data();
  const PointInCell* points = locations.own.data();
  for_each_entry(
      locations.cells->context, basis_label, static_cast<LocalIndex>(locations.own.size()), dim,
      KOKKOS_LAMBDA(LocalIndex k, int d) {
        double* values = table + (std::int64_t{k} * dim + d) * 2 * basis.size;
        basis.evaluate(points[k].reference[d], values, values + basis.size);
      });
  return tables;
}

/// The tables, as a kernel sees them.
struct PointBasis {
  const double* tables;
  int dim;
  int n;  // Nodes on a line.

  /// Part 0 of a node's basis function is its value, and part 1 + d its derivative along d.
  KOKKOS_FUNCTION double operator()(LocalIndex point, int node, int part) const {
    double product = 1;
    for (int d = 0; d < dim; ++d, node /= n)
      product *= tables[((std::int64_t{point} * dim + d) * 2 + int{part == 1 + d}) * n + node % n];
    return product;
  }
};

template <class Number>
struct SameInAllCells {
  const Number* entries;

  KOKKOS_FUNCTION const Number* operator()(LocalIndex /*cell*/) const { return entries; }
};

/// A thread takes one plane of a cell's nodes, so that a few points do not wait for one long chain of loads.
template <class Source>
struct PlaneSums {
  Source source;
  NodalValues::Terms terms;
  PointBasis basis;
  const PointInCell* points;
  int components;
  double* sums;

  KOKKOS_FUNCTION void operator()(LocalIndex k, int entry) const {
    const LocalIndex cell = points[k].cell;
    const auto* src = source(cell);
    const int per_plane = power(basis.n, basis.dim - 1);
    double parts[4] = {};
    for (int node = entry % basis.n * per_plane, end = node + per_plane; node < end; ++node) {
      double value = 0;
      terms.for_each(cell, entry / basis.n, node, [&](LocalIndex dof, double weight) { value += weight * src[dof]; });
      HEXFREE_UNROLL
      for (int part = 0; part < 4; ++part) parts[part] += part <= basis.dim ? value * basis(k, node, part) : 0;
    }
    double* out = sums + (std::int64_t{k} * components * basis.n + entry) * (1 + basis.dim);
    HEXFREE_UNROLL
    for (int part = 0; part < 4; ++part)
      if (part <= basis.dim) out[part] = parts[part];
  }
};

void add_planes(const Context& context, const double* sums, std::int64_t values, int planes, int parts, double* field) {
  for_each_index(
      context, basis_label, values * parts, KOKKOS_LAMBDA(std::int64_t k) {
        double sum = 0;
        for (int plane = 0; plane < planes; ++plane) sum += sums[(k % values * planes + plane) * parts + k / values];
        field[k] = sum;
      });
}

}  // namespace

BasisAtPoints::BasisAtPoints(std::shared_ptr<const Locations> locations, std::shared_ptr<const DofMap> dofs)
    : locations_(std::move(locations)),
      dofs_(std::move(dofs)),
      nodal_values_(*dofs_),
      tables_(tabulate_basis(*locations_, dofs_->element)) {
  const Element& element = dofs_->element;
  field_ = {dofs_->context(), basis_label, locations_->own.size() * element.components * (1 + element.dim)};
  plane_sums_ = {dofs_->context(), basis_label, field_.size() * (element.degree + 1)};
}

template <class Source>
const double* BasisAtPoints::sum_planes(const Source& source) const {
  const auto [dim, degree, components] = dofs_->element;
  const auto count = static_cast<LocalIndex>(locations_->own.size());
  for_each_entry(dofs_->context(), basis_label, count, components * (degree + 1),
                 PlaneSums<Source>{source,
                                   nodal_values_.terms,
                                   {tables_.data(), dim, degree + 1},
                                   locations_->own.data(),
                                   components,
                                   plane_sums_.data()});
  add_planes(dofs_->context(), plane_sums_.data(), std::int64_t{count} * components, degree + 1, 1 + dim,
             field_.data());
  return field_.data();
}

template <Real Number>
const double* BasisAtPoints::evaluate(const Number* src) const {
  return sum_planes(SameInAllCells<Number>{src});
}

const double* BasisAtPoints::evaluate(const DeviceLayers::Lookup& layers) const { return sum_planes(layers); }

SparseRows<double> BasisAtPoints::rows() const {
  const int components = dofs_->element.components;
  const int nodes = dofs_->element.nodes_per_cell();
  const PointBasis basis{tables_.data(), dofs_->element.dim, dofs_->element.degree + 1};
  const NodalValues::Terms terms = nodal_values_.terms;
  const PointInCell* points = locations_->own.data();
  require_local_count(basis_label, std::int64_t{locations_->size} * components);
  SparseRows<double> result = build_rows<double>(
      dofs_->context(), basis_label, locations_->own.size() * components, true,
      KOKKOS_LAMBDA(LocalIndex row, RowWriter<double> & add) {
        for (int node = 0; node < nodes; ++node) {
          const double value = basis(row / components, node, 0);
          if (value != 0)
            terms.for_each(points[row / components].cell, row % components, node,
                           [&](LocalIndex dof, double weight) { add(dof, value * weight); });
        }
      });
  result.targets = tabulate<LocalIndex>(
      dofs_->context(), basis_label, result.size(),
      KOKKOS_LAMBDA(LocalIndex row) { return points[row / components].point * components + row % components; });
  return result;
}

template const double* BasisAtPoints::evaluate(const float*) const;
template const double* BasisAtPoints::evaluate(const double*) const;

}  // namespace hexfree::detail
