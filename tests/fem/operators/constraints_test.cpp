#include <cmath>
#include <string>
#include <vector>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// A chain a -> b -> c, which ends in DoFs far apart and in a Dirichlet DoF.
class AffineConstraints : public testing::Test {
 protected:
  AffineConstraints() {
    expected.add_cells(host::gauss_rule(2), host::helmholtz(10));
    expected.fix(1);
    for (GlobalIndex dof = 0; dof < space.global_size(); ++dof)
      (expected.is_constrained(dof) ? fixed : free).push_back(dof);
    chain = {{free[3], {{free.back(), 0.5}, {free[20], -1}}, 0.25},
             {free[20], {{free[40], 2}, {fixed[2], 3}}, -1},
             {free[40], {{free[0], 0.75}, {free[70], 0.25}}, 2},
             {free[55], {}, 4}};
    for (std::size_t k = 0; k < chain.size(); ++k) {
      expected.substitute(chain[k]);
      if (static_cast<int>(k) % world().ranks() == world().rank()) constraints.affine.push_back(chain[k]);
    }
  }

  std::string error_with(const std::vector<AffineConstraint>& affine) {
    if (world().rank() == 0) constraints.affine.insert(constraints.affine.end(), affine.begin(), affine.end());
    std::string message = error_of([&] { MatrixFree<3, double>(space, constraints); });
    if (world().rank() == 0) constraints.affine.resize(constraints.affine.size() - affine.size());
    return message;
  }

  Space<3> space{warped_cube<3>(world(), 4)};
  host::Matrix expected{space};
  Constraints constraints = dirichlet(space, {1});
  std::vector<GlobalIndex> fixed;
  std::vector<GlobalIndex> free;
  std::vector<AffineConstraint> chain;
};

TEST_F(AffineConstraints, GiveTheCondensedMatrix) {
  for (const Scatter scatter : all_scatters) {
    expect_equal(make_operator(MatrixFree<3, double>(space, constraints, {.scatter = scatter}), Helmholtz{10}),
                 expected);
    expect_equal(make_operator(MatrixFree<3, float>(space, constraints, {.scatter = scatter}), Helmholtz{10}),
                 expected);
  }
}

TEST_F(AffineConstraints, FreeRowsIgnoreWhatTheConstrainedEntriesHold) {
  const Operator<double> A = make_operator(MatrixFree<3, double>(space, constraints), Helmholtz{10});
  const host::Numbers x = random_numbers(A.size());
  host::Numbers spoiled = x;
  for (GlobalIndex i = 0; i < A.size(); ++i) spoiled[i] = expected.is_constrained(i) ? std::nan("") : x[i];

  const host::Numbers y = product(A, x);
  const host::Numbers from_spoiled = product(A, spoiled);

  for (GlobalIndex i = 0; i < A.size(); ++i)
    EXPECT_TRUE(expected.is_constrained(i) ? std::isnan(from_spoiled[i]) : from_spoiled[i] == y[i]);
}

TEST_F(AffineConstraints, TheSolutionMeetsThemAndHasTheLeastEnergy) {
  const MatrixFree<3, double> matrix_free(space, constraints);
  const Operator<double> A = make_operator(matrix_free, Helmholtz{10});
  Vector<double> x = A.make_vector();
  Vector<double> b = A.make_vector();
  interpolate_dirichlet(matrix_free, Wave<3>{}, x);
  add_source(matrix_free, Wave<3>{7}, b);
  const double dirichlet_value = all_entries(x)[fixed[2]];

  A.condense(x, b);
  ASSERT_TRUE(conjugate_gradient(A, x, b, Jacobi(A.diagonal()), {.rtol = 1e-14}).converged());
  matrix_free.distribute_constraints(x);

  const host::Numbers u = all_entries(x);
  EXPECT_NEAR(u[fixed[2]], dirichlet_value, 1e-14);
  for (const AffineConstraint& constraint : chain) {
    double value = constraint.constant;
    for (const auto& term : constraint.terms) value += term.second * u[term.first];
    EXPECT_NEAR(u[constraint.dof], value, 1e-13);
  }
  // The residual without constraints vanishes once each dependent row is added to those that it follows from.
  const MatrixFree<3, double> plain(space);
  Vector<double> source = plain.make_vector();
  add_source(plain, Wave<3>{7}, source);
  host::Numbers residual = product(make_operator(plain, Helmholtz{10}), u);
  const host::Numbers f = all_entries(source);
  for (std::size_t i = 0; i < f.size(); ++i) residual[i] -= f[i];
  for (const AffineConstraint& constraint : chain)
    for (const auto& term : constraint.terms) residual[term.first] += term.second * residual[constraint.dof];
  for (const GlobalIndex dof : free)
    EXPECT_TRUE(expected.is_constrained(dof) || std::abs(residual[dof]) < 1e-12) << dof;
}

TEST_F(AffineConstraints, OneRanksMistakeIsRaisedOnAll) {
  EXPECT_THAT(error_with({{free[0], {{free[3], 1}}}}), HasSubstr("cycle"));
  EXPECT_THAT(error_with({{free[1], {{free[1], 1}}}}), HasSubstr("cycle"));
  EXPECT_THAT(error_with({{free[3], {{free[1], 1}}}}), HasSubstr("two different"));
  EXPECT_THAT(error_with({{fixed[0], {{free[1], 1}}}}), HasSubstr("is a Dirichlet DoF and"));
  EXPECT_THAT(error_with({{free[1], {{125, 1}}}}), HasSubstr("DoF 125, but there are 125"));
  EXPECT_THAT(error_with({{free[1], {{free[2], std::nan("")}}}}), HasSubstr("not finite"));
  EXPECT_EQ(error_with({chain[1]}), "no error");
}

TEST(AffineChain, OfAnyLengthIsResolved) {
  const Space<1> space(cube<1>(world(), 100'000));
  Constraints constraints;
  for (GlobalIndex dof = 0; world().rank() == 0 && dof < 100'000; ++dof)
    constraints.affine.push_back({dof, {{dof + 1, 1}}, 1});
  const MatrixFree<1, double> matrix_free(space, constraints);
  Vector<double> x = matrix_free.make_vector();

  matrix_free.distribute_constraints(x);

  EXPECT_EQ(x.linfty_norm(), 100'000);
  EXPECT_EQ(x.mean(), 50'000);
}

TEST(Dirichlet, ValuesAreSetByBoundaryId) {
  const Space<2> space(cube<2>(world(), 3), {.degree = 3});
  const MatrixFree<2, double> matrix_free(space, dirichlet(space, {1, 2}));
  Vector<double> x = matrix_free.make_vector();
  x = 9;

  interpolate_dirichlet(matrix_free, {2, 3}, Wave<2>{}, x);

  const std::vector<double> own = x.to_host();
  const std::vector<Coordinates<2>> nodes = space.owned_node_coordinates();
  for (std::size_t i = 0; i < own.size(); ++i) {
    const bool chosen = nodes[i][0] > 1 - 1e-9 || nodes[i][0] + nodes[i][1] < 1e-9;
    EXPECT_NEAR(own[i], chosen ? std::sin(1 + nodes[i][0] + 2 * nodes[i][1]) : 9, 1e-14);
  }
  EXPECT_THAT(error_of([&] { interpolate_dirichlet(matrix_free, {5}, Wave<2>{}, x); }), HasSubstr("id 5"));
  EXPECT_THAT(error_of([&] { MatrixFree<2, double>(space, dirichlet(space, {1}, {1})); }), HasSubstr("component 1"));
}

}  // namespace hexfree::test
