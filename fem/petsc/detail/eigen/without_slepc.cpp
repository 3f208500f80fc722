#include <hexfree/fem/petsc/eigenpairs.hpp>

namespace hexfree::detail {

petsc::Eigenpairs find_lowest_eigenpairs(const Operator<double>& /*K*/, const Operator<double>& /*M*/,
                                         OperatorRef<double> /*preconditioner*/, int /*count*/,
                                         const petsc::EigenOptions& /*options*/) {
  throw Error("petsc::lowest_eigenpairs", "hexfree was built without SLEPc. On Debian, install slepc-dev, or else set ",
              "SLEPC_DIR. Then build hexfree again.");
}

}  // namespace hexfree::detail
