#include <vector>

#include "fem/multigrid/problems.hpp"

namespace hexfree::test {

struct Rising {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 2>& x) const { return exp(8 * x[0] + 3 * x[1]); }
};

/// Reads its coefficient in each of the ways that a point offers.
struct WithView {
  static constexpr Flags evaluate = gradients;
  DeviceView<double> k;
  int way = 0;
  int points = 9;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const GlobalIndex first_of_cell = GlobalIndex{q.cell_id()} * points;
    const double value = k(way == 0 ? q.index() : way == 1 ? first_of_cell + q.index_in_cell() : first_of_cell);
    q.submit_gradient(typename Point::Number(value) * q.get_gradient());
  }
};

TEST(LevelData, AViewWithoutRebindIsReadAtANearPointOfTheFinestLevel) {
  const Mesh<2> plain = Mesh<2>(world(), grid<2>(3, 1)).refined(4);
  const auto cells = held(has_p4est() ? randomly_adapted(plain, 2, 1) : plain, 2, {1});
  const MultigridHierarchy hierarchy(cells, {.coarse_size = 20});

  for (const int way : {0, 1, 2}) {
    const WithView physics{point_data(cells, Rising{}), way};
    EXPECT_LE(iterations(make_operator<2>(cells, physics), make_multigrid<2>(hierarchy, physics)), 11) << way;
  }
}

struct FilmByCell {
  DeviceView<double> h;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(typename Point::Number(h(q.cell_id())) * q.get_value());
  }
};

TEST(LevelData, ABoundaryTermReadsTheDataOfAFinestCell) {
  const Mesh<2> mesh = cube<2>(world()).refined(6);
  const auto cells = held(mesh, 1, {});
  std::vector<double> h(mesh.local_cells());
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) h[cell] = mesh.midpoint(cell)[0] > 0.5 ? 1e4 : 0;
  const BoundaryTerms<2> terms{{{3}, FilmByCell{detail::to_device(world(), "h", h).view()}}};

  EXPECT_LE(
      iterations(make_operator(cells, Laplace{}, terms), make_multigrid(cells, Laplace{}, terms, {.coarse_size = 20})),
      9);
}

/// The Laplacian on cubes of side h, from geometry factors of its own.
struct WithOwnFactors {
  static constexpr Flags evaluate = gradients | reference_cell;
  double h;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(typename Point::Number(h) * q.get_gradient());
  }
};

TEST(LevelData, GeometryFactorsGrowWithTheCells) {
  const auto cells = held(cube<3>(world()).refined(4), 1, {1});
  const Vector<double> b = vector_of(cells.make_vector(), random_numbers(cells.space().global_size()));
  std::vector<Vector<double>> x(2, cells.make_vector());

  make_multigrid<1>(cells, WithOwnFactors{1.0 / 16}, {}, {.coarse_size = 0}).apply(b, x[0]);
  make_multigrid(cells, Laplace{}, {}, {.coarse_size = 0}).apply(b, x[1]);

  EXPECT_LT(relative_difference(all_entries(x[0]), all_entries(x[1])), 1e-5);
}

/// Each `rebind` counts its calls, and returns the one functor that has kernels already.
struct Rebinder {
  static constexpr Flags evaluate = gradients;
  int* calls;

  template <class Number>
  WithView made_for(const MatrixFree<2, Number>& level) const {
    ++*calls;
    return {point_data(MatrixFree<2, double>(level, level.options()), Rising{})};
  }
};

struct NotConst : Rebinder {
  template <class Number>
  WithView rebind(const MatrixFree<2, Number>& level) {
    return made_for(level);
  }
};
struct AnyDimension : Rebinder {
  template <int dim, class Number>
  WithView rebind(const MatrixFree<dim, Number>& level) const {
    return made_for(level);
  }
};
struct AnyLevel : Rebinder {
  WithView rebind(auto& level) const { return made_for(level); }
};
struct OnlyDouble : Rebinder {
  WithView rebind(const MatrixFree<2, double>& level) const { return made_for(level); }
};

TEST(LevelData, ARebindOfAnySensibleSignatureIsCalled) {
  const auto cells = held(cube<2>(world()).refined(5), 2, {1});
  const auto A = make_operator<2>(cells, WithView{point_data(cells, Rising{})});
  const auto expect_called = [&]<class Functor>(Functor functor) {
    int calls = 0;
    functor.calls = &calls;

    const Multigrid<double> multigrid = make_multigrid<2>(cells, functor);

    EXPECT_EQ(calls, multigrid.levels().size());
    EXPECT_LE(iterations(A, multigrid), 7);
  };

  expect_called(NotConst{});
  expect_called(AnyDimension{});
  expect_called(AnyLevel{});
  expect_called(OnlyDouble{});
}

}  // namespace hexfree::test
