#pragma once

#include <cstdint>
#include <type_traits>

#include <hexfree/fem/kernel/point.hpp>

namespace hexfree {
namespace detail {

/// Which face of the boundary a point lies on.
struct FaceLabel {
  LocalIndex cell;
  int boundary_id;
  int material_id;
};

/// The quadrature points of some boundary faces, as a kernel sees them. Item i is point i % per_face of face
/// i / per_face. Part 0 of the field is its value. With gradients, the reference derivatives follow: those along the
/// face, and then the one into the cell.
template <class Number>
struct FacePoints {
  std::int64_t size;
  int per_face;
  const FaceLabel* labels;  // [face]
  const Number* geometry;   // [JxW, coordinates, normal, the gradient of each reference coordinate][item]
  Number* values;           // [part][face][component][point]: the field, and then what was submitted times JxW.
  int components;           // Of `values`.
  // A functor may be one of a single field in a system, or one of a system on a single field. Its component c is
  // component `first` + c here. Those that are not here read as zero, and those that it lacks get zero.
  int first = 0;
  Number factor = 1;  // Multiplies what is submitted.

  KOKKOS_FUNCTION Number& entry(std::int64_t item, int part, int component) const {
    return values[(part * size + item / per_face * per_face) * components + component * per_face + item % per_face];
  }

  /// Vector 0 is the position, 1 the normal, and 1 + part the gradient of that part's reference coordinate.
  template <int dim>
  KOKKOS_FUNCTION Tensor<Number, dim> vector(std::int64_t item, int which) const {
    Tensor<Number, dim> result;
    for (int d = 0; d < dim; ++d) result[d] = geometry[(1 + which * dim + d) * size + item];
    return result;
  }

  template <int dim, int count, bool with_gradients>
  KOKKOS_FUNCTION FieldAtPoint<Number, dim, count> read(std::int64_t item) const {
    FieldAtPoint<Number, dim, count> field{};
    for (int c = 0; c < count; ++c) {
      if (first + c < 0 || first + c >= components) continue;
      field.value[c] = entry(item, 0, first + c);
      if constexpr (with_gradients)
        for (int part = 1; part <= dim; ++part)
          field.gradient[c] += entry(item, part, first + c) * vector<dim>(item, 1 + part);
    }
    return field;
  }

  template <bool with_gradients, int dim, int count>
  KOKKOS_FUNCTION void write(std::int64_t item, const FieldAtPoint<Number, dim, count>& submitted) const {
    const Number weight = factor * geometry[item];
    for (int c = 0; c < components; ++c)
      for (int part = 0; (c < first || c >= first + count) && part <= (with_gradients ? dim : 0); ++part)
        entry(item, part, c) = 0;
    for (int c = 0; c < count; ++c) {
      if (first + c < 0 || first + c >= components) continue;
      entry(item, 0, first + c) = weight * submitted.value[c];
      if constexpr (with_gradients)
        for (int part = 1; part <= dim; ++part)
          entry(item, part, first + c) = weight * dot(submitted.gradient[c], vector<dim>(item, 1 + part));
    }
  }
};

/// Where a point of a face lies.
template <class Number>
struct FaceSite {
  KOKKOS_FUNCTION FaceSite(const FacePoints<Number>& all, std::int64_t own_item)
      : points(all), item(own_item), point(static_cast<int>(own_item % all.per_face)) {}

  /// The face's place in a store of per-point data.
  KOKKOS_FUNCTION unsigned place(const LocalIndex* /*cell_ids*/) const {
    return static_cast<unsigned>(item / points.per_face);
  }
  KOKKOS_FUNCTION const FaceLabel& label() const { return points.labels[item / points.per_face]; }

  const FacePoints<Number>& points;
  std::int64_t item;
  int point;
};

}  // namespace detail

/// @addtogroup operators
/// @{

/// One quadrature point of a boundary face, as a BoundaryFunctor sees it. The term is the integral of (submitted
/// value) * v + (submitted gradient) : grad v over the faces, for each test function v. The point has gradients only if
/// the functor's `evaluate` names them.
template <int dimension, class NumberType, int component_count, bool with_gradients = false,
          class ScalarType = NumberType>
class BoundaryPoint {
 public:
  static constexpr int dim = dimension;               ///< The dimension of the mesh.
  static constexpr int components = component_count;  ///< The number of components of the field.
  using Number = NumberType;                          ///< The precision: float or double.
  /// The type of the field's numbers: Number, or a Dual of it in a nonlinear problem.
  using Scalar = ScalarType;
  /// The type of the field's value: a Scalar, or a Tensor of them if there are several components.
  using Value = std::conditional_t<components == 1, Scalar, Tensor<Scalar, components>>;
  /// The type of the field's gradient: a Tensor of dim Scalars, or a Matrix with such a row for each component.
  using Gradient = std::conditional_t<components == 1, Tensor<Scalar, dim>, Matrix<Scalar, components, dim>>;

  /// The field's value at this point.
  KOKKOS_FUNCTION Value get_value() const { return detail::unwrap_single(field_.value); }
  /// The field's gradient in the face's cell, with its normal part. Needs `gradients` in the functor's `evaluate`.
  KOKKOS_FUNCTION Gradient get_gradient() const {
    require_gradients();
    return detail::unwrap_single(field_.gradient);
  }
  /// Adds value * v to the integrand, for each test function v.
  KOKKOS_FUNCTION void submit_value(const Value& value) { submitted_.value += detail::wrap_single<components>(value); }
  /// Adds flux : grad v to the integrand, for each test function v. Needs `gradients` in the functor's `evaluate`.
  KOKKOS_FUNCTION void submit_gradient(const Gradient& flux) {
    require_gradients();
    submitted_.gradient += detail::wrap_single<components>(flux);
  }

  /// The quadrature weight times the surface element, which is the local ratio of the face's area to its reference
  /// area.
  KOKKOS_FUNCTION Number JxW() const { return site_.points.geometry[site_.item]; }
  /// The point's position.
  KOKKOS_FUNCTION Tensor<Number, dim> coordinates() const { return site_.points.template vector<dim>(site_.item, 0); }
  /// The outward unit normal.
  KOKKOS_FUNCTION Tensor<Number, dim> normal() const { return site_.points.template vector<dim>(site_.item, 1); }
  /// The face's boundary id. If the face has several of the term's ids, this is the least.
  KOKKOS_FUNCTION int boundary_id() const { return site_.label().boundary_id; }
  /// The local index of the face's cell. On the levels of a multigrid, it is that of a cell of the finest level within
  /// it.
  KOKKOS_FUNCTION LocalIndex cell_id() const { return site_.label().cell; }
  /// The material id of the face's cell.
  KOKKOS_FUNCTION int material_id() const { return site_.label().material_id; }

 private:
  friend struct detail::Access;

  KOKKOS_FUNCTION BoundaryPoint(const detail::FaceSite<Number>& site,
                                const detail::FieldAtPoint<Scalar, dim, components>& field)
      : site_(site), field_(field), submitted_(detail::empty_sums<Scalar, dim, components>()) {}

  KOKKOS_FUNCTION static void require_gradients() {
    static_assert(with_gradients,
                  "hexfree: a boundary functor that uses gradients needs "
                  "`static constexpr auto evaluate = hexfree::gradients;`");
  }

  detail::FaceSite<Number> site_;
  detail::FieldAtPoint<Scalar, dim, components> field_;
  detail::FieldAtPoint<Scalar, dim, components> submitted_;
};

/// @}

}  // namespace hexfree
