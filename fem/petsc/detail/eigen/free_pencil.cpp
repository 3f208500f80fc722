#include <hexfree/fem/petsc/detail/eigen/free_pencil.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hexfree/fem/operators/detail/operator_terms.hpp>
#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* pencil_label = "hexfree::petsc::free_dofs";

Buffer<LocalIndex> list_free_dofs(const Engine<double>& engine) {
  const DofRoles roles = engine.constraints().roles();
  return select(
      engine.context(), pencil_label, engine.partitioner()->owned_size(),
      KOKKOS_LAMBDA(std::int64_t dof) { return roles.is_free(static_cast<LocalIndex>(dof)); });
}

void scatter_to(const Buffer<LocalIndex>& places, const Vector<double>& packed, double* whole) {
  const LocalIndex* place = places.data();
  const double* given = packed.data();
  for_each_index(
      packed.context(), pencil_label, places.size(), KOKKOS_LAMBDA(LocalIndex k) { whole[place[k]] = given[k]; });
}

void gather_from(const Buffer<LocalIndex>& places, const double* whole, double factor, Vector<double>& packed) {
  const LocalIndex* place = places.data();
  double* result = packed.data();
  for_each_index(
      packed.context(), pencil_label, places.size(),
      KOKKOS_LAMBDA(LocalIndex k) { result[k] = factor * whole[place[k]]; });
}

void require_same_constraints(const Operator<double>& K, const Operator<double>& M) {
  Vector<double> of_stiffness = K.make_vector();
  Vector<double> of_mass = M.make_vector();
  check_ranges(eigen_function, "M", of_mass.partitioner().get(), "K", of_stiffness.partitioner().get());
  internals(K).engine->set_constrained(nullptr, 1, of_stiffness.data());
  internals(M).engine->set_constrained(nullptr, 1, of_mass.data());
  if (!same_layout_on_all_ranks(*of_mass.partitioner(), *of_stiffness.partitioner()) ||
      (of_mass -= of_stiffness).linfty_norm() > 0)
    throw Error(eigen_function, "K and M have different constraints. Make both from the same MatrixFree.");
}

}  // namespace

FreePencil::FreePencil(const Operator<double>& K, const Operator<double>& M, OperatorRef<double> preconditioner,
                       const SolverOptions& linear)
    : K_(K), M_(M), preconditioner_(preconditioner), linear_(linear), in_(K.make_vector()), out_(K.make_vector()) {
  require_same_constraints(K, M);
  free_ = list_free_dofs(*internals(K).engine);
  packed_layout_ = std::make_shared<const Partitioner>(context().communicator(), free_.size());
  if (free_dofs() == 0) throw Error(eigen_function, "every DoF is constrained.");
  stiffness_scale_ = typical_entry("K", K);
  mass_scale_ = typical_entry("M", M);
  for (std::size_t k = 0; k < linear.null_space.size(); ++k) {
    check_ranges(eigen_function, join("null_space[", k, "]"), linear.null_space[k].partitioner().get(), "K",
                 in_.partitioner().get());
    in_ = linear.null_space[k];
    internals(K).engine->set_constrained(nullptr, 0, in_.data());
    K.apply(in_, out_);
    if (!(out_.l2_norm() <= 1e-8 * stiffness_scale_ * in_.l2_norm()))
      throw Error(eigen_function, "K does not map null_space[", k,
                  "] to zero. Give only the motions that the supports ", "leave free.");
    add_mode_in_work(0);
  }
}

double FreePencil::typical_entry(const char* name, const Operator<double>& A) {
  OperatorFacts<Operator<double>>::require_linear(A, eigen_function);
  Vector<double> third = A.make_vector();
  if (is_nonsymmetric(OperatorRef<double>::to(A), in_, out_, third))
    throw Error(eigen_function, name, " is not symmetric.");
  fill_without_pattern(in_);
  internals(A).engine->set_constrained(nullptr, 0, in_.data());
  A.apply(in_, out_);
  const double quotient = in_.dot(out_) / in_.dot(in_);
  if (!(quotient > 0 && std::isfinite(quotient)))
    throw Error(eigen_function, name, " is not positive definite: for a random x, x . ", name, " x / x . x is ",
                quotient, ".");
  return quotient;
}

void FreePencil::unpack(const Vector<double>& packed, Vector<double>& whole) const {
  whole = 0;
  scatter_to(free_, packed, whole.data());
}

void FreePencil::pack(const Vector<double>& whole, double factor, Vector<double>& packed) const {
  gather_from(free_, whole.data(), factor, packed);
}

void FreePencil::stiffness(const Vector<double>& x, Vector<double>& y) {
  unpack(x, in_);
  K_.apply(in_, out_);
  pack(out_, 1 / stiffness_scale_, y);
}

void FreePencil::mass(const Vector<double>& x, Vector<double>& y) {
  unpack(x, in_);
  M_.apply(in_, out_);
  pack(out_, 1 / mass_scale_, y);
}

void FreePencil::inverse(const Vector<double>& x, Vector<double>& y) {
  unpack(x, in_);
  for (const Mode& mode : modes_) in_.add(-mode.x.dot(in_), mode.mass_x);
  const SolverReport report = solver_.solve(K_, out_ = 0, in_, preconditioner_, linear_);
  ++solves_;
  linear_iterations_ += report.iterations;
  if (!report.converged())
    throw Error(eigen_function, "a solve with K has ended with ", to_string(report.reason), " at the residual ",
                report.residual, ". If the body has no supports, set linear.null_space to its rigid_body_modes. ",
                "If it is thin or slender, precondition with petsc::direct.");
  for (const Mode& mode : modes_) out_.add(-mode.mass_x.dot(out_), mode.x);
  pack(out_, stiffness_scale_, y);
}

void FreePencil::add_mode_in_work(double value) {
  const double given_norm = in_.l2_norm();
  for (const Mode& mode : modes_) in_.add(-mode.mass_x.dot(in_), mode.x);
  M_.apply(in_, out_);
  const double norm = std::sqrt(in_.dot(out_));
  if (!(in_.l2_norm() > 1e-10 * given_norm && norm > 0))
    throw Error(eigen_function, "a mode has no mass, or depends on the others. Check that M is positive definite, and ",
                "that the vectors of null_space are independent.");
  const auto after = std::find_if(modes_.begin(), modes_.end(), [&](const Mode& mode) { return mode.value > value; });
  modes_.insert(after, Mode{value, in_ /= norm, out_ /= norm});
}

void FreePencil::add_mode(double scaled_value, const Vector<double>& packed) {
  unpack(packed, in_);
  add_mode_in_work(scaled_value);
}

std::vector<double> FreePencil::scaled_values() const {
  std::vector<double> values;
  values.reserve(modes_.size());
  for (const Mode& mode : modes_) values.push_back(mode.value);
  return values;
}

petsc::Eigenpairs FreePencil::lowest(int count) const {
  const Engine<double>& engine = *internals(K_).engine;
  Vector<double> constants = K_.make_vector();
  engine.distribute(constants);
  petsc::Eigenpairs result{{}, {}, solves_, linear_iterations_, {}};
  for (int k = 0; k < count; ++k) {
    result.values.push_back(modes_[k].value * stiffness_scale_ / mass_scale_);
    Vector<double>& x = result.vectors.emplace_back(modes_[k].x);
    engine.distribute(x);
    x -= constants;
  }
  return result;
}

}  // namespace hexfree::detail
