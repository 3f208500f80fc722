// Code that the pages quote and no other example holds. It is compiled, not run.
#include <cmath>
#include <cstdio>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/hexfree.hpp>

struct Conductivity {
  KOKKOS_FUNCTION double operator()(const hexfree::SamplePoint<3>& q) const { return q.material_id() == 1 ? 50 : 1; }
};

struct Diffusion {
  static constexpr auto evaluate = hexfree::gradients;
  hexfree::PointData<double> conductivity;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(conductivity(q) * q.get_gradient());
  }
};

auto operator_with_data(const hexfree::MatrixFree<3, double>& matrix_free) {
  const Diffusion diffusion{hexfree::make_point_data(matrix_free, Conductivity{})};
  const auto A = hexfree::make_operator<1>(matrix_free, diffusion);
  const auto multigrid = hexfree::make_multigrid<1>(matrix_free, diffusion);
  return std::pair(A, multigrid);
}

template <class Number>
struct DiffusionWithView {
  static constexpr auto evaluate = hexfree::gradients;
  hexfree::DeviceView<Number> conductivity;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(conductivity(q.index()) * q.get_gradient());
  }
  template <class Other>
  DiffusionWithView<Other> rebind(const hexfree::MatrixFree<3, Other>& level) const {
    return {hexfree::point_data(level, Conductivity{})};
  }
};

auto multigrid_with_view(const hexfree::MatrixFree<3, double>& matrix_free) {
  return hexfree::make_multigrid<1>(matrix_free, DiffusionWithView<double>{});
}

struct TimesState {
  static constexpr auto evaluate = hexfree::values;
  static constexpr int fields = 2;
  const double* state;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const double* src, double* dst) const {
    const hexfree::FEEvaluation<Cell> phi(cell);
    const auto other = phi.template other_field<1>();
    phi.read_dof_values(src);
    other.read_dof_values_plain(state);
    phi.evaluate();
    other.evaluate();
    phi.apply_quad_point_operations([](auto& q, const auto& s) { q.submit_value(s.get_value() * q.get_value()); },
                                    other);
    phi.integrate();
    phi.distribute_local_to_global(dst);
  }
};

void run_on_cells(const hexfree::MatrixFree<3, double>& matrix_free, const hexfree::Vector<double>& state,
                  const hexfree::Vector<double>& src, hexfree::Vector<double>& dst) {
  state.update_ghost_values();
  matrix_free.cell_loop<4>(TimesState{state.data()}, src, dst);
  matrix_free.copy_constrained_values(src, dst);
}

void constrain(const hexfree::Space<3>& space, hexfree::GlobalIndex dof, hexfree::GlobalIndex left,
               hexfree::GlobalIndex right) {
  hexfree::Constraints constraints = hexfree::dirichlet(space, {1});
  constraints.affine.push_back({.dof = dof, .terms = {{left, 0.5}, {right, 0.5}}, .constant = 1});
  const hexfree::MatrixFree<3, double> matrix_free(space, constraints);
  const auto A = hexfree::make_operator(matrix_free, hexfree::Laplace{});
  auto x = A.make_vector();
  auto b = A.make_vector();
  A.condense(x, b);
  hexfree::conjugate_gradient(A, x, b, hexfree::make_multigrid(matrix_free, hexfree::Laplace{}));
  matrix_free.distribute_constraints(x);
}

auto solve_singular(const hexfree::Operator<double>& A, hexfree::Vector<double>& x, const hexfree::Vector<double>& b,
                    const hexfree::Multigrid<double>& multigrid) {
  return hexfree::conjugate_gradient(A, x, b, multigrid, {.rtol = 1e-9, .null_space = {A.make_vector(1)}});
}

auto with_own_smoother(const hexfree::MatrixFree<3, double>& matrix_free) {
  const auto make = [](const auto& A, const hexfree::MultigridLevel& level) {
    return hexfree::Chebyshev(A, A.diagonal(), {.degree = level.degree > 1 ? 3 : 6});
  };
  return hexfree::make_multigrid(matrix_free, hexfree::Laplace{}, {}, {.make_smoother = make});
}

int read_file(const hexfree::Context& context) {
  const auto mesh = hexfree::read_mesh<3>(context, "part.exo", {.split = true});
  const int inlet = mesh.boundary_id("inlet");
  return inlet;
}

struct HeatSource {
  KOKKOS_FUNCTION double operator()(const hexfree::Tensor<double, 3>& /*x*/) const { return 1; }
};

struct HeatFlux {
  double conductivity;

  KOKKOS_FUNCTION double operator()(const hexfree::BoundarySample<3, 1>& q) const {
    return -conductivity * dot(q.get_gradient(), q.normal());
  }
};

double heat_balance(const hexfree::MatrixFree<3, double>& matrix_free, const hexfree::Operator<double>& A,
                    const hexfree::Vector<double>& u, int outside, int wall) {
  const double lost = hexfree::boundary_integral(matrix_free, {outside}, u, HeatFlux{52});
  const auto add_loads = [](const auto& cells, auto& b) { hexfree::add_source(cells, HeatSource{}, b); };
  const double entering = hexfree::reaction(matrix_free, A, u, {wall}, add_loads)[0];
  return entering - lost;
}

auto restart(const hexfree::Context& context) {
  const hexfree::Checkpoint file(context, "solid.checkpoint");
  const hexfree::Forest forest(file.mesh<3>());
  const hexfree::Space space(forest.mesh(), {.degree = 2, .components = 3});
  const hexfree::MatrixFree<3, double> cells(space, hexfree::dirichlet(space, {1}));
  auto u = cells.make_vector();
  file.read("u", space, u);
  const auto history = file.point_data<hexfree::PlasticState>("history", cells);
  const double time = file.number("time");
  return std::pair(history, time);
}

auto own_cells(const hexfree::Context& context) {
  hexfree::CellList<2> cells;
  if (context.rank() == 0) {
    cells.vertices = {0, 1, 3, 4, /**/ 1, 2, 4, 5};
    cells.nodes = {0, 0, 1, 0, 0, 1, 1, 1, /**/ 1, 0, 2, 0, 1, 1, 2, 1};
    cells.faces = {{{0, 3}, 7}};
  }
  const hexfree::Mesh mesh(context, cells);
  const auto torus = hexfree::cube<2>(context, 4).periodic(1, 2).periodic(3, 4);
  return std::pair(mesh, torus);
}

auto adapt_and_write(const hexfree::Context& context, const hexfree::Vector<double>& u,
                     const std::vector<double>& values, const std::vector<double>& indicators) {
  const auto mesh = hexfree::shell<3>(context, 4).refined(2);
  const hexfree::Space space(mesh, {.degree = 4});
  hexfree::check_writable(context, "u.vtu");
  const std::string file = hexfree::write_vtu("u.vtu", space, {{"u", u}}, {{"indicator", indicators}});

  hexfree::Forest forest(space.mesh());
  forest.adapt(hexfree::mark_by_error_fraction(context, indicators, 0.5, 0.01));
  const hexfree::Space next(forest.mesh(), {.degree = space.degree()});
  const std::vector<double> guess = hexfree::transfer_solution(space, values, next);
  return std::pair(file, guess);
}

struct Damage {
  static constexpr auto evaluate = hexfree::gradients;
  using History = double;  // The greatest strain so far.

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const auto greatest = max(norm(q.get_gradient()), q.history());
    q.submit_gradient(q.get_gradient() / (1 + greatest));
    q.propose_history(greatest);
  }
};

void own_newton_step(const hexfree::MatrixFree<1, double>& matrix_free, hexfree::Vector<double>& u,
                     hexfree::Vector<double>& r, hexfree::Vector<double>& step) {
  const auto F = hexfree::make_nonlinear<1>(matrix_free, Damage{});
  auto J = F.linearize(u);
  auto multigrid = hexfree::make_multigrid(J);

  F.residual(u, r);
  hexfree::conjugate_gradient(J, step, r, multigrid);
  u -= step;
  J.update(u);
  multigrid.update(J);
  F.commit(u);
}

bool press_tube(const hexfree::MatrixFree<2, double>& matrix_free, int inside, hexfree::Vector<double>& u) {
  const hexfree::J2Plasticity<2> steel{.mu = 80e9, .kappa = 170e9, .yield_stress = 250e6, .hardening = 2e9};
  const auto tube = hexfree::make_nonlinear<2>(matrix_free, steel, {{{inside}, hexfree::FollowerPressure<2>{180e6}}});
  const auto report = hexfree::newton(tube, u, tube.make_vector(), {.load_steps = 10});
  return report.converged();
}

hexfree::PointData<double> stored_slope(const hexfree::MatrixFree<2, double>& matrix_free,
                                        const hexfree::Vector<double>& u) {
  const auto slope = KOKKOS_LAMBDA(const hexfree::SamplePoint<2, 1>& q) { return 3 * q.get_value() * q.get_value(); };
  auto data = hexfree::make_point_data(matrix_free, u, slope);
  return data;
}

struct Strain {
  KOKKOS_FUNCTION hexfree::Matrix<double, 3> operator()(const hexfree::SamplePoint<3, 3>& q) const {
    return q.get_symmetric_gradient();
  }
};

auto stored_strain(const hexfree::MatrixFree<3, double>& matrix_free, const hexfree::Vector<double>& displacement) {
  const hexfree::PointData<hexfree::Matrix<double, 3>> strain =
      hexfree::make_point_data<3>(matrix_free, displacement, Strain{});
  return strain.memory_consumption();
}

struct TwoSolids {
  static constexpr auto evaluate = hexfree::gradients;
  static constexpr int components = 3;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const double mu = q.material_id() == 1 ? 81e9 : 26e9;
    const double lambda = 1.5 * mu;
    const auto strain = q.get_symmetric_gradient();
    q.submit_symmetric_gradient(2 * mu * strain + lambda * trace(strain) * hexfree::identity);
  }
};

auto two_solids(const hexfree::MatrixFree<3, double>& matrix_free) {
  return hexfree::make_multigrid<1>(matrix_free, TwoSolids{});
}

struct ThermalLoad {
  static constexpr auto evaluate = hexfree::gradients;
  static constexpr int components = 3;
  double beta;
  hexfree::PointData<double> temperature;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_divergence(beta * temperature(q));
  }
};

void add_thermal_load(const hexfree::MatrixFree<3, double>& matrix_free, double beta,
                      const hexfree::PointData<double>& temperature, hexfree::Vector<double>& b) {
  const auto thermal = hexfree::make_operator<2>(matrix_free, ThermalLoad{beta, temperature});
  auto load = thermal.make_vector();
  thermal.apply_plain(thermal.make_vector(), load);
  b += load;
}

struct Transport {
  static constexpr auto evaluate = hexfree::gradients;
  static constexpr auto integrate = hexfree::values | hexfree::gradients;
  hexfree::PointData<hexfree::Tensor<double, 2>> velocity;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(dot(velocity(q), q.get_gradient()));
  }
};

void carry_heat(const hexfree::System<2, double>& flow, const hexfree::Vector<double>& x,
                const hexfree::Space<2>& space, hexfree::Vector<double>& T, const hexfree::Vector<double>& b) {
  const auto value = KOKKOS_LAMBDA(const hexfree::SamplePoint<2, 2>& q) { return q.get_value(); };
  const auto velocity = hexfree::make_point_data<2>(flow.field(0), flow.block(x, 0), value);
  const hexfree::MatrixFree<2, double> heat(space, hexfree::dirichlet(space), {.quadrature = hexfree::gauss(4)});
  const auto A = hexfree::make_operator<2, hexfree::Gauss<4>>(heat, Transport{velocity});
  hexfree::flexible_gmres(A, T, b, hexfree::make_multigrid<2>(heat, hexfree::Laplace{}));
}

auto own_solid(const hexfree::Context& context, hexfree::CellViews cells) {
  const Kokkos::View<hexfree::BoundaryFace*> faces("faces", 1);
  Kokkos::deep_copy(faces, hexfree::BoundaryFace{.cell = 0, .face = 4, .id = 7});
  cells.boundary_faces = faces;
  const hexfree::MatrixFree<3, double> matrix_free(context, cells, {.boundaries = {{.ids = {7}, .components = {2}}}});
  return matrix_free.make_vector();
}

struct Bump {
  double width;

  template <int dim>
  KOKKOS_FUNCTION double operator()(const hexfree::Tensor<double, dim>& x) const {
    return exp(-squared_norm(x) / (width * width));
  }
};

void start_from_bump(const hexfree::MatrixFree<2, double>& matrix_free, hexfree::Vector<double>& u) {
  hexfree::interpolate(matrix_free, Bump{0.1}, u);
}

double von_mises(double mu, double lambda) {
  const hexfree::Tensor<double, 3> direction{{0, 0, 1}};
  const hexfree::Matrix<double, 3> strain = 1e-3 * outer(direction, direction);
  const hexfree::Matrix<double, 3> stress = 2 * mu * strain + lambda * trace(strain) * hexfree::identity;
  const double von_mises = sqrt(1.5) * norm(deviatoric_part(stress));
  return von_mises;
}

auto symmetric_solid(const hexfree::Space<3>& space) {
  const hexfree::Constraints symmetry{.boundaries = {{.ids = {1}, .components = {0}},
                                                     {.ids = {3}, .components = {1}},
                                                     {.ids = {5}, .components = {2}}}};
  const hexfree::MatrixFree<3, double> matrix_free(space, symmetry);
  return matrix_free.make_vector();
}

auto fix_one_corner(const hexfree::Space<2>& space) {
  hexfree::Constraints constraints;
  const auto nodes = space.owned_node_coordinates();
  const hexfree::GlobalIndex first = space.partitioner()->owned_range().begin;
  for (int node = 0; node < std::ssize(nodes); ++node)
    if (std::hypot(nodes[node][0], nodes[node][1]) < 1e-12)
      constraints.dirichlet_dofs.push_back(first + hexfree::GlobalIndex{node} * space.components() + 1);
  return constraints;
}

struct Traced {
  static constexpr auto evaluate = hexfree::values;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    if (q.cell_id() == 0 && q.index_in_cell() == 0) printf("u = %g\n", double(hexfree::value_of(q.get_value())));
    q.submit_value(q.get_value());
  }
};

auto traced(const hexfree::MatrixFree<1, double>& matrix_free) {
  return hexfree::make_operator<1>(matrix_free, Traced{});
}

struct Friction {
  static constexpr int components = 2;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.get_value());
  }
};

template <int count>
struct Scaled {
  static constexpr auto evaluate = hexfree::values;
  static constexpr int components = count;
  double factor;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(factor * q.get_value());
  }
};

void own_blocks(const hexfree::System<2, double>& system, double viscosity, int wall, hexfree::Vector<double>& x,
                const hexfree::Vector<double>& b) {
  const auto A = hexfree::make_operator<2, 1>(system, hexfree::Stokes<2>{viscosity}, {{{wall}, Friction{}, 0}});

  const auto velocity = hexfree::make_multigrid(A.block<0, 0>());
  const hexfree::Jacobi pressure(
      hexfree::make_operator<1, hexfree::Gauss<3>>(system.field(1), Scaled<1>{1 / viscosity}).diagonal());
  hexfree::minres(A, x, b, hexfree::block_diagonal(system, {velocity, pressure}));
  hexfree::flexible_gmres(A, x, b, hexfree::block_triangular(A, {velocity, {pressure, -1}}));
}

void flow_in_time(const hexfree::System<2, double>& system, double viscosity, double dt, hexfree::Vector<double>& x) {
  const hexfree::NewtonSolver solver(
      hexfree::make_nonlinear<2, 1>(system, hexfree::NavierStokes<2>{viscosity, 1 / dt}));
  const auto inertia = hexfree::make_operator<2>(system.field(0), Scaled<2>{1 / dt});
  auto load = system.make_vector();
  auto force = system.block(load, 0);
  for (int step = 0; step < 100; ++step) {
    inertia.apply_plain(system.block(x, 0), force);
    if (!solver.solve(x, load).converged()) break;
  }
}
