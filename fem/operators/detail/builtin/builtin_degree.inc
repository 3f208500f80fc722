// The kernels of one degree. HEXFREE_DEGREE gives it, and HEXFREE_FUNCTORS one of the lists in builtin_kernels.hpp.
#include <memory>
#include <type_traits>

#include <hexfree/fem/operators/detail/builtin/find_kernel.hpp>

namespace hexfree::detail {

template <int degree, int dim, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> kernel_for_rule(const Engine<Number>& engine, const Functor& functor) {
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
#define HEXFREE_INSTANTIATE(dim, Number, Functor)                                                               \
  template <>                                                                                                   \
  std::shared_ptr<const PointPhysics<Number>> builtin_kernel<HEXFREE_DEGREE, dim>(const Engine<Number>& engine, \
                                                                                  const Functor& functor) {     \
    return kernel_for_rule<HEXFREE_DEGREE, dim>(engine, functor);                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_FUNCTORS(HEXFREE_INSTANTIATE)

// Every build has degree 1, so its file holds what the degrees share.
#if HEXFREE_DEGREE == 1
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_INSTANTIATE_SHARED(dim, Number, Functor) \
  HEXFREE_DIAGONAL_TERMS(dim, Number, Functor)           \
  template std::shared_ptr<const PointPhysics<Number>> builtin_physics<dim>(const Engine<Number>&, const Functor&);
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_FUNCTORS(HEXFREE_INSTANTIATE_SHARED)
#endif

}  // namespace hexfree::detail
