#include <hexfree/linalg/detail/amg/modes.hpp>

#include <cmath>
#include <cstdint>

namespace hexfree::detail {
namespace {

constexpr const char* modes_label = "hexfree::AlgebraicMultigrid::modes";

/// Factors the modes on each aggregate as Q R, by Gram-Schmidt. Q takes their place.
struct FactorModes {
  ModePointers basis;
  RowPointers<double> members;
  double* factors;    // R, as [aggregate][row][mode]. Its diagonal is zero for a mode that depends on earlier ones.
  LocalIndex* ranks;  // The independent modes of each aggregate.

  KOKKOS_FUNCTION void operator()(LocalIndex aggregate) const {
    double* factor = factors + std::int64_t{aggregate} * basis.count * basis.count;
    for (int k = 0; k < basis.count * basis.count; ++k) factor[k] = 0;
    LocalIndex rank = 0;
    for (int mode = 0; mode < basis.count; ++mode) rank += orthonormalize(aggregate, mode, factor) ? 1 : 0;
    ranks[aggregate] = rank;
  }

  KOKKOS_FUNCTION double dot(LocalIndex aggregate, int a, int b) const {
    double sum = 0;
    for (LocalIndex k = members.starts[aggregate]; k < members.starts[aggregate + 1]; ++k)
      sum += basis.at(members.columns[k])[a] * basis.at(members.columns[k])[b];
    return sum;
  }

  /// Returns whether more than rounding is left of the mode. If not, it becomes zero.
  KOKKOS_FUNCTION bool orthonormalize(LocalIndex aggregate, int mode, double* factor) const {
    const LocalIndex* rows = members.columns + members.starts[aggregate];
    const LocalIndex size = members.length(aggregate);
    const double given_norm = std::sqrt(dot(aggregate, mode, mode));
    for (int pass = 0; pass < 2; ++pass) {
      for (int other = 0; other < mode; ++other) {
        const double part = dot(aggregate, mode, other);
        if (part == 0) continue;
        factor[other * basis.count + mode] += part;
        for (LocalIndex k = 0; k < size; ++k) basis.at(rows[k])[mode] -= part * basis.at(rows[k])[other];
      }
    }
    const double norm = std::sqrt(dot(aggregate, mode, mode));
    const bool independent = norm > 1e-10 * given_norm;
    const double scale = independent ? 1 / norm : 0;
    for (LocalIndex k = 0; k < size; ++k) basis.at(rows[k])[mode] *= scale;
    factor[mode * basis.count + mode] = independent ? norm : 0;
    return independent;
  }
};

}  // namespace

Modes fine_modes(const Context& context, LocalIndex rows, int components, const std::vector<Buffer<double>>& more) {
  Modes modes{components, components + static_cast<int>(more.size())};
  modes.values = Buffer<double>(context, modes_label, std::size_t(rows) * modes.count);
  modes.node = tabulate<LocalIndex>(
      context, modes_label, rows, KOKKOS_LAMBDA(LocalIndex i) { return i / components; });
  modes.node_starts = tabulate<LocalIndex>(
      context, modes_label, rows / components + 1, KOKKOS_LAMBDA(LocalIndex node) { return node * components; });
  const ModePointers fine = modes.pointers();
  for (int mode = 0; mode < modes.count; ++mode) {
    const double* given = mode < components ? nullptr : more[mode - components].data();
    for_each_index(
        context, modes_label, rows, KOKKOS_LAMBDA(LocalIndex i) {
          fine.at(i)[mode] = given != nullptr ? given[i] : static_cast<double>(i % components == mode);
        });
  }
  return modes;
}

Tentative tentative_prolongation(const Context& context, const Buffer<LocalIndex>& aggregate_of_row,
                                 LocalIndex aggregates, const Modes& modes) {
  constexpr const char* label = "hexfree::AlgebraicMultigrid::tentative_prolongation";
  const Region region(label);
  const int count = modes.count;
  const ModePointers basis = modes.pointers();
  const SparseRows<double> members = members_of(context, aggregate_of_row, aggregates);
  const Buffer<double> factor_buffer(context, label, std::size_t(aggregates) * count * count);
  double* factors = factor_buffer.data();
  Tentative result{{}, {modes.components, count}, {}};
  result.coarse.node_starts = filled<LocalIndex>(context, modes_label, aggregates + 1, 0);
  for_each_index(context, label, aggregates,
                 FactorModes{basis, members.pointers(), factors, result.coarse.node_starts.data()});

  // The rows of R that do not vanish are the coarse level's modes.
  const std::int64_t coarse_rows = counts_to_starts(context, result.coarse.node_starts);
  result.coarse.values = Buffer<double>(context, modes_label, coarse_rows * count);
  result.coarse.node = Buffer<LocalIndex>(context, modes_label, coarse_rows);
  result.mode_of_row = Buffer<int>(context, label, coarse_rows);
  const ModePointers coarse = result.coarse.pointers();
  LocalIndex* node = result.coarse.node.data();
  int* mode_of_row = result.mode_of_row.data();
  for_each_index(
      context, label, aggregates, KOKKOS_LAMBDA(LocalIndex aggregate) {
        LocalIndex row = coarse.node_starts[aggregate];
        for (int mode = 0; mode < count; ++mode) {
          const double* factor = factors + (std::int64_t{aggregate} * count + mode) * count;
          if (factor[mode] == 0) continue;
          for (int k = 0; k < count; ++k) coarse.at(row)[k] = factor[k];
          node[row] = aggregate;
          mode_of_row[row++] = mode;
        }
      });

  const LocalIndex* aggregate_of = aggregate_of_row.data();
  result.prolongation = build_rows<double>(
      context, label, aggregate_of_row.size(), true, KOKKOS_LAMBDA(LocalIndex i, RowWriter<double> & write) {
        const LocalIndex own = aggregate_of[i];
        if (own == no_index) return;
        for (LocalIndex column = coarse.node_starts[own]; column < coarse.node_starts[own + 1]; ++column) {
          const double weight = basis.at(i)[mode_of_row[column]];
          if (weight != 0) write(column, weight);
        }
      });
  return result;
}

}  // namespace hexfree::detail
