#pragma once

#include <string>

#include <hexfree/fem/element/quadrature.hpp>
#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>

namespace hexfree::detail {

/// A mesh may have corners of 180 degrees, where the Jacobian has no inverse. Only Gauss-Lobatto points lie there.
/// Looks for a point whose determinant is below `least_ratio` times the largest of its cell. Returns the cause of an
/// Error, the same on all ranks, or nothing. Collective.
std::string find_singular_map(const Restriction& restriction, const Quadrature& rule, double least_ratio);

}  // namespace hexfree::detail
