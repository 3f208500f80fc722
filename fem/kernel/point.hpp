#pragma once

#include <type_traits>

#include <hexfree/core/detail/access.hpp>
#include <hexfree/core/tensor_algebra.hpp>
#include <hexfree/fem/kernel/detail/cell/line_geometry.hpp>
#include <hexfree/fem/kernel/options.hpp>

namespace hexfree {
namespace detail {

/// Beside the public Flags: the geometry is that of gradients, though this field has none.
inline constexpr auto whole_geometry = static_cast<Flags>(16);

/// What a functor reads and submits, and the geometry that this takes.
template <int component_count, Flags evaluate, Flags integrate>
struct FieldTraits {
  static constexpr int components = component_count;
  static constexpr unsigned all = evaluate | integrate;
  static constexpr bool reads_values = (evaluate & values) != 0;
  static constexpr bool reads_gradients = (evaluate & gradients) != 0;
  static constexpr bool submits_values = (integrate & values) != 0;
  static constexpr bool submits_gradients = (integrate & gradients) != 0;
  static constexpr bool uses_gradients = (all & gradients) != 0;
  static constexpr bool mapped = (all & reference_cell) == 0;
  static constexpr bool needs_det = mapped && (all & (values | gradients | whole_geometry)) != 0;
  static constexpr bool needs_adjugate = mapped && (all & (gradients | whole_geometry)) != 0;
  static constexpr bool needs_coordinates = (all & coordinates) != 0;
  static constexpr Flags needs = (needs_det ? values : nothing) | (needs_adjugate ? gradients : nothing) |
                                 (needs_coordinates ? coordinates : nothing);
};

/// A field at one point, or what multiplies the test functions there.
template <class Value, int dim, int components>
struct FieldAtPoint {
  Tensor<Value, components> value;
  Matrix<Value, components, dim> gradient;
};

/// Copies `count` components between fields.
template <int count, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION void copy_components(const From& from, int first_from, To& to, int first_to) {
  HEXFREE_UNROLL
  for (int c = 0; c < count; ++c) {
    to.value[first_to + c] = from.value[first_from + c];
    to.gradient[first_to + c] = from.gradient[first_from + c];
  }
}

/// Adding to -0 changes no number, so the compiler drops the first addition. It may not drop one to +0.
template <class Scalar, int dim, int components>
KOKKOS_FORCEINLINE_FUNCTION FieldAtPoint<Scalar, dim, components> empty_sums() {
  FieldAtPoint<Scalar, dim, components> sums;
  HEXFREE_UNROLL
  for (int c = 0; c < components; ++c) {
    sums.value[c] = -Scalar(0);
    HEXFREE_UNROLL
    for (int d = 0; d < dim; ++d) sums.gradient[c][d] = -Scalar(0);
  }
  return sums;
}

/// Takes gradients from the reference cell to the real one.
template <class Traits, class Value, int dim, int components>
KOKKOS_FORCEINLINE_FUNCTION FieldAtPoint<Value, dim, components> to_real_cell(
    const FieldAtPoint<Value, dim, components>& field, const Metric<Value, dim>& metric) {
  FieldAtPoint<Value, dim, components> result = field;
  if constexpr (Traits::mapped && Traits::reads_gradients) {
    HEXFREE_UNROLL
    for (int c = 0; c < components; ++c)
      result.gradient[c] = reciprocal(metric.det) * (transpose(metric.adjugate) * field.gradient[c]);
  }
  return result;
}

/// Takes what was submitted back to the reference cell, det included.
template <class Traits, class Value, int dim, int components>
KOKKOS_FORCEINLINE_FUNCTION FieldAtPoint<Value, dim, components> to_reference_cell(
    const FieldAtPoint<Value, dim, components>& submitted, const Metric<Value, dim>& metric) {
  FieldAtPoint<Value, dim, components> result = submitted;
  if constexpr (Traits::mapped && Traits::submits_values) result.value = metric.det * submitted.value;
  if constexpr (Traits::mapped && Traits::submits_gradients) {
    HEXFREE_UNROLL
    for (int c = 0; c < components; ++c) result.gradient[c] = metric.adjugate * submitted.gradient[c];
  }
  return result;
}

/// On a level of a multigrid, the points of the finest level that stand for the level's own. A functor that holds
/// per-point data and has no `rebind` then reads the right entries. Elsewhere all members are null.
struct FinestPoints {
  const int* points = nullptr;        // [point], or null if the rules are the same.
  const LocalIndex* cells = nullptr;  // [cell][point], or null on the finest cells.
  const float* sizes = nullptr;       // [cell][point]: how many times the cell is as long as that one.
  int points_per_cell = 0;            // Of the finest level.

  template <class Site>
  KOKKOS_FORCEINLINE_FUNCTION static GlobalIndex entry(const Site& site) {
    return GlobalIndex{*site.cell_id} * site.points_per_cell + site.point;
  }
};

/// Where a point lies. The compiler drops the parts that a functor does not ask for.
template <class Number, int dim>
struct PointSite {
  Metric<Number, dim> metric;
  Number weight;
  const LocalIndex* cell_id;
  const int* material_id;
  int point;
  int points_per_cell;
  int* asked_for_index = nullptr;  // Where per-point data may belong to another rule, index() sets this and gives 0.
  FinestPoints finest{};

  /// The cell's place in a store of per-point data, whose schedule has these cell ids.
  KOKKOS_FORCEINLINE_FUNCTION unsigned place(const LocalIndex* cell_ids) const {
    return static_cast<unsigned>(cell_id - cell_ids);
  }
};

/// The first entry of a tensor that has only one, or else the tensor.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION auto unwrap_single(const Tensor<T, n>& tensor) {
  if constexpr (n == 1)
    return tensor[0];
  else
    return tensor;
}

/// The inverse of unwrap_single.
template <int n, class T>
KOKKOS_FORCEINLINE_FUNCTION auto wrap_single(const T& value) {
  if constexpr (n == 1)
    return Tensor<T, 1>{{value}};
  else
    return value;
}

}  // namespace detail

/// @addtogroup operators
/// @{

/// One quadrature point of a cell, as a PointFunctor sees it. The operator is the integral of (submitted
/// value) * v + (submitted gradient) : grad v, for each test function v. Submissions add up.
///
/// The library chooses the template arguments, so make the functor's call operator a template in the type of its point.
template <int dimension, class NumberType, class Traits, class ScalarType = NumberType>
class QuadraturePoint {
 public:
  static constexpr int dim = dimension;                  ///< The dimension of the mesh.
  static constexpr int components = Traits::components;  ///< The number of components of the field.
  using Number = NumberType;                             ///< The precision: float or double.
  /// The type of the field's numbers: Number, or a Dual of it in a nonlinear problem.
  using Scalar = ScalarType;
  /// The type of the field's value: a Scalar, or a Tensor of them if there are several components.
  using Value = std::conditional_t<components == 1, Scalar, Tensor<Scalar, components>>;
  /// The type of the field's gradient: a Tensor of dim Scalars, or a Matrix with such a row for each component.
  using Gradient = std::conditional_t<components == 1, Tensor<Scalar, dim>, Matrix<Scalar, components, dim>>;

  /// The field's value at this point. Needs `values` in the functor's `evaluate`.
  KOKKOS_FORCEINLINE_FUNCTION Value get_value() const {
    static_assert(Traits::reads_values,
                  "hexfree: get_value needs hexfree::values in the functor's `evaluate` or `Uses`. A function needs a "
                  "vector and a SamplePoint<dim, components>");
    return detail::unwrap_single(field_.value);
  }
  /// The field's gradient at this point. Needs `gradients` in the functor's `evaluate`.
  KOKKOS_FORCEINLINE_FUNCTION Gradient get_gradient() const { return detail::unwrap_single(gradient()); }
  /// The field's divergence. Needs dim components, and `gradients` in the functor's `evaluate`.
  KOKKOS_FORCEINLINE_FUNCTION Scalar get_divergence() const { return trace(vector_gradient()); }
  /// The symmetric gradient (grad u + grad u^T) / 2. Needs dim components, and `gradients` in the functor's `evaluate`.
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Scalar, dim> get_symmetric_gradient() const {
    return hexfree::symmetric_part(vector_gradient());
  }

  /// Adds value * v to the integrand, for each test function v. Needs `values` in the functor's `integrate`.
  KOKKOS_FORCEINLINE_FUNCTION void submit_value(const Value& value) {
    static_assert(Traits::submits_values,
                  "hexfree: submit_value needs hexfree::values in the functor's `Uses` or `integrate`, "
                  "or in its `evaluate` if it has no `integrate`");
    submitted_.value += detail::wrap_single<components>(value);
  }
  /// Adds flux : grad v to the integrand, for each test function v. Needs `gradients` in the functor's `integrate`.
  KOKKOS_FORCEINLINE_FUNCTION void submit_gradient(const Gradient& flux) {
    submitted_gradient() += detail::wrap_single<components>(flux);
  }
  /// Adds value * div v to the integrand, for each test function v. Needs dim components, and `gradients` in the
  /// functor's `integrate`.
  KOKKOS_FORCEINLINE_FUNCTION void submit_divergence(Scalar value) {
    require_vector_field();
    HEXFREE_UNROLL
    for (int d = 0; d < dim; ++d) submitted_gradient()[d][d] += value;
  }
  /// Adds flux : (grad v + grad v^T) / 2 to the integrand, for each test function v. Needs dim components, and
  /// `gradients` in the functor's `integrate`.
  KOKKOS_FORCEINLINE_FUNCTION void submit_symmetric_gradient(const Matrix<Scalar, dim>& flux) {
    require_vector_field();
    if constexpr (components == dim) submitted_gradient() += hexfree::symmetric_part(flux);
  }

  /// The local index of the cell. On the levels of a multigrid, cell_id(), index_in_cell() and index() are those of a
  /// nearby point of the finest level, unless the functor has a `rebind`.
  KOKKOS_FORCEINLINE_FUNCTION LocalIndex cell_id() const {
    return site_.finest.cells != nullptr ? site_.finest.cells[detail::FinestPoints::entry(site_)] : *site_.cell_id;
  }
  /// The cell's material id.
  KOKKOS_FORCEINLINE_FUNCTION int material_id() const { return *site_.material_id; }
  /// The point's index within its cell, with x fastest. For the levels of a multigrid, see cell_id().
  KOKKOS_FORCEINLINE_FUNCTION int index_in_cell() const {
    return site_.finest.points != nullptr ? site_.finest.points[site_.point] : site_.point;
  }
  /// The point's index in a Kokkos View of per-point data: cell_id() * (points per cell) + index_in_cell(). Such a View
  /// is right only for the mesh and the quadrature rule that it was made with. A PointData checks both.
  KOKKOS_FORCEINLINE_FUNCTION GlobalIndex index() const {
    if (site_.asked_for_index != nullptr) {
      Kokkos::atomic_exchange(site_.asked_for_index, 1);
      return 0;
    }
    if (site_.finest.points_per_cell == 0) return detail::FinestPoints::entry(site_);
    return GlobalIndex{cell_id()} * site_.finest.points_per_cell + index_in_cell();
  }
  /// The point's position. Needs `coordinates` in the functor's `evaluate`.
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Number, dim> coordinates() const {
    static_assert(Traits::needs_coordinates,
                  "hexfree: coordinates needs hexfree::coordinates in the functor's `evaluate` or `Uses`");
    return site_.metric.coordinates;
  }
  /// The point's quadrature weight on the reference cell [0, 1]^dim.
  KOKKOS_FORCEINLINE_FUNCTION Number weight() const { return site_.weight; }
  /// The quadrature weight times the determinant of the Jacobian. Needs the flag `values` or `gradients`, without
  /// `reference_cell`.
  KOKKOS_FORCEINLINE_FUNCTION Number JxW() const {
    static_assert(Traits::needs_det, "hexfree: JxW needs hexfree::values or gradients, and no hexfree::reference_cell");
    return site_.metric.det * site_.weight;
  }
  /// A local mesh size: the dim-th root of the Jacobian's determinant at this point, which for a cube is the length of
  /// an edge. On the levels of a multigrid it is that of the level's cell. Needs the flags that JxW() needs.
  KOKKOS_FORCEINLINE_FUNCTION Number cell_size() const {
    static_assert(Traits::needs_det,
                  "hexfree: cell_size needs hexfree::values or gradients, and no hexfree::reference_cell");
    return dim == 1 ? site_.metric.det : dim == 2 ? sqrt(site_.metric.det) : cbrt(site_.metric.det);
  }
  /// The inverse of the Jacobian: row r is the gradient of reference coordinate r. Needs the flag `gradients`, without
  /// `reference_cell`.
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Number, dim> inverse_jacobian() const {
    static_assert(Traits::needs_adjugate,
                  "hexfree: inverse_jacobian needs hexfree::gradients, and no hexfree::reference_cell");
    return detail::reciprocal(site_.metric.det) * site_.metric.adjugate;
  }

 private:
  friend struct detail::Access;

  KOKKOS_FORCEINLINE_FUNCTION QuadraturePoint(const detail::PointSite<Number, dim>& site,
                                              const detail::FieldAtPoint<Scalar, dim, components>& field)
      : site_(site), field_(field), submitted_(detail::empty_sums<Scalar, dim, components>()) {}

  KOKKOS_FORCEINLINE_FUNCTION static void require_vector_field() {
    static_assert(components == dim,
                  "hexfree: divergence and symmetric gradient need dim components. A functor declares `static "
                  "constexpr int components = 3;`, and a call names them, as in point_data<3>(matrix_free, u, f). For "
                  "all fields of a System, take the rows of get_gradient()");
  }

  KOKKOS_FORCEINLINE_FUNCTION const Matrix<Scalar, components, dim>& gradient() const {
    static_assert(Traits::reads_gradients,
                  "hexfree: reading a gradient needs hexfree::gradients in the functor's `evaluate` or `Uses`. A "
                  "function needs a vector and a SamplePoint<dim, components>");
    return field_.gradient;
  }

  /// For another number of components it gives zeros, so that no error follows the one that says what is wrong.
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) vector_gradient() const {
    require_vector_field();
    if constexpr (components == dim)
      return gradient();
    else
      return Matrix<Scalar, dim>{};
  }

  KOKKOS_FORCEINLINE_FUNCTION Matrix<Scalar, components, dim>& submitted_gradient() {
    static_assert(Traits::submits_gradients,
                  "hexfree: submitting a gradient needs hexfree::gradients in the functor's "
                  "`Uses` or `integrate`, or in its `evaluate` if it has no `integrate`");
    return submitted_.gradient;
  }

  detail::PointSite<Number, dim> site_;
  detail::FieldAtPoint<Scalar, dim, components> field_;
  detail::FieldAtPoint<Scalar, dim, components> submitted_;
};

/// @}

}  // namespace hexfree
