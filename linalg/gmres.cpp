#include <hexfree/linalg/gmres.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <hexfree/linalg/detail/stream.hpp>
#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree::detail {

/// The least-squares problem min |norm e_1 - H y| of a Hessenberg matrix that grows by columns. Givens rotations keep
/// it triangular.
class HessenbergProblem {
 public:
  explicit HessenbergProblem(double norm) : target_{norm} {}

  /// Takes a column that ends with its entry below the diagonal. Refuses it if it depends on the others to within
  /// `precision`.
  bool append(std::vector<double> column, double precision) {
    const std::size_t last = columns_.size();
    double length = 0;
    for (const double entry : column) length = std::hypot(length, entry);
    for (std::size_t k = 0; k < last; ++k) rotations_[k].turn(column[k], column[k + 1]);
    const double pivot = std::hypot(column[last], column[last + 1]);
    if (!(pivot > precision * length)) return false;
    rotations_.push_back({column[last] / pivot, column[last + 1] / pivot});
    column[last] = pivot;
    columns_.push_back(std::move(column));
    target_.push_back(0);
    rotations_.back().turn(target_[last], target_[last + 1]);
    return true;
  }

  double residual() const { return std::abs(target_.back()); }

  std::vector<double> solution() const {
    std::vector<double> y(target_.begin(), target_.end() - 1);
    for (std::size_t k = y.size(); k-- > 0;) {
      y[k] /= columns_[k][k];
      for (std::size_t i = 0; i < k; ++i) y[i] -= columns_[k][i] * y[k];
    }
    return y;
  }

 private:
  struct Rotation {
    double cosine, sine;

    void turn(double& upper, double& lower) const {
      const double turned = cosine * upper + sine * lower;
      lower = cosine * lower - sine * upper;
      upper = turned;
    }
  };

  std::vector<std::vector<double>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<double> target_;
};

/// One solve. Its vectors are allocated as the iterations reach them.
template <class Number>
struct Gmres {
  OperatorRef<Number> A;
  OperatorRef<Number> preconditioner;
  Vector<Number>& x;
  NullSpace<Number> null_space = {};
  std::deque<Vector<Number>> basis = {};
  std::deque<Vector<Number>> preconditioned = {};
  int iterations = 0;

  /// Whether a Vector takes the value as a factor.
  static bool fits(double value) { return std::abs(value) <= std::numeric_limits<Number>::max(); }

  Vector<Number>& at(std::deque<Vector<Number>>& vectors, std::size_t k) {
    if (k == vectors.size()) vectors.emplace_back(x.context(), x.partitioner(), Init::none);
    return vectors[k];
  }

  Vector<Number>& direction(std::size_t k) { return preconditioner.is_identity() ? basis[k] : at(preconditioned, k); }

  /// Makes basis[k + 1], not yet normalized, by modified Gram-Schmidt. Returns the Hessenberg column, or nothing if it
  /// is not finite.
  std::optional<std::vector<double>> extend_basis(std::size_t k) {
    if (!preconditioner.is_identity()) {
      preconditioner.apply(basis[k], direction(k));
      null_space.project_out(direction(k));
    }
    Vector<Number>& w = at(basis, k + 1);
    A.apply(direction(k), w);
    null_space.project_out(w);
    std::vector<double> column{w.dot(basis[0])};
    for (std::size_t j = 0; j <= k && fits(column[j]); ++j)
      column.push_back(w.add_and_dot(-column[j], basis[j], j < k ? basis[j + 1] : w));
    if (column.size() == k + 2) column.back() = std::sqrt(column.back());
    return fits(column.back()) ? std::optional(column) : std::nullopt;
  }

  /// Iterates from the residual in basis[0] until the restart, and updates x. Gives the report if the solve ends.
  std::optional<SolverReport> cycle(double norm, double first_norm, const StopRules& rules, int restart) {
    HessenbergProblem problem(norm);
    const auto stop = [&](StopReason reason) {
      return SolverReport{iterations, problem.residual() / first_norm, reason};
    };
    std::optional<SolverReport> report;
    for (int k = 0; k < restart && !report; ++k) {
      if (!fits(norm)) return stop(StopReason::not_finite);
      if (static_cast<Number>(norm) == 0) {
        report = stop(StopReason::breakdown);
        break;
      }
      basis[k] /= norm;
      const auto column = extend_basis(k);
      if (!column) {
        report = stop(StopReason::not_finite);
      } else if (!problem.append(*column, 8 * std::numeric_limits<Number>::epsilon())) {
        report = stop(StopReason::breakdown);
      } else {
        norm = column->back();
        report = rules.after(++iterations, problem.residual() / first_norm);
      }
    }
    const std::vector<double> y = problem.solution();
    for (std::size_t k = 0; k < y.size(); ++k) {
      if (!fits(y[k])) return stop(StopReason::not_finite);
      x.add(y[k], direction(k));
    }
    return report;
  }
};

template <Real Number>
void weigh_rows(const RowWeights& weights, const Vector<Number>& v, bool undo) {
  for (const WeightedRows& rows : weights) {
    if (rows.weight == 1) continue;
    Number* entries = v.data() + rows.begin;
    const auto factor = static_cast<Number>(undo ? 1 / rows.weight : rows.weight);
    stream(
        v.context(), "hexfree::weigh_rows", inputs(rows.end - rows.begin, entries),
        KOKKOS_LAMBDA(LocalIndex i, Number entry) { entries[i] = factor * entry; });
  }
}

/// With the weights W, GMRES solves W A x = W b, and its preconditioner is P W^-1.
template <class Number>
struct WeightedOperator {
  OperatorRef<Number> inner;
  const RowWeights& weights;
  bool is_preconditioner;

  void apply(const Vector<Number>& x, Vector<Number>& y) const {
    if (is_preconditioner) weigh_rows(weights, x, true);
    inner.apply(x, y);
    weigh_rows(weights, is_preconditioner ? x : y);
  }
};

template <Real Number>
SolverReport run_flexible_gmres(OperatorRef<Number> A, Vector<Number>& x, const Vector<Number>& b,
                                OperatorRef<Number> preconditioner, const SolverOptions& options) {
  const Region region("hexfree::flexible_gmres");
  check_solver_arguments("flexible_gmres", x, b, options);
  const RowWeights* weights = preconditioner.row_weights();
  const auto counts = [](const WeightedRows& rows) { return rows.weight != 1; };
  if (weights != nullptr && std::any_of(weights->begin(), weights->end(), counts)) {
    A.require_linear("flexible_gmres");
    A.copy_constrained_rows("flexible_gmres", b, x);
    Vector<Number> weighted_b(x.context(), x.partitioner());
    weighted_b = b;
    weigh_rows(*weights, weighted_b);
    return flexible_gmres(WeightedOperator<Number>{A, *weights, false}, x, weighted_b,
                          WeightedOperator<Number>{preconditioner, *weights, true}, options);
  }
  Gmres<Number> gmres{A, preconditioner, x};
  gmres.null_space.reinit("flexible_gmres", options.null_space, x);
  Vector<Number>& r = gmres.at(gmres.basis, 0);
  const VerifiedSolve<Number> solve{
      "flexible_gmres",        A, x, b, gmres.null_space, options.verify, r, gmres.at(gmres.basis, 1),
      gmres.at(gmres.basis, 2)};
  const double first_norm = solve.start();
  const StopRules rules(x.context().communicator(), options, first_norm);

  std::optional<SolverReport> report = rules.at_start();
  for (double norm = first_norm; !report;) {
    report = gmres.cycle(norm, first_norm, rules, options.restart);
    if (report) break;
    norm = first_residual(A, x, b, gmres.null_space, r);
    if (norm / first_norm <= rules.tolerance()) report = {gmres.iterations, norm / first_norm, StopReason::converged};
  }
  return solve.finish(*report, first_norm, rules.tolerance());
}

template void weigh_rows(const RowWeights&, const Vector<float>&, bool);
template void weigh_rows(const RowWeights&, const Vector<double>&, bool);
template SolverReport run_flexible_gmres(OperatorRef<float>, Vector<float>&, const Vector<float>&, OperatorRef<float>,
                                         const SolverOptions&);
template SolverReport run_flexible_gmres(OperatorRef<double>, Vector<double>&, const Vector<double>&,
                                         OperatorRef<double>, const SolverOptions&);

}  // namespace hexfree::detail
