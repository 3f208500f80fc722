#pragma once

#include <optional>
#include <vector>

#include <hexfree/petsc.hpp>

#include "fem/comparisons.hpp"
#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {

using testing::HasSubstr;

class RunningPetsc : public testing::Environment {
 public:
  void SetUp() override { guard_.emplace(argc_, argv_); }
  void TearDown() override { guard_.reset(); }

 private:
  char name_[5] = "test";
  char* words_[2] = {name_, nullptr};
  int argc_ = 1;
  char** argv_ = words_;
  std::optional<petsc::ScopeGuard> guard_;
};

inline const testing::Environment* const running_petsc = testing::AddGlobalTestEnvironment(new RunningPetsc);

#define EXPECT_PETSC(call) EXPECT_EQ(static_cast<int>(call), 0)

/// Held on the boundary 1, or with `is_held` off nowhere.
template <int dim, class Number = double>
MatrixFree<dim, Number> cells_on(const Mesh<dim>& mesh, int components = 1, bool is_held = true, int degree = 2) {
  const Space<dim> space(mesh, {.degree = degree, .components = components});
  return MatrixFree<dim, Number>(space, is_held ? dirichlet(space, {1}) : Constraints{});
}

inline System<2, double> flow_on(const Mesh<2>& mesh, const std::vector<int>& walls) {
  const Space<2> velocity(mesh, {.degree = 2, .components = 2});
  return System<2, double>({{velocity, dirichlet(velocity, walls)}, {Space<2>(mesh, {.degree = 1})}});
}

template <class AnyOperator>
auto noise_for(const AnyOperator& A, unsigned seed = 1) {
  const auto like = A.make_vector();
  return vector_of(like, random_numbers(like.size(), seed));
}

template <class AnyOperator, class Number>
Vector<Number> times(const AnyOperator& A, const Vector<Number>& x) {
  Vector<Number> y = nans_like(x);
  A.apply(x, y);
  return y;
}

template <class Number>
double relative_gap(Vector<Number> result, const Vector<Number>& expected) {
  return (result -= expected).l2_norm() / expected.l2_norm();
}

template <class Number>
Vector<Number> mat_times(Mat mat, const Vector<Number>& x) {
  Vector<Number> y = nans_like(x);
  EXPECT_PETSC(MatMult(mat, petsc::AsVec(x), petsc::AsVec(y, petsc::Use::write)));
  return y;
}

}  // namespace hexfree::test
