#pragma once

// The kernels of a boundary functor, behind an interface that hides its type.
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/detail/data/point_binding.hpp>
#include <hexfree/fem/kernel/functors.hpp>
#include <hexfree/fem/operators/detail/joined.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// Keeps a copy of a user's object. Its Views are left alone if Kokkos ends first.
template <class T, class... Arguments>
std::shared_ptr<const T> share_until_kokkos_ends(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [](const T* object) {
            if (!kokkos_has_ended()) delete object;
          }};
}

template <class Functor>
constexpr bool declares_gradients() {
  if constexpr (DeclaresFlags<Functor>)
    return TraitsOf<Functor>::uses_gradients;
  else
    return false;
}

/// A functor may share its flags with that of the cells, and still name the type of a point without gradients.
template <class Functor, int dim>
constexpr bool gets_face_gradients() {
  if constexpr (declares_gradients<Functor>())
    return takes_point<Functor, BoundaryPoint<dim, double, components_of<Functor>(), true>>;
  else
    return false;
}

template <class Functor, int dim, class Number>
using BoundaryPointOf = BoundaryPoint<dim, Number, components_of<Functor>(), gets_face_gradients<Functor, dim>()>;

class FaceKernel {
 public:
  virtual ~FaceKernel() = default;
  virtual void run(const Context& context, const FacePoints<float>& points) const = 0;
  virtual void run(const Context& context, const FacePoints<double>& points) const = 0;
  /// That of a copy of the functor, whose PointData holds what the visitor returns.
  virtual std::shared_ptr<const FaceKernel> with_stores(const StoreVisitor& visitor) const = 0;
};

/// A BoundaryTerm without its types.
struct FacePhysics {
  std::vector<int> ids;
  int components = 1;
  bool with_gradients = false;
  std::shared_ptr<const FaceKernel> kernel{};  // Null where the field is only evaluated.
  bool is_known_linear = false;
  std::vector<int> field_components{};   // For a functor of several fields.
  std::optional<int> field{};            // Of a System, for a functor of one.
  std::optional<int> first_component{};  // For the block of a system. See FacePoints.
  double factor = 1;

  FacePhysics with_stores(const StoreVisitor& visitor) const {
    FacePhysics copy = *this;
    copy.kernel = kernel->with_stores(visitor);
    return copy;
  }

  /// The component of these DoFs that is the functor's first. Throws an Error of `function` if they do not suit it.
  int first_component_in(std::string_view function, const DofMap& dofs) const;
};

template <int dim, class Functor, class Number>
struct OnFacePoints {
  static constexpr bool with_gradients = gets_face_gradients<Functor, dim>();
  using Point = BoundaryPointOf<Functor, dim, Number>;

  Functor functor;
  FacePoints<Number> points;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    auto point = Access::make_in_kernel<Point>(FaceSite<Number>(points, item),
                                               points.template read<dim, Point::components, with_gradients>(item));
    functor(point);
    points.template write<with_gradients>(item, Access::submitted(point));
  }
};

template <int dim, class Functor>
class CompiledFaceKernel final : public FaceKernel {
 public:
  explicit CompiledFaceKernel(const Functor& functor) : functor_(functor) {}

  void run(const Context& context, const FacePoints<float>& points) const override { queue(context, points); }
  void run(const Context& context, const FacePoints<double>& points) const override { queue(context, points); }
  std::shared_ptr<const FaceKernel> with_stores(const StoreVisitor& visitor) const override {
    return share_until_kokkos_ends<CompiledFaceKernel>(detail::with_stores(functor_, visitor));
  }

 private:
  template <class Number>
  void queue(const Context& context, const FacePoints<Number>& points) const {
    Kokkos::parallel_for("hexfree::boundary_term", index_range(context.execution_space(), points.size),
                         OnFacePoints<dim, Functor, Number>{functor_, points});
  }

  Functor functor_;
};

template <int dim, class Functor>
FacePhysics compile_face_physics(std::vector<int> ids, const Functor& functor, std::optional<int> field,
                                 bool is_known_linear = false) {
  FacePhysics physics{std::move(ids), components_of<Functor>(), gets_face_gradients<Functor, dim>(),
                      share_until_kokkos_ends<CompiledFaceKernel<dim, Functor>>(functor), is_known_linear};
  if constexpr (is_joined<Functor>) physics.field_components = LayoutOf<Functor>::components_of_fields();
  physics.field = field;
  return physics;
}

}  // namespace hexfree::detail
