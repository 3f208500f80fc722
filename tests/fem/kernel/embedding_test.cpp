#include <cmath>
#include <functional>
#include <vector>

#include "core/recorder.hpp"
#include "fem/comparisons.hpp"
#include "support/views.hpp"

namespace hexfree::test {

/// An application's arrays for a space's cells.
struct OwnArrays {
  explicit OwnArrays(const Space<2>& space) : cells(host_cells(space)) {
    for (LocalIndex cell = 0; cell < cells.size; ++cell)
      for (int k = 0; k < 9; ++k)
        for (const double x : space.mesh().map(cell, {k % 3 / 2.0, k / 3 % 3 * 0.5})) nodes.push_back(x);
  }

  MatrixFree<2, double> matrix_free(const Constraints& constraints = {}) const {
    return {world(),
            {.degree = cells.degree,
             .geometry_degree = 2,
             .partitioner = cells.partitioner,
             .dof_indices = view_of(cells.dof_indices),
             .nodes = view_of(nodes),
             .dirichlet_dofs = view_of(fixed),
             .hanging_codes = view_of(cells.hanging_codes),
             .boundary_faces = view_of(cells.boundary_faces)},
            constraints};
  }

  detail::HostCells cells;
  std::vector<double> nodes;
  std::vector<LocalIndex> fixed;
};

TEST(OwnViews, GiveTheOperatorWithNoMeshAndApplyInPlace) {
  const Mesh<2> mesh = bent(cube<2>(world(), 4), 2);
  const Space<2> space(has_p4est() ? randomly_adapted(mesh, 2, 3) : mesh, {.degree = 3});
  host::Matrix expected(space);
  expected.add_cells(host::gauss_rule(4), host::helmholtz(10));
  expected.fix(1);
  OwnArrays arrays(space);
  for (LocalIndex dof = 0; dof < space.partitioner()->local_size(); ++dof)
    if (expected.is_constrained(space.partitioner()->local_to_global(dof))) arrays.fixed.push_back(dof);
  expected.fix(3);
  const Operator<double> A = make_operator<3>(arrays.matrix_free({.boundaries = {{.ids = {3}}}}), Helmholtz{10});
  const DeviceView<double> own_y("application", space.partitioner()->local_size());
  Vector<double> y(world(), space.partitioner(), own_y);
  const host::Numbers x = random_numbers(A.size());

  A.apply(vector_of(A.make_vector(), x), y);

  expect_equal(A, expected);
  EXPECT_LT(relative_difference(gathered(detail::to_host(world(), own_y.data(), y.owned_size())), expected.times(x)),
            1e-12);
}

TEST(OwnViews, OneRanksBadEntryIsNamedOnAll) {
  const Space<2> space(cube<2>(world(), 4));
  const auto error_with = [&](const std::function<void(OwnArrays&)>& spoil) {
    OwnArrays arrays(space);
    if (world().rank() == world().ranks() - 1) spoil(arrays);
    return error_of([&] { arrays.matrix_free(); });
  };

  EXPECT_THAT(error_with([](OwnArrays& a) { a.cells.dof_indices[9] = 99; }),
              HasSubstr("entry 1 of cell 2 in dof_indices is 99"));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.cells.dof_indices[0] = -1; }),
              HasSubstr("entry 0 of cell 0 in dof_indices is -1"));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.cells.dof_indices.pop_back(); }), HasSubstr("no multiple of the 4"));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.nodes.pop_back(); }), HasSubstr("nodes has"));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.nodes[20] = std::nan(""); }), HasSubstr("cell 1 has the coordinate"));
  EXPECT_THAT(error_with([](OwnArrays& a) {
                for (int k = 18; k < 36; k += 2) a.nodes[k] *= -1;
              }),
              AllOf(HasSubstr("cell 1 on rank"), HasSubstr("mirrored")));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.fixed = {0, 77}; }), HasSubstr("entry 1 of dirichlet_dofs is 77"));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.cells.hanging_codes.assign(a.cells.size, 64); }),
              HasSubstr("hanging code 64"));
  EXPECT_THAT(error_with([](OwnArrays& a) {
                a.cells.boundary_faces = {{0, 4, 1}};
              }),
              HasSubstr("names face 4 of cell 0"));
  EXPECT_THAT(error_with([](OwnArrays& a) { a.cells.partitioner = nullptr; }), HasSubstr("partitioner"));
}

struct UnitRobin {
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.get_value());
  }
};

TEST(EmbeddedOperator, AnApplyAllocatesNothingAndOnOneRankDoesNotFence) {
  const Space<3> space(warped_cube<3>(world(), 4));
  for (const Scatter scatter : all_scatters)
    for (const bool affine : {false, true}) {
      Constraints constraints = dirichlet(space, {1});
      if (affine) constraints.affine = {{space.global_size() - 1, {{0, 0.5}}}};
      const MatrixFree<3, double> matrix_free(space, constraints, {.scatter = scatter});
      const Operator<double> A = make_operator(matrix_free, Helmholtz{1}, {{{2}, UnitRobin{}}});
      const Vector<double> x = A.make_vector(1);
      Vector<double> y = A.make_vector();

      const Events events = record([&] { A.apply(x, y); });

      EXPECT_THAT(events.kernels, testing::Contains("hexfree::cell_loop"));
      EXPECT_THAT(events.allocations, testing::IsEmpty());
      if (world().ranks() == 1) {
        EXPECT_THAT(events.fences, testing::IsEmpty());
      }
    }
}

TEST(EmbeddedOperator, AllWorkIsLabelledAndGoesToTheCallersInstance) {
  const Context context(MPI_COMM_WORLD, new_instance());
  double error = 1;

  const Events events = record([&] {
    const Space<2> space(bent(cube<2>(context, 4), 3).refined(3));
    const MatrixFree<2, double> matrix_free(space, dirichlet(space));
    const Operator<double> A = make_operator(matrix_free, Laplace{});
    Vector<double> x = A.make_vector();
    Vector<double> b = A.make_vector();
    interpolate_dirichlet(matrix_free, Wave<2>{}, x);
    add_source(matrix_free, Wave<2>{5}, b);
    A.condense(x, b);
    conjugate_gradient(A, x, b, make_multigrid(matrix_free, Laplace{}));
    error = l2_error(matrix_free, x, Wave<2>{});
  });

  EXPECT_LT(error, 2e-3);
  for (const auto* labels : {&events.kernels, &events.allocations, &events.regions})
    EXPECT_THAT(*labels,
                testing::Each(testing::AnyOf(testing::StartsWith("hexfree::"), testing::StartsWith("Kokkos"))));
  SKIP_WITH_ONE_INSTANCE();  // The checks above still count.
  EXPECT_THAT(events.instances, testing::Each(Kokkos::Tools::Experimental::device_id(context.execution_space())));
}

TEST(EmbeddedOperator, TwoOnTwoInstancesRunSideBySide) {
  SKIP_WITH_ONE_INSTANCE();
  const auto make = [](const Context& context, double sigma) {
    return make_operator(MatrixFree<3, double>(Space<3>(warped_cube<3>(context, 12))), Helmholtz{sigma});
  };
  const std::vector<Operator<double>> operators{make(Context(MPI_COMM_WORLD, new_instance()), 1),
                                                make(Context(MPI_COMM_WORLD, new_instance()), 100)};
  const host::Numbers start = random_numbers(operators[0].size());
  std::vector<Vector<double>> vectors;
  for (const int k : {0, 0, 1, 1}) vectors.push_back(vector_of(operators[k].make_vector(), start));

  for (int step = 0; step < 10; ++step)
    for (const int k : {0, 1}) operators[k].apply(vectors[2 * k + step % 2], vectors[2 * k + 1 - step % 2]);

  for (const int k : {0, 1}) {
    const Operator<double> alone = make(world(), k == 0 ? 1 : 100);
    host::Numbers expected = start;
    for (int step = 0; step < 10; ++step) expected = product(alone, expected);
    EXPECT_EQ(all_entries(vectors[2 * k]), expected);
  }
}

}  // namespace hexfree::test
