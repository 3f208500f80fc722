#pragma once

#include <memory>
#include <vector>

#include <hexfree/fem/kernel/matrix_free.hpp>

namespace hexfree {
namespace detail {

/// For each component, the vector that is 1 in it and 0 in the others. Collective.
std::vector<Vector<double>> translations_of(const DofMap& dofs, const std::shared_ptr<const Partitioner>& layout);

/// The rotations of a displacement field about the mean of its nodes. Other fields have none. Collective.
std::vector<Vector<double>> rotations_of(const DofMap& dofs, const std::shared_ptr<const Partitioner>& layout);

}  // namespace detail

/// @addtogroup solvers
/// @{

/// The rigid-body modes: a constant in each component, and then, if there are as many components as dimensions, the
/// rotations about the mean of the nodes. They span the null space of a connected body without supports, so they suit
/// SolverOptions::null_space. Constraints do not change them. Collective.
template <int dim, Real Number>
std::vector<Vector<double>> rigid_body_modes(const MatrixFree<dim, Number>& matrix_free) {
  const detail::Engine<Number>& engine = *detail::internals(matrix_free);
  std::vector<Vector<double>> modes = detail::translations_of(engine.dofs(), engine.partitioner());
  for (Vector<double>& rotation : detail::rotations_of(engine.dofs(), engine.partitioner()))
    modes.emplace_back().swap(rotation);
  return modes;
}

/// @}

}  // namespace hexfree
