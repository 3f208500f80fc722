#include <hexfree/fem/multigrid/detail/smoothers/level_smoothers.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/fem/multigrid/detail/smoothers/long_constraints.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/strong_springs.hpp>
#include <hexfree/fem/operators/detail/operator_terms.hpp>
#include <hexfree/linalg/detail/lines/line_solver.hpp>

namespace hexfree::detail {
namespace {

template <class Number>
Approximation<Number> line_approximation(const Operator<Number>& A) {
  const Context& context = internals(A).engine->context();
  const LineMatrix lines = link_lines(context, strong_springs(A));
  const auto solver = std::make_shared<const LineSolver<Number>>(context, lines);
  Approximation<Number> M{[solver](const Vector<Number>& b, Vector<Number>& x) { solver->apply(b, x); },
                          A.make_vector(), solver->bytes()};
  fill_with_noise(lines, M.noise);
  return M;
}

}  // namespace

template <Real Number>
LevelSmoother<Number> library_smoother(const Operator<Number>& A, const Vector<Number>& diagonal, bool with_lines,
                                       const ChebyshevOptions& options, std::size_t& bytes) {
  const Engine<Number>& engine = *internals(A).engine;
  const std::vector<GlobalIndex> dependents = long_constraints(engine.context(), engine.constraints());
  if (!with_lines && dependents.empty()) {
    bytes += 3 * diagonal.memory_consumption();  // The inverse diagonal and two more vectors.
    return LevelSmoother<Number>::of(Chebyshev<Number>(A, diagonal, options), "jacobi");
  }
  Approximation<Number> M = with_lines ? line_approximation(A) : diagonal_approximation(diagonal);
  add_long_constraints(A, dependents, M);
  PreconditionedChebyshev<Number> smoother([A](const Vector<Number>& x, Vector<Number>& y) { A.apply(x, y); },
                                           std::move(M), options);
  bytes += smoother.bytes;
  return LevelSmoother<Number>::of(std::move(smoother), with_lines ? "lines" : "jacobi");
}

template LevelSmoother<float> library_smoother(const Operator<float>&, const Vector<float>&, bool,
                                               const ChebyshevOptions&, std::size_t&);
template LevelSmoother<double> library_smoother(const Operator<double>&, const Vector<double>&, bool,
                                                const ChebyshevOptions&, std::size_t&);

}  // namespace hexfree::detail
