#include <hexfree/fem/petsc/detail/ready_options.hpp>

#include <hexfree/fem/petsc/detail/matrix_probes.hpp>

namespace hexfree::detail {
namespace {

bool has_package(const PetscCalls& check, const char* name) {
  PetscBool has = PETSC_FALSE;
  check(PetscHasExternalPackage(name, &has));
  return has == PETSC_TRUE;
}

std::string direct_options(const PetscCalls& check, Mat mat, bool singular, int margin) {
  if (!has_package(check, "mumps"))
    throw Error(check.function(), "petsc::direct needs a PETSc with MUMPS. Configure it --download-mumps, or name ",
                "another solver, as in petsc::Method(\"-ksp_type preonly -pc_type lu\").");
  return join(
      "-ksp_type preonly -pc_factor_mat_solver_type mumps -pc_type ", is_symmetric(check, mat) ? "cholesky" : "lu",
      " -mat_mumps_icntl_14 ", margin,
      // Pivots below 1e-11 of the scaled matrix count as zero. MUMPS finds none in a root that ScaLAPACK factors.
      singular ? " -mat_mumps_icntl_24 1 -mat_mumps_cntl_3 1e-11 -mat_mumps_icntl_13 1" : "");
}

std::string multigrid_options(const PetscCalls& check, const petsc::AssembledMat& mat, bool singular) {
  if (mat.fields() > 1)
    throw Error(check.function(), "petsc::distributed_multigrid takes one field, but the matrix has ", mat.fields(),
                ". Use it for a diagonal block, or use petsc::direct.");
  PetscInt block_size = 1;
  check(MatGetBlockSize(mat, &block_size));
  const std::string cycles = "-ksp_type richardson -ksp_max_it 2 -ksp_norm_type none -ksp_rtol 0 ";
  if (block_size > 1 || !has_package(check, "hypre")) {
    double norm = 0;
    check(MatNorm(mat, NORM_INFINITY, &norm));
    // A large coarsest level serves slender bodies. PETSc's SVD takes an absolute threshold.
    return cycles + "-pc_type gamg -pc_gamg_threshold 0 -pc_gamg_coarse_eq_limit 500 -mg_levels_ksp_max_it 3 " +
           "-mg_levels_pc_type jacobi" +
           (singular ? join(" -mg_coarse_pc_type redundant -mg_coarse_redundant_pc_type svd ",
                            "-mg_coarse_redundant_pc_svd_zero_sing ", 1e-13 * norm)
                     : "");
  }
  // The sparse coarsening and interpolation that hypre advises in 3D, and sweeps that keep the cycle symmetric.
  return cycles +
         "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
         "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_strong_threshold 0.5 -pc_hypre_boomeramg_no_CF "
         "-pc_hypre_boomeramg_relax_type_down l1scaled-SOR/Jacobi -pc_hypre_boomeramg_relax_type_up "
         "l1scaled-SOR/Jacobi" +
         (singular
              ? " -pc_hypre_boomeramg_relax_type_coarse l1scaled-SOR/Jacobi -pc_hypre_boomeramg_grid_sweeps_coarse 10"
              : "");
}

}  // namespace

std::string ready_options(const PetscCalls& check, const PetscRecipe& recipe, const petsc::AssembledMat& mat,
                          int mumps_margin) {
  if (recipe.kind == PetscRecipe::Kind::direct) return direct_options(check, mat, recipe.singular, mumps_margin);
  if (recipe.kind == PetscRecipe::Kind::multigrid) return multigrid_options(check, mat, recipe.singular);
  return "";
}

}  // namespace hexfree::detail
