#include <hexfree/fem/petsc/shell.hpp>

#include <hexfree/fem/petsc/detail/calls.hpp>
#include <hexfree/fem/petsc/detail/vec_array.hpp>
#include <hexfree/fem/petsc/vec.hpp>

namespace hexfree::detail {
namespace {

/// What a shell Mat or PC holds. PETSc owns it.
template <Real Number>
class ShellContext {
 public:
  ShellContext(const ShellOperator<Number>& A, const Vector<Number>& like)
      : A_(A), in_(std::make_shared<VecStaging<Number>>(like)), out_(std::make_shared<VecStaging<Number>>(like)) {}

  static PetscErrorCode multiply(Mat mat, Vec x, Vec y) {
    return as_petsc_error([=] { of(mat)->apply(x, y); });
  }
  static PetscErrorCode precondition(PC pc, Vec x, Vec y) {
    return as_petsc_error([=] { of(pc)->apply(x, y); });
  }
  static PetscErrorCode get_diagonal(Mat mat, Vec diagonal) {
    return as_petsc_error([=] { petsc::copy(of(mat)->A_.diagonal(), diagonal); });
  }
  template <class Object>
  static PetscErrorCode destroy(Object object) {
    return as_petsc_error([=] { delete of(object); });
  }

 private:
  static ShellContext* of(Mat mat) {
    ShellContext* context = nullptr;
    PetscCalls("petsc::shell_mat")(MatShellGetContext(mat, &context));
    return context;
  }
  static ShellContext* of(PC pc) {
    ShellContext* context = nullptr;
    PetscCalls("petsc::set_shell_pc")(PCShellGetContext(pc, &context));
    return context;
  }

  void apply(Vec x, Vec y) const {
    const auto in = Access::make<petsc::AsVector<Number>>(x, in_, petsc::Use::read);
    const auto out = Access::make<petsc::AsVector<Number>>(y, out_, petsc::Use::write);
    A_.ref.apply(*in, *out);
  }

  ShellOperator<Number> A_;
  std::shared_ptr<VecStaging<Number>> in_;
  std::shared_ptr<VecStaging<Number>> out_;
};

/// MatShellSetOperation takes any function as a pointer of one type, which differs between PETSc's versions.
template <class AnyFunction, class Function>
PetscErrorCode set_operation(PetscErrorCode (*set)(Mat, MatOperation, AnyFunction), Mat mat, MatOperation operation,
                             Function* function) {
  return set(mat, operation, reinterpret_cast<AnyFunction>(reinterpret_cast<void (*)()>(function)));
}

}  // namespace

template <Real Number>
petsc::Handle<Mat> make_shell_mat(const ShellOperator<Number>& A, const Vector<Number>& like) {
  using Shell = ShellContext<Number>;
  const PetscCalls check("petsc::shell_mat");
  auto shell = std::make_unique<Shell>(A, like);
  const Partitioner& layout = *like.partitioner();
  require_petsc_indices(check.function(), layout);
  A.ref.require_linear(check.function());

  petsc::Handle<Mat> mat;
  check(MatCreateShell(petsc_comm(layout.communicator()), layout.owned_size(), layout.owned_size(),
                       layout.global_size(), layout.global_size(), shell.get(), mat.receive()));
  check(set_operation(MatShellSetOperation, mat, MATOP_DESTROY, &Shell::template destroy<Mat>));
  static_cast<void>(shell.release());
  check(set_operation(MatShellSetOperation, mat, MATOP_MULT, &Shell::multiply));
  if (A.diagonal) check(set_operation(MatShellSetOperation, mat, MATOP_GET_DIAGONAL, &Shell::get_diagonal));
  if (petsc_shares_device) check(MatShellSetVecType(mat, VECCUDA));
  return mat;
}

template <Real Number>
void make_shell_pc(PC pc, const ShellOperator<Number>& preconditioner, const Vector<Number>& like) {
  using Shell = ShellContext<Number>;
  const PetscCalls check("petsc::set_shell_pc");
  auto shell = std::make_unique<Shell>(preconditioner, like);
  require_same_ranks(check.function(), "the PC", pc, like.context().communicator());

  check(PCSetType(pc, PCNONE));  // An earlier shell lets go of what it holds.
  check(PCSetType(pc, PCSHELL));
  check(PCShellSetContext(pc, shell.get()));
  check(PCShellSetDestroy(pc, &Shell::template destroy<PC>));
  static_cast<void>(shell.release());
  check(PCShellSetApply(pc, &Shell::precondition));
  check(PCShellSetName(pc, "hexfree"));
}

template petsc::Handle<Mat> make_shell_mat(const ShellOperator<float>&, const Vector<float>&);
template petsc::Handle<Mat> make_shell_mat(const ShellOperator<double>&, const Vector<double>&);
template void make_shell_pc(PC, const ShellOperator<float>&, const Vector<float>&);
template void make_shell_pc(PC, const ShellOperator<double>&, const Vector<double>&);

}  // namespace hexfree::detail
