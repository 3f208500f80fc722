#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/recorder.hpp"
#include "fem/multigrid/problems.hpp"

namespace hexfree::test {

using testing::Each;

/// The cells along the last direction grow from the wall on, by the factor 1000 in all.
template <int dim>
Mesh<dim> graded(const Mesh<dim>& mesh) {
  const auto grade = [](Coordinates<dim> x) {
    x[dim - 1] = (std::pow(3000, x[dim - 1]) - 1) / 2999;
    return x;
  };
  return mesh.transformed(grade, 1);
}

template <int dim, class Functor>
int iterations_with_lines(const MatrixFree<dim, double>& cells, const Functor& physics,
                          const BoundaryTerms<dim>& terms = {}) {
  const Multigrid<double> multigrid = make_multigrid(cells, physics, terms, {.coarse_size = 100});
  EXPECT_EQ(multigrid.smoothers().at(0), "lines");
  return iterations(make_operator(cells, physics, terms), multigrid);
}

TEST(Smoothers, LinesTakeFewIterationsOnLayersOfTurnedCells) {
  for (const int degree : builtin_degrees()) {
    if (degree > 7) continue;
    const Mesh<2> mesh = graded(Mesh<2>(world(), grid<2>(8, 1))).refined(degree < 3 ? 3 : 1);
    EXPECT_LE(iterations_with_lines(held(mesh, degree, {3}), Laplace{}), 8) << degree;
    EXPECT_LE(iterations_with_lines(held(mesh, degree, {1}), Helmholtz{1}), 8) << degree;
  }
  SKIP_WITHOUT_DEGREE(2);
  EXPECT_LE(iterations_with_lines(held(graded(Mesh<3>(world(), grid<3>(6, 2))).refined(), 2, {5}), Laplace{}), 9);
  EXPECT_LE(iterations_with_lines(held(graded(cube<2>(world(), 8)).refined(2), 2, {3}, 2), LinearElasticity<2>{1, 1}),
            16);
}

TEST(Smoothers, LinesMayCloseAndMayBeThousandsOfNodesLong) {
  SKIP_WITHOUT_DEGREE(2);
  CellList<2> list;
  for (GlobalIndex k = 0; world().rank() == 0 && k < 300; ++k) {
    const GlobalIndex next = (k + 1) % 300;
    const auto x = static_cast<double>(k) / 3000;
    list.vertices.insert(list.vertices.end(), {2 * k, 2 * next, 2 * k + 1, 2 * next + 1});
    list.nodes.insert(list.nodes.end(), {x, 0, x + 1.0 / 3000, 0, x, 1, x + 1.0 / 3000, 1});
    list.faces.push_back({{2 * k, 2 * next}, 1});
  }

  EXPECT_LE(iterations_with_lines(held(Mesh<2>(world(), list).refined(3), 2, {1}), Laplace{}), 7);
}

TEST(Smoothers, LinesEndAtHangingNodesAndStillBeatPoints) {
  SKIP_WITHOUT_DEGREE(2);
  SKIP_WITHOUT_P4EST();
  Forest<2> forest(graded(cube<2>(world(), 8)).refined(2));
  adapt_by_midpoint(forest,
                    [](const Coordinates<2>& x) { return x[0] < 0.5 && x[1] < 0.01 ? Mark::refine : Mark::keep; });
  const auto cells = held(forest.mesh(), 2, {3});

  const int with_lines = iterations_with_lines(cells, Laplace{});

  EXPECT_LE(with_lines, 20);
  EXPECT_GT(iterations(cells, Laplace{}, {.follow_stretch = false}), 4 * with_lines);
}

struct Film {
  double h;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(typename Point::Number(h) * q.get_value());
  }
};

TEST(Smoothers, LinesSeeBoundaryTerms) {
  SKIP_WITHOUT_DEGREE(2);
  const auto cells = held(graded(cube<2>(world(), 8)).refined(2), 2, {});

  for (const double h : {1.0, 1e6}) EXPECT_LE(iterations_with_lines(cells, Laplace{}, {{{3}, Film{h}}}), 8) << h;
}

TEST(Smoothers, TheChoiceSeesTheCoefficientAsWellAsTheShape) {
  const Mesh<2> square = cube<2>(world()).refined(5);
  const auto on_square = held(square, 2, {1, 2, 3, 4});
  const auto on_thin = held(scaled(cube<2>(world()), {30, 1}).refined(5), 2, {1, 2, 3, 4});
  const Conduction along_x{.along_x = 900};

  const Multigrid<double> for_fibres = make_multigrid<2>(on_square, along_x);

  EXPECT_THAT(for_fibres.smoothers(), Each("lines"));
  EXPECT_THAT(for_fibres.smoothing_steps(), Each(4));
  EXPECT_LE(iterations(make_operator<2>(on_square, along_x), for_fibres), 6);
  EXPECT_THAT(make_multigrid<2>(on_square, Conduction{}).smoothers(), Each("jacobi"));
  EXPECT_THAT(make_multigrid<2>(on_thin, Conduction{}).smoothers(), Each("lines"));
  EXPECT_THAT(make_multigrid<2>(on_thin, along_x).smoothers(), Each("jacobi"));
  SKIP_WITHOUT_DEGREE(2);
  EXPECT_THAT(make_multigrid(on_thin, Helmholtz{1e6}).smoothers(), Each("jacobi"));
}

TEST(Smoothers, ACycleWithLinesIsSymmetricRepeatsBitForBitAndAllocatesNothing) {
  SKIP_WITHOUT_DEGREE(2);
  const auto cells = held(graded(cube<2>(world(), 8)).refined(2), 2, {3});
  const Multigrid<double> multigrid = make_multigrid<double>(cells, Laplace{});
  std::vector<Vector<double>> v(5, cells.make_vector());
  for (const unsigned k : {0, 1}) v[k] = vector_of(v[k], random_numbers(v[k].size(), k + 1));

  multigrid.apply(v[0], v[2]);
  EXPECT_THAT(record([&] { multigrid.apply(v[1], v[3]); }).allocations, testing::IsEmpty());
  make_multigrid<double>(cells, Laplace{}).apply(v[0], v[4]);

  EXPECT_EQ(multigrid.smoothers().at(0), "lines");
  EXPECT_NEAR(v[1].dot(v[2]), v[0].dot(v[3]), 1e-10 * v[0].dot(v[2]));
  EXPECT_EQ(all_entries(v[2]), all_entries(v[4]));
}

template <class Number>
struct Counted : Chebyshev<Number> {
  int* calls;

  void smooth(const Vector<Number>& b, Vector<Number>& x) const {
    ++*calls;
    Chebyshev<Number>::smooth(b, x);
  }
  static std::string name() { return "counted"; }
};

TEST(Smoothers, AUserMayGiveThoseOfSomeLevelsOrOfAll) {
  SKIP_WITHOUT_DEGREE(2);
  const auto cells = held(cube<2>(world()).refined(5), 2, {1});
  int calls = 0;
  const auto on_finest = [&]<class Number>(const Operator<Number>& A, const MultigridLevel& level) {
    return level.degree == 2 ? std::optional(Counted<Number>{{A, A.diagonal()}, &calls}) : std::nullopt;
  };
  const auto on_all = [](const auto& A, const MultigridLevel&) { return Chebyshev(A, A.diagonal()); };

  const Multigrid<double> mixed = make_multigrid(cells, Laplace{}, {}, {.make_smoother = on_finest});
  const Multigrid<double> own = make_multigrid<double>(cells, Laplace{}, {}, {.make_smoother = on_all});

  EXPECT_THAT(mixed.smoothers(), testing::ElementsAre("counted", "jacobi"));
  EXPECT_THAT(mixed.smoothing_steps(), testing::ElementsAre(0, 4));
  EXPECT_THAT(own.smoothers(), testing::ElementsAre("user", "user"));
  const int count = iterations(make_operator(cells, Laplace{}), mixed);
  EXPECT_LE(count, 8);
  EXPECT_EQ(calls, count);
  EXPECT_LE(iterations(make_operator(cells, Laplace{}), own), 8);
}

}  // namespace hexfree::test
