#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

template <class Term>
struct RealSummation {
  Term term;

  KOKKOS_FUNCTION void operator()(std::int64_t i, double& sum) const { sum += term(i); }
};

/// The sum of the numbers term(i) over [0, count). Waits for it.
template <class Term>
double real_sum_of(const Context& context, const char* label, std::int64_t count, const Term& term) {
  double sum = 0;
  if (count > 0)
    Kokkos::parallel_reduce(label, index_range(context.execution_space(), count), RealSummation<Term>{term}, sum);
  return sum;
}

/// Replaces each entry by its sum over all ranks. Collective.
inline void sum_over_ranks(const Communicator& comm, std::vector<double>& values) {
  constexpr std::size_t most = std::size_t{1} << 27;  // MPI counts in int.
  for (std::size_t first = 0; comm.size() > 1 && first < values.size(); first += most)
    MPI_Allreduce(MPI_IN_PLACE, &values[first], static_cast<int>(std::min(most, values.size() - first)), MPI_DOUBLE,
                  MPI_SUM, comm.get());
}

}  // namespace hexfree::detail
