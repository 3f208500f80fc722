#include <slepceps.h>

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/petsc/detail/default_options.hpp>
#include <hexfree/fem/petsc/detail/eigen/free_pencil.hpp>
#include <hexfree/fem/petsc/shell.hpp>
#include <hexfree/fem/petsc/vec.hpp>
#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree::detail {
namespace {

/// The search for a mode that was missed needs only enough digits to tell that it lies clearly above those wanted.
constexpr double rtol_of_search = 1e-3;

PetscErrorCode end_slepc() {
  PetscBool is_running = PETSC_FALSE;
  const PetscErrorCode code = SlepcInitialized(&is_running);
  return code == 0 && is_running == PETSC_TRUE ? SlepcFinalize() : code;
}

/// An application that has started PETSc need not know of SLEPc, which then ends with PETSc.
void start_slepc(const PetscCalls& check) {
  PetscBool is_running = PETSC_FALSE;
  check(SlepcInitialized(&is_running));
  if (is_running == PETSC_TRUE) return;
  check(SlepcInitialize(nullptr, nullptr, nullptr, nullptr));
  check(PetscRegisterFinalize(end_slepc));
}

/// One of the pencil's functions as an operator. It keeps an exception, which says more than PETSc's error would.
struct PencilPart {
  FreePencil* pencil;
  void (FreePencil::*function)(const Vector<double>&, Vector<double>&);
  std::exception_ptr* failure;

  void apply(const Vector<double>& x, Vector<double>& y) const {
    try {
      (pencil->*function)(x, y);
    } catch (...) {
      *failure = std::current_exception();
      throw;
    }
  }
};

/// Runs of SLEPc on a pencil.
class KrylovSchur {
 public:
  KrylovSchur(const PetscCalls& check, FreePencil& pencil, const std::string& options)
      : check_(check),
        pencil_(pencil),
        options_(check, "eigen_", "", options),
        packed_(pencil.make_packed()),
        stiffness_(petsc::shell_mat(PencilPart{&pencil, &FreePencil::stiffness, &failure_}, packed_)),
        mass_(petsc::shell_mat(PencilPart{&pencil, &FreePencil::mass, &failure_}, packed_)) {
    check(MatCreateVecs(mass_, vec_.receive(), nullptr));
  }

  /// The lowest pairs that the pencil does not know yet. It starts from other noise for each number of known modes.
  std::vector<std::pair<double, Vector<double>>> run(int count, double rtol) {
    petsc::Handle<EPS> eps = create(count, rtol);
    fill_without_pattern(packed_, std::ssize(pencil_.scaled_values()) * packed_.size());
    petsc::copy(packed_, vec_);
    Vec start = vec_;
    check_(EPSSetInitialSpace(eps, 1, &start));
    options_.during(check_, [&] {
      check_(EPSSetFromOptions(eps));
      const PetscErrorCode code = EPSSolve(eps);
      if (failure_) {
        eps.reset();
        std::rethrow_exception(failure_);
      }
      check_(code);
    });

    PetscInt converged = 0;
    check_(EPSGetConverged(eps, &converged));
    if (converged < count)
      throw Error(eigen_function, "SLEPc has found only ", converged, " of ", count, " pairs. Raise rtol, lower ",
                  "linear.rtol, or give the options -eps_ncv and -eps_max_it greater values.");
    std::vector<std::pair<double, Vector<double>>> pairs(count);
    for (int k = 0; k < count; ++k) {
      check_(EPSGetEigenpair(eps, k, &pairs[k].first, nullptr, vec_, nullptr));
      petsc::copy(vec_, pairs[k].second = pencil_.make_packed());
    }
    return pairs;
  }

  std::vector<std::string> notes() const { return options_.notes(); }

 private:
  /// Shift-and-invert about zero, with the pencil's inverse as the whole linear solver.
  petsc::Handle<EPS> create(int count, double rtol) {
    petsc::Handle<EPS> eps;
    ST transformation = nullptr;
    KSP ksp = nullptr;
    PC pc = nullptr;
    check_(EPSCreate(petsc_comm(pencil_.context().communicator()), eps.receive()));
    check_(EPSSetOptionsPrefix(eps, "eigen_"));
    check_(EPSSetOperators(eps, stiffness_, mass_));
    check_(EPSSetProblemType(eps, EPS_GHEP));
    check_(EPSSetDimensions(eps, count, PETSC_DEFAULT, PETSC_DEFAULT));
    check_(EPSSetTolerances(eps, rtol, 100));
    check_(EPSSetTarget(eps, 0));
    check_(EPSSetWhichEigenpairs(eps, EPS_TARGET_MAGNITUDE));
    check_(EPSGetST(eps, &transformation));
    check_(STSetType(transformation, STSINVERT));
    check_(STSetMatMode(transformation, ST_MATMODE_SHELL));
    check_(STGetKSP(transformation, &ksp));
    check_(KSPSetType(ksp, KSPPREONLY));
    check_(KSPGetPC(ksp, &pc));
    petsc::set_shell_pc(pc, PencilPart{&pencil_, &FreePencil::inverse, &failure_}, packed_);
    return eps;
  }

  const PetscCalls& check_;
  FreePencil& pencil_;
  DefaultOptions options_;
  std::exception_ptr failure_;
  Vector<double> packed_;
  petsc::Handle<Mat> stiffness_;
  petsc::Handle<Mat> mass_;
  petsc::Handle<Vec> vec_;
};

void check_eigen_arguments(const FreePencil& pencil, int count, const petsc::EigenOptions& options) {
  require_same_on_all_ranks(pencil.context().communicator(), eigen_function,
                            {{"count", count}, {"rtol", options.rtol}});
  if (count < 1 || count > pencil.free_dofs())
    throw Error(eigen_function, "count is ", count, ", but it must be from 1 to ", pencil.free_dofs(),
                ", the number of free DoFs.");
  if (!(options.rtol > 0 && options.rtol < 1))
    throw Error(eigen_function, "rtol is ", options.rtol, ", but it must lie between 0 and 1.");
}

}  // namespace

// A Krylov space from one start holds only one vector of each eigenvalue, but symmetric bodies have eigenvalues with
// several. So new starts follow, without the known modes, until the lowest mode that is left lies above the wanted
// ones.
petsc::Eigenpairs find_lowest_eigenpairs(const Operator<double>& K, const Operator<double>& M,
                                         OperatorRef<double> preconditioner, int count,
                                         const petsc::EigenOptions& options) {
  const Region region("hexfree::petsc::lowest_eigenpairs");
  FreePencil pencil(K, M, preconditioner, options.linear);
  check_eigen_arguments(pencil, count, options);
  petsc::Eigenpairs result;
  PetscRanks(pencil.context()).together(eigen_function, [&](const PetscCalls& check) {
    start_slepc(check);
    KrylovSchur solver(check, pencil, options.options);
    const auto add_lowest = [&](int number) {
      const auto pairs = solver.run(number, options.rtol);
      for (const auto& [value, vector] : pairs) pencil.add_mode(value, vector);
      return pairs.front().first;
    };
    const auto has_added_a_missed_one = [&] {
      const std::vector<double> known = pencil.scaled_values();
      const double highest = known[count - 1];
      if (std::ssize(known) == pencil.free_dofs() ||
          solver.run(1, rtol_of_search).front().first > (1 + 10 * rtol_of_search) * highest)
        return false;
      return add_lowest(1) < (1 - options.linear.rtol) * highest;
    };
    if (const int elastic = count - static_cast<int>(options.linear.null_space.size()); elastic > 0) {
      add_lowest(elastic);
      for (bool searches = elastic > 1; searches;) searches = has_added_a_missed_one();
    }
    result = pencil.lowest(count);
    result.notes = solver.notes();
  });
  return result;
}

}  // namespace hexfree::detail
