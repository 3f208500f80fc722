#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <hexfree/fem/kernel/detail/data/point_binding.hpp>
#include <hexfree/fem/kernel/point.hpp>

namespace hexfree {
namespace detail {

/// How a value is cut into words. A struct is cut into the widest that its size allows.
template <class T>
struct PointValue {
  static constexpr bool is_real = false;
  using Word = std::conditional_t<sizeof(T) % 8 == 0, std::uint64_t,
                                  std::conditional_t<sizeof(T) % 4 == 0, std::uint32_t, unsigned char>>;
  static constexpr int words = sizeof(T) / sizeof(Word);

  /// What a kernel in the precision Number reads, and how its store holds the words.
  template <class Number>
  using In = T;
  template <class Number>
  using WordIn = Word;

  /// The value whose words lie `step` apart.
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION static T read(const Word* first, std::size_t step) {
    Word pieces[words];
    HEXFREE_UNROLL
    for (int k = 0; k < words; ++k) memcpy(pieces + k, first + k * step, sizeof(Word));
    T value;
    memcpy(static_cast<void*>(&value), pieces, sizeof(T));
    return value;
  }
  KOKKOS_FUNCTION static void write(const T& value, Word* first, std::size_t step) {
    Word pieces[words];
    memcpy(pieces, &value, sizeof(T));
    for (int k = 0; k < words; ++k) first[k * step] = pieces[k];
  }
};

template <Real T>
struct PointValue<T> {
  static constexpr bool is_real = true;
  using Word = T;
  static constexpr int words = 1;

  template <class Number>
  using In = Number;
  template <class Number>
  using WordIn = std::conditional_t<std::is_same_v<Number, float>, float, T>;

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION static Number read(const WordIn<Number>* first, std::size_t /*step*/) {
    return *first;
  }
  KOKKOS_FUNCTION static void write(T value, Word* first, std::size_t /*step*/) { *first = value; }
};

template <class T, int n>
struct PointValue<Tensor<T, n>> {
  using Entry = PointValue<T>;
  static constexpr bool is_real = Entry::is_real;
  using Word = typename Entry::Word;
  static constexpr int words = n * Entry::words;

  template <class Number>
  using In = Tensor<typename Entry::template In<Number>, n>;
  template <class Number>
  using WordIn = typename Entry::template WordIn<Number>;

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION static In<Number> read(const WordIn<Number>* first, std::size_t step) {
    In<Number> value;
    HEXFREE_UNROLL
    for (int k = 0; k < n; ++k) value[k] = Entry::template read<Number>(first + step * k * Entry::words, step);
    return value;
  }
  KOKKOS_FUNCTION static void write(const Tensor<T, n>& value, Word* first, std::size_t step) {
    for (int k = 0; k < n; ++k) Entry::write(value[k], first + step * k * Entry::words, step);
  }
};

template <class T>
constexpr PointFormat format_of() {
  return {PointValue<T>::words, sizeof(typename PointValue<T>::Word), PointValue<T>::is_real};
}

/// Sets one point of an array that has the format of T.
template <class T>
KOKKOS_FUNCTION void write_value(const T& value, const PointArray& array, unsigned place, int point) {
  using Value = PointValue<T>;
  Value::write(value, static_cast<typename Value::Word*>(array.first) + array.position(place, Value::words, 0, point),
               std::size_t(array.points) << array.block_shift);
}

}  // namespace detail

/// @addtogroup functions
/// @{

/// A value of type T at each quadrature point of a MatrixFree: a number, a Tensor or a trivially copyable struct.
/// make_point_data() makes one for the cells, and make_boundary_data() for some faces. A functor holds it by value, and
/// reads it as `data(q)`.
///
/// A PointData knows its mesh and its quadrature rule. If a functor's data has another mesh or rule, the function that
/// is given the functor throws Error. make_multigrid() transfers the data to each level. Copies share the values, which
/// never change.
template <class T>
class PointData {
  using Value = detail::PointValue<T>;
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>,
                "hexfree: a PointData holds numbers, Tensors or a trivially copyable struct of them");

 public:
  /// Makes an empty object, which must not be read.
  PointData() = default;

  /// The value at a point of a cell or of a boundary. Numbers and Tensors come in the point's precision.
  template <class Point, class Number = typename Point::Number>
  KOKKOS_FORCEINLINE_FUNCTION auto at(const Point& q) const -> typename Value::template In<Number> {
    const detail::PointArray& array = handle_.array;
#ifndef HEXFREE_ON_DEVICE
    if (array.first == nullptr)
      Kokkos::abort("hexfree: a functor reads a PointData that is empty or not held by value.");
#endif
    const auto& site = detail::Access::site(q);
    const unsigned place = site.place(handle_.cell_ids);
    const auto* words = static_cast<const typename Value::template WordIn<Number>*>(array.first);
    return Value::template read<Number>(words + array.position(place, Value::words, 0, site.point),
                                        std::size_t(array.points) << array.block_shift);
  }
  /// The value at a point, as at() gives it.
  template <class Point, class Number = typename Point::Number>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& q) const -> typename Value::template In<Number> {
    return at(q);
  }

  /// Whether this object has no data, as after default construction.
  bool empty() const { return !handle_.store(); }
  /// The quadrature rule that the data was made with. Its size is 0 if empty().
  Quadrature quadrature() const { return empty() ? Quadrature() : handle_.store()->rule; }
  /// The bytes of device memory on this rank, including any copy of the values that is kept for kernels in float.
  std::size_t memory_consumption() const {
    if (empty()) return 0;
    const detail::PointStore& store = *handle_.store();
    return store.bytes() + (store.last_copy ? store.last_copy->bytes() : 0);
  }

 private:
  friend struct detail::Access;

  explicit PointData(const detail::SharedStore& store) : handle_(store) {}

  const detail::SharedStore& internals() const { return handle_.store(); }

  detail::StoreHandle handle_;
};

/// @}

}  // namespace hexfree
