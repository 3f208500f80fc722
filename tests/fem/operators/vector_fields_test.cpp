#include <vector>

#include <hexfree/hexfree.hpp>

#include "fem/comparisons.hpp"
#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

TEST(VectorFields, MassWeighsEachComponentAsAScalar) {
  const Mesh<2> mesh = box<2>(world(), {3, 2}, {3, 2});
  const MatrixFree<2, double> cells(Space<2>(mesh, {.degree = 2, .components = 2}));
  const std::vector<Vector<double>> modes = rigid_body_modes(cells);
  const auto form = [&](const Operator<double>& M, int i, int j) {
    Vector<double> y = M.make_vector();
    M.apply(modes[j], y);
    return modes[i].dot(y);
  };

  for (const Operator<double>& M : {make_operator(cells, Mass{}), make_operator<2>(cells, Mass{})}) {
    EXPECT_NEAR(form(M, 1, 1), 6, 1e-13);
    EXPECT_NEAR(form(M, 0, 1), 0, 1e-13);
    EXPECT_NEAR(form(M, 2, 2), 6 * (9 + 4) / 12.0, 1e-13);  // The rectangle's polar moment about its middle.
  }
  EXPECT_NEAR(form(make_operator(cells, VectorMass<2>{7}), 0, 0), 42, 1e-12);
}

TEST(VectorFields, TheMassOfBentCellsIsThatOfTheWholeJacobian) {
  for (const int geometry_degree : {1, 2}) {
    const MatrixFree<3, double> cells(Space<3>(bent(cube<3>(world(), 2), geometry_degree), {.degree = 2}));
    const host::Numbers x = random_numbers(cells.partitioner()->global_size());
    host::Numbers expected = product(make_operator(cells, Helmholtz{1e20}), x);
    for (double& entry : expected) entry /= 1e20;

    EXPECT_LT(relative_difference(product(make_operator(cells, Mass{}), x), expected), 1e-14);
  }
}

template <class Function>
struct WithDensity {
  static constexpr auto evaluate = values | coordinates;
  static constexpr int components = 3;
  Function density;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(density(q.coordinates()) * q.get_value());
  }
};

Operator<double> mass_with_a_lambda(const MatrixFree<3, double>& cells) {
  const auto density = KOKKOS_LAMBDA(const Tensor<double, 3>& x) { return 4 * x[0]; };
  return make_operator<3>(cells, WithDensity<decltype(density)>{density});
}

TEST(VectorFields, AFunctorMayHoldALambda) {
  const Operator<double> M =
      mass_with_a_lambda(MatrixFree<3, double>(Space<3>(cube<3>(world(), 2), {.degree = 3, .components = 3})));
  Vector<double> y = M.make_vector();

  M.apply(M.make_vector(1), y);

  EXPECT_NEAR(y.dot(M.make_vector(1)), 3 * 2, 1e-13);
}

TEST(VectorFields, RigidBodyModesStrainNoCellOfAnAdaptedMesh) {
  SKIP_WITHOUT_P4EST();
  const Space<3> space(randomly_adapted(warped_cube<3>(world(), 2), 1, 3), {.degree = 2, .components = 3});
  const MatrixFree<3, double> cells(space);
  const Operator<double> K = make_operator(cells, LinearElasticity<3>{1, 1});
  Vector<double> force = K.make_vector();

  const std::vector<Vector<double>> modes = rigid_body_modes(cells);

  ASSERT_EQ(modes.size(), 6);
  for (const Vector<double>& mode : modes) {
    K.apply(mode, force);
    EXPECT_LT(force.l2_norm(), 1e-14 * mode.l2_norm());
  }
}

}  // namespace
}  // namespace hexfree::test
