#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "problems.hpp"

namespace hexfree::test {
namespace {

/// Those of the Laplacian with trilinear elements on n^3 equal cells, held all round or nowhere, rising.
std::vector<double> discrete_eigenvalues(int n, bool is_held) {
  std::vector<double> of_line;
  for (int k = is_held ? 1 : 0; k <= (is_held ? n - 1 : n); ++k) {
    const double cosine = std::cos(k * std::numbers::pi / n);
    of_line.push_back(6.0 * n * n * (1 - cosine) / (2 + cosine));
  }
  std::vector<double> sums;
  for (const double x : of_line)
    for (const double y : of_line)
      for (const double z : of_line) sums.push_back(x + y + z);
  std::sort(sums.begin(), sums.end());
  return sums;
}

void expect_orthonormal_pairs(const Operator<double>& K, const Operator<double>& M, const petsc::Eigenpairs& pairs) {
  for (std::size_t i = 0; i < pairs.values.size(); ++i) {
    Vector<double> stiff = K.make_vector();
    Vector<double> heavy = K.make_vector();
    K.apply_plain(pairs.vectors[i], stiff);
    M.apply_plain(pairs.vectors[i], heavy);
    for (std::size_t j = 0; j <= i; ++j) EXPECT_NEAR(pairs.vectors[j].dot(heavy), i == j ? 1 : 0, 1e-10);
    stiff.add(-pairs.values[i], heavy);
    EXPECT_LT(stiff.l2_norm(), 1e-5 * pairs.values.back() * heavy.l2_norm());
  }
}

TEST(PetscEigenpairs, EachValueOfACubeComesAsOftenAsItOccurs) {
  for (const auto& [n, count] : {std::pair(8, 17), {8, 4}, {3, 8}, {2, 1}}) {
    const Space<3> space(cube<3>(world(), n), {.degree = 1});
    const MatrixFree<3, double> cells(space, dirichlet(space));
    const Operator<double> K = make_operator(cells, Laplace{});
    const Operator<double> M = make_operator(cells, Mass{});

    const petsc::Eigenpairs pairs = petsc::lowest_eigenpairs(K, M, make_multigrid(cells, Laplace{}), count);

    const std::vector<double> expected = discrete_eigenvalues(n, true);
    ASSERT_EQ(pairs.values.size(), count);
    for (int k = 0; k < count; ++k) EXPECT_NEAR(pairs.values[k] / expected[k], 1, 1e-8) << n << " " << k;
    expect_orthonormal_pairs(K, M, pairs);
  }
}

TEST(PetscEigenpairs, FewerPairsAreTheStartOfMoreInTightClusters) {
  const Space<3> space(box<3>(world(), {1, 1, 1 + 1e-5}, {6, 6, 6}), {.degree = 1});
  const MatrixFree<3, double> cells(space, dirichlet(space));
  const Operator<double> K = make_operator(cells, Laplace{});
  const Operator<double> M = make_operator(cells, Mass{});
  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{});
  const std::vector<double> all = petsc::lowest_eigenpairs(K, M, multigrid, 125).values;

  for (int count = 2; count < 18; ++count)
    EXPECT_NEAR(petsc::lowest_eigenpairs(K, M, multigrid, count).values.back() / all[count - 1], 1, 1e-8) << count;
}

TEST(PetscEigenpairs, DeclaredNullVectorsComeFirst) {
  const auto cells = cells_on<3>(cube<3>(world(), 5), 1, false, 1);
  const Operator<double> K = make_operator(cells, Laplace{});
  const Operator<double> M = make_operator(cells, Mass{});
  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{});
  petsc::EigenOptions options;
  options.linear.null_space = rigid_body_modes(cells);

  const petsc::Eigenpairs pairs = petsc::lowest_eigenpairs(K, M, multigrid, 7, options);

  const std::vector<double> expected = discrete_eigenvalues(5, false);
  for (int k = 0; k < 7; ++k) EXPECT_NEAR(pairs.values[k], expected[k], 1e-7);
  EXPECT_THAT(error_of([&] { petsc::lowest_eigenpairs(K, M, multigrid, 3); }), HasSubstr("rigid_body_modes"));
}

TEST(PetscEigenpairs, ATinyFreeSolidHasTheScaledModesOfALargeOne) {
  std::vector<double> lowest;
  for (const double size : {1.0, 1e-6}) {
    const auto cells = cells_on<2>(box<2>(world(), {4 * size, size}, {8, 2}), 2, false);
    const Operator<double> K = make_operator(cells, LinearElasticity<2>{1e11, 1e11});
    const Operator<double> M = make_operator(cells, Mass{});
    petsc::EigenOptions options;
    options.linear.null_space = rigid_body_modes(cells);

    const auto pairs =
        petsc::lowest_eigenpairs(K, M, petsc::Solver(K.assemble(), petsc::direct({.singular = true})), 5, options);

    expect_orthonormal_pairs(K, M, pairs);
    EXPECT_EQ(pairs.values[2], 0);
    lowest.push_back(pairs.values[3] * size * size);
  }
  EXPECT_NEAR(lowest[1] / lowest[0], 1, 1e-8);
}

TEST(PetscEigenpairs, ModesMeetAffineConstraintsWithoutTheirConstants) {
  const Space<2> space(warped_cube<2>(world(), 4), {.degree = 2});
  const GlobalIndex last = space.global_size() - 1;
  const MatrixFree<2, double> cells(space, {.dirichlet_dofs = {0}, .affine = {{last, {{last / 2, 2}}, 5}}});
  const Operator<double> K = make_operator(cells, Laplace{});
  const Operator<double> M = make_operator(cells, Mass{});

  const auto pairs = petsc::lowest_eigenpairs(K, M, Jacobi(K.diagonal()), 3, {.options = "-eps_nvc 9"});

  expect_orthonormal_pairs(K, M, pairs);
  const host::Numbers mode = all_entries(pairs.vectors[0]);
  EXPECT_EQ(mode[0], 0);
  EXPECT_NEAR(mode[last], 2 * mode[last / 2], 1e-13);
  EXPECT_THAT(pairs.notes, testing::ElementsAre(HasSubstr("-eigen_eps_nvc")));
}

TEST(PetscEigenpairs, MistakesAreErrors) {
  const Mesh<2> mesh = cube<2>(world(), 2);
  const auto cells = cells_on<2>(mesh);
  const Operator<double> K = make_operator(cells, Laplace{});
  const Operator<double> M = make_operator(cells, Mass{});
  const auto error_with = [&](const Operator<double>& mass, int count, const petsc::EigenOptions& options) {
    return error_of([&] { petsc::lowest_eigenpairs(K, mass, Identity(), count, options); });
  };

  EXPECT_THAT(error_with(M, 0, {}), HasSubstr("from 1 to 20"));
  EXPECT_THAT(error_with(M, 21, {}), HasSubstr("from 1 to 20"));
  EXPECT_THAT(error_with(M, 2, {.rtol = 0}), HasSubstr("rtol is 0"));
  EXPECT_THAT(error_with(M, 2, {.linear = {.max_iterations = 1}}), HasSubstr("max_iterations"));
  EXPECT_THAT(error_with(M, 2, {.linear = {.null_space = rigid_body_modes(cells)}}), HasSubstr("null_space[0]"));
  EXPECT_THAT(error_with(make_operator(cells_on<2>(mesh, 1, false), Mass{}), 2, {}),
              HasSubstr("different constraints"));
  EXPECT_THAT(error_with(make_operator(cells, Helmholtz{-1e9}), 2, {}), HasSubstr("M is not positive"));
}

}  // namespace
}  // namespace hexfree::test
