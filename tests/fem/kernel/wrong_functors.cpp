// Each macro brings in one mistake. Without any, the file compiles.
#include <hexfree/fem/operators/operator.hpp>

struct Physics {
#ifndef NO_FLAGS
  static constexpr auto evaluate = hexfree::values;
#endif
  int calls = 0;

#if defined(CHANGES_MEMBER) || defined(BOUNDARY_FUNCTOR)
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) {
    q.submit_value(++calls);
  }
#else
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
#ifdef UNDECLARED_GRADIENT
    q.submit_value(q.get_gradient()[0]);
#else
    q.submit_value(q.get_value());
#endif
  }
#endif
};

void use(const hexfree::MatrixFree<1, double>& matrix_free, hexfree::Vector<double>& x) {
#if defined(CELL_FUNCTOR)
  matrix_free.cell_loop<1>(Physics{}, x, x);
#elif defined(BOUNDARY_FUNCTOR)
  hexfree::add_boundary_source(matrix_free, {{1}, Physics{}}, x);
#else
  x = hexfree::make_operator<1>(matrix_free, Physics{}).diagonal();
#endif
}
