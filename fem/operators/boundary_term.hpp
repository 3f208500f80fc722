#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/matrix_free.hpp>
#include <hexfree/fem/operators/detail/faces/face_physics.hpp>

namespace hexfree {
namespace detail {

template <class Functor, int dim, class Number>
inline constexpr bool takes_boundary_point =
    takes_point<OfOneField<Functor>, BoundaryPointOf<OfOneField<Functor>, dim, Number>>;

/// Collective.
template <Real Number>
void add_boundary_source(const Engine<Number>& engine, const FacePhysics& physics, Vector<Number>& b);

}  // namespace detail

/// @addtogroup operators
/// @{

/// A functor that gives the physics at one BoundaryPoint, in both float and double. It may declare `components`, and
/// must declare `evaluate` if it uses gradients.
///
///     struct Robin {
///       double alpha;
///       template <class Point>
///       KOKKOS_FUNCTION void operator()(Point& q) const { q.submit_value(alpha * q.get_value()); }
///     };
template <class Functor, int dim>
concept BoundaryFunctor = std::is_copy_constructible_v<Functor> && detail::takes_boundary_point<Functor, dim, float> &&
    detail::takes_boundary_point<Functor, dim, double>;

/// An integral over some boundaries: a Robin term of an operator, or Neumann data of a right-hand side.
template <int dim>
class BoundaryTerm {
 public:
  /// Makes the term of a BoundaryFunctor, on the faces that have any of the boundary ids. In a System, the functor
  /// declares Fields and takes a point for each, or else it works on the one field with the index `field`.
  template <class Functor>
  BoundaryTerm(std::vector<int> ids, const Functor& functor, std::optional<int> field = {}) {
    static_assert(BoundaryFunctor<Functor, dim>,
                  "hexfree: a boundary functor needs `template <class Point> KOKKOS_FUNCTION void operator()(Point& q) "
                  "const`. It must be const: all threads share the functor, so it cannot change its members.");
    if constexpr (BoundaryFunctor<Functor, dim>)
      physics_ = detail::compile_face_physics<dim>(std::move(ids), detail::OfOneField<Functor>(functor), field);
  }

 private:
  friend struct detail::Access;

  explicit BoundaryTerm(detail::FacePhysics physics) : physics_(std::move(physics)) {}

  const detail::FacePhysics& internals() const { return physics_; }

  detail::FacePhysics physics_;
};

/// Adds a boundary load, such as Neumann data, to the free entries of b. The term's functor sees a field of zeros.
/// Collective.
template <int dim, Real Number>
void add_boundary_source(const MatrixFree<dim, Number>& matrix_free,
                         const std::type_identity_t<BoundaryTerm<dim>>& term, Vector<Number>& b) {
  detail::add_boundary_source(*detail::internals(matrix_free), detail::internals(term), b);
}

/// @}

}  // namespace hexfree
