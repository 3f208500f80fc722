#pragma once

// This folder runs several fields in one cell kernel. At a point they are joined to one field that has all their
// components, in their order. So all that works point by point takes a system as it takes a single field.
#include <algorithm>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/portable.hpp>
#include <hexfree/fem/kernel/field_uses.hpp>

namespace hexfree::detail {

/// Bit c stands for component c. All bits stand for all components, however many there are.
using ComponentSet = std::uint64_t;
inline constexpr ComponentSet all_components = ~ComponentSet{0};

HEXFREE_PORTABLE constexpr bool holds_component(ComponentSet set, int c) {
  return set == all_components || (c < 64 && (set >> c & 1) != 0);
}

/// How many of the set lie below component c.
HEXFREE_PORTABLE constexpr int count_below(ComponentSet set, int c) {
  int count = 0;
  for (int k = 0; k < c; ++k) count += holds_component(set, k) ? 1 : 0;
  return count;
}

/// The fields of a functor, and for a cell kernel their degrees.
template <class FieldList, int... degrees>
struct SystemLayout;

template <class... EachUses, int... degrees>
struct SystemLayout<Fields<EachUses...>, degrees...> {
  static constexpr int count = sizeof...(EachUses);
  static constexpr int components = (EachUses::components + ...);
  static_assert(components < 64, "hexfree: the fields of a system have at most 63 components in all");
  static constexpr Flags evaluate = (EachUses::evaluate | ...);
  static constexpr Flags integrate = (EachUses::integrate | ...);
  static constexpr int highest_degree = std::max({0, degrees...});
  using Indices = std::make_integer_sequence<int, count>;
  using Transposed =
      SystemLayout<Fields<Uses<EachUses::components, EachUses::integrate, EachUses::evaluate>...>, degrees...>;

  template <int field>
  using UsesOf = std::tuple_element_t<field, std::tuple<EachUses...>>;
  template <int field>
  static constexpr int degree_of = std::get<field>(std::tuple(degrees...));

  static constexpr int components_before(int field) {
    int sum = 0;
    int k = 0;
    ((sum += k++ < field ? EachUses::components : 0), ...);
    return sum;
  }
  template <int field>
  static constexpr int first_component = components_before(field);

  /// The components of the fields that have the flag among those that are read, or else submitted.
  static constexpr ComponentSet components_with(Flags flag, bool read) {
    ComponentSet set = 0;
    int first = 0;
    ((set |= ((read ? EachUses::evaluate : EachUses::integrate) & flag) != 0
                 ? ((ComponentSet{1} << EachUses::components) - 1) << first
                 : 0,
      first += EachUses::components),
     ...);
    return set;
  }

  static std::vector<int> components_of_fields() { return {EachUses::components...}; }
  static std::vector<int> degrees_of_fields() { return {degrees...}; }
};

/// The SystemLayout of a joined functor, or void. Each wrapper of functors passes it on.
template <class Functor>
struct LayoutOfFunctor {
  using Type = void;
};
template <class Functor>
using LayoutOf = typename LayoutOfFunctor<Functor>::Type;
template <class Functor>
inline constexpr bool is_joined = !std::is_void_v<LayoutOf<Functor>>;

template <class T>
inline constexpr bool is_field_list = false;
template <class First, class... Others>
inline constexpr bool is_field_list<Fields<First, Others...>> = true;

/// Whether a user's functor is one of several fields.
template <class Functor>
concept DeclaresFields = is_field_list<typename Functor::Fields>;

}  // namespace hexfree::detail
