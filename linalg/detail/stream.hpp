#pragma once

// Kernels that pass once over vectors. A GPU reaches its bandwidth only with several loads in flight for each thread,
// so a work item loads a few entries of every input before it uses or stores any.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hexfree/core/detail/buffer.hpp>

namespace hexfree::detail {

/// `count` sums, as the value of a reduction.
template <int count>
struct Sums {
  double value[count] = {};

  KOKKOS_FUNCTION void join(const Sums& other) {
    for (int k = 0; k < count; ++k) value[k] += other.value[k];
  }
};

/// The entries of the input arrays that each work item handles.
template <class T, std::size_t arrays>
struct StreamInputs {
  static constexpr int depth = 4;
  /// Neighbouring work items take neighbouring entries on a GPU, where loads coalesce.
  static constexpr int stride = runs_on_host ? 1 : 128;

  const T* array[arrays > 0 ? arrays : 1];
  LocalIndex size;
  bool from_the_end = false;

  /// For a kernel next to a forward one: the later starts on the entries that are still in a GPU's cache.
  StreamInputs backward() const {
    StreamInputs reversed = *this;
    reversed.from_the_end = !runs_on_host;
    return reversed;
  }

  KOKKOS_FUNCTION std::int64_t items() const {
    return (std::int64_t{size} + depth * stride - 1) / (depth * stride) * stride;
  }

  /// Calls use(i, array[0][i], array[1][i], ...) for each entry i of the item.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::int64_t item, const Use& use) const {
    visit(static_cast<unsigned>(item), use, std::make_index_sequence<arrays>());
  }

  /// The same for the items of one worker of a reduction.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void visit_share(std::int64_t worker, std::int64_t workers, const Use& use) const {
    for (std::int64_t item = worker; item < items(); item += workers) visit(item, use);
  }

  template <class Use, std::size_t... a>
  KOKKOS_FORCEINLINE_FUNCTION void visit(unsigned item, const Use& use, std::index_sequence<a...>) const {
    const unsigned chunk =
        !runs_on_host && from_the_end ? (size - 1U) / (depth * stride) - item / stride : item / stride;
    const auto first = static_cast<LocalIndex>(chunk * (depth * stride) + item % stride);
    if (first + (depth - 1) * stride < size) {
      [[maybe_unused]] T loaded[arrays > 0 ? arrays : 1][depth];
      for (int k = 0; k < depth; ++k) ((loaded[a][k] = array[a][first + k * stride]), ...);
      for (int k = 0; k < depth; ++k) use(first + k * stride, loaded[a][k]...);
    } else {
      for (LocalIndex i = first; i < size; i += stride) use(i, array[a][i]...);
    }
  }
};

/// The first `size` entries of the arrays, which a kernel may also write.
template <class T, class... More>
StreamInputs<T, 1 + sizeof...(More)> inputs(LocalIndex size, const T* first, const More*... more) {
  return {{first, more...}, size};
}

/// `size` entries of a kernel that only writes.
inline StreamInputs<char, 0> inputs(LocalIndex size) { return {{nullptr}, size}; }

template <class Inputs, class Body>
struct StreamKernel {
  Inputs inputs;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const { inputs.visit(item, body); }
};

/// The workers of a reduction, which take the items in turn. Kokkos would give each block of a GPU one long run of
/// them, and memory serves so many streams more slowly than one.
template <class Inputs>
std::int64_t reduction_workers(const Context& context, const Inputs& inputs) {
  if (runs_on_host) return inputs.items();
  return std::min<std::int64_t>(inputs.items(), context.execution_space().concurrency() / 2);
}

template <class Value, class Inputs, class Body>
struct StreamReduction : Reduction<Value> {
  Inputs inputs;
  Body body;
  std::int64_t workers;

  KOKKOS_FUNCTION void operator()(std::int64_t worker, Value& total) const {
    Value part;  // Apart from the total, so that a CPU overlaps the sums of successive items.
    inputs.visit_share(worker, workers, [&](LocalIndex i, auto... values) { part.join(body(i, values...)); });
    total.join(part);
  }
};

/// Queues body(i, values...) for each entry.
template <class Inputs, class Body>
void stream(const Context& context, const char* label, const Inputs& inputs, const Body& body) {
  if (inputs.size == 0) return;
  Kokkos::parallel_for(label, index_range(context.execution_space(), inputs.items()),
                       StreamKernel<Inputs, Body>{inputs, body});
}

/// Joins body(i, values...) over this rank's entries, and waits for the result.
template <class Value, class Inputs, class Body>
Value stream_reduce(const Context& context, const char* label, const Inputs& inputs, const Body& body) {
  Value result;
  if (inputs.size == 0) return result;
  const std::int64_t workers = reduction_workers(context, inputs);
  Kokkos::parallel_reduce(label, index_range(context.execution_space(), workers),
                          StreamReduction<Value, Inputs, Body>{{}, inputs, body, workers}, result);
  return result;
}

/// The sums of body(i, values...) over the entries of all ranks. Collective.
template <int count, class Inputs, class Body>
Sums<count> stream_sum(const Context& context, const char* label, const Inputs& inputs, const Body& body) {
  auto sums = stream_reduce<Sums<count>>(context, label, inputs, body);
  if (context.ranks() > 1)
    MPI_Allreduce(MPI_IN_PLACE, sums.value, count, MPI_DOUBLE, MPI_SUM, context.communicator().get());
  return sums;
}

}  // namespace hexfree::detail
