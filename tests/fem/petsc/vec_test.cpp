#include <hexfree/fem/petsc/detail/calls.hpp>
#include <hexfree/fem/petsc/detail/vec_array.hpp>

#include "problems.hpp"

namespace hexfree::test {
namespace {

/// PETSC_OPTIONS may choose its type, as -vec_type cuda does.
petsc::Handle<Vec> own_vec(PetscInt owned_size, MPI_Comm comm = MPI_COMM_WORLD) {
  petsc::Handle<Vec> vec;
  EXPECT_PETSC(VecCreate(comm, vec.receive()));
  EXPECT_PETSC(VecSetSizes(vec, owned_size, PETSC_DETERMINE));
  EXPECT_PETSC(VecSetFromOptions(vec));
  EXPECT_PETSC(VecSet(vec, 3));
  return vec;
}

template <class Number>
class PetscVec : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(PetscVec, Precisions);

TYPED_TEST(PetscVec, PetscReadsAndWritesALentVector) {
  Vector<TypeParam> x = noise_for(cells_on<2, TypeParam>(cube<2>(world(), 3)));
  const Vector<TypeParam> before = x;
  double norm = 0;

  EXPECT_PETSC(VecNorm(petsc::AsVec(before), NORM_2, &norm));
  EXPECT_PETSC(VecAXPY(petsc::AsVec(x), 1, petsc::AsVec(before)));

  EXPECT_NEAR(norm, before.l2_norm(), 1e-12);
  EXPECT_EQ(relative_gap(x /= 2, before), 0);
}

TYPED_TEST(PetscVec, HexfreeReadsAndWritesALentVec) {
  const Vector<TypeParam> like = cells_on<2, TypeParam>(cube<2>(world(), 3)).make_vector();
  const petsc::Handle<Vec> vec = own_vec(like.owned_size());
  double greatest = 0;
  EXPECT_PETSC(VecNorm(vec, NORM_INFINITY, &greatest));  // PETSc keeps this norm until it hears of a change.

  *petsc::AsVector(vec, like) *= 2;

  EXPECT_PETSC(VecNorm(vec, NORM_INFINITY, &greatest));
  EXPECT_EQ(greatest, 6);
  EXPECT_EQ(petsc::AsVector(vec, like, petsc::Use::read)->mean(), 6);
}

TEST(PetscVec, MemoryIsSharedWherePetscCanReachIt) {
  Vector<double> x(world(), world().rank() == 1 ? 0 : 5);
  const petsc::AsVec lent(x);
  const double* entries = nullptr;
  const bool can_reach = detail::runs_on_host || detail::petsc_shares_device;

  EXPECT_PETSC(VecGetArrayReadAndMemType(lent, &entries, nullptr));
  EXPECT_TRUE(x.owned_size() == 0 || (entries == x.data()) == can_reach);
  EXPECT_PETSC(VecRestoreArrayReadAndMemType(lent, &entries));

  EXPECT_EQ(lent.shares_memory(), can_reach);
  const petsc::AsVector back(lent, x);
  EXPECT_EQ(back.shares_memory(), can_reach);
  EXPECT_TRUE(x.owned_size() == 0 || (back->data() == x.data()) == can_reach);
}

TEST(PetscVec, WhatPetscWritesOnTheHostReachesTheVector) {
  Vector<double> x(world(), 4);
  {
    const petsc::AsVec lent(x);
    EXPECT_PETSC(VecSetValue(lent, (x.owned_range().begin + 4) % x.size(), 7, INSERT_VALUES));
    EXPECT_PETSC(VecAssemblyBegin(lent));
    EXPECT_PETSC(VecAssemblyEnd(lent));
  }
  EXPECT_THAT(x.to_host(), testing::ElementsAre(7, 0, 0, 0));
}

TEST(PetscVec, AVecThatDoesNotFitIsRefusedOnAllRanks) {
  Vector<double> x(world(), 4);
  const int last = world().ranks() - 1;
  const int shifted = 4 + (world().rank() == last ? 1 : world().rank() == last - 1 ? -1 : 0);

  EXPECT_THAT(error_of([&] { petsc::copy(own_vec(shifted), x); }), HasSubstr("Give VecSetSizes"));
  EXPECT_THAT(error_of([&] { petsc::copy(x, nullptr); }), HasSubstr("the Vec is null"));
  EXPECT_THAT(error_of([&] { petsc::copy(Vector<double>(), own_vec(4)); }), HasSubstr("no size yet"));
  if (last == 0) return;
  EXPECT_THAT(error_of([&] { petsc::copy(x, own_vec(4, MPI_COMM_SELF)); }), HasSubstr("other ranks"));
}

TEST(PetscVec, IndicesPastPetscsIntegersAreRefused) {
  if (world().ranks() < 3 || sizeof(PetscInt) == 8) GTEST_SKIP() << "the indices would fit";
  const Vector<double> small(world(), 1);
  const Vector<double> huge(world(), DeviceView<double>(small.data(), max_local_size));  // No entry is touched.

  EXPECT_THAT(error_of([&] { const petsc::AsVec lent(huge); }), HasSubstr("--with-64-bit-indices"));
  EXPECT_THAT(error_of([&] { petsc::shell_mat(Identity(), huge); }), HasSubstr("--with-64-bit-indices"));
}

TEST(PetscErrors, AFailureOnOneRankIsAnErrorOnAll) {
  const petsc::Handle<Vec> own = own_vec(2, MPI_COMM_SELF);
  const auto fail_on_last = [&](const detail::PetscCalls& check) {
    if (world().rank() == world().ranks() - 1) check(VecSetType(own, "nonsense"));
  };

  EXPECT_THAT(error_of([&] { detail::PetscRanks(world()).together("test", fail_on_last); }),
              HasSubstr("in VecSetType: Unknown vector type: nonsense"));
}

}  // namespace
}  // namespace hexfree::test
