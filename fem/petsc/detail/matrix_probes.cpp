#include <hexfree/fem/petsc/detail/matrix_probes.hpp>

#include <cmath>
#include <limits>

namespace hexfree::detail {
namespace {

struct Probe {
  Probe(const PetscCalls& calls, Mat mat) : check(calls) {
    check(MatCreateVecs(mat, x.receive(), y.receive()));
    check(VecDuplicate(y, z.receive()));
    check(VecDuplicate(y, row_sizes.receive()));
    check(VecSetRandom(x, nullptr));
  }

  /// The 2-norm, after each entry has been divided by its row's size.
  double divide_by_rows(Vec v) const {
    check(VecPointwiseDivide(v, v, row_sizes));  // It gives 0 for an empty row.
    double norm = 0;
    check(VecNorm(v, NORM_2, &norm));
    return norm;
  }

  const PetscCalls& check;
  petsc::Handle<Vec> x, y, z, row_sizes;
};

}  // namespace

bool has_finite_entries(const PetscCalls& check, Mat mat) {
  const Probe probe(check, mat);
  double sum = 0;
  check(MatMult(mat, probe.x, probe.y));
  check(VecSum(probe.y, &sum));
  return std::isfinite(sum);
}

bool is_symmetric(const PetscCalls& check, Mat mat) {
  const Probe probe(check, mat);
  check(MatGetRowMaxAbs(mat, probe.row_sizes, nullptr));
  check(MatMult(mat, probe.x, probe.y));
  check(MatMultTranspose(mat, probe.x, probe.z));
  check(VecAXPY(probe.z, -1, probe.y));
  probe.divide_by_rows(probe.z);
  double greatest = 0;
  check(VecNorm(probe.z, NORM_INFINITY, &greatest));
  return greatest < 1e-12;
}

// Two steps of inverse iteration, and the residual of the second. That residual can be small by luck, above all for a
// small matrix. So the least eigenvalue, which is 1 / growth of the rows' size, must also exceed their rounding errors.
bool is_singular_to_rounding(const PetscCalls& check, Mat mat, KSP ksp) {
  const Probe probe(check, mat);
  check(MatGetRowMaxAbs(mat, probe.row_sizes, nullptr));
  for (int step = 0; step < 2; ++step) {
    check(VecNormalize(probe.x, nullptr));
    check(VecPointwiseMult(probe.y, probe.x, probe.row_sizes));
    check(KSPSolve(ksp, probe.y, probe.x));
  }
  double growth = 0;
  check(VecNorm(probe.x, NORM_2, &growth));
  if (4 * std::numeric_limits<double>::epsilon() * growth > 1) return true;
  check(MatMult(mat, probe.x, probe.z));
  check(VecAXPY(probe.z, -1, probe.y));
  return !(probe.divide_by_rows(probe.z) < 0.5);
}

}  // namespace hexfree::detail
