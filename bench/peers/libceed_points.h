// libCEED's pointwise functions, which it also compiles at run time. The factors are 6 for stiffness, then 1 for mass.
#include <ceed/types.h>

CEED_QFUNCTION_HELPER int fill_factors(CeedInt Q, const CeedScalar* const* in, CeedScalar* factors, int stiffness,
                                       CeedScalar sigma) {
  const CeedScalar* J = in[0];
  for (CeedInt i = 0; i < Q; ++i) {
    CeedScalar A[3][3];
    for (int r = 0; r < 3; ++r)
      for (int c = 0; c < 3; ++c) {
        const int r1 = (r + 1) % 3, r2 = (r + 2) % 3, c1 = (c + 1) % 3, c2 = (c + 2) % 3;
        A[r][c] =
            J[(3 * r1 + c1) * Q + i] * J[(3 * r2 + c2) * Q + i] - J[(3 * r1 + c2) * Q + i] * J[(3 * r2 + c1) * Q + i];
      }
    const CeedScalar det = J[i] * A[0][0] + J[Q + i] * A[0][1] + J[2 * Q + i] * A[0][2], weight = in[1][i];
    int f = 0;
    for (int r = 0; r < 3 * stiffness; ++r)
      for (int c = r; c < 3; ++c)
        factors[f++ * Q + i] = (A[r][0] * A[c][0] + A[r][1] * A[c][1] + A[r][2] * A[c][2]) * weight / det;
    if (sigma != 0) factors[f * Q + i] = sigma * weight * det;
  }
  return 0;
}

CEED_QFUNCTION_HELPER void write_flux(CeedInt Q, const CeedScalar* g, const CeedScalar* du, CeedScalar* dv) {
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; ++i) {
    const CeedScalar a = du[i], b = du[Q + i], c = du[2 * Q + i];
    dv[i] = g[i] * a + g[Q + i] * b + g[2 * Q + i] * c;
    dv[Q + i] = g[Q + i] * a + g[3 * Q + i] * b + g[4 * Q + i] * c;
    dv[2 * Q + i] = g[2 * Q + i] * a + g[4 * Q + i] * b + g[5 * Q + i] * c;
  }
}

CEED_QFUNCTION_HELPER void write_product(CeedInt Q, const CeedScalar* g, const CeedScalar* u, CeedScalar* v) {
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; ++i) v[i] = g[i] * u[i];
}

#define POINT_ARGUMENTS void *, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out

CEED_QFUNCTION(set_up_mass)(POINT_ARGUMENTS) { return fill_factors(Q, in, out[0], 0, 1); }
CEED_QFUNCTION(set_up_laplace)(POINT_ARGUMENTS) { return fill_factors(Q, in, out[0], 1, 0); }
CEED_QFUNCTION(set_up_helmholtz)(POINT_ARGUMENTS) { return fill_factors(Q, in, out[0], 1, 10); }

CEED_QFUNCTION(apply_mass)(POINT_ARGUMENTS) {
  write_product(Q, in[0], in[1], out[0]);
  return 0;
}
CEED_QFUNCTION(apply_laplace)(POINT_ARGUMENTS) {
  write_flux(Q, in[0], in[1], out[0]);
  return 0;
}
CEED_QFUNCTION(apply_helmholtz)(POINT_ARGUMENTS) {
  write_flux(Q, in[0], in[1], out[0]);
  write_product(Q, in[0] + 6 * Q, in[2], out[1]);
  return 0;
}
