#include <hexfree/fem/operators/boundary_data.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/fem/operators/detail/faces/face_integral.hpp>
#include <hexfree/fem/operators/sample_point.hpp>

namespace hexfree::detail {
namespace {

template <class Number>
Buffer<double> widened(const Context& context, const Number* values, std::int64_t size) {
  return tabulate<double>(
      context, "hexfree::make_boundary_data", size, KOKKOS_LAMBDA(std::int64_t k) { return double{values[k]}; });
}

}  // namespace

template <Real Number>
void use_face_points(const char* function, const Engine<Number>& engine, const std::vector<int>& ids,
                     const Vector<Number>* u, int components, const UseFaces& use) {
  const Context& context = engine.context();
  if (u != nullptr) {
    require_named_components(function, engine.element(), components);
    engine.check_vector(function, "u", u->partitioner().get());
    u = &engine.update_ghosts(*u);
  }
  const FaceIntegral<Number> faces(
      function, engine,
      {.ids = ids, .components = engine.element().components, .with_gradients = u != nullptr, .first_component = 0});
  context.communicator().fail_together(function, [&] {
    const FacePoints<Number> points = faces.evaluate(u != nullptr ? u->data() : nullptr);
    const Buffer<double> geometry = widened(context, points.geometry, points.size * faces.geometry_entries());
    const Buffer<double> values = widened(context, points.values, points.size * faces.parts() * points.components);
    use({points.size, points.per_face, points.labels, geometry.data(), values.data(), points.components}, faces.keys(),
        KernelPoints{function, engine.restriction().schedule, engine.options().quadrature, false, false,
                     &faces.keys()});
  });
}

template <Real Number>
SharedStore make_face_store(const Engine<Number>& engine, const std::vector<int>& ids, const Vector<Number>* u,
                            int components, const PointFormat& format, const FillFaces& fill) {
  SharedStore store;
  use_face_points("make_boundary_data", engine, ids, u, components,
                  [&](const FacePoints<double>& points, const FaceKeys& keys, const StoreVisitor& visitor) {
                    store = std::make_shared<const PointStore>(engine.restriction().schedule,
                                                               engine.options().quadrature, format, keys);
                    fill(points, store->array, visitor);
                  });
  return store;
}

template void use_face_points(const char*, const Engine<float>&, const std::vector<int>&, const Vector<float>*, int,
                              const UseFaces&);
template void use_face_points(const char*, const Engine<double>&, const std::vector<int>&, const Vector<double>*, int,
                              const UseFaces&);
template SharedStore make_face_store(const Engine<float>&, const std::vector<int>&, const Vector<float>*, int,
                                     const PointFormat&, const FillFaces&);
template SharedStore make_face_store(const Engine<double>&, const std::vector<int>&, const Vector<double>*, int,
                                     const PointFormat&, const FillFaces&);

}  // namespace hexfree::detail
