#pragma once

#include <cstddef>

#include <hexfree/fem/multigrid/smoother.hpp>
#include <hexfree/linalg/chebyshev.hpp>

namespace hexfree::detail {

/// The library's smoother for a level: "lines" if `with_lines`, and else "jacobi". It adds its memory to `bytes`.
/// Only "jacobi" reads the diagonal. Collective.
template <Real Number>
LevelSmoother<Number> library_smoother(const Operator<Number>& A, const Vector<Number>& diagonal, bool with_lines,
                                       const ChebyshevOptions& options, std::size_t& bytes);

}  // namespace hexfree::detail
