#include "problems.hpp"

namespace hexfree::test {
namespace {

PetscInt block_size_of(Mat mat) {
  PetscInt size = 0;
  EXPECT_PETSC(MatGetBlockSize(mat, &size));
  return size;
}

TEST(PetscMat, ItIsTheOperatorWithHangingNodesAndAffineConstraints) {
  SKIP_WITHOUT_P4EST();
  const Space<2> space(randomly_adapted(warped_cube<2>(world(), 3), 2, 5), {.degree = 2, .components = 2});
  Constraints constraints = dirichlet(space, {1}, {0});
  const GlobalIndex last = space.global_size() - 1;
  constraints.affine = {{last, {{1, 0.5}, {last / 4 * 2 + 1, 2}}, 3}};
  const Operator<double> A = make_operator(MatrixFree<2, double>(space, constraints), LinearElasticity<2>{2, 1});
  const Vector<double> x = noise_for(A);

  const petsc::AssembledMat mat(A.assemble());

  EXPECT_LT(relative_gap(mat_times(mat, x), times(A, x)), 1e-13);
  EXPECT_EQ(block_size_of(mat), 2);
}

TEST(PetscMat, ItsNearNullSpaceIsTheNullSpaceOfAFreeBody) {
  const auto cells = cells_on<3>(bent(cube<3>(world(), 2), 2), 3, false);
  const petsc::AssembledMat mat(make_operator(cells, LinearElasticity<3>{2, 1}).assemble());
  MatNullSpace modes = nullptr;
  PetscInt count = 0;
  const Vec* vecs = nullptr;

  EXPECT_PETSC(MatGetNearNullSpace(mat, &modes));

  ASSERT_NE(modes, nullptr);
  EXPECT_PETSC(MatNullSpaceGetVecs(modes, nullptr, &count, &vecs));
  ASSERT_EQ(count, 6);
  for (int k = 0; k < count; ++k) {
    const petsc::AsVector mode(vecs[k], cells.make_vector(), petsc::Use::read);
    EXPECT_NEAR(mode->l2_norm(), 1, 1e-14);
    EXPECT_LT(mat_times(mat, *mode).l2_norm(), 1e-13);
  }
}

TEST(PetscMat, NewValuesKeepTheMatAndItsPattern) {
  const Mesh<2> mesh = warped_cube<2>(world(), 3);
  const auto cells = cells_on<2, float>(mesh);
  petsc::AssembledMat mat(make_operator(cells, Mass{}).assemble());
  const Operator<float> A = make_operator(cells, Laplace{});
  const Vector<float> x = noise_for(A);
  Mat before = mat;
  PetscObjectState patterns[2] = {};
  EXPECT_PETSC(MatGetNonzeroState(mat, &patterns[0]));

  mat.update(A.assemble());

  EXPECT_PETSC(MatGetNonzeroState(mat, &patterns[1]));
  EXPECT_EQ(patterns[0], patterns[1]);
  EXPECT_LT(relative_gap(mat_times(before, x), times(A, x)), 1e-6);
  const auto unconstrained = make_operator(cells_on<2, float>(mesh, 1, false), Mass{}).assemble();
  EXPECT_THAT(error_of([&] { mat.update(unconstrained); }), HasSubstr("another pattern"));
}

TEST(PetscMat, ASystemKnowsItsFields) {
  const System<2, double> system = flow_on(warped_cube<2>(world(), 3), {1, 3});
  const auto A = make_operator<2, 1>(system, Stokes<2>{2});
  const Vector<double> x = noise_for(A);

  const petsc::AssembledMat mat(A.assemble());

  EXPECT_LT(relative_gap(mat_times(mat, x), times(A, x)), 1e-13);
  ASSERT_EQ(mat.fields(), 2);
  for (int field = 0; field < 2; ++field) {
    petsc::Handle<Mat> block;
    EXPECT_PETSC(MatCreateSubMatrix(mat, mat.field(0), mat.field(field), MAT_INITIAL_MATRIX, block.receive()));
    Vector<double> result = system.field(0).make_vector();
    Vector<double> expected = result;
    const Vector<double> part = noise_for(system.field(field));
    petsc::AsOperator(world(), block).apply(part, result);
    if (field == 0) A.block<0, 0>().apply(part, expected);
    if (field == 1) A.block<0, 1>().apply(part, expected);
    EXPECT_LT(relative_gap(result, expected), 1e-13);
  }
  PetscInt block_size = 0;
  PetscObject modes = nullptr;
  EXPECT_PETSC(ISGetBlockSize(mat.field(0), &block_size));
  EXPECT_PETSC(PetscObjectQuery(reinterpret_cast<PetscObject>(mat.field(0)), "nearnullspace", &modes));
  EXPECT_EQ(block_size, 2);
  EXPECT_NE(modes, nullptr);
  EXPECT_THAT(error_of([&] { mat.field(2); }), HasSubstr("has 2 fields"));
}

}  // namespace
}  // namespace hexfree::test
