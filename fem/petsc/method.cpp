#include <hexfree/fem/petsc/method.hpp>

#include <utility>

#include <hexfree/fem/petsc/solver.hpp>

namespace hexfree::petsc {

Method::Method(std::string options, std::string prefix)
    : recipe_{detail::PetscRecipe::Kind::by_options, std::move(options), std::move(prefix)} {}

Method& Method::operator=(const Method& other) {
  if (this != &other) last_.reset();
  recipe_ = other.recipe_;
  return *this;
}

CoarseSolver Method::operator()(const SparseMatrix<double>& matrix) {
  if (last_.use_count() == 1 && last_->mat().has_pattern_of(matrix)) {
    last_->update(matrix);
  } else {
    last_.reset();
    last_ = std::make_shared<Solver>(matrix, *this);
  }
  return detail::SharedSolver{last_};
}

Method direct(const MethodOptions& options) {
  return detail::Access::make<Method>(detail::PetscRecipe{detail::PetscRecipe::Kind::direct, options.options, "direct_",
                                                          options.singular, options.verify});
}

Method distributed_multigrid(const MethodOptions& options) {
  return detail::Access::make<Method>(
      detail::PetscRecipe{detail::PetscRecipe::Kind::multigrid, options.options, "amg_", options.singular});
}

}  // namespace hexfree::petsc
