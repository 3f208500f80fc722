#include <hexfree/fem/results/boundary_integral.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/results/detail/sums.hpp>

namespace hexfree::detail {
namespace {

double sum_of_terms(const Context& context, const double* terms, std::int64_t count) {
  return sum_of<double>(
      context, "hexfree::boundary_integral", count, KOKKOS_LAMBDA(std::int64_t k) { return terms[k]; });
}

}  // namespace

template <Real Number>
std::vector<double> sum_over_faces(const Engine<Number>& engine, const std::vector<int>& ids, const Vector<Number>* u,
                                   int components, int numbers, const FaceIntegrand& integrand) {
  const Region region("hexfree::boundary_integral");
  std::vector<double> sums(numbers);
  use_face_points("boundary_integral", engine, ids, u, components,
                  [&](const FacePoints<double>& points, const FaceKeys& /*keys*/, const StoreVisitor& visitor) {
                    const Buffer<double> terms(engine.context(), "hexfree::boundary_integral",
                                               std::size_t(points.size) * numbers);
                    integrand(points, visitor, terms.data());
                    for (int k = 0; k < numbers; ++k)
                      sums[k] = sum_of_terms(engine.context(), terms.data() + k * points.size, points.size);
                  });
  sum_over_ranks(engine.context().communicator(), sums);
  return sums;
}

template std::vector<double> sum_over_faces(const Engine<float>&, const std::vector<int>&, const Vector<float>*, int,
                                            int, const FaceIntegrand&);
template std::vector<double> sum_over_faces(const Engine<double>&, const std::vector<int>&, const Vector<double>*, int,
                                            int, const FaceIntegrand&);

}  // namespace hexfree::detail
