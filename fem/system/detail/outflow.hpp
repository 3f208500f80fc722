#pragma once

#include <hexfree/fem/kernel/matrix_free.hpp>

namespace hexfree::detail {

/// The pressure's field, with Dirichlet conditions on the boundaries where the velocity's constraints let the flow
/// leave. Collective.
template <int dim, Real Number>
MatrixFree<dim, Number> held_at_outflow(const MatrixFree<dim, Number>& pressure,
                                        const MatrixFree<dim, Number>& velocity);

}  // namespace hexfree::detail
