#include <hexfree/fem/petsc/as_operator.hpp>

#include <hexfree/fem/petsc/detail/pc_failure.hpp>
#include <hexfree/fem/petsc/vec.hpp>
#include <hexfree/linalg/operator.hpp>

namespace hexfree::petsc {

/// It holds one of the three objects.
struct AsOperator::State {
  State(const Context& context, Mat given_mat, PC given_pc, KSP given_ksp, const void* given) : ranks(context) {
    const detail::PetscCalls check("petsc::AsOperator");
    detail::require_same_ranks(check.function(), "the PETSc object", given, context.communicator());
    mat = Handle(given_mat);
    pc = Handle(given_pc);
    ksp = Handle(given_ksp);
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (!ranks.all_let_go()) return;
    ksp.reset();
    pc.reset();
  }

  void apply(const detail::PetscCalls& check, Vec x, Vec y) const {
    if (mat != nullptr) return check(MatMult(mat, x, y));
    PC used = pc;
    if (ksp != nullptr) check(KSPGetPC(ksp, &used));
    check(ksp != nullptr ? KSPSolve(ksp, x, y) : PCApply(pc, x, y));
    detail::require_working(check, ranks.context().communicator(), used);
  }

  detail::PetscRanks ranks;
  Handle<Mat> mat;
  Handle<PC> pc;
  Handle<KSP> ksp;
};

AsOperator::AsOperator(const Context& context, Mat mat)
    : state_(std::make_shared<const State>(context, mat, nullptr, nullptr, mat)) {}

AsOperator::AsOperator(const Context& context, PC pc)
    : state_(std::make_shared<const State>(context, nullptr, pc, nullptr, pc)) {}

AsOperator::AsOperator(const Context& context, KSP ksp)
    : state_(std::make_shared<const State>(context, nullptr, nullptr, ksp, ksp)) {}

template <Real Number>
void AsOperator::apply(const Vector<Number>& x, Vector<Number>& y) const {
  const detail::Region region("hexfree::petsc::AsOperator::apply");
  state_->ranks.together("petsc::AsOperator::apply", [&](const detail::PetscCalls& check) {
    detail::check_distinct(check.function(), "x and y", x, y);
    const AsVec<Number> in(x);
    const AsVec<Number> out(y, Use::write);
    if (state_->ksp != nullptr) check(VecZeroEntries(out));
    state_->apply(check, in, out);
  });
}

template void AsOperator::apply(const Vector<float>&, Vector<float>&) const;
template void AsOperator::apply(const Vector<double>&, Vector<double>&) const;

}  // namespace hexfree::petsc
