#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "meshes.hpp"

namespace hexfree::bench {
namespace {

constexpr int probe_count = 100'000;
constexpr int id_count = 100;

struct Slope {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 3>& x) const { return 1 + x[0] + 2 * x[1] + 3 * x[2]; }
};

struct Steepness {
  KOKKOS_FUNCTION double operator()(const SamplePoint<3, 1>& q) const { return norm(q.get_gradient()); }
};

/// A linear field, which every space here holds.
struct Field {
  Field(Suite& suite, const std::string& mesh, int degree)
      : cells(space_for<3>(suite, mesh, degree)), u(cells.make_vector()) {
    interpolate(cells, Slope{}, u);
  }

  Counters counters(double seconds) const {
    return {{"dofs_per_second", static_cast<double>(u.size()) / seconds},
            {"dofs", static_cast<double>(u.size())},
            {"cells", static_cast<double>(cells.space().mesh().global_cells())}};
  }

  MatrixFree<3, double> cells;
  Vector<double> u;
};

Prepared prepare_probes(Suite& suite, const std::string& mesh, int degree, bool locates, int count) {
  const auto field = std::make_shared<Field>(suite, mesh, degree);
  std::mt19937 random(1);
  std::vector<Coordinates<3>> points(count);
  for (Coordinates<3>& x : points)
    std::generate(x.begin(), x.end(), [&] { return std::uniform_real_distribution()(random); });
  const Probes probes(field->cells, points);
  const std::vector<double> values = probes.values(field->u);
  for (int k = 0; k < count; ++k)
    require_close("a probe", values[k], Slope()({{points[k][0], points[k][1], points[k][2]}}), 1e-11);
  return {[=] { locates ? void(Probes(field->cells, points)) : void(probes.values(field->u)); },
          [field](double seconds) { return field->counters(seconds); }, locates ? 1 : 10};
}

Prepared prepare_derive(Suite& suite, int degree) {
  const auto field = std::make_shared<Field>(suite, "warped", degree);
  require_close("a derived field", derive(field->cells, field->u, Steepness{}).values().mean(), std::sqrt(14), 1e-10);
  return {[field] { derive(field->cells, field->u, Steepness{}); },
          [field](double seconds) { return field->counters(seconds); }, 1};
}

/// A row of cubes, each of which has a boundary id of its own.
Mesh<3> row_of_cubes(const Context& context) {
  CellList<3> list;
  for (GlobalIndex k = 0; k < id_count && context.rank() == 0; ++k) {
    for (int v = 0; v < 8; ++v) {
      list.vertices.push_back(4 * (k + v % 2) + v / 2);
      list.nodes.insert(list.nodes.end(), {static_cast<double>(k + v % 2), 1.0 * (v >> 1 & 1), 1.0 * (v >> 2)});
    }
    list.faces.push_back({{4 * k, 4 * k + 1, 4 * k + 4, 4 * k + 5}, static_cast<int>(k + 1)});
  }
  return {context, list};
}

/// Sets the values of every id by a call of its own.
Prepared prepare_dirichlet(Suite& suite, int degree) {
  const auto times = static_cast<int>(std::max(0.0, std::round(std::log2(std::cbrt(suite.dofs / id_count) / degree))));
  const Space space(row_of_cubes(suite.context).refined(times), {.degree = degree});
  std::vector<int> ids(id_count);
  std::iota(ids.begin(), ids.end(), 1);
  const MatrixFree<3, double> cells(space, dirichlet(space, ids));
  const auto x = std::make_shared<Vector<double>>(cells.make_vector());
  const auto work = [=] {
    for (const int id : ids) interpolate_dirichlet(cells, {id}, Slope{}, *x);
  };
  work();
  Vector<double> y = cells.make_vector();
  interpolate_dirichlet(cells, Slope{}, y);
  require_close("the Dirichlet values", x->l1_norm(), y.l1_norm(), 1e-14);
  const Operator<double> A = make_operator(cells, Laplace{});
  const double apply = suite.seconds_per_call([&] { A.apply(*x, y); });
  return {work,
          [=](double seconds) {
            return Counters{{"dofs_per_second", static_cast<double>(x->size()) / seconds},
                            {"dofs", static_cast<double>(x->size())},
                            {"applies", seconds / apply}};
          },
          1};
}

}  // namespace

void add_result_cases(Suite& suite) {
  for (const int degree : builtin_degrees()) {
    const auto name = [&](const std::string& stem) { return detail::join("results/", stem, "/p", degree); };
    for (const std::string mesh : {"warped", "curved"})
      if (degree > 1 || mesh == "warped")
        suite.add(name("locate/" + mesh),
                  [=, &suite] { return prepare_probes(suite, mesh, degree, true, probe_count); });
    for (const int count : {10, probe_count})
      suite.add(name(detail::join("values/", count)),
                [=, &suite] { return prepare_probes(suite, "warped", degree, false, count); });
    suite.add(name("derive"), [=, &suite] { return prepare_derive(suite, degree); });
    suite.add(name("dirichlet"), [=, &suite] { return prepare_dirichlet(suite, degree); });
  }
}

}  // namespace hexfree::bench
