#pragma once

#include <hexfree/fem/kernel/detail/cell/dof_access.hpp>
#include <hexfree/fem/kernel/detail/cell/point_loop.hpp>
#include <hexfree/fem/kernel/detail/cell/sweeps.hpp>

namespace hexfree {

/// @addtogroup operators
/// @{

/// Gathers, evaluates, integrates and scatters one field, on the cells that a CellFunctor is given.
///
/// Call the steps in this order, each at most once: read_dof_values(), evaluate(), apply_quad_point_operations(),
/// integrate(), distribute_local_to_global(). A functor that only integrates leaves out the first two, and one that
/// only reads leaves out the last two. All threads of a team must make the same calls. The functor's flags `evaluate`
/// and `integrate` say what the steps compute.
template <class Cell>
class FEEvaluation {
  using Shape = typename Cell::Shape;

 public:
  using Number = typename Shape::Number;                  ///< The precision: float or double.
  using Point = typename detail::PointLoop<Cell>::Point;  ///< The QuadraturePoint that operations get.

  /// Makes the evaluator of field 0. `cell` is the first argument of the CellFunctor.
  KOKKOS_FORCEINLINE_FUNCTION explicit FEEvaluation(const Cell& cell) : FEEvaluation(cell, 0) {}

  /// The evaluator of the field with this index, from 1. The functor must declare `static constexpr int fields`, with a
  /// value above the index.
  template <int field>
  KOKKOS_FORCEINLINE_FUNCTION FEEvaluation<Cell> other_field() const {
    static_assert(field > 0 && field < Shape::fields,
                  "hexfree: other_field<n> needs n >= 1, and `static constexpr int fields` above n in the functor");
    return FEEvaluation(cell_, field);
  }

  /// Gathers the cells' DoFs from `src`, with zeros for the fixed DoFs, and interpolates at hanging nodes.
  KOKKOS_FORCEINLINE_FUNCTION void read_dof_values(const Number* src) const { read(src, cell_.launch().read_marks); }

  /// Gathers as read_dof_values() does, but with the vector's own values for the fixed DoFs. In the loop's own `src`,
  /// DoFs with affine constraints lack their inhomogeneity, so read a state from a separate vector.
  KOKKOS_FORCEINLINE_FUNCTION void read_dof_values_plain(const Number* src) const { read(src, 0); }

  /// Computes the values or gradients at the quadrature points, from the gathered DoFs.
  KOKKOS_FORCEINLINE_FUNCTION void evaluate() const { detail::Sweeps<Cell>(cell_, field_).evaluate(); }

  /// Calls `operation(point)` at each quadrature point, or `operation(point, other_points...)` if `others` are further
  /// evaluated fields. What is submitted to the first point replaces this field's values and gradients.
  template <class Operation, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void apply_quad_point_operations(const Operation& operation,
                                                               const Others&... others) const {
    detail::PointLoop<Cell>(cell_).run(operation, field_, others.field_...);
    cell_.barrier();
  }

  /// Integrates the submitted values and gradients against each basis function of the cell.
  KOKKOS_FORCEINLINE_FUNCTION void integrate() const { detail::Sweeps<Cell>(cell_, field_).integrate(); }

  /// Scatters the result of integrate(): adds it to the cells' DoFs, except the fixed ones. Pass the functor's own
  /// `dst`. Never read or write `dst` yourself: with Scatter::two_pass it points to an internal buffer.
  KOKKOS_FORCEINLINE_FUNCTION void distribute_local_to_global(Number* dst) const {
    const detail::Sweeps<Cell> sweeps(cell_, field_);
    detail::DofAccess<Cell>(cell_, field_).write(dst, [&](const detail::Column& column, int component) {
      return sweeps.finish_column(column, component);
    });
  }

 private:
  static constexpr int values_per_field = Shape::scratch_values / Shape::fields;

  KOKKOS_FORCEINLINE_FUNCTION FEEvaluation(const Cell& cell, int field)
      : cell_(cell), field_{detail::scratch_part(cell.scratch(), field * values_per_field, values_per_field)} {}

  KOKKOS_FORCEINLINE_FUNCTION void read(const Number* src, detail::MarkedIndex marks) const {
    const detail::Sweeps<Cell> sweeps(cell_, field_);
    detail::DofAccess<Cell>(cell_, field_)
        .read(src, marks, [&](const detail::Column& column, int component, const auto& line) {
          sweeps.start_column(column, component, line);
        });
    cell_.barrier();
  }

  const Cell& cell_;
  detail::FieldScratch<Shape> field_;
};

/// @}

}  // namespace hexfree
