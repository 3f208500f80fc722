#pragma once

// The parallel steps that set-up is made of: loops, scans and selections on the context's instance. Each gives the
// same result in every run. Threads meet only in integer sums, minima and maxima, where order does not matter, or else
// in atomic_count and atomic_claim, whose callers sort or take a minimum afterwards.
// nvcc wants a KOKKOS_LAMBDA in a free function or a public member, and never inside another lambda or a constructor.
#include <cstdint>
#include <limits>
#include <type_traits>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

#ifdef KOKKOS_ENABLE_SERIAL
inline constexpr bool runs_on_one_thread = std::is_same_v<ExecutionSpace, Kokkos::Serial>;
#else
inline constexpr bool runs_on_one_thread = false;
#endif

// Atomics of set-up. Kokkos may lock the bus even on its Serial backend, which makes a pass several times slower.

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void atomic_lower(T* entry, std::type_identity_t<T> value) {
  if constexpr (runs_on_one_thread)
    *entry = value < *entry ? value : *entry;
  else
    Kokkos::atomic_fetch_min(entry, value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void atomic_raise(T* entry, std::type_identity_t<T> value) {
  if constexpr (runs_on_one_thread)
    *entry = value > *entry ? value : *entry;
  else
    Kokkos::atomic_fetch_max(entry, value);
}

/// Adds to the entry, and returns what it held before.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_count(T* entry, std::type_identity_t<T> step = 1) {
  if constexpr (runs_on_one_thread)
    return (*entry += step) - step;
  else
    return Kokkos::atomic_fetch_add(entry, step);
}

/// Stores the value if the entry holds `vacant`. Returns what it held before.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_claim(T* entry, std::type_identity_t<T> vacant, std::type_identity_t<T> value) {
  if constexpr (runs_on_one_thread) {
    const T before = *entry;
    if (before == vacant) *entry = value;
    return before;
  } else {
    return Kokkos::atomic_compare_exchange(entry, vacant, value);
  }
}

/// Queues body(i) for each i in [0, count).
template <class Body>
void for_each_index(const Context& context, const char* label, std::int64_t count, const Body& body) {
  if (count > 0) Kokkos::parallel_for(label, index_range(context.execution_space(), count), body);
}

template <class Body>
struct EntryLoop {
  Body body;
  int width;
  bool fits_32_bits;  // A GPU divides such numbers several times as fast.

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    if constexpr (runs_on_host) {
      for (int entry = 0; entry < width; ++entry) body(static_cast<LocalIndex>(item), entry);
    } else {
      const std::int64_t row = fits_32_bits ? static_cast<unsigned>(item) / static_cast<unsigned>(width) : item / width;
      body(static_cast<LocalIndex>(row), static_cast<int>(item - row * width));
    }
  }
};

/// Queues body(row, entry) for each entry of an array [rows][width]. A host thread takes whole rows, and neighbouring
/// GPU threads take neighbouring entries.
template <class Body>
void for_each_entry(const Context& context, const char* label, LocalIndex rows, int width, const Body& body) {
  const std::int64_t entries = std::int64_t{rows} * width;
  for_each_index(context, label, runs_on_host ? rows : entries, EntryLoop<Body>{body, width, entries >> 32 == 0});
}

template <class T, class Make>
struct Tabulation {
  Make make;
  T* out;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { out[i] = make(i); }
};

/// The array of make(0), make(1) and so on.
template <class T, class Make>
Buffer<T> tabulate(const Context& context, const char* label, std::int64_t count, const Make& make) {
  Buffer<T> result(context, label, count);
  for_each_index(context, label, count, Tabulation<T, Make>{make, result.data()});
  return result;
}

template <class T>
struct Constantly {
  T value;

  KOKKOS_FUNCTION T operator()(std::int64_t /*i*/) const { return value; }
};

template <class T>
void fill(const Context& context, const Buffer<T>& buffer, std::type_identity_t<T> value) {
  for_each_index(context, "hexfree::fill", buffer.size(), Tabulation<T, Constantly<T>>{{value}, buffer.data()});
}

template <class T>
Buffer<T> filled(const Context& context, const char* label, std::int64_t count, std::type_identity_t<T> value) {
  return tabulate<T>(context, label, count, Constantly<T>{value});
}

template <class T, class Term>
struct Summation {
  Term term;

  KOKKOS_FUNCTION void operator()(std::int64_t i, T& sum) const { sum += term(i); }
};

/// The sum of term(i) over [0, count), as a T. Waits for it.
template <class T = std::int64_t, class Term>
T sum_of(const Context& context, const char* label, std::int64_t count, const Term& term) {
  T sum = 0;
  if (count > 0)
    Kokkos::parallel_reduce(label, index_range(context.execution_space(), count), Summation<T, Term>{term}, sum);
  return sum;
}

template <class T, class Term>
struct Maximum {
  Term term;

  KOKKOS_FUNCTION void operator()(std::int64_t i, T& most) const {
    const T value = term(i);
    if (value > most) most = value;
  }
};

/// The greatest term(i) over [0, count), which is not empty. Waits for it.
template <class T, class Term>
T greatest(const Context& context, const char* label, std::int64_t count, const Term& term) {
  T most{};
  Kokkos::parallel_reduce(label, index_range(context.execution_space(), count), Maximum<T, Term>{term},
                          Kokkos::Max<T>(most));
  return most;
}

template <class Test>
struct FirstSearch {
  Test test;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    if (i < first && test(i)) first = i;
  }
};

/// The least i in [0, count) that passes the test, or `count`. Waits for it.
template <class Test>
std::int64_t first_where(const Context& context, const char* label, std::int64_t count, const Test& test) {
  std::int64_t first = count;
  if (count > 0)
    Kokkos::parallel_reduce(label, index_range(context.execution_space(), count), FirstSearch<Test>{test},
                            Kokkos::Min<std::int64_t>(first));
  return first < count ? first : count;
}

template <class Term, class Use>
struct PrefixSums {
  using value_type = std::int64_t;
  Term term;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool is_final) const {
    const std::int64_t own = term(i);
    if (is_final) use(i, sum, own);
    sum += own;
  }
};

/// Calls use(i, the sum of the terms before i, term(i)) for each i in [0, count). Waits, and returns the whole sum.
/// `use` may overwrite what term(i) has read, but nothing that another term reads.
template <class Term, class Use>
std::int64_t scan(const Context& context, const char* label, std::int64_t count, const Term& term, const Use& use) {
  std::int64_t total = 0;
  if (count > 0)
    Kokkos::parallel_scan(label, index_range(context.execution_space(), count), PrefixSums<Term, Use>{term, use},
                          total);
  return total;
}

template <class Offset>
struct CountsToStarts {
  Offset* entries;

  KOKKOS_FUNCTION Offset operator()(std::int64_t i) const { return entries[i]; }
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t before, std::int64_t /*own*/) const {
    entries[i] = static_cast<Offset>(before);
  }
};

/// Replaces each entry by the sum of those before it. Waits, and returns the sum of all.
template <class Offset>
std::int64_t counts_to_starts(const Context& context, const Buffer<Offset>& counts) {
  const CountsToStarts<Offset> step{counts.data()};
  return scan(context, "hexfree::counts_to_starts", counts.size(), step, step);
}

template <class Index>
struct ListPassed {
  Index* list;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t before, std::int64_t passed) const {
    if (passed != 0) list[before] = static_cast<Index>(i);
  }
};

/// The i in [0, count) for which test(i) is true, rising.
template <class Index = LocalIndex, class Test>
Buffer<Index> select(const Context& context, const char* label, std::int64_t count, const Test& test) {
  Buffer<Index> list(context, label, sum_of(context, label, count, test));
  if (!list.empty()) scan(context, label, count, test, ListPassed<Index>{list.data()});
  return list;
}

/// The first position in a rising array whose entry is not below the value, or `size`.
template <class T, class Size, class Value>
KOKKOS_FORCEINLINE_FUNCTION Size first_not_below(const T* array, Size size, const Value& value) {
  Size low = 0;
  while (low < size) {
    const Size middle = low + (size - low) / 2;
    if (array[middle] < value)
      low = middle + 1;
    else
      size = middle;
  }
  return low;
}

}  // namespace hexfree::detail
