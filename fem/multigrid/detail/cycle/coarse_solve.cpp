#include <hexfree/fem/multigrid/detail/cycle/coarse_solve.hpp>

#include <cmath>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/multigrid/detail/cycle/definite_part.hpp>
#include <hexfree/linalg/algebraic_multigrid.hpp>
#include <hexfree/linalg/detail/lanczos.hpp>
#include <hexfree/linalg/detail/stream.hpp>
#include <hexfree/linalg/detail/verification.hpp>
#include <hexfree/linalg/gmres.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* coarse_label = "hexfree::Multigrid::least_eigenvalue";

/// A mode with less energy than this, beside that of the diagonal, is the rounding error of a null vector.
constexpr double least_true_eigenvalue = 3e-15;
/// Below this, the entries of an inverse in float would no longer form a positive definite matrix.
constexpr double least_eigenvalue_in_float = 1e-6;

/// A right-hand side that excites all modes, and most of all the smooth ones.
void start_inverse_iteration(const Vector<double>& diagonal, Vector<double>& b) {
  double* out = b.data();
  const GlobalIndex first = b.owned_range().begin;
  stream(
      b.context(), coarse_label, inputs(b.owned_size(), diagonal.data()),
      KOKKOS_LAMBDA(LocalIndex i, double entry) { out[i] = std::sqrt(entry) * (0.5 + noise_at(first + i)); });
}

/// The Rayleigh quotient after two steps of inverse iteration.
template <class Number>
double estimate_least_eigenvalue(const SparseMatrix<double>& matrix, const Vector<double>& diagonal,
                                 const AlgebraicMultigrid<Number>& solver) {
  Vector<double> b = matrix.make_vector();
  Vector<double> x = matrix.make_vector();
  Vector<Number> low_b(matrix.context(), matrix.partitioner());
  Vector<Number> low_x = low_b;
  start_inverse_iteration(diagonal, b);
  for (int step = 0; step < 2; ++step) {
    low_b = b;
    solver.apply(low_b, low_x);
    x = low_x;
    b = x;
    b.scale(diagonal);
    const double norm = std::sqrt(b.dot(x));
    if (!std::isnormal(norm)) return norm == 0 ? 1 : 0;
    b /= norm;
    x /= norm;
  }
  matrix.apply(x, b);
  return x.dot(b);
}

bool has_constant_null_vector(const SparseMatrix<double>& matrix, double trace) {
  const Vector<double> ones = matrix.make_vector(1);
  Vector<double> product = matrix.make_vector();
  matrix.apply(ones, product);
  return std::abs(ones.dot(product)) < least_true_eigenvalue * trace;
}

/// Any body may float, so the matrix is declared singular. That drops all modes up to null_energy, and those of a
/// slender beam are among them. If some were dropped, it tries again without, and sees whether they have any energy.
template <class Number>
AlgebraicMultigrid<Number> fitting_solver(const CoarseProblem& problem, const Vector<double>& diagonal, double trace,
                                          double& least_eigenvalue) {
  AlgebraicMultigridOptions options{
      .components = problem.engine->element().components, .singular = true, .near_null_space = problem.rotations};
  AlgebraicMultigrid<Number> solver(problem.matrix, options);
  least_eigenvalue = estimate_least_eigenvalue(problem.matrix, diagonal, solver);
  if (!internals(solver).drops_modes || has_constant_null_vector(problem.matrix, trace)) return solver;
  options.singular = false;
  try {
    AlgebraicMultigrid<Number> whole(problem.matrix, options);
    const double least = estimate_least_eigenvalue(problem.matrix, diagonal, whole);
    if (!(least > least_true_eigenvalue)) return solver;
    least_eigenvalue = least;
    return whole;
  } catch (const Error&) {
    return solver;  // The matrix is singular indeed.
  }
}

struct FunctionOperator {
  CoarseSolver function;

  void apply(const Vector<double>& b, Vector<double>& x) const { function(b, x); }
};

}  // namespace

template <Real Number>
DiagonalFacts facts_of_diagonal(const Vector<Number>& diagonal, const LocalConstraints& constraints) {
  const DofRoles roles = constraints.roles();
  const Sums<5> sums = stream_sum<5>(
      diagonal.context(), "hexfree::Multigrid::diagonal", inputs(diagonal.owned_size(), diagonal.data()),
      KOKKOS_LAMBDA(LocalIndex i, double entry) {
        return roles.is_free(i) ? Sums<5>{{entry, 1, entry > 1e-24 && entry < 1e24 ? 0.0 : 1.0, entry == 0 ? 1.0 : 0.0,
                                           entry > 0 ? 0.0 : 1.0}}
                                : Sums<5>{{0, 0, 0, 0, 0}};
      });
  return {sums.value[0], sums.value[1], sums.value[3], sums.value[4], sums.value[2] == 0};
}

CoarseSolve::CoarseSolve(const CoarseProblem& problem, const MultigridOptions& options, bool tries_float) {
  const SparseMatrix<double>& matrix = problem.matrix;
  const Vector<double> entries = matrix.diagonal();
  diagonal = facts_of_diagonal(entries, problem.engine->constraints());
  if (options.coarse_solver) {
    std::shared_ptr<const CoarseSolver> solver;
    call_user_code(matrix.context(), [&] {
      solver = share_until_kokkos_ends<CoarseSolver>(options.coarse_solver(matrix));
      if (!*solver) throw Error("make_multigrid", "coarse_solver has returned an empty function.");
    });
    in_double_ = [solver](const Vector<double>& b, Vector<double>& x) { (*solver)(b, x); };
  } else if (matrix.size() == problem.engine->element().components && problem.has_finer_level) {
    // One periodic cell has one node. A singular operator's matrix on it holds only rounding errors, which no solver
    // can tell from a small matrix. So that level gives no correction.
    diagonal = {};
    in_double_ = [](const Vector<double>& /*b*/, Vector<double>& x) { x = 0; };
  } else if (problem.kind == OperatorKind::block) {
    set_up_for_block(problem, entries, tries_float);
  } else if (problem.kind == OperatorKind::tangent) {
    set_up_for_tangent(problem, entries, tries_float);
  } else {
    set_up_own(problem, entries, tries_float);
  }
  if (in_double_) work_ = std::make_shared<std::vector<Vector<double>>>(2, matrix.make_vector());
}

void CoarseSolve::set_up_own(const CoarseProblem& problem, const Vector<double>& entries, bool tries_float) {
  if (tries_float && diagonal.suits_float) set_up_algebraic<float>(problem, entries);
  if (!in_float_ || !(least_eigenvalue > least_eigenvalue_in_float)) set_up_algebraic<double>(problem, entries);
}

// The least shift that serves is about the size of the negative eigenvalues, and so leaves the others nearly alone.
void CoarseSolve::set_up_for_tangent(const CoarseProblem& problem, const Vector<double>& entries, bool tries_float) {
  constexpr double first_shift = 1e-7;
  keep_symmetric_part(problem.matrix);
  for (;;) {
    try {
      return set_up_own(problem, entries, tries_float);
    } catch (const Error& error) {
      if (is_out_of_memory(error) || diagonal.not_positive > 0 || shift > 1) throw;
    }
    const double next = shift == 0 ? first_shift : 16 * shift;
    scale_diagonal(problem.matrix, (1 + next) / (1 + shift));
    shift = next;
  }
}

// With convection, the symmetric part is far from the matrix on the longest waves. So it only preconditions GMRES.
void CoarseSolve::set_up_for_block(const CoarseProblem& problem, const Vector<double>& entries, bool tries_float) {
  std::vector<Vector<double>> work(3, problem.matrix.make_vector());
  if (!is_nonsymmetric(OperatorRef<double>::to(problem.matrix), work[0], work[1], work[2]))
    return set_up_for_tangent(problem, entries, tries_float);
  const SparseMatrix<double> whole = with_own_values(problem.matrix);
  set_up_for_tangent(problem, entries, false);
  in_double_ = [whole, inner = FunctionOperator{in_double_}, pool = std::make_shared<BufferPool>()](
                   const Vector<double>& b, Vector<double>& x) {
    const Recycling recycling(pool.get());
    flexible_gmres(whole, x = 0, b, inner, {.rtol = 0.05, .max_iterations = 30, .verify = false});
  };
}

template <Real Number>
void CoarseSolve::set_up_algebraic(const CoarseProblem& problem, const Vector<double>& entries) {
  in_float_ = nullptr;
  try {
    const auto solver = fitting_solver<Number>(problem, entries, diagonal.trace, least_eigenvalue);
    bytes = solver.memory_consumption();
    is_approximate = solver.levels() > 1;
    uses_float_ = std::is_same_v<Number, float>;
    const auto apply = [solver](const Vector<Number>& b, Vector<Number>& x) { solver.apply(b, x); };
    if constexpr (std::is_same_v<Number, float>)
      in_float_ = apply;
    else
      in_double_ = apply;
  } catch (const Error&) {
    std::vector<Vector<double>> work(3, problem.matrix.make_vector());
    if (is_nonsymmetric(OperatorRef<double>::to(problem.matrix), work[0], work[1], work[2]))
      throw Error("make_multigrid", "the operator is not symmetric. Give make_multigrid its symmetric part, and solve ",
                  "with flexible_gmres.");
    throw;
  }
}

void CoarseSolve::surround(const Operator<double>& A, const LevelSmoother<double>& smoother) {
  const auto residual = std::make_shared<Vector<double>>(A.make_vector());
  const auto correction = std::make_shared<Vector<double>>(*residual);
  if (in_float_) {
    const auto low = std::make_shared<std::vector<Vector<float>>>(2, Vector<float>(*residual));
    in_double_ = [solve = std::exchange(in_float_, nullptr), low](const Vector<double>& b, Vector<double>& x) {
      low->front() = b;
      solve(low->front(), low->back());
      x = low->back();
    };
    work_ = std::make_shared<std::vector<Vector<double>>>(2, *residual);
  }
  in_double_ = [=, solve = in_double_](const Vector<double>& b, Vector<double>& x) {
    smoother.apply(b, x);
    A.apply(x, *residual);
    residual->sadd(-1, 1, b);
    solve(*residual, *correction);
    x += *correction;
    smoother.smooth(b, x);
  };
}

void CoarseSolve::operator()(const Vector<float>& b, Vector<float>& x) const {
  if (in_float_) return in_float_(b, x);
  work_->front() = b;
  in_double_(work_->front(), work_->back());
  x = work_->back();
}

void CoarseSolve::operator()(const Vector<double>& b, Vector<double>& x) const { in_double_(b, x); }

template DiagonalFacts facts_of_diagonal(const Vector<float>&, const LocalConstraints&);
template DiagonalFacts facts_of_diagonal(const Vector<double>&, const LocalConstraints&);

}  // namespace hexfree::detail
