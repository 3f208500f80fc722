#pragma once

// A byte for each local DoF, on the device, that is 1 for some and 0 for the rest. Only the flags of entries that
// several ranks hold pass through the host. All functions are collective, and throw Errors of `function` on all ranks.
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <hexfree/fem/space/constraints.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

using DofFlags = Buffer<std::uint8_t>;

/// Flags the DoFs in a list on the device. This one does not communicate.
void flag_listed(const Context& context, const LocalIndex* list, std::size_t count, const DofFlags& flags);

/// Flags the DoFs that this rank's cells have on a boundary. Other ranks that hold them may not see that they lie on
/// it.
void flag_boundary(std::string_view function, const DofMap& dofs, const DirichletBoundary& boundary,
                   const DofFlags& flags);

/// Flags, at their owners, the ghosts that are flagged here and the given global indices.
void flag_at_owners(std::string_view function, const Context& context, const Partitioner& partitioner,
                    const DofFlags& flags, std::vector<GlobalIndex> more = {});

/// Gives each ghost its owner's flag.
void copy_flags_to_ghosts(std::string_view function, const Context& context, const Partitioner& partitioner,
                          const DofFlags& flags);

}  // namespace hexfree::detail
