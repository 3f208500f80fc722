#pragma once

#include <hexfree/fem/kernel/detail/cell/dof_access.hpp>
#include <hexfree/fem/kernel/detail/cell/point_loop.hpp>
#include <hexfree/fem/kernel/detail/cell/sweeps.hpp>

namespace hexfree {

/// One field on the cells that a cell functor is given.
///
/// Call the steps in the order in which they stand here, each at most once. A functor that only integrates leaves out
/// the first two, and one that only reads leaves out the last two. All threads of a team must make the same calls.
/// The functor's `evaluate` and `integrate` say what the steps compute.
template <class Cell>
class FEEvaluation {
  using Shape = typename Cell::Shape;

 public:
  using Number = typename Shape::Number;                  ///< float or double.
  using Point = typename detail::PointLoop<Cell>::Point;  ///< The QuadraturePoint that operations get.

  /// The first field.
  KOKKOS_FORCEINLINE_FUNCTION explicit FEEvaluation(const Cell& cell) : FEEvaluation(cell, 0) {}

  /// Field number `field`, for a functor that declares more than one in `fields`.
  template <int field>
  KOKKOS_FORCEINLINE_FUNCTION FEEvaluation<Cell> other_field() const {
    static_assert(field > 0 && field < Shape::fields,
                  "hexfree: other_field<n> needs n >= 1, and `static constexpr int fields` above n in the functor");
    return FEEvaluation(cell_, field);
  }

  /// Reads the cells' DoFs, with zeros for the Dirichlet DoFs, and resolves hanging nodes.
  KOKKOS_FORCEINLINE_FUNCTION void read_dof_values(const Number* src) const { read(src, cell_.launch().read_marks); }

  /// The same, with the vector's own values for the Dirichlet DoFs. In the loop's own `src`, the DoFs with affine
  /// constraints have lost their inhomogeneity by then, so read a state from a vector of its own.
  KOKKOS_FORCEINLINE_FUNCTION void read_dof_values_plain(const Number* src) const { read(src, 0); }

  /// Computes the field at the quadrature points.
  KOKKOS_FORCEINLINE_FUNCTION void evaluate() const { detail::Sweeps<Cell>(cell_, field_).evaluate(); }

  /// Calls operation(point) at each point, or operation(point, other points...) with other evaluated fields.
  /// What is submitted to the first point replaces this field.
  template <class Operation, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void apply_quad_point_operations(const Operation& operation,
                                                               const Others&... others) const {
    detail::PointLoop<Cell>(cell_).run(operation, field_, others.field_...);
    cell_.barrier();
  }

  /// Tests what was submitted with each basis function.
  KOKKOS_FORCEINLINE_FUNCTION void integrate() const { detail::Sweeps<Cell>(cell_, field_).integrate(); }

  /// Adds the result to the cells' DoFs, but not to the Dirichlet DoFs. Pass the functor's own `dst`, and use that
  /// pointer for nothing else: it need not be the vector's.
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

}  // namespace hexfree
