#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "../model_problem.hpp"
#include "meshes.hpp"

namespace hexfree::bench {
namespace {

/// The wave in each component, times 1, 2 and so on.
template <int dim, int components>
struct Input {
  KOKKOS_FUNCTION Tensor<double, components> operator()(const Tensor<double, dim>& x) const {
    Tensor<double, components> value;
    for (int c = 0; c < components; ++c) value[c] = Wave<dim>{1.0 + c}(x);
    return value;
  }
};

/// Its integral is x.Ax, found without the cell kernel.
struct ScalarEnergy {
  double stiffness;
  double mass;

  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return stiffness * dot(q.get_gradient(), q.get_gradient()) + mass * q.get_value() * q.get_value();
  }
};

struct ElasticEnergy {
  double lambda;
  double mu;

  KOKKOS_FUNCTION double operator()(const SamplePoint<3, 3>& q) const {
    return 2 * mu * dot(q.get_symmetric_gradient(), q.get_symmetric_gradient()) +
           lambda * q.get_divergence() * q.get_divergence();
  }
};

/// The arithmetic instructions of one 3D cell and component, counted from the sweeps and the metric of a trilinear map.
double instructions_per_cell(int degree, const Quadrature& rule, Flags flags) {
  const double n = degree + 1;
  const double q = rule.size;
  const auto sweep = [](double in, double out) { return in * out / 2 + in + out - 2; };  // With the even-odd split.
  const double interpolation = rule == gauss_lobatto(degree + 1) ? 0 : 2 * (n * n + n * q + q * q) * sweep(n, q);
  const double derivatives = (flags & gradients) != 0 ? 6 * q * q * sweep(q, q) : 0;
  return interpolation + derivatives + q * q * q * ((flags & gradients) != 0 ? 54 : 17);
}

template <int dim, class Number, class Functor, class Energy>
Prepared prepare_apply(Suite& suite, const std::string& mesh, int degree, const MatrixFreeOptions& options,
                       const Functor& functor, const Energy& density) {
  constexpr int components = detail::components_of<Functor>();
  const Space<dim> space = space_for<dim>(suite, mesh, degree, components);
  const MatrixFree<dim, Number> matrix_free(space, {}, options);
  const Operator<Number> A = make_operator(matrix_free, functor);
  const auto vectors = std::make_shared<std::vector<Vector<Number>>>(2, A.make_vector());
  Vector<Number>& x = vectors->front();
  Vector<Number>& y = vectors->back();
  interpolate(matrix_free, Input<dim, components>{}, x);
  A.apply(x, y);
  const double energy = x.dot(y);
  // Differences of neighbouring values lose digits as the cells shrink.
  const double tolerance = std::is_same_v<Number, float> ? 1e-6 * std::pow(space.global_size(), 2.0 / dim) : 1e-7;
  require_close("x.Ax", energy, integral<components>(matrix_free, x, density, options.quadrature),
                std::min(tolerance, 0.05));

  const Communicator& comm = suite.context.communicator();
  const auto dofs = static_cast<double>(space.global_size());
  const auto cells = static_cast<double>(space.mesh().global_cells());
  const std::vector<HangingCode> codes = detail::to_host(suite.context, detail::internals(space)->cells->hanging_codes);
  const double hanging =
      comm.sum(std::count_if(codes.begin(), codes.end(), [](HangingCode code) { return code != 0; }));
  const double held = comm.sum(static_cast<double>(A.memory_consumption()));
  const double moved =
      comm.sum(static_cast<double>(detail::internals(matrix_free)->apply_bytes())) + 2 * sizeof(Number) * dofs;
  Counters fixed{
      {"dofs", dofs}, {"energy", energy}, {"bytes_per_dof", held / dofs}, {"colors", comm.max(matrix_free.colors())}};
  if (hanging > 0) fixed["hanging_share"] = hanging / cells;
  const double least_memory_time = moved / suite.copy_bandwidth();
  const bool counted =
      dim == 3 && components == 1 && std::is_same_v<Number, double> && mesh != "affine" && mesh != "curved";
  const double least_fp64_time =
      counted ? cells * instructions_per_cell(degree, options.quadrature, Functor::evaluate) / suite.fp64_rate() : 0;
  return {[A, vectors] { A.apply(vectors->front(), vectors->back()); },
          [=](double seconds) {
            Counters counters = fixed;
            counters["dofs_per_second"] = dofs / seconds;
            counters["memory_share"] = least_memory_time / seconds;
            if (counted) counters["fp64_share"] = least_fp64_time / seconds;
            return counters;
          }};
}

template <int dim, class Number, class Functor, class Energy>
void add_problem(Suite& suite, const std::string& problem, const std::string& mesh, int degree, const Quadrature& rule,
                 const Functor& functor, const Energy& density) {
  for (const auto& scatter : scatters) {
    const MatrixFreeOptions options{.quadrature = rule, .scatter = scatter.second, .needs = Functor::evaluate};
    suite.add(detail::join("apply/", problem, '/', mesh, '/', scatter.first, "/p", degree),
              [=, &suite] { return prepare_apply<dim, Number>(suite, mesh, degree, options, functor, density); });
  }
}

template <int dim>
void add_mesh(Suite& suite, const std::string& mesh) {
  for (const int p : builtin_degrees()) {
    add_problem<dim, double>(suite, "helmholtz", mesh, p, gauss(p + 1), Helmholtz{10}, ScalarEnergy{1, 10});
    add_problem<dim, float>(suite, "helmholtz_float", mesh, p, gauss(p + 1), Helmholtz{10}, ScalarEnergy{1, 10});
    add_problem<dim, double>(suite, "bp1", mesh, p, gauss(p + 2), Mass{}, ScalarEnergy{0, 1});
    add_problem<dim, double>(suite, "bp3", mesh, p, gauss(p + 2), Laplace{}, ScalarEnergy{1, 0});
    add_problem<dim, double>(suite, "bp5", mesh, p, gauss_lobatto(p + 1), Laplace{}, ScalarEnergy{1, 0});
    if constexpr (dim == 3)
      add_problem<3, double>(suite, "elasticity", mesh, p, gauss(p + 1), LinearElasticity<3>{2, 1},
                             ElasticEnergy{2, 1});
  }
}

/// Helmholtz on the warped cube, as an assembled matrix.
Prepared prepare_spmv(Suite& suite, int degree) {
  const MatrixFree<3, double> matrix_free(space_for<3>(suite, "warped", degree), {}, {.scatter = Scatter::atomic});
  const SparseMatrix<double> matrix = make_operator(matrix_free, Helmholtz{10}).assemble();
  const auto vectors = std::make_shared<std::vector<Vector<double>>>(2, matrix.make_vector());
  interpolate(matrix_free, Wave<3>{}, vectors->front());
  matrix.apply(vectors->front(), vectors->back());
  const double energy = vectors->front().dot(vectors->back());
  require_close("x.Ax", energy, integral(matrix_free, vectors->front(), ScalarEnergy{1, 10}, gauss(degree + 1)), 1e-7);
  const auto dofs = static_cast<double>(matrix.size());
  const double bytes = suite.context.communicator().sum(static_cast<double>(matrix.memory_consumption()));
  const double least_time = (bytes + 16 * dofs) / suite.copy_bandwidth();
  return {[matrix, vectors] { matrix.apply(vectors->front(), vectors->back()); },
          [=](double seconds) {
            return Counters{{"dofs", dofs},
                            {"energy", energy},
                            {"bytes_per_dof", bytes / dofs},
                            {"dofs_per_second", dofs / seconds},
                            {"memory_share", least_time / seconds}};
          }};
}

/// An apply with or without overlap, beside its two exchanges alone.
Prepared prepare_exchange(Suite& suite, int degree, const MatrixFreeOptions& options) {
  Prepared apply = prepare_apply<3, double>(suite, "warped", degree, options, Helmholtz{10}, ScalarEnergy{1, 10});
  Vector<double> x(suite.context, space_for<3>(suite, "warped", degree).partitioner());
  const double update = suite.seconds_per_call([&] { x.update_ghost_values(); });
  const double add = suite.seconds_per_call([&] { x.compress(); });
  const double ghosts = suite.context.communicator().max(x.partitioner()->ghost_size());
  apply.counters = [=, of_apply = apply.counters](double seconds) {
    Counters counters = of_apply(seconds);
    counters.insert({{"update_seconds", update}, {"add_seconds", add}, {"most_ghosts", ghosts}});
    return counters;
  };
  return apply;
}

}  // namespace

void add_apply_cases(Suite& suite) {
  for (const char* mesh : {"warped", "affine", "curved", "unstructured"}) add_mesh<3>(suite, mesh);
  if (has_p4est()) add_mesh<3>(suite, "adaptive");
  add_mesh<2>(suite, "warped2d");
  for (const int p : builtin_degrees()) {
    suite.add(detail::join("spmv/p", p), [&suite, p] { return prepare_spmv(suite, p); });
    for (const auto& scatter : scatters)
      for (const bool overlap : {true, false})
        suite.add(detail::join("exchange/", overlap ? "overlapped/" : "sequential/", scatter.first, "/p", p),
                  [&suite, p, scatter, overlap] {
                    return prepare_exchange(suite, p, {.scatter = scatter.second, .overlap = overlap});
                  });
  }
}

}  // namespace hexfree::bench
