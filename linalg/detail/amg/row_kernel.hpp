#pragma once

// The one kernel of the algebraic V-cycle. Its levels are small, so a launch costs more than the work: each takes a
// sparse product together with the vector update that follows it.

#include <hexfree/core/detail/sparse_rows.hpp>
#include <hexfree/linalg/detail/amg/row_lanes.hpp>

namespace hexfree::detail {

/// out_i = of_u u_i + of_v v_i + d_i (of_b b_i + of_sum sum_j M_ij e_j x_j).
/// A missing u, v or b counts as 0, and a missing d or e as 1. `out` may be any array but x.
/// With a d, a row of M that holds at most its diagonal is solved exactly: out_i = d_i b_i.
template <class Number>
struct RowUpdate {
  Number* out;
  const Number* x;
  Number of_sum = 1;
  const Number* b = nullptr;
  Number of_b = 0;
  const Number* d = nullptr;
  const Number* e = nullptr;
  const Number* u = nullptr;
  Number of_u = 0;
  const Number* v = nullptr;
  Number of_v = 0;
};

template <class Number>
struct RowKernel {
  RowPointers<Number> matrix;
  RowUpdate<Number> update;

  KOKKOS_FUNCTION void operator()(const RowTeam& team, LocalIndex i) const {
    const int begin = matrix.starts[i];
    const int length = matrix.starts[i + 1] - begin;
    Number sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, length),
        [&](int k, Number& part) {
          const LocalIndex j = matrix.columns[begin + k];
          part += matrix.weights[begin + k] * (update.e ? update.e[j] * update.x[j] : update.x[j]);
        },
        sum);
    Kokkos::single(Kokkos::PerThread(team), [&] { update.out[i] = result(i, sum, length); });
  }

  KOKKOS_FUNCTION Number result(LocalIndex i, Number sum, int length) const {
    if (update.d && length <= 1) return update.d[i] * update.b[i];
    Number total = update.of_sum * sum;
    if (update.b) total += update.of_b * update.b[i];
    if (update.d) total *= update.d[i];
    if (update.u) total += update.of_u * update.u[i];
    if (update.v) total += update.of_v * update.v[i];
    return total;
  }
};

/// A matrix of the hierarchy.
template <class Number>
class LevelMatrix {
 public:
  LevelMatrix() = default;

  /// Shares the arrays, but for weights that change their precision.
  LevelMatrix(const Context& context, const SparseRows<double>& matrix)
      : matrix_(converted<Number>(context, matrix)), lanes_(lanes_for(matrix.size(), matrix.columns.size())) {}

  LocalIndex rows() const { return matrix_.size(); }
  std::size_t bytes() const { return matrix_.bytes(); }

  void run(const Context& context, const char* label, const RowUpdate<Number>& update) const {
    for_each_row(context, label, rows(), lanes_, RowKernel<Number>{matrix_.pointers(), update});
  }

 private:
  SparseRows<Number> matrix_;
  int lanes_ = 1;
};

}  // namespace hexfree::detail
