#pragma once

#include <hexfree/fem/element/quadrature.hpp>

namespace hexfree {

/// @addtogroup operators
/// @{

/// What a functor uses at a quadrature point. Join flags with `|`.
enum Flags : unsigned {
  nothing = 0,      ///< No flag.
  values = 1,       ///< The field's value, and JxW.
  gradients = 2,    ///< The field's gradient, JxW and the inverse Jacobian.
  coordinates = 4,  ///< The point's position.
  /// Work on the reference cell: gradients are taken there, and only the quadrature weight multiplies what is
  /// submitted. The functor brings its own geometry factors.
  reference_cell = 8
};

/// The union of two sets of flags.
constexpr Flags operator|(Flags a, Flags b) { return static_cast<Flags>(static_cast<unsigned>(a) | b); }

/// Names the Gauss quadrature rule of n points per direction in a kernel's template arguments.
template <int n>
struct Gauss {
  static_assert(n >= 1, "hexfree: a Gauss rule has at least 1 point");
  static constexpr Quadrature quadrature = gauss(n);  ///< The quadrature rule as a value.
};

/// Names the Gauss-Lobatto quadrature rule of n points per direction in a kernel's template arguments.
template <int n>
struct GaussLobatto {
  static_assert(n >= 2, "hexfree: a Gauss-Lobatto rule has at least 2 points");
  static constexpr Quadrature quadrature = gauss_lobatto(n);  ///< The quadrature rule as a value.
};

/// How a kernel spreads a cell over threads.
enum class Threads {
  automatic,  ///< `per_cell` where a cell is small enough for one thread, and else `per_line`.
  per_line,   ///< A thread for each line of points, and several cells to a team.
  per_cell    ///< A thread for each cell.
};

/// How cells add their results to the DoFs that they share. "The same bits" holds for one build, one model of
/// processor, and the same numbers of ranks and threads.
enum class Scatter {
  colored,  ///< Cells that share no DoF are computed together. Every run gives the same bits.
  atomic,   ///< All cells add at once, with atomics. Faster on a GPU, but the order of the sums varies.
  /// Each cell writes to its own part of a buffer, which a second launch sums. Every run gives the same bits. This
  /// takes more memory than `colored`, but no cell waits for another, so it is faster on small problems.
  two_pass
};

/// How a MatrixFree stores the geometry of its cells.
enum class Geometry {
  /// The smallest form that represents a cell: one Jacobian, a polynomial of degree 1 or 2, or else data at every
  /// quadrature point. If few cells have some form, they may take a larger one, which saves a launch.
  automatic,
  stored  ///< Data at every quadrature point.
};

/// The options of a MatrixFree.
struct MatrixFreeOptions {
  Quadrature quadrature = {};               ///< The quadrature rule. Size 0 stands for degree + 1 points.
  Scatter scatter = Scatter::colored;       ///< How cells add to the DoFs that they share.
  Geometry geometry = Geometry::automatic;  ///< How the cells' geometry is stored.
  /// Where geometry is stored at every quadrature point, only the part that these flags need is stored.
  Flags needs = values | gradients | coordinates;
  /// Whether interior cells are computed while ghosts are exchanged. That takes up to three times the launches.
  bool overlap = true;
};

/// @}

}  // namespace hexfree
