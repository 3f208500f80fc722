#pragma once

#include <hexfree/fem/kernel/options.hpp>

namespace hexfree {

/// One field of a functor of several: its components, what the functor reads of it, and what it submits to it.
template <int component_count, Flags reads, Flags submits = reads>
struct Uses {
  static_assert(component_count >= 1, "hexfree: a field has at least 1 component");
  static_assert(((reads | submits) & reference_cell) == 0,
                "hexfree: a functor of several fields has no reference_cell");
  static constexpr int components = component_count;  ///< The number of values at each node.
  static constexpr Flags evaluate = reads;            ///< What the functor reads.
  static constexpr Flags integrate = submits;         ///< What it submits.
};

/// The fields of a functor, in the order of its System. The functor takes a point for each:
///
///     struct Stokes {
///       using Fields = hexfree::Fields<hexfree::Uses<3, hexfree::gradients>, hexfree::Uses<1, hexfree::values>>;
///
///       template <class Velocity, class Pressure>
///       KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const;
///     };
template <class... EachUses>
struct Fields {};

}  // namespace hexfree
