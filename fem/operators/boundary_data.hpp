#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <hexfree/fem/operators/boundary_term.hpp>
#include <hexfree/fem/operators/detail/point_function.hpp>

namespace hexfree {

/// @addtogroup functions
/// @{

/// The point that make_boundary_data() and boundary_integral() pass to your function: a BoundaryPoint in double. It
/// converts to its coordinates, so a function of position may take a `Tensor<double, dim>` instead. With `components`
/// above 0 the point also has the value and the gradient of a field.
template <int dim, int components = 0>
class BoundarySample : public BoundaryPoint<dim, double, (components > 0 ? components : 1), (components > 0)> {
 public:
  /// Converts to the point's coordinates.
  KOKKOS_FUNCTION operator Tensor<double, dim>() const { return this->coordinates(); }
  /// Coordinate d of the point, so that a function with an `auto` parameter can read x[0]. A point that has a
  /// field cannot be indexed, since the index could mean a component of the field.
  KOKKOS_FUNCTION double operator[](int d) const {
    static_assert(components == 0, "hexfree: at a point with a field, write q.get_value()[c] or q.coordinates()[d]");
    return this->coordinates()[d];
  }

 private:
  friend struct detail::Access;
  using Base = typename BoundarySample::BoundaryPoint;

  KOKKOS_FUNCTION BoundarySample(const detail::FacePoints<double>& points, std::int64_t item)
      : Base(detail::Access::make_in_kernel<Base>(
            detail::FaceSite<double>(points, item),
            points.template read<dim, Base::components, (components > 0)>(item))) {}
};

namespace detail {

/// The visitor suits a function's own PointData to these points.
using UseFaces = std::function<void(const FacePoints<double>&, const FaceKeys&, const StoreVisitor&)>;

/// Calls `use` with the points of this rank's faces. They have the field of u, or zeros if that is null. Collective.
template <Real Number>
void use_face_points(const char* function, const Engine<Number>& engine, const std::vector<int>& ids,
                     const Vector<Number>* u, int components, const UseFaces& use);

/// Writes a value for each point to the array.
using FillFaces = std::function<void(const FacePoints<double>&, const PointArray&, const StoreVisitor&)>;

/// Collective.
template <Real Number>
SharedStore make_face_store(const Engine<Number>& engine, const std::vector<int>& ids, const Vector<Number>* u,
                            int components, const PointFormat& format, const FillFaces& fill);

template <int dim, int components, class Function>
struct FillFaceStore {
  using Result = ResultOf<Function, BoundarySample<dim, components>>;
  Function function;
  FacePoints<double> points;
  PointArray array;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto point = Access::make_in_kernel<BoundarySample<dim, components>>(points, item);
    write_value<Result>(call_at(function, point), array, item / array.points, static_cast<int>(item % array.points));
  }
};

template <int components, int dim, Real Number, class Function>
auto fill_face_store(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& ids, const Vector<Number>* u,
                     const Function& function) {
  using Fill = FillFaceStore<dim, components, Function>;
  const auto fill = [&](const FacePoints<double>& points, const PointArray& array, const StoreVisitor& visitor) {
    Kokkos::parallel_for("hexfree::make_boundary_data",
                         index_range(matrix_free.context().execution_space(), points.size),
                         Fill{with_stores(function, visitor), points, array});
  };
  return Access::make<PointData<typename Fill::Result>>(
      make_face_store(*internals(matrix_free), ids, u, components, format_of<typename Fill::Result>(), fill));
}

}  // namespace detail

/// Stores a function of position or of a `BoundarySample<dim>` at every quadrature point of the faces with any of these
/// ids. The result is a PointData for boundary terms on all or some of those faces. The function returns a number, a
/// Tensor or a trivially copyable struct. Collective.
template <int dim, Real Number, class Function>
auto make_boundary_data(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& boundary_ids,
                        const Function& function) {
  return detail::fill_face_store<0, dim, Number>(matrix_free, boundary_ids, nullptr, function);
}

/// Stores a function of the field u at every quadrature point of the faces with any of these ids, as a PointData for
/// boundary terms. The function takes a `BoundarySample<dim, components>`. Collective.
template <int components = 1, int dim, Real Number, class Function>
auto make_boundary_data(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& boundary_ids,
                        const Vector<Number>& u, const Function& function) {
  return detail::fill_face_store<components>(matrix_free, boundary_ids, &u, function);
}

/// @}

}  // namespace hexfree
