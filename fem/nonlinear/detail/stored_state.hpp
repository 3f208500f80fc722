#pragma once

// The state of a linearization: the field at the quadrature points, in the order of FieldEntries. It is kept in double,
// as any PointData of numbers is, and kernels in float read a copy.
#include <vector>

#include <hexfree/fem/kernel/detail/engine/engine.hpp>
#include <hexfree/fem/kernel/detail/system/layout.hpp>

namespace hexfree::detail {

template <Real Number>
class OperatorTerms;

/// What a state holds.
struct StateParts {
  ComponentSet values;
  ComponentSet gradients;
  bool on_reference_cell = false;
};

/// Constrained entries of u count as they are. Collective.
template <Real Number>
SharedStore state_on_cells(const char* function, const Engine<Number>& engine, const Vector<Number>& u,
                           const StateParts& parts);

/// That of each boundary term. It follows state_on_cells, which has brought the ghosts of u. Collective.
template <Real Number>
std::vector<SharedStore> states_on_faces(const char* function, const OperatorTerms<Number>& residual,
                                         const Vector<Number>& u);

}  // namespace hexfree::detail
