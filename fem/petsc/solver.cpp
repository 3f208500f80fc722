#include <hexfree/fem/petsc/solver.hpp>

#include <cmath>
#include <optional>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/petsc/detail/default_options.hpp>
#include <hexfree/fem/petsc/detail/matrix_probes.hpp>
#include <hexfree/fem/petsc/detail/pc_failure.hpp>
#include <hexfree/fem/petsc/detail/ready_options.hpp>
#include <hexfree/fem/petsc/vec.hpp>

namespace hexfree::petsc {

class Solver::State {
 public:
  template <Real Number>
  State(const SparseMatrix<Number>& matrix, const detail::PetscRecipe& recipe)
      : ranks(matrix.context()), layout(matrix.partitioner()), mat(convert(matrix, recipe)), recipe_(recipe) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (ranks.all_let_go()) ksp.reset();
  }

  /// For the present values of the Mat.
  void set_up(const detail::PetscCalls& check) {
    const bool is_direct = recipe_.kind == detail::PetscRecipe::Kind::direct;
    bool may_keep_ksp = is_ready;
    is_ready = false;
    if (!detail::has_finite_entries(check, mat))
      throw Error(check.function(), "the matrix has entries that are not finite.");
    PC pc = nullptr;
    PCFailedReason failure = PC_NOERROR;
    for (const int margin : detail::mumps_margins) {
      if (margin < margin_) continue;
      margin_ = margin;
      const std::string ready = detail::ready_options(check, recipe_, mat, margin);
      if (!may_keep_ksp || ready != ready_options_) create_ksp(check, ready);
      options.during(check, [&] {
        check(KSPSetUp(ksp));
        check(KSPSetUpOnBlocks(ksp));
      });
      check(KSPGetPC(ksp, &pc));
      failure = detail::failure_of(check, communicator(), pc);
      if (!is_direct || failure != PC_FACTOR_OUTMEMORY) break;
      may_keep_ksp = false;
    }
    const bool has_zero_pivot = failure == PC_FACTOR_NUMERIC_ZEROPIVOT || failure == PC_FACTOR_STRUCT_ZEROPIVOT;
    if (is_direct && !recipe_.singular &&
        (has_zero_pivot ||
         (failure == PC_NOERROR && recipe_.verify && detail::is_singular_to_rounding(check, mat, ksp))))
      throw Error(
          check.function(),
          "the matrix is singular, or so nearly that a solve would get no digit right. Look for a missing constraint. ",
          "If a null space is meant, use petsc::direct({.singular = true}). If the body is fixed but very thin, use ",
          "petsc::direct({.verify = false}) as the preconditioner of conjugate_gradient.");
    detail::require_working(check, communicator(), pc);
    is_ready = true;
  }

  const Communicator& communicator() const { return ranks.context().communicator(); }

  detail::PetscRanks ranks;
  std::shared_ptr<const Partitioner> layout;
  AssembledMat mat;
  detail::DefaultOptions options;
  Handle<KSP> ksp;
  Handle<Vec> b;
  Handle<Vec> x;
  bool is_ready = false;

 private:
  template <Real Number>
  static AssembledMat convert(const SparseMatrix<Number>& matrix, const detail::PetscRecipe& recipe) {
    const detail::PetscCalls check("petsc::Solver");
    const std::string description =
        detail::join(static_cast<int>(recipe.kind), recipe.singular, recipe.verify, recipe.prefix, recipe.options);
    if (!detail::is_same_on_all_ranks(matrix.context().communicator(), description))
      throw Error(check.function(), "the method differs between the ranks.");
    std::optional<AssembledMat> result;
    detail::DefaultOptions(check, recipe.prefix, "", recipe.options).during(check, [&] {
      result.emplace(matrix, recipe.prefix);
    });
    return *result;  // NOLINT(bugprone-unchecked-optional-access): the call has set it, or has thrown.
  }

  void create_ksp(const detail::PetscCalls& check, const std::string& ready) {
    ready_options_ = ready;
    options = detail::DefaultOptions(check, recipe_.prefix, ready, recipe_.options);
    check(MatCreateVecs(mat, x.receive(), b.receive()));
    check(KSPCreate(ranks.comm(), ksp.receive()));
    if (!recipe_.prefix.empty()) check(KSPSetOptionsPrefix(ksp, recipe_.prefix.c_str()));
    check(KSPSetOperators(ksp, mat, mat));
    options.during(check, [&] {
      check(KSPSetFromOptions(ksp));
      PC pc = nullptr;
      check(KSPGetPC(ksp, &pc));
      // It does nothing to a PC of another type.
      for (int k = 0; k < mat.fields() && mat.fields() > 1; ++k)
        check(PCFieldSplitSetIS(pc, std::to_string(k).c_str(), mat.field(k)));
    });
  }

  detail::PetscRecipe recipe_;
  std::string ready_options_;  // Those that the KSP was made with.
  int margin_ = 0;             // The last of mumps_margins that was needed.
};

template <Real Number>
Solver::Solver(const SparseMatrix<Number>& matrix, const Method& method)
    : state_(std::make_shared<State>(matrix, detail::internals(method))) {
  const detail::Region region("hexfree::petsc::Solver");
  state_->ranks.together("petsc::Solver", [&](const detail::PetscCalls& check) { state_->set_up(check); });
}

template <Real Number>
void Solver::update(const SparseMatrix<Number>& matrix) {
  const detail::Region region("hexfree::petsc::Solver::update");
  state_->mat.update(matrix);
  state_->ranks.together("petsc::Solver::update", [&](const detail::PetscCalls& check) { state_->set_up(check); });
}

template <Real Number>
Outcome Solver::apply(const Vector<Number>& b, Vector<Number>& x) const {
  constexpr const char* function = "petsc::Solver::apply";
  const detail::Region region("hexfree::petsc::Solver::apply");
  State& state = *state_;
  detail::check_ranges(function, "b", b.partitioner().get(), "the matrix", state.layout.get());
  detail::check_ranges(function, "x", x.partitioner().get(), "the matrix", state.layout.get());
  if (!state.is_ready) throw Error(function, "the last update has failed. Call update with another matrix first.");
  Outcome outcome;
  state.ranks.together(function, [&](const detail::PetscCalls& check) {
    copy(b, state.b);
    check(VecZeroEntries(state.x));
    state.options.during(check, [&] { check(KSPSolve(state.ksp, state.b, state.x)); });
    copy(state.x, x);
    double sum = 0;
    check(VecSum(state.x, &sum));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt iterations = 0;
    check(KSPGetConvergedReason(state.ksp, &reason));
    check(KSPGetIterationNumber(state.ksp, &iterations));
    if (!std::isfinite(sum)) reason = KSP_DIVERGED_NANORINF;
    outcome = {reason > 0, static_cast<int>(iterations), KSPConvergedReasons[reason]};
  });
  return outcome;
}

const AssembledMat& Solver::mat() const { return state_->mat; }

KSP Solver::ksp() const { return state_->ksp; }

std::vector<std::string> Solver::notes() const { return state_->options.notes(); }

template Solver::Solver(const SparseMatrix<float>&, const Method&);
template Solver::Solver(const SparseMatrix<double>&, const Method&);
template void Solver::update(const SparseMatrix<float>&);
template void Solver::update(const SparseMatrix<double>&);
template Outcome Solver::apply(const Vector<float>&, Vector<float>&) const;
template Outcome Solver::apply(const Vector<double>&, Vector<double>&) const;

}  // namespace hexfree::petsc
