#include <hexfree/linalg/chebyshev.hpp>

#include <cmath>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/linalg/detail/chebyshev_steps.hpp>
#include <hexfree/linalg/detail/lanczos.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree {
namespace detail {

/// A work vector whose owned entries are written before they are read.
template <class Number>
Vector<Number> work_vector_like(const Vector<Number>& other) {
  Vector<Number> vector(other.context(), other.partitioner(), Init::none);
  vector.zero_out_ghosts();
  return vector;
}

/// The largest Ritz value of A / D. Overwrites v and product.
template <class Number>
double estimate_largest_eigenvalue(OperatorRef<Number> A, const Vector<Number>& inverse_diagonal, int iterations,
                                   Vector<Number>& v, Vector<Number>& product) {
  if (v.size() == 0) return 1;
  const Vector<Number> w = work_vector_like(v);
  const double largest = largest_ritz_value<Number>(v.context(),
                                                    {.size = v.owned_size(),
                                                     .first = v.owned_range().begin,
                                                     .on_all_ranks = true,
                                                     .inverse_diagonal = inverse_diagonal.data(),
                                                     .basis = {v.data(), w.data()},
                                                     .product = product.data(),
                                                     .apply = [&](int which) { A.apply(which == 0 ? v : w, product); }},
                                                    iterations);
  if (!std::isfinite(largest)) throw Error("Chebyshev", "A gives values that are not finite.");
  if (!(largest > 0))
    throw Error("Chebyshev", "the largest eigenvalue is about ", largest, ", but A must be positive definite.");
  return largest;
}

/// The step's kernels. From a zero start the first iterate is a multiple of b / D, which the next two steps compute
/// again rather than read. `next` may be one of the inputs.
template <class Number>
struct ChebyshevKernels {
  const Context& context;
  LocalIndex size;
  const Number *d, *b, *product;

  /// next = of_b b / D
  void first(Number of_b, Number* next) const {
    stream(
        context, "hexfree::Chebyshev::first_step", inputs(size, d, b),
        KOKKOS_LAMBDA(LocalIndex i, Number di, Number bi) { next[i] = of_b * bi * di; });
  }

  /// next = (of_b b - weight product) / D
  void second(Number of_b, Number weight, Number* next) const {
    stream(
        context, "hexfree::Chebyshev::second_step", inputs(size, d, b, product).backward(),
        KOKKOS_LAMBDA(LocalIndex i, Number di, Number bi, Number ti) { next[i] = (of_b * bi - weight * ti) * di; });
  }

  /// next = of_x x + (of_b b - weight product) / D
  void two_term(Number of_x, const Number* x, Number of_b, Number weight, Number* next) const {
    stream(
        context, "hexfree::Chebyshev::two_term_step", inputs(size, d, b, product, x).backward(),
        KOKKOS_LAMBDA(LocalIndex i, Number di, Number bi, Number ti, Number xi) {
          next[i] = of_x * xi + (of_b * bi - weight * ti) * di;
        });
  }

  void three_term(Number momentum, const Number* x, const Number* previous, Number weight, Number* next) const {
    stream(
        context, "hexfree::Chebyshev::step", inputs(size, d, b, product, x, previous).backward(),
        KOKKOS_LAMBDA(LocalIndex i, Number di, Number bi, Number ti, Number xi, Number pi) {
          next[i] = xi + (momentum * (xi - pi) + weight * (bi - ti) * di);
        });
  }
};

void check_chebyshev_options(const Context& context, const ChebyshevOptions& options) {
  require_same_on_all_ranks(context.communicator(), "Chebyshev",
                            {{"degree", options.degree},
                             {"smoothing_range", options.smoothing_range},
                             {"lanczos_iterations", options.lanczos_iterations},
                             {"kind", static_cast<int>(options.kind)},
                             {"largest_eigenvalue", options.largest_eigenvalue.value_or(0)}});
  if (options.degree < 1) throw Error("Chebyshev", "degree is ", options.degree, ", but it must be at least 1.");
  if (!(options.smoothing_range > 1 && std::isfinite(options.smoothing_range)))
    throw Error("Chebyshev", "smoothing_range is ", options.smoothing_range, ", but it must be finite and above 1.");
  if (const auto given = options.largest_eigenvalue) {
    if (!(*given > 0 && std::isfinite(*given)))
      throw Error("Chebyshev", "largest_eigenvalue is ", *given, ", but it must be finite and positive.");
  } else if (options.lanczos_iterations < 1) {
    throw Error("Chebyshev", "lanczos_iterations is ", options.lanczos_iterations,
                ", but it must be at least 1 unless largest_eigenvalue is given.");
  }
}

}  // namespace detail

template <Real Number>
struct Chebyshev<Number>::State {
  void run(const char* function, const Vector<Number>& b, Vector<Number>& x, bool from_zero) {
    const Partitioner* layout = inverse_diagonal.partitioner().get();
    detail::check_ranges(function, "b", b.partitioner().get(), "the diagonal", layout);
    detail::check_ranges(function, "x", x.partitioner().get(), "the diagonal", layout);
    detail::check_distinct(function, "b and x", b, x);
    const detail::ChebyshevKernels<Number> kernels{product.context(), x.owned_size(), inverse_diagonal.data(), b.data(),
                                                   product.data()};
    // Each iterate overwrites the one before the last. The final one goes to x, whichever of the two that holds.
    Vector<Number>* current = &x;
    Vector<Number>* previous = &other;
    for (std::size_t k = 0; k < steps.size(); ++k) {
      const double momentum = steps[k].momentum;
      const double weight = steps[k].weight;
      Number* next = k + 1 == steps.size() ? x.data() : previous->data();
      if (k > 0 || !from_zero) A.apply(*current, product);
      if (from_zero && k == 0)
        kernels.first(weight, next);
      else if (from_zero && k == 1)
        kernels.second((1 + momentum) * steps[0].weight + weight, weight, next);
      else if (from_zero && k == 2)
        kernels.two_term(1 + momentum, current->data(), weight - momentum * steps[0].weight, weight, next);
      else if (k == 0)
        kernels.two_term(1, current->data(), weight, weight, next);
      else
        kernels.three_term(momentum, current->data(), previous->data(), weight, next);
      std::swap(current, previous);
    }
  }

  std::shared_ptr<const void> owner;
  detail::OperatorRef<Number> A;
  Vector<Number> inverse_diagonal;
  Vector<Number> product = {};
  Vector<Number> other = {};
  double largest_eigenvalue = 0;
  std::vector<detail::ChebyshevStep> steps = {};
};

template <Real Number>
void Chebyshev<Number>::set_up(std::shared_ptr<const void> owner, detail::OperatorRef<Number> A,
                               const Vector<Number>& diagonal, const ChebyshevOptions& options) {
  const detail::Region region("hexfree::Chebyshev::set_up");
  // Without a layout, the diagonal has no context either. invert_diagonal says so.
  if (diagonal.partitioner()) detail::check_chebyshev_options(diagonal.context(), options);
  A.require_linear("Chebyshev");
  state_ = std::make_shared<State>(State{std::move(owner), A, detail::invert_diagonal("Chebyshev", diagonal, true)});
  State& state = *state_;
  state.product = detail::work_vector_like(diagonal);
  state.other = detail::work_vector_like(diagonal);
  state.largest_eigenvalue = options.largest_eigenvalue
                                 ? *options.largest_eigenvalue
                                 : detail::lanczos_margin * detail::estimate_largest_eigenvalue(
                                                                A, state.inverse_diagonal, options.lanczos_iterations,
                                                                state.other, state.product);
  state.steps = detail::chebyshev_steps(options, state.largest_eigenvalue);
}

template <Real Number>
void Chebyshev<Number>::apply(const Vector<Number>& b, Vector<Number>& x) const {
  const detail::Region region("hexfree::Chebyshev::apply");
  state_->run("Chebyshev::apply", b, x, true);
}

template <Real Number>
void Chebyshev<Number>::smooth(const Vector<Number>& b, Vector<Number>& x) const {
  const detail::Region region("hexfree::Chebyshev::smooth");
  state_->run("Chebyshev::smooth", b, x, false);
}

template <Real Number>
double Chebyshev<Number>::largest_eigenvalue() const {
  return state_->largest_eigenvalue;
}

template class Chebyshev<float>;
template class Chebyshev<double>;

}  // namespace hexfree
