#include <utility>
#include <vector>

#include "fem/multigrid/problems.hpp"

namespace hexfree::test {

void expect_double(const Multigrid<double>& multigrid, const char* reason) {
  EXPECT_TRUE(multigrid.works_in_double());
  EXPECT_THAT(multigrid.notes(), testing::ElementsAre(AllOf(HasSubstr("in double"), HasSubstr(reason))));
}

TEST(Precision, AGoodProblemStaysInFloatInAnyCommonUnits) {
  for (const double size : {1e-6, 1.0, 1e6})
    for (const double k : {1e-12, 2e11}) {
      const auto cells = held(scaled(cube<2>(world()), {size, size}).refined(5), 2, {1});
      const Conduction physics{k};

      const Multigrid<double> multigrid = make_multigrid<2>(cells, physics);

      EXPECT_FALSE(multigrid.works_in_double());
      EXPECT_THAT(multigrid.notes(), testing::IsEmpty());
      EXPECT_LE(iterations(make_operator<2>(cells, physics), multigrid), 6) << size << ' ' << k;
    }
}

TEST(Precision, ExtremeUnitsGetDouble) {
  for (const auto& [size, k] : {std::pair{1.0, 1e-45}, {1.0, 1e40}, {1e-25, 1.0}, {1e25, 1.0}}) {
    const auto cells = held(scaled(cube<2>(world()), {size, size}).refined(5), 2, {1});
    const Conduction physics{k};

    const Multigrid<double> multigrid = make_multigrid<2>(cells, physics);

    expect_double(multigrid, "limits of float");
    EXPECT_LE(iterations(make_operator<2>(cells, physics), multigrid), 6) << size << ' ' << k;
  }
}

/// The iterations for a load that excites the softest mode.
int iterations_under_load(const Operator<double>& A, const Multigrid<double>& multigrid) {
  Vector<double> b = A.make_vector(1);
  detail::internals(A).engine->set_constrained(nullptr, 0, b.data());
  Vector<double> x = A.make_vector();
  const SolverReport report = conjugate_gradient(A, x, b, multigrid, {.rtol = 1e-9, .max_iterations = 100});
  return report.converged() ? report.iterations : 1000;
}

TEST(Precision, AnyContrastTakesFewIterationsAndAnUpdateChoosesAnew) {
  const auto cells = held(cube<2>(world()).refined(6), 2, {1});
  Multigrid<double> multigrid = make_multigrid<2>(cells, Conduction{});

  for (const double contrast : {1e2, 1e4, 1e5, 1e6, 1e8, 1e10}) {
    multigrid.update(Conduction{.inside = contrast});
    EXPECT_LE(iterations_under_load(make_operator<2>(cells, Conduction{.inside = contrast}), multigrid), 11)
        << contrast;
  }

  expect_double(multigrid, "ill-conditioned");
  multigrid.update(Conduction{});
  EXPECT_FALSE(multigrid.works_in_double());
}

TEST(Precision, ATinyMassTermAndASlenderBeamConverge) {
  SKIP_WITHOUT_DEGREE(2);
  const auto insulated = held(cube<2>(world()).refined(5), 2, {});
  for (const double sigma : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10})
    EXPECT_LE(
        iterations_under_load(make_operator(insulated, Helmholtz{sigma}), make_multigrid(insulated, Helmholtz{sigma})),
        9)
        << sigma;

  CellList<2> list;
  for (GlobalIndex k = 0; world().rank() == 0 && k < 200; ++k) {
    const auto x = static_cast<double>(k);
    list.vertices.insert(list.vertices.end(), {2 * k, 2 * k + 2, 2 * k + 1, 2 * k + 3});
    list.nodes.insert(list.nodes.end(), {x, 0, x + 1, 0, x, 1, x + 1, 1});
    list.faces = {{{0, 1}, 1}};
  }
  const auto beam = held(Mesh<2>(world(), list).refined(), 2, {1}, 2);
  const LinearElasticity<2> steel{1.2e11, 8e10};
  const Multigrid<double> multigrid = make_multigrid(beam, steel);
  expect_double(multigrid, "ill-conditioned");
  EXPECT_LE(iterations_under_load(make_operator(beam, steel), multigrid), 25);
}

TEST(Precision, AnOperatorThatIsNonsymmetricOrIndefiniteIsCalledSo) {
  SKIP_WITHOUT_DEGREE(2);
  const auto cells = held(cube<2>(world()).refined(4), 2, {1, 2, 3, 4});
  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{});
  const auto report_for = [&](const Operator<double>& A) {
    Vector<double> x = A.make_vector();
    return conjugate_gradient(A, x, A.make_vector(1), multigrid, {.max_iterations = 50});
  };

  const SolverReport drifting = report_for(make_operator<2>(cells, Conduction{.drift = 50}));
  const SolverReport waves = report_for(make_operator(cells, Helmholtz{-100}));

  EXPECT_TRUE(drifting.operator_is_nonsymmetric);
  EXPECT_THAT(drifting.notes(), testing::ElementsAre(HasSubstr("not symmetric")));
  EXPECT_EQ(waves.reason, StopReason::indefinite);
  EXPECT_THAT(waves.notes(), testing::ElementsAre(HasSubstr("The operator is indefinite")));
  EXPECT_THAT(error_of([&] { make_multigrid(cells, Helmholtz{-100}); }), HasSubstr("indefinite"));
  EXPECT_THAT(error_of([&] { make_multigrid<2>(cells, Conduction{.drift = -500}); }), HasSubstr("not symmetric"));
}

}  // namespace hexfree::test
