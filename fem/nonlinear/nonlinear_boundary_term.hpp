#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/nonlinear/detail/derived_functors.hpp>
#include <hexfree/fem/operators/boundary_term.hpp>

namespace hexfree {
namespace detail {

/// Makes the ordinary boundary terms that follow from a nonlinear one.
class FaceLaw {
 public:
  virtual ~FaceLaw() = default;
  virtual FacePhysics residual(double load_factor) const = 0;
  virtual FacePhysics tangent(double load_factor, const SharedStore& state, bool transposed) const = 0;
};

template <int dim, class Functor>
class CompiledFaceLaw final : public FaceLaw {
  using OwnLaw = Law<dim, Functor, OnFaces>;

 public:
  CompiledFaceLaw(std::vector<int> ids, const Functor& functor, std::optional<int> field)
      : ids_(std::move(ids)), functor_(functor), field_(field) {}

  FacePhysics residual(double load_factor) const override {
    return compile_face_physics<dim>(ids_, Residual<OwnLaw>{{functor_, {}, load_factor}}, field_);
  }

  FacePhysics tangent(double load_factor, const SharedStore& state, bool transposed) const override {
    const OwnLaw law{functor_, {}, load_factor};
    const auto stored = Access::make<StoredState<OwnLaw>>(state);
    return transposed ? compile_face_physics<dim>(ids_, Linearized<OwnLaw, true>{law, stored}, field_, true)
                      : compile_face_physics<dim>(ids_, Linearized<OwnLaw, false>{law, stored}, field_, true);
  }

 private:
  std::vector<int> ids_;
  Functor functor_;
  std::optional<int> field_;
};

}  // namespace detail

/// @addtogroup nonlinear
/// @{

/// An integral over some boundaries that is part of a nonlinear residual, such as radiation or a follower pressure.
/// Unlike a BoundaryTerm, it keeps the means to differentiate its functor.
template <int dim>
class NonlinearBoundaryTerm {
 public:
  /// Makes the term of a functor of a BoundaryPoint, on the faces that have any of the boundary ids. The functor may
  /// have an `energy` instead of a call operator. In a System, it declares Fields and takes a point for each, or else
  /// it works on the one field with the index `field`.
  template <class Functor>
  NonlinearBoundaryTerm(std::vector<int> ids, const Functor& functor, std::optional<int> field = {}) {
    using OfOneField = detail::OfOneField<Functor>;
    static_assert(!detail::has_history<Functor>, "hexfree: only the functor of the cells can have a History");
    if constexpr (!detail::has_history<Functor>)
      if constexpr (detail::check_law<dim, OfOneField, detail::OnFaces>())
        law_ =
            detail::share_until_kokkos_ends<detail::CompiledFaceLaw<dim, OfOneField>>(std::move(ids), functor, field);
  }

  /// A conversion from a BoundaryTerm does not compile, since that class cannot differentiate its functor. This
  /// constructor gives the mistake a clear message.
  template <int other>
  NonlinearBoundaryTerm(const BoundaryTerm<other>& /*term*/) {
    static_assert(other < 0,
                  "hexfree: a BoundaryTerm cannot be differentiated, since it has forgotten the type of its functor. "
                  "Declare it as a NonlinearBoundaryTerm.");
  }

 private:
  friend struct detail::Access;

  const detail::FaceLaw& internals() const { return *law_; }

  std::shared_ptr<const detail::FaceLaw> law_;
};

/// The boundary terms of a nonlinear operator: a std::vector of NonlinearBoundaryTerm, which may be written in braces.
template <int dim>
using NonlinearBoundaryTerms = std::type_identity_t<std::vector<NonlinearBoundaryTerm<dim>>>;

/// @}

}  // namespace hexfree
