#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/functors.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>

namespace hexfree {
namespace detail {

/// Which face of the boundary a point lies on.
struct FaceLabel {
  LocalIndex cell;
  int boundary_id;
  int material_id;
};

/// The quadrature points of some boundary faces, as a kernel sees them.
template <class Number>
struct FacePoints {
  std::int64_t size;
  int per_face;
  const FaceLabel* labels;  // [face]
  const Number* geometry;   // [JxW, coordinates, normal][face][point]
  Number* values;           // [face][component][point]: the field, and then what was submitted times JxW.
};

/// Keeps a copy of a user's object. Its Views are left alone if Kokkos ends first.
template <class T, class... Arguments>
std::shared_ptr<const T> share_until_kokkos_ends(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [](const T* object) {
            if (!kokkos_has_ended()) delete object;
          }};
}

}  // namespace detail

/// One quadrature point of a boundary face. The term is the integral of (submitted value) * v over the faces.
template <int dimension, class NumberType, int component_count>
class BoundaryPoint {
 public:
  static constexpr int dim = dimension;               ///< The dimension of the mesh.
  static constexpr int components = component_count;  ///< The components of the field.
  using Number = NumberType;                          ///< float or double.
  /// A number, or a Tensor of them if there are several components.
  using Value = std::conditional_t<components == 1, Number, Tensor<Number, components>>;

  /// The field.
  KOKKOS_FUNCTION Value get_value() const { return detail::unwrap_single(field_); }
  /// Adds to what multiplies the test function.
  KOKKOS_FUNCTION void submit_value(const Value& value) {
    for (int c = 0; c < components; ++c)
      values_[c * points_.per_face] += JxW() * detail::wrap_single<components>(value)[c];
  }

  /// The weight times the ratio of areas.
  KOKKOS_FUNCTION Number JxW() const { return points_.geometry[item_]; }
  /// The point's position.
  KOKKOS_FUNCTION Tensor<Number, dim> coordinates() const { return vector(1); }
  /// The outward unit normal.
  KOKKOS_FUNCTION Tensor<Number, dim> normal() const { return vector(1 + dim); }
  /// The face's id. If it has several of the term's ids, the least.
  KOKKOS_FUNCTION int boundary_id() const { return label().boundary_id; }
  /// The number of the face's cell on this rank. On the levels of a multigrid, that of a finest cell within it.
  KOKKOS_FUNCTION LocalIndex cell_id() const { return label().cell; }
  /// That cell's material id.
  KOKKOS_FUNCTION int material_id() const { return label().material_id; }

 private:
  friend struct detail::Access;

  KOKKOS_FUNCTION BoundaryPoint(const detail::FacePoints<Number>& points, std::int64_t item)
      : points_(points),
        item_(item),
        values_(points.values + item / points.per_face * components * points.per_face + item % points.per_face) {
    for (int c = 0; c < components; ++c) {
      field_[c] = values_[c * points.per_face];
      values_[c * points.per_face] = 0;
    }
  }

  KOKKOS_FUNCTION const detail::FaceLabel& label() const { return points_.labels[item_ / points_.per_face]; }
  KOKKOS_FUNCTION Tensor<Number, dim> vector(int first) const {
    Tensor<Number, dim> result;
    for (int d = 0; d < dim; ++d) result[d] = points_.geometry[(first + d) * points_.size + item_];
    return result;
  }

  const detail::FacePoints<Number>& points_;
  std::int64_t item_;
  Number* values_;
  Tensor<Number, components> field_;
};

namespace detail {
template <class Functor, int dim, class Number>
inline constexpr bool takes_boundary_point = takes_point<Functor, BoundaryPoint<dim, Number, components_of<Functor>()>>;
}

/// The physics at one BoundaryPoint, in both precisions. It may declare `components`.
///
///     struct Robin {
///       double alpha;
///       template <class Point>
///       KOKKOS_FUNCTION void operator()(Point& q) const { q.submit_value(alpha * q.get_value()); }
///     };
template <class Functor, int dim>
concept BoundaryFunctor = std::is_copy_constructible_v<Functor> && detail::takes_boundary_point<Functor, dim, float> &&
    detail::takes_boundary_point<Functor, dim, double>;

namespace detail {

template <class Number>
using FaceKernel = std::function<void(const Context&, const FacePoints<Number>&)>;

/// A BoundaryTerm without its types.
struct FacePhysics {
  std::vector<int> ids;
  int components = 1;
  std::tuple<FaceKernel<float>, FaceKernel<double>> kernels;
};

template <int dim, class Functor, class Number>
struct OnFacePoints {
  Functor functor;
  FacePoints<Number> points;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    auto point = Access::make_in_kernel<BoundaryPoint<dim, Number, components_of<Functor>()>>(points, item);
    functor(point);
  }
};

template <int dim, class Functor, class Number>
void run_on_faces(const Context& context, const Functor& functor, const FacePoints<Number>& points) {
  Kokkos::parallel_for("hexfree::boundary_term", index_range(context.execution_space(), points.size),
                       OnFacePoints<dim, Functor, Number>{functor, points});
}

/// Collective.
template <Real Number>
void add_boundary_source(const Engine<Number>& engine, const FacePhysics& physics, Vector<Number>& b);

}  // namespace detail

/// An integral over some boundaries: a Robin term of an operator, or Neumann data of a right-hand side.
template <int dim>
class BoundaryTerm {
 public:
  /// A BoundaryFunctor on the faces that have any of the ids.
  template <class Functor>
  BoundaryTerm(std::vector<int> ids, const Functor& functor) {
    static_assert(BoundaryFunctor<Functor, dim>,
                  "hexfree: a boundary functor needs `template <class Point> KOKKOS_FUNCTION void operator()(Point& q) "
                  "const`. It must be const: all threads share the functor, so it cannot change its members.");
    if constexpr (BoundaryFunctor<Functor, dim>) {
      const auto kernel = [copy = detail::share_until_kokkos_ends<Functor>(functor)](const Context& context,
                                                                                     const auto& points) {
        detail::run_on_faces<dim>(context, *copy, points);
      };
      physics_ = {std::move(ids), detail::components_of<Functor>(), {kernel, kernel}};
    }
  }

 private:
  friend struct detail::Access;

  const detail::FacePhysics& internals() const { return physics_; }

  detail::FacePhysics physics_;
};

/// Adds the term, taken with a field of zeros, to the free entries of b. Collective.
template <int dim, Real Number>
void add_boundary_source(const MatrixFree<dim, Number>& matrix_free,
                         const std::type_identity_t<BoundaryTerm<dim>>& term, Vector<Number>& b) {
  detail::add_boundary_source(*detail::internals(matrix_free), detail::internals(term), b);
}

}  // namespace hexfree
