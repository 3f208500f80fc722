// Each macro brings in one mistake. Without any, the file compiles.
#include <hexfree/fem/system/system_operator.hpp>

struct Physics {
#ifndef NO_FIELDS
  using Fields = hexfree::Fields<hexfree::Uses<1, hexfree::gradients>, hexfree::Uses<1, hexfree::values>>;
#endif

#ifdef ONE_POINT
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& /*u*/) const {}
#else
  template <class First, class Second>
  KOKKOS_FUNCTION void operator()(First& u, Second& p) const {
#ifdef GRADIENT_OF_OTHER_FIELD
    u.submit_gradient(p.get_gradient());
#endif
    p.submit_value(u.get_gradient()[0]);
  }
#endif
};

void use(const hexfree::System<1, double>& system) {
#if defined(ONE_DEGREE)
  hexfree::make_operator<2>(system, Physics{});
#elif defined(NO_SYSTEM)
  hexfree::make_operator<2>(system.field(0), Physics{});
#else
  hexfree::make_operator<2, 1>(system, Physics{});
#endif
}
