#pragma once

#include <optional>

#include <hexfree/fem/operators/operator.hpp>

namespace hexfree::detail {

/// The steps that a line smoother needs, or nothing if a point smoother does the same work sooner. It looks at the
/// functor's coefficients on the reference cells, and so sees the material as well as the shape. The answer holds for
/// the given degree on the cells of A, which may have a lower one. Collective.
template <Real Number>
std::optional<int> steps_with_lines(const Operator<Number>& A, int degree);

}  // namespace hexfree::detail
