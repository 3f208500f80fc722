#pragma once

// The state of a linearization: the field at the quadrature points, in the order of FieldEntries. It is kept in double,
// as any PointData of numbers is, and kernels in float read a copy.
#include <vector>

#include <hexfree/fem/kernel/detail/engine/engine.hpp>

namespace hexfree::detail {

template <Real Number>
class OperatorTerms;

/// The values, the gradients or both, as the flags say. Constrained entries of u count as they are. Collective.
template <Real Number>
SharedStore state_on_cells(const char* function, const Engine<Number>& engine, const Vector<Number>& u, Flags flags);

/// That of each boundary term. It follows state_on_cells, which has brought the ghosts of u. Collective.
template <Real Number>
std::vector<SharedStore> states_on_faces(const char* function, const OperatorTerms<Number>& residual,
                                         const Vector<Number>& u);

}  // namespace hexfree::detail
