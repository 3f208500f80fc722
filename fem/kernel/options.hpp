#pragma once

#include <hexfree/fem/element/quadrature.hpp>

namespace hexfree {

/// What a functor uses at a quadrature point. Join flags with `|`.
enum Flags : unsigned {
  nothing = 0,      ///< None of the others.
  values = 1,       ///< The field's value, and JxW.
  gradients = 2,    ///< The field's gradient, JxW and the inverse Jacobian.
  coordinates = 4,  ///< The point's position.
  /// Work on the reference cell: gradients are taken there, and only the quadrature weight multiplies what is
  /// submitted. The functor brings its own geometry factors.
  reference_cell = 8
};

/// Both sets of flags.
constexpr Flags operator|(Flags a, Flags b) { return static_cast<Flags>(static_cast<unsigned>(a) | b); }

/// Names the Gauss rule of n points per direction in a kernel's template arguments.
template <int n>
struct Gauss {
  static_assert(n >= 1, "hexfree: a Gauss rule has at least 1 point");
  static constexpr Quadrature quadrature = gauss(n);  ///< The rule.
};

/// Names the Gauss-Lobatto rule of n points per direction in a kernel's template arguments.
template <int n>
struct GaussLobatto {
  static_assert(n >= 2, "hexfree: a Gauss-Lobatto rule has at least 2 points");
  static constexpr Quadrature quadrature = gauss_lobatto(n);  ///< The rule.
};

/// How a kernel spreads a cell over threads.
enum class Threads {
  automatic,  ///< The faster for the cell's size.
  per_line,   ///< A thread for each line of points, and several cells to a team.
  per_cell    ///< A thread for each cell.
};

/// How cells add to the DoFs that they share. "The same bits" holds for one build, one model of processor, and the same
/// numbers of ranks and threads.
enum class Scatter {
  colored,  ///< Cells that share no DoF run together. Every run gives the same bits.
  atomic,   ///< All cells run together. Faster on a GPU, but the order of the sums varies.
  /// All cells write to an array of their own, which a second launch sums. Every run gives the same bits. It takes
  /// more memory than colors, but no cell waits for another, so it is the faster on small problems.
  two_pass
};

/// How the cells' shapes are kept.
enum class Geometry {
  automatic,  ///< The least that serves: a Jacobian, a polynomial of degree 1 or 2, or else data at every point.
  stored      ///< Data at every point.
};

/// The options of a MatrixFree.
struct MatrixFreeOptions {
  Quadrature quadrature = {};                      ///< Size 0 stands for degree + 1 points.
  Scatter scatter = Scatter::colored;              ///< See Scatter.
  Geometry geometry = Geometry::automatic;         ///< See Geometry.
  Flags needs = values | gradients | coordinates;  ///< Data at every point is kept for these flags only.
  bool overlap = true;  ///< Interior cells run while ghosts travel. That takes up to three times the launches.
};

}  // namespace hexfree
