#pragma once

#include <hexfree/fem/kernel/options.hpp>

namespace hexfree {

/// @addtogroup systems
/// @{

/// Describes one entry of Fields: the field's number of components, what the functor reads of the field, and what the
/// functor submits to it.
template <int component_count, Flags reads, Flags submits = reads>
struct Uses {
  static_assert(component_count >= 1, "hexfree: a field has at least 1 component");
  static_assert(((reads | submits) & reference_cell) == 0,
                "hexfree: a functor of several fields has no reference_cell");
  static constexpr int components = component_count;  ///< The number of values at each node.
  static constexpr Flags evaluate = reads;            ///< What the functor reads of this field.
  static constexpr Flags integrate = submits;         ///< What the functor submits to this field.
};

/// Lists the fields of a functor, with one Uses for each, in the order of the System. The functor takes a point for
/// each field:
///
///     struct Stokes {
///       using Fields = hexfree::Fields<hexfree::Uses<3, hexfree::gradients>, hexfree::Uses<1, hexfree::values>>;
///
///       template <class Velocity, class Pressure>
///       KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const;
///     };
template <class... EachUses>
struct Fields {};

/// @}

}  // namespace hexfree
