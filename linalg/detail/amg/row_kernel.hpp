#pragma once

// The one kernel of the algebraic V-cycle. Its levels are small, so a launch costs more than the work: each takes a
// sparse product together with the vector update that follows it.

#include <limits>
#include <vector>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/linalg/detail/amg/host_matrix.hpp>

namespace hexfree::detail {

/// out_i = of_u u_i + of_v v_i + d_i (of_b b_i + of_sum sum_j M_ij e_j x_j).
/// A missing u, v or b counts as 0, and a missing d or e as 1. `out` may be any array but x.
/// With a d, a row of M that has no entry is solved exactly: out_i = d_i b_i.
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
  using Policy = Kokkos::TeamPolicy<ExecutionSpace>;

  const int* start;
  const LocalIndex* column;
  const Number* value;
  LocalIndex rows;
  int rows_per_team;
  RowUpdate<Number> update;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    const LocalIndex first = team.league_rank() * rows_per_team;
    const LocalIndex count = rows - first < rows_per_team ? rows - first : rows_per_team;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](LocalIndex offset) {
      const LocalIndex i = first + offset;
      const int begin = start[i];
      const int length = start[i + 1] - begin;
      Number sum = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, length),
          [&](int k, Number& part) {
            const LocalIndex j = column[begin + k];
            part += value[begin + k] * (update.e ? update.e[j] * update.x[j] : update.x[j]);
          },
          sum);
      Kokkos::single(Kokkos::PerThread(team), [&] { update.out[i] = result(i, sum, length); });
    });
  }

  KOKKOS_FUNCTION Number result(LocalIndex i, Number sum, int length) const {
    if (update.d && length == 0) return update.d[i] * update.b[i];
    Number total = update.of_sum * sum;
    if (update.b) total += update.of_b * update.b[i];
    if (update.d) total *= update.d[i];
    if (update.u) total += update.of_u * update.u[i];
    if (update.v) total += update.of_v * update.v[i];
    return total;
  }
};

template <class To, class From>
Buffer<To> converted_to_device(const Context& context, const char* label, const std::vector<From>& values) {
  return to_device(context, label, std::vector<To>(values.begin(), values.end()));
}

/// A matrix of the hierarchy, on the device.
template <class Number>
class LevelMatrix {
 public:
  LevelMatrix() = default;

  LevelMatrix(const Context& context, const HostMatrix& matrix) : rows_(matrix.rows()) {
    if (matrix.starts.back() > std::numeric_limits<int>::max())
      throw Error("AlgebraicMultigrid", "a level has ", matrix.starts.back(),
                  " entries, too many for one rank. Start from a coarser mesh.");
    starts_ = converted_to_device<int>(context, "hexfree::AlgebraicMultigrid::starts", matrix.starts);
    columns_ = to_device(context, "hexfree::AlgebraicMultigrid::columns", matrix.columns);
    values_ = converted_to_device<Number>(context, "hexfree::AlgebraicMultigrid::values", matrix.values);
    // Lanes share a row until each has about four entries, or fewer while the rows alone cannot fill a GPU.
    constexpr std::int64_t threads_of_a_gpu = 1 << 16;
    while (!runs_on_host && lanes_ < 32) {
      const std::int64_t threads = std::int64_t{rows_} * lanes_;
      if (matrix.starts.back() <= (threads < threads_of_a_gpu ? 1 : 4) * threads) break;
      lanes_ *= 2;
    }
  }

  LocalIndex rows() const { return rows_; }
  std::size_t bytes() const { return starts_.bytes() + columns_.bytes() + values_.bytes(); }

  void run(const Context& context, const char* label, const RowUpdate<Number>& update) const {
    if (rows_ == 0) return;
    const int team_size = runs_on_host ? 1 : 128 / lanes_;
    const int rows_per_team = runs_on_host ? 64 : team_size;
    const typename RowKernel<Number>::Policy policy(context.execution_space(),
                                                    (rows_ + rows_per_team - 1) / rows_per_team, team_size, lanes_);
    Kokkos::parallel_for(
        label, policy,
        RowKernel<Number>{starts_.data(), columns_.data(), values_.data(), rows_, rows_per_team, update});
  }

 private:
  LocalIndex rows_ = 0;
  int lanes_ = 1;
  Buffer<int> starts_;
  Buffer<LocalIndex> columns_;
  Buffer<Number> values_;
};

}  // namespace hexfree::detail
