// Compiled once for each degree, which HEXFREE_DEGREE gives.
#include <memory>
#include <type_traits>

#include <hexfree/fem/operators/detail/builtin/builtin_kernels.hpp>

namespace hexfree::detail {

template <int degree, int dim, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> builtin_kernel(const Engine<Number>& engine, const Functor& functor) {
  constexpr Threads threads = Threads::automatic;
  const Quadrature rule = engine.options().quadrature;
  if constexpr (std::is_same_v<Number, double> && components_of<Functor>() == 1) {
    if (rule == gauss(degree + 2)) return compile_physics<dim, degree, Gauss<degree + 2>, threads>(engine, functor);
    if (rule == gauss_lobatto(degree + 1))
      return compile_physics<dim, degree, GaussLobatto<degree + 1>, threads>(engine, functor);
  }
  if (engine.takes_rule(gauss(degree + 1)))
    return compile_physics<dim, degree, Gauss<degree + 1>, threads>(engine, functor);
  return nullptr;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_INSTANTIATE(dim, Number, Functor)                                                                 \
  template std::shared_ptr<const PointPhysics<Number>> builtin_kernel<HEXFREE_DEGREE, dim>(const Engine<Number>&, \
                                                                                           const Functor&);
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_BUILTINS(HEXFREE_INSTANTIATE)

}  // namespace hexfree::detail
