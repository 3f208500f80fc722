#include <hexfree/linalg/detail/amg/hierarchy.hpp>

#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <utility>

#include <hexfree/linalg/detail/amg/dense_inverse.hpp>
#include <hexfree/linalg/detail/amg/prolongation.hpp>
#include <hexfree/linalg/detail/amg/row_kernel.hpp>
#include <hexfree/linalg/detail/lanczos.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* check_label = "hexfree::AlgebraicMultigrid::check";

KOKKOS_INLINE_FUNCTION bool is_finite(double value) { return std::fabs(value) <= DBL_MAX; }

void check_near_null_space(const Context& context, const std::vector<Buffer<double>>& vectors) {
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    const double* values = vectors[k].data();
    const auto size = static_cast<std::int64_t>(vectors[k].size());
    const std::int64_t bad = first_where(
        context, check_label, size, KOKKOS_LAMBDA(std::int64_t i) { return !is_finite(values[i]); });
    if (bad < size)
      throw Error("AlgebraicMultigrid", "entry ", bad, " of near_null_space[", k, "] is ",
                  to_host(context, values + bad, 1)[0], ".");
  }
}

void check_entries(const Context& context, const SparseRows<double>& matrix, bool singular) {
  const RowPointers<double> rows = matrix.pointers();
  const std::int64_t bad = first_where(
      context, check_label, matrix.size(), KOKKOS_LAMBDA(LocalIndex i) {
        for (LocalIndex k = rows.starts[i]; k < rows.starts[i + 1]; ++k)
          if (!is_finite(rows.weights[k])) return true;
        return entry_at(rows, i, i) <= 0 && !(singular && rows.length(i) == 0);
      });
  if (bad == matrix.size()) return;
  const auto places = to_host(context, rows.starts + bad, 2);
  const auto columns = to_host(context, rows.columns + places[0], places[1] - places[0]);
  const auto values = to_host(context, rows.weights + places[0], places[1] - places[0]);
  double diagonal = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!is_finite(values[k]))
      throw Error("AlgebraicMultigrid", "the entry (", bad, ", ", columns[k], ") is ", values[k],
                  ", which is not finite.");
    if (columns[k] == bad) diagonal = values[k];
  }
  throw Error("AlgebraicMultigrid", "the entry (", bad, ", ", bad, ") is ", diagonal,
              ", but the matrix must be positive definite.");
}

Buffer<LocalIndex> coupled_rows(const Context& context, const SparseRows<double>& matrix) {
  const RowPointers<double> rows = matrix.pointers();
  return select(
      context, "hexfree::AlgebraicMultigrid::coupled_rows", matrix.size(),
      KOKKOS_LAMBDA(LocalIndex i) { return rows.length(i) > 1; });
}

Buffer<double> inverse_diagonal_of(const Context& context, const SparseRows<double>& matrix) {
  const RowPointers<double> rows = matrix.pointers();
  return tabulate<double>(
      context, "hexfree::AlgebraicMultigrid::diagonal", matrix.size(), KOKKOS_LAMBDA(LocalIndex i) {
        const double diagonal = entry_at(rows, i, i);
        return diagonal > 0 ? 1 / diagonal : 0;
      });
}

/// A Lanczos estimate with a margin.
double eigenvalue_bound(const Context& context, const SparseRows<double>& matrix,
                        const Buffer<double>& inverse_diagonal) {
  constexpr const char* label = "hexfree::AlgebraicMultigrid::eigenvalue_bound";
  constexpr int iterations = 15;
  const Region region(label);
  const LevelMatrix<double> A(context, matrix);
  const std::size_t size = matrix.size();
  const Buffer<double> work(context, label, 3 * size);
  const std::array<double*, 2> basis{work.data(), work.data() + size};
  double* product = work.data() + 2 * size;
  const auto apply = [&](int which) { A.run(context, label, {.out = product, .x = basis[which]}); };
  const LanczosProblem<double> problem{.size = matrix.size(),
                                       .inverse_diagonal = inverse_diagonal.data(),
                                       .basis = basis,
                                       .product = product,
                                       .apply = apply};
  return lanczos_margin * largest_ritz_value(context, problem, iterations);
}

/// R A P. An aggregate that covers a whole floating body has rows of mere rounding, which are emptied.
SparseRows<double> coarse_matrix(const Context& context, const AggregationLevel& level, bool singular,
                                 bool& drops_modes) {
  constexpr const char* label = "hexfree::AlgebraicMultigrid::coarse_matrix";
  const LocalIndex size = level.restriction.size();
  const SparseRows<double> whole =
      sparse_product(context, level.restriction, sparse_product(context, level.matrix, level.prolongation, size), size);
  const RowPointers<double> product = whole.pointers();
  const RowPointers<double> restriction = level.restriction.pointers();
  const double* inverse_diagonal = level.inverse_diagonal.data();
  // Each coarse row's energy, as a share of the energy that the fine diagonal gives it.
  const Buffer<double> shares = tabulate<double>(
      context, label, size, KOKKOS_LAMBDA(LocalIndex i) {
        double scale = 0;
        for (LocalIndex k = restriction.starts[i]; k < restriction.starts[i + 1]; ++k)
          scale += restriction.weights[k] * restriction.weights[k] / inverse_diagonal[restriction.columns[k]];
        return scale > 0 ? entry_at(product, i, i) / scale : 0;
      });
  const double* share = shares.data();
  const auto is_negative = KOKKOS_LAMBDA(std::int64_t i) { return share[i] < -null_energy; };
  if (first_where(context, label, size, is_negative) < size)
    throw Error("AlgebraicMultigrid", "the matrix is indefinite, but it must be positive definite.");
  const double null_share = singular ? null_energy : DBL_EPSILON;
  const auto is_faint = KOKKOS_LAMBDA(std::int64_t i) { return share[i] > DBL_EPSILON && share[i] <= null_share; };
  drops_modes = drops_modes || first_where(context, label, size, is_faint) < size;
  return build_rows<double>(
      context, label, size, true, KOKKOS_LAMBDA(LocalIndex i, RowWriter<double> & write) {
        if (share[i] <= null_share) return;
        for (LocalIndex k = product.starts[i]; k < product.starts[i + 1]; ++k)
          if (product.weights[k] != 0 && !(share[product.columns[k]] <= null_share))
            write(product.columns[k], product.weights[k]);
      });
}

}  // namespace

AggregationHierarchy build_hierarchy(const Context& context, SparseRows<double> matrix,
                                     const std::vector<Buffer<double>>& near_null_space,
                                     const AlgebraicMultigridOptions& options) {
  {
    const Region region(check_label);
    check_near_null_space(context, near_null_space);
    check_entries(context, matrix, options.singular);
  }
  AggregationHierarchy hierarchy;
  Modes modes;
  Buffer<LocalIndex> coupled = coupled_rows(context, matrix);
  while (std::cmp_greater(coupled.size(), options.dense_rows)) {
    if (hierarchy.levels.empty()) modes = fine_modes(context, matrix.size(), options.components, near_null_space);
    AggregationLevel& level = hierarchy.levels.emplace_back();
    level.matrix = matrix;
    level.inverse_diagonal = inverse_diagonal_of(context, matrix);
    level.eigenvalue_bound = eigenvalue_bound(context, matrix, level.inverse_diagonal);
    const Coarsening coarsening =
        aggregate_and_smooth(context, matrix, level.inverse_diagonal, level.eigenvalue_bound, modes);
    level.prolongation = coarsening.prolongation;
    modes = coarsening.modes;

    const Region region("hexfree::AlgebraicMultigrid::galerkin_product");
    level.restriction =
        transposed(context, level.prolongation, static_cast<LocalIndex>(modes.node.size()), EmptyRows::keep);
    matrix = coarse_matrix(context, level, options.singular, hierarchy.drops_modes);
    coupled = coupled_rows(context, matrix);
  }
  hierarchy.inverse = dense_inverse(context, matrix, coupled, options.singular, hierarchy.drops_modes);
  return hierarchy;
}

}  // namespace hexfree::detail
