// dT/dt - div(k(T) grad T) = f on the unit square, by the two-step backward difference formula. The wall x = 0 is fixed
// at a changing temperature, x = 1 radiates, and the others are insulated. The sources are made for a known solution,
// so that halving the time step shows the order.
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>

#include <hexfree/hexfree.hpp>

using Position = hexfree::Tensor<double, 2>;
constexpr int fixed = 1;
constexpr int radiating = 2;
constexpr double emissivity = 0.1;

template <class Scalar>
KOKKOS_FUNCTION Scalar conductivity(const Scalar& T) {
  return 1 + T * T / 2;
}

struct Conduction {
  static constexpr auto evaluate = hexfree::values | hexfree::gradients;
  double rate;  // What the formula multiplies the new temperature by.

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(rate * q.get_value());
    q.submit_gradient(conductivity(q.get_value()) * q.get_gradient());
  }
};

struct Radiation {
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(emissivity * pow(q.get_value(), 4));
  }
};

/// T = 2 + cos(2 t) sin(1 + x) cos(pi y).
struct Exact {
  static constexpr double pi = std::numbers::pi;
  double t;

  KOKKOS_FUNCTION double operator()(const Position& x) const { return 2 + cos(2 * t) * sin(1 + x[0]) * cos(pi * x[1]); }
  KOKKOS_FUNCTION Position gradient(const Position& x) const {
    return cos(2 * t) * Position{{cos(1 + x[0]) * cos(pi * x[1]), -pi * sin(1 + x[0]) * sin(pi * x[1])}};
  }
};

struct Source {
  Exact exact;

  KOKKOS_FUNCTION double operator()(const Position& x) const {
    const double T = exact(x);
    const double change = -2 * sin(2 * exact.t) * sin(1 + x[0]) * cos(Exact::pi * x[1]);
    return change + conductivity(T) * (1 + Exact::pi * Exact::pi) * (T - 2) - T * squared_norm(exact.gradient(x));
  }
};

/// The heat that the surroundings send to the radiating wall.
struct Irradiation {
  Exact exact;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const Position x = q.coordinates();
    q.submit_value(emissivity * pow(exact(x), 4) + conductivity(exact(x)) * exact.gradient(x)[0]);
  }
};

/// The L2 error at t = 1, or NaN if a step fails.
double error_after(const hexfree::MatrixFree<2, double>& matrix_free, int steps) {
  const double dt = 1.0 / steps;
  const auto mass = hexfree::make_operator<3>(matrix_free, hexfree::Mass{});
  const hexfree::NonlinearBoundaryTerm<2> radiation({radiating}, Radiation{});
  const auto F = hexfree::make_nonlinear<3>(matrix_free, Conduction{1 / dt}, {radiation});
  const hexfree::NewtonSolver solver(F);
  auto T = F.make_vector();
  auto load = F.make_vector();
  auto wall = F.make_vector();
  hexfree::interpolate(matrix_free, Exact{0}, T);
  auto past = T;  // The first step is one of implicit Euler.
  past /= dt;

  for (int step = 1; step <= steps; ++step) {
    const Exact exact{step * dt};
    mass.apply_plain(past, load);
    hexfree::add_source(matrix_free, Source{exact}, load);
    hexfree::add_boundary_source(matrix_free, {{radiating}, Irradiation{exact}}, load);
    hexfree::interpolate_dirichlet(matrix_free, exact, wall);
    past.equ(-0.5 / dt, T);
    if (!solver.solve(T, load, wall).converged()) return std::nan("");
    past.add(2 / dt, T);
    F.update(Conduction{1.5 / dt});
  }
  hexfree::write_vtu("heat.vtu", matrix_free.space(), {{"T", T}});
  return hexfree::l2_error(matrix_free, T, Exact{1});
}

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const hexfree::Space space(hexfree::cube<2>(context).refined(4), {.degree = 3});
  const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space, {fixed}));

  const double coarse = error_after(matrix_free, 20);
  const double fine = error_after(matrix_free, 40);
  const double order = std::log2(coarse / fine);
  if (context.rank() == 0) std::printf("L2 errors %.2e and %.2e, order %.2f\n", coarse, fine, order);
  return std::abs(order - 2) < 0.1 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
