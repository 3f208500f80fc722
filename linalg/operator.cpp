#include <hexfree/linalg/operator.hpp>

#include <limits>
#include <vector>

#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree {
namespace detail {

/// The diagonal entries that have a finite reciprocal, and the right sign.
template <class Number>
struct Invertible {
  bool must_be_positive;
  Number least = std::numeric_limits<Number>::min();
  Number most = std::numeric_limits<Number>::max();

  KOKKOS_FUNCTION bool operator()(Number entry) const {
    const Number size = entry < 0 && !must_be_positive ? -entry : entry;
    return size >= least && size <= most;
  }
};

template <Real Number>
Vector<Number> invert_diagonal(const char* function, const Vector<Number>& diagonal, bool must_be_positive) {
  if (!diagonal.partitioner()) throw Error(function, "diagonal has no size yet. Give it one with reinit.");
  const Context& context = diagonal.context();
  Vector<Number> inverse(context, diagonal.partitioner(), Init::none);
  Number* out = inverse.data();
  const Invertible<Number> invertible{must_be_positive};
  const auto refused = stream_sum<1>(
      context, "hexfree::invert_diagonal", inputs(diagonal.owned_size(), diagonal.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number entry) {
        out[i] = invertible(entry) ? 1 / entry : 0;
        return Sums<1>{{invertible(entry) ? 0.0 : 1.0}};
      });
  if (refused.value[0] > 0) {
    context.communicator().fail_together(function, [&] {
      const std::vector<Number> entries = diagonal.to_host();
      for (LocalIndex i = 0; i < diagonal.owned_size(); ++i)
        if (!invertible(entries[i]))
          throw Error(function, "diagonal[", diagonal.owned_range().begin + i, "] is ", entries[i],
                      ", but every entry must be finite and ", must_be_positive ? "positive." : "not zero.");
    });
  }
  return inverse;
}

template Vector<float> invert_diagonal(const char*, const Vector<float>&, bool);
template Vector<double> invert_diagonal(const char*, const Vector<double>&, bool);

template <class Number>
void apply_jacobi(const Vector<Number>& inverse, const Vector<Number>& x, Number* y) {
  stream(
      inverse.context(), "hexfree::Jacobi::apply", inputs(x.owned_size(), inverse.data(), x.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number di, Number xi) { y[i] = di * xi; });
}

}  // namespace detail

template <Real Number>
Jacobi<Number>::Jacobi(const Vector<Number>& diagonal)
    : inverse_(std::make_shared<const Vector<Number>>(detail::invert_diagonal("Jacobi", diagonal, false))) {}

template <Real Number>
void Jacobi<Number>::apply(const Vector<Number>& x, Vector<Number>& y) const {
  detail::check_ranges("Jacobi::apply", "x", x.partitioner().get(), "the diagonal", inverse_->partitioner().get());
  detail::check_ranges("Jacobi::apply", "y", y.partitioner().get(), "the diagonal", inverse_->partitioner().get());
  detail::apply_jacobi(*inverse_, x, y.data());
}

template class Jacobi<float>;
template class Jacobi<double>;

}  // namespace hexfree
