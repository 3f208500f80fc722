#include <cmath>
#include <random>
#include <vector>

#include <hexfree/fem/space/transfer_solution.hpp>

#include "fem/mesh/test_functions.hpp"
#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

template <int dim, class Function>
void expect_transfer_of(const Function& function, const Space<dim>& from, const Space<dim>& to) {
  EXPECT_THAT(transfer_solution(from, interpolated(from, function), to),
              Pointwise(DoubleNear(1e-14), interpolated(to, function)));
}

/// Any function of the coarse space lies in the fine one, so it must come back.
template <int dim>
void expect_round_trip(const Space<dim>& coarse, const Space<dim>& fine) {
  std::mt19937 random(world().rank());
  std::vector<double> values(coarse.partitioner()->owned_size());
  for (double& value : values) value = std::uniform_real_distribution()(random);

  EXPECT_THAT(transfer_solution(fine, transfer_solution(coarse, values, fine), coarse),
              Pointwise(DoubleNear(1e-13), values));
}

TEST(TransferSolution, CrossesSeveralUniformLevelsAndDegrees) {
  const Mesh line = Mesh(world(), grid<1>(3, 1));
  const Mesh box = cube<3>(world());

  expect_transfer_of(polynomial(4), Space(line, {4, 2}), Space(line.refined(5), {3, 2}));
  expect_transfer_of(polynomial(4), Space(line.refined(5), {4}), Space(line, {max_degree}));
  expect_transfer_of(polynomial(2), Space(box, {2}), Space(box.refined(2), {3}));
  expect_round_trip(Space(box, {3, 2}), Space(box.refined(2), {3, 2}));
}

TEST(TransferSolution, EvaluatesTheOldCellThatHoldsEachNode) {
  const auto zigzag = [](const Coordinates<2>& x, int) {
    return std::abs(std::remainder(x[0], 0.25)) * std::abs(x[1] - 0.625);
  };
  const Mesh mesh = Mesh(world(), grid<2>(2, 3));

  expect_transfer_of(zigzag, Space(mesh.refined(2), {1}), Space(mesh, {5}));
}

TEST(TransferSolution, KeepsEveryBitOnTheSameSpace) {
  const Space space(shell<2>(world(), 2).refined(), {4});
  const std::vector<double> values = interpolated(space, polynomial(9));

  EXPECT_EQ(transfer_solution(space, values, space), values);
}

template <int dim>
void expect_transfer_between_adapted_meshes(int rounds) {
  const Mesh start = Mesh(world(), grid<dim>(2, 5)).refined();
  const Mesh a = randomly_adapted(start, rounds, 1);
  const Mesh b = randomly_adapted(start, rounds, 2, true);
  for (const int degree : {1, 2, 3}) {
    expect_transfer_of(polynomial(degree), Space(a, {degree, 2}), Space(b, {degree, 2}));
    expect_transfer_of(polynomial(degree), Space(b, {degree}), Space(a, {degree}));
  }
}

TEST(TransferSolution, KeepsPolynomialsBetweenAdaptedMeshes) {
  SKIP_WITHOUT_P4EST();
  expect_transfer_between_adapted_meshes<2>(8);
  expect_transfer_between_adapted_meshes<3>(2);
}

TEST(TransferSolution, LosesNothingByRefiningAcrossPeriodicFaces) {
  SKIP_WITHOUT_P4EST();
  const Mesh square = randomly_adapted(periodic_in(cube<2>(world()), 2), 6, 3);
  const Mesh box = randomly_adapted(periodic_in(Mesh(world(), grid<3>(2, 4)), 3), 2, 4);

  for (const int degree : {1, 3}) {
    expect_round_trip(Space(square, {degree, 3}), Space(randomly_adapted(square, 3, 5), {degree, 3}));
    expect_round_trip(Space(box, {degree}), Space(randomly_adapted(box, 2, 6), {degree}));
  }
}

TEST(TransferSolution, RefusesSpacesAndValuesThatDoNotFit) {
  const Space space(cube<2>(world(), 2));
  const auto refusal = [&](const Space<2>& to, int surplus = 0) {
    const std::vector<double> values(space.partitioner()->owned_size() + (world().rank() == 0 ? surplus : 0));
    return error_of([&] { transfer_solution(space, values, to); });
  };

  EXPECT_THAT(refusal(Space(cube<2>(world()).refined())), HasSubstr("the same coarse cells"));
  EXPECT_THAT(refusal(Space(Mesh(world(), grid<2>(2, 1)))), HasSubstr("the same coarse cells"));
  EXPECT_THAT(refusal(Space(space.mesh(), {1, 3})), HasSubstr("new_space has 3"));
  EXPECT_THAT(refusal(space, 1), HasSubstr("values has"));
  if (world().ranks() == 1) return;
  EXPECT_THAT(refusal(Space(cube<2>(self(), 2))), HasSubstr("different ranks"));
}

}  // namespace
}  // namespace hexfree::test
