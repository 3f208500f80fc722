#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "../model_problem.hpp"
#include "hard_meshes.hpp"
#include "meshes.hpp"
#include "own_views.hpp"

namespace hexfree::bench {
namespace {

/// -laplace(u) = 1, with u = 0 on the boundary.
struct Poisson {
  Poisson(const Space<3>& space, Scatter scatter)
      : Poisson(MatrixFree<3, double>(space, dirichlet(space), {.scatter = scatter})) {}

  explicit Poisson(const MatrixFree<3, double>& cells)
      : matrix_free(cells), A(make_operator(matrix_free, Laplace{})), x(A.make_vector()), b(A.make_vector()) {
    add_source(matrix_free, Constant<3>{1}, b);
  }

  template <class Preconditioner>
  SolverReport solve(const Preconditioner& preconditioner, const SolverOptions& options) {
    x = 0;
    return solver.solve(A, x, b, preconditioner, options);
  }

  /// The residual that the solver reports must be the true one.
  void check(const SolverReport& report) const {
    Vector<double> residual = A.make_vector();
    A.apply(x, residual);
    residual -= b;
    require_close("1 + the residual", 1 + residual.l2_norm() / b.l2_norm(), 1 + report.residual, 1e-9);
  }

  MatrixFree<3, double> matrix_free;
  Operator<double> A;
  Vector<double> x;
  Vector<double> b;
  ConjugateGradient<double> solver;
};

/// `passes` is what an iteration takes beyond its apply, in passes over a vector at the bandwidth of a copy.
Prepared prepare_cg(Suite& suite, int degree, Scatter scatter) {
  const auto problem = std::make_shared<Poisson>(space_for<3>(suite, "warped", degree), scatter);
  const Jacobi<double> jacobi(problem->A.diagonal());
  const SolverOptions options{.rtol = 0, .max_iterations = 100};
  const SolverReport report = problem->solve(jacobi, options);
  problem->check(report);
  const auto dofs = static_cast<double>(problem->A.size());
  const double apply = suite.seconds_per_call([&] { problem->A.apply(problem->b, problem->x); });
  const double pass = 8 * dofs / suite.copy_bandwidth();
  return {
      [=] { problem->solve(jacobi, options); },
      [=](double seconds) {
        const double iteration = seconds / report.iterations;
        return Counters{{"dofs", dofs}, {"dofs_per_second", dofs / iteration}, {"passes", (iteration - apply) / pass}};
      },
      1};
}

/// The warped cube of 3 cells a side, refined to about the suite's size.
Space<3> refined_cube(const Suite& suite, int degree) {
  const auto refinements = static_cast<int>(std::max(0.0, std::round(std::log2(std::cbrt(suite.dofs) / (3 * degree)))));
  return Space<3>(warped_cube<3>(suite.context, 3).refined(refinements), {.degree = degree});
}

/// The problem with its multigrid, by default on that cube.
struct MultigridPoisson : Poisson {
  MultigridPoisson(const Suite& suite, int degree, Scatter scatter)
      : Poisson(refined_cube(suite, degree), scatter), multigrid(make_multigrid(matrix_free, Laplace{})) {}

  explicit MultigridPoisson(const MatrixFree<3, double>& cells)
      : Poisson(cells), multigrid(make_multigrid(matrix_free, Laplace{})) {}

  SolverReport solve() { return Poisson::solve(multigrid, {.rtol = rtol, .max_iterations = 1000}); }

  /// Solves, checks the result, and gives the size and the iterations.
  Counters checked_solve() {
    const SolverReport report = solve();
    if (!report.converged()) throw Error("bench", "the solve ended with ", to_string(report.reason), ".");
    check(report);
    return {{"dofs", A.size()}, {"cg_iterations", report.iterations}};
  }

  Multigrid<double> multigrid;
  double rtol = 1e-9;
};

/// Adds the rate to the counters.
auto with_rate(const Counters& fixed) {
  return [fixed](double seconds) {
    Counters counters = fixed;
    counters["dofs_per_second"] = fixed.at("dofs") / seconds;
    return counters;
  };
}

/// Times the solve of what `make` returns, and reports the time of that call too.
template <class Make>
Prepared prepare_solve(const Suite& suite, const Make& make) {
  const Kokkos::Timer clock;
  const std::shared_ptr<MultigridPoisson> problem = make();
  suite.context.fence();
  const double set_up = clock.seconds();
  Counters counters = problem->checked_solve();
  counters["setup_seconds"] = set_up;
  return {[=] { problem->solve(); }, with_rate(counters), 1};
}

std::shared_ptr<MultigridPoisson> problem_on(const Mesh<3>& mesh, int degree, Scatter scatter) {
  const Space<3> space(mesh, {.degree = degree});
  return std::make_shared<MultigridPoisson>(MatrixFree<3, double>(space, dirichlet(space), {.scatter = scatter}));
}

Prepared prepare_multigrid(Suite& suite, int degree, Scatter scatter) {
  return prepare_solve(suite, [&] { return std::make_shared<MultigridPoisson>(suite, degree, scatter); });
}

/// The same cube from an application's own arrays, which have no coarser mesh.
Prepared prepare_views(Suite& suite, int degree, Scatter scatter) {
  const CellViews views = views_of_cube(refined_cube(suite, degree));
  return prepare_solve(suite, [&] {
    return std::make_shared<MultigridPoisson>(MatrixFree<3, double>(suite.context, views, {}, {.scatter = scatter}));
  });
}

/// With a rough source, to 1e-8.
Prepared prepare_kershaw(Suite& suite, int degree, Scatter scatter) {
  return prepare_solve(suite, [&] {
    auto problem = problem_on(kershaw_mesh(suite.context, std::cbrt(suite.dofs) / degree, 0.3), degree, scatter);
    problem->b = 0;
    add_source(problem->matrix_free, RoughSource{}, problem->b);
    problem->rtol = 1e-8;
    return problem;
  });
}

Prepared prepare_layers(Suite& suite, int degree, Scatter scatter) {
  return prepare_solve(suite, [&] {
    const Mesh<3> coarse = layered_sphere(suite.context);
    const double per_side = std::cbrt(suite.dofs / static_cast<double>(coarse.global_cells())) / degree;
    return problem_on(coarse.refined(static_cast<int>(std::max(0.0, std::round(std::log2(per_side))))), degree,
                      scatter);
  });
}

/// All that comes before that solve, from no mesh on, and freeing it again.
Prepared prepare_whole_set_up(Suite& suite, int degree, Scatter scatter) {
  return {[&suite, degree, scatter] { MultigridPoisson(suite, degree, scatter); },
          with_rate(MultigridPoisson(suite, degree, scatter).checked_solve()), 1};
}

/// Multigrid::update. `solves` is its time over that of the solve, which is checked after an update.
Prepared prepare_update(Suite& suite, int degree, Scatter scatter) {
  const auto problem = std::make_shared<MultigridPoisson>(suite, degree, scatter);
  problem->multigrid.update(Laplace{});
  const auto rate = with_rate(problem->checked_solve());
  const double solve = suite.seconds_per_call([&] { problem->solve(); }, 1);
  return {[=] { problem->multigrid.update(Laplace{}); },
          [=](double seconds) {
            Counters counters = rate(seconds);
            counters["solves"] = seconds / solve;
            return counters;
          },
          1};
}

/// From nothing to the end of the first apply. The mass of the cube must come out as 1.
Prepared prepare_set_up(Suite& suite, int degree, Scatter scatter) {
  const auto counters = std::make_shared<Counters>();
  return {
      [&suite, degree, scatter, counters] {
        const Space<3> space(make_mesh<3>(suite, "warped", degree, suite.dofs), {.degree = degree});
        const Operator<double> A = make_operator(MatrixFree<3, double>(space, {}, {.scatter = scatter}), Helmholtz{1});
        const Vector<double> ones = A.make_vector(1);
        Vector<double> y = A.make_vector();
        A.apply(ones, y);
        require_close("the volume", ones.dot(y), 1, 1e-7);
        const auto dofs = static_cast<double>(A.size());
        *counters = {
            {"dofs", dofs},
            {"bytes_per_dof", suite.context.communicator().sum(static_cast<double>(A.memory_consumption())) / dofs}};
      },
      [counters](double seconds) {
        (*counters)["dofs_per_second"] = counters->at("dofs") / seconds;
        return *counters;
      },
      1};
}

}  // namespace

void add_solver_cases(Suite& suite) {
  using Prepare = Prepared (*)(Suite&, int, Scatter);
  const std::pair<const char*, Prepare> kinds[] = {{"cg/jacobi/warped", prepare_cg},
                                                   {"solve/multigrid/warped", prepare_multigrid},
                                                   {"solve/views/warped", prepare_views},
                                                   {"solve/kershaw", prepare_kershaw},
                                                   {"solve/layers", prepare_layers},
                                                   {"setup/helmholtz/warped", prepare_set_up},
                                                   {"setup/multigrid/warped", prepare_whole_set_up},
                                                   {"update/multigrid/warped", prepare_update}};
  for (const auto& kind : kinds)
    for (const int p : builtin_degrees())
      for (const auto& scatter : scatters)
        suite.add(detail::join(kind.first, '/', scatter.first, "/p", p),
                  [&suite, kind, p, scatter] { return kind.second(suite, p, scatter.second); });
}

}  // namespace hexfree::bench
