#pragma once

#include <span>
#include <vector>

#include <hexfree/core/communicator.hpp>
#include <hexfree/fem/mesh/mark.hpp>

namespace hexfree::detail {

/// What a fraction is taken of.
enum class Measure { cells, squared_error };

/// See mark_by_cell_fraction and mark_by_error_fraction.
std::vector<Mark> mark_by_fraction(const Communicator& comm, Measure measure, std::span<const double> indicators,
                                   double refine_fraction, double coarsen_fraction);

}  // namespace hexfree::detail
