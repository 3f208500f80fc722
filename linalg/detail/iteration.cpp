#include <hexfree/linalg/detail/iteration.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {

template <Real Number>
void check_solver_arguments(const char* function, const Vector<Number>& x, const Vector<Number>& b,
                            const SolverOptions& options) {
  check_ranges(function, "b", b.partitioner().get(), "x", x.partitioner().get());
  check_distinct(function, "x and b", x, b);
  require_same_on_all_ranks(x.context().communicator(), function,
                            {{"rtol", options.rtol},
                             {"atol", options.atol},
                             {"max_iterations", options.max_iterations},
                             {"flexible", options.flexible},
                             {"the number of vectors in null_space", static_cast<double>(options.null_space.size())},
                             {"restart", options.restart},
                             {"check_interval", options.check_interval},
                             {"verify", options.verify}});
  const auto require_at_least = [&](const char* name, double value, int least) {
    if (!(value >= least && std::isfinite(value)))
      throw Error(function, name, " is ", value, ", but it must be finite and at least ", least, ".");
  };
  require_at_least("rtol", options.rtol, 0);
  require_at_least("atol", options.atol, 0);
  require_at_least("max_iterations", options.max_iterations, 0);
  require_at_least("restart", options.restart, 1);
  require_at_least("check_interval", options.check_interval, 0);
}

template <class Number>
void remove_part(Vector<Number>& v, const Vector<Number>& direction) {
  const double part = v.dot(direction);
  if (std::abs(part) <= std::numeric_limits<Number>::max()) v.add(-part, direction);
}

template <Real Number>
void NullSpace<Number>::reinit(const char* function, const std::vector<Vector<double>>& vectors,
                               const Vector<Number>& like) {
  basis_.resize(vectors.size());
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    const std::string name = join("null_space[", k, "]");
    check_ranges(function, name, vectors[k].partitioner().get(), "x", like.partitioner().get());
    Vector<Number>& direction = basis_[k];
    direction.reinit(like, Init::none);
    direction = vectors[k];
    const double given_norm = direction.l2_norm();
    for (int pass = 0; pass < 2; ++pass)  // The second pass removes what rounding left of the first.
      for (std::size_t j = 0; j < k; ++j) remove_part(direction, basis_[j]);
    const double norm = direction.l2_norm();
    if (!(norm > 100 * std::numeric_limits<Number>::epsilon() * given_norm))
      throw Error(function, name, " is zero, not finite, or a combination of the vectors before it.");
    direction /= norm;
  }
}

template <Real Number>
void NullSpace<Number>::project_out(Vector<Number>& v) const {
  for (const auto& direction : basis_) remove_part(v, direction);
}

template <Real Number>
double NullSpace<Number>::norm_of_part(const Vector<Number>& v) const {
  double norm = 0;
  for (const auto& direction : basis_) norm = std::hypot(norm, v.dot(direction));
  return norm;
}

/// Sets r = b. Returns b . b, and how many entries of b and of x are not zero.
template <class Number>
Sums<3> copy_and_count(const Vector<Number>& x, const Vector<Number>& b, Number* r) {
  return stream_sum<3>(
      x.context(), "hexfree::solver::first_residual", inputs(x.owned_size(), x.data(), b.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number xi, Number bi) {
        r[i] = bi;
        return Sums<3>{{static_cast<double>(bi) * bi, bi == 0 ? 0.0 : 1.0, xi == 0 ? 0.0 : 1.0}};
      });
}

template <Real Number>
double first_residual(OperatorRef<Number> A, Vector<Number>& x, const Vector<Number>& b,
                      const NullSpace<Number>& null_space, Vector<Number>& r) {
  const Sums<3> sums = copy_and_count(x, b, r.data());
  const bool zero_b = sums.value[1] == 0;
  const bool zero_x = sums.value[2] == 0;
  if (zero_b) {
    if (!zero_x) x = Number(0);
    return 0;
  }
  if (zero_x && null_space.empty() && std::isnormal(sums.value[0])) return std::sqrt(sums.value[0]);
  if (!zero_x) {
    A.apply(x, r);
    r.sadd(-1, 1, b);
  }
  // Twice, since most of b may lie in the null space.
  null_space.project_out(r);
  null_space.project_out(r);
  return r.l2_norm();
}

StopRules::StopRules(const Communicator& communicator, const SolverOptions& options, double first_norm)
    : communicator_(communicator),
      options_(options),
      first_norm_(first_norm),
      tolerance_(first_norm > 0 ? std::max(options.rtol, options.atol / first_norm) : 0),
      monitored_(communicator.max(options.monitor ? 1 : 0) == 1) {}

std::optional<SolverReport> StopRules::at_start() const {
  return judge(0, std::isfinite(first_norm_) && first_norm_ > 0 ? 1 : first_norm_, true);
}

std::optional<SolverReport> StopRules::after(int iteration, double residual) const {
  bool wanted = true;
  if (monitored_) {
    communicator_.fail_together("SolverOptions::monitor",
                                [&] { wanted = !options_.monitor || options_.monitor(iteration, residual); });
    wanted = communicator_.min(wanted ? 1 : 0) == 1;
  }
  return judge(iteration, residual, wanted);
}

std::optional<SolverReport> StopRules::judge(int iteration, double residual, bool wanted) const {
  if (!std::isfinite(residual)) return SolverReport{iteration, residual, StopReason::not_finite};
  if (residual <= tolerance_) return SolverReport{iteration, residual, StopReason::converged};
  if (!wanted) return SolverReport{iteration, residual, StopReason::monitor};
  if (iteration >= options_.max_iterations) return SolverReport{iteration, residual, StopReason::max_iterations};
  return std::nullopt;
}

#define HEXFREE_INSTANTIATE(Number)                                                               \
  template void check_solver_arguments(const char*, const Vector<Number>&, const Vector<Number>&, \
                                       const SolverOptions&);                                     \
  template class NullSpace<Number>;                                                               \
  template double first_residual(OperatorRef<Number>, Vector<Number>&, const Vector<Number>&,     \
                                 const NullSpace<Number>&, Vector<Number>&);
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
