#include <cmath>
#include <vector>

#include "fem/nonlinear/problems.hpp"

namespace hexfree::test {
namespace {

/// slope . x + bend (slope . x)^2, with the slope (first, first + 1, ...).
template <int dim>
struct Parabola {
  double first;
  double bend;

  KOKKOS_FUNCTION Tensor<double, dim> slope() const {
    Tensor<double, dim> result;
    for (int d = 0; d < dim; ++d) result[d] = first + d;
    return result;
  }
  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& x) const {
    return dot(slope(), x) * (1 + bend * dot(slope(), x));
  }
  KOKKOS_FUNCTION Tensor<double, dim> gradient(const Tensor<double, dim>& x) const {
    return (1 + 2 * bend * dot(slope(), x)) * slope();
  }
};

/// (x . grad u) v + u (n . grad v)
struct WithGradients {
  static constexpr Flags evaluate = gradients;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(dot(q.coordinates(), q.get_gradient()));
    q.submit_gradient(q.get_value() * q.normal());
  }
};

/// The same from the formulas of u and v, with x . grad u taken from per-point data if that is `given`.
template <int dim>
struct FromFormulas {
  Parabola<dim> u, v;
  PointData<double> data{};
  bool given = false;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const Tensor<double, dim> x = q.coordinates();
    q.submit_value((given ? data(q) : dot(x, u.gradient(x))) * v(x) + u(x) * dot(q.normal(), v.gradient(x)));
  }
};

template <int dim>
struct RadialSlope {
  KOKKOS_FUNCTION double operator()(const BoundarySample<dim, 1>& q) const {
    return dot(q.coordinates(), q.get_gradient());
  }
};

template <int dim>
void expect_gradients_on_faces(const Mesh<dim>& mesh, double bend) {
  const MatrixFree<dim, double> cells(Space<dim>(mesh, {.degree = 2}));
  const FromFormulas<dim> formulas{{0.5, bend}, {-1.5, bend}};
  const std::vector<int>& ids = mesh.boundary_ids();
  Vector<double> u = cells.make_vector();
  Vector<double> v = cells.make_vector();
  interpolate(cells, formulas.u, u);
  interpolate(cells, formulas.v, v);
  const auto integral_of = [&](const FromFormulas<dim>& functor) {
    Vector<double> sums = cells.make_vector();
    add_boundary_source(cells, {ids, functor}, sums);
    return sums.mean() * static_cast<double>(sums.size());
  };
  const double expected = integral_of(formulas);
  const auto form = [&](const Operator<double>& A) {
    const host::Numbers y = product(A, all_entries(u));
    EXPECT_LT(relative_difference(product(A.assemble(), all_entries(u)), y), 1e-12);
    return v.dot(vector_of(v, y));
  };

  const double result =
      form(make_operator(cells, Mass{}, {{ids, WithGradients{}}})) - form(make_operator(cells, Mass{}));
  const double by_data =
      integral_of({formulas.u, formulas.v, make_boundary_data(cells, ids, u, RadialSlope<dim>{}), true});

  EXPECT_NEAR(result, expected, 1e-11 * std::abs(expected));
  EXPECT_NEAR(by_data, expected, 1e-11 * std::abs(expected));
}

TEST(BoundaryPoints, HaveTheGradientsOfPolynomials) {
  SKIP_WITHOUT_DEGREE(2);
  expect_gradients_on_faces(cube<1>(world(), 5), 0.3);
  expect_gradients_on_faces(irregular(Mesh<2>(world(), grid<2>(3, 4))), 0.3);
  expect_gradients_on_faces(irregular(Mesh<3>(world(), grid<3>(2, 4))), 0.3);
  expect_gradients_on_faces(bent(Mesh<3>(world(), grid<3>(2, 6)), 2), 0);
}

/// Varies by a factor of 1e5 along each face.
template <int dim>
struct Transfer {
  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& x) const {
    return exp(6 * sin(3 * x[0] + 2 * x[1] - 4 * x[dim - 1] * x[0]));
  }
};

struct StoredRobin {
  PointData<double> transfer;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(transfer(q) * q.get_value());
  }
};

template <int dim>
struct Position {
  KOKKOS_FUNCTION Tensor<double, dim> operator()(const Tensor<double, dim>& x) const { return x; }
};

/// Records the distance between a point and the one whose data it reads, in units of its face's size.
template <int dim>
struct Distance {
  PointData<Tensor<double, dim>> origin;
  double* greatest;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    // With two Gauss points, a face's measure is 2 JxW in 2D and 4 JxW in 3D. With three, the distance is 0.
    const double size = dim == 2 ? 2 * q.JxW() : sqrt(4 * q.JxW());
    Kokkos::atomic_fetch_max(greatest, norm(origin(q) - q.coordinates()) / size);
    q.submit_value(q.get_value());
  }
};

template <int dim>
void expect_data_on_all_levels(const Mesh<dim>& mesh) {
  const MatrixFree<dim, double> cells(Space<dim>(mesh, {.degree = 2}));
  const detail::Buffer<double> greatest = detail::filled<double>(world(), "test", 1, 0);
  const Distance<dim> distance{make_boundary_data(cells, mesh.boundary_ids(), Position<dim>{}), greatest.data()};
  const BoundaryTerm<dim> robin({2, 3}, StoredRobin{make_boundary_data(cells, {2, 3}, Transfer<dim>{})});
  const Operator<double> A = make_operator(cells, Laplace{}, {robin});
  Vector<double> x = A.make_vector();

  make_multigrid(cells, Laplace{}, {{{1, 2, 4}, distance}}, {.coarse_size = 1});
  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{}, {robin}, {.coarse_size = 1});

  // A point of a face with two Gauss points lies 0.21 of its size from the edges, and takes one nearer to the corner.
  const double worst = world().communicator().max(detail::to_host(world(), greatest)[0]);
  EXPECT_GT(worst, 0.1);
  EXPECT_LT(worst, 0.22 * std::sqrt(dim - 1));
  EXPECT_LE(conjugate_gradient(A, x, A.make_vector(1), multigrid, {.rtol = 1e-8}).iterations, 12);
}

TEST(BoundaryPoints, TheirDataReachesEveryLevelFromANearPoint) {
  SKIP_WITHOUT_DEGREE(2);
  expect_data_on_all_levels(irregular(Mesh<2>(world(), grid<2>(2, 3)).refined(3)));
  expect_data_on_all_levels(irregular(cube<3>(world()).refined(3)));
}

struct StoredInCells {
  static constexpr Flags evaluate = values;
  PointData<double> data;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(data(q) * q.get_value());
  }
};

struct SquaredGradient {
  static constexpr Flags evaluate = gradients;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(norm(q.get_gradient()) * q.get_gradient());
  }
};

TEST(BoundaryPoints, RefuseDataOfOtherPointsAndNonlinearGradients) {
  const Space<2> space(cube<2>(world(), 3));
  const MatrixFree<2, double> cells(space);
  const MatrixFree<2, double> finer_rule(space, {}, {.quadrature = gauss(3)});
  const auto refusal = [&](const PointData<double>& data) {
    return error_of([&] { make_operator(cells, Laplace{}, {{{1, 2}, StoredRobin{data}}}); });
  };

  EXPECT_THAT(refusal(make_point_data(cells, Wave<2>{})), HasSubstr("Call make_boundary_data"));
  EXPECT_THAT(refusal(make_boundary_data(cells, {1, 3}, Wave<2>{})), HasSubstr("lacks some of the term's faces"));
  EXPECT_THAT(refusal(make_boundary_data(finer_rule, {1, 2}, Wave<2>{})), HasSubstr("the rule here has"));
  EXPECT_THAT(error_of([&] { make_boundary_data(cells, {7}, Wave<2>{}); }), HasSubstr("7"));
  EXPECT_THAT(error_of([&] { make_operator<1>(cells, StoredInCells{make_boundary_data(cells, {1}, Wave<2>{})}); }),
              HasSubstr("Call make_point_data"));
  EXPECT_THAT(error_of([&] {
                make_operator(cells, Laplace{}, {{{1}, SquaredGradient{}}}).diagonal();
              }),
              HasSubstr("boundary term 0 is not linear"));
}

}  // namespace
}  // namespace hexfree::test
