#pragma once

#include <string_view>
#include <vector>

#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// Whether a list of boundary ids may name parts too.
enum class Parts { refused, allowed };

/// The ids, rising and each once. Collective. Throws an Error of `function` on all ranks if no rank has a boundary face
/// with one of them, or if the ranks give different ones.
std::vector<int> checked_boundary_ids(std::string_view function, const CellSet& cells, const std::vector<int>& ids,
                                      Parts parts = Parts::refused);

inline bool is_part(const CellSet& cells, int id) { return cells.mesh && cells.mesh->names->parts.has_id(id); }

/// The ids of all parts and boundaries of all ranks, rising.
std::vector<int> all_ids(const CellSet& cells);

/// A local DoF that lies on a boundary or a part.
struct DofOfId {
  int position;  // In the list of ids, or -1 for an entry that is to be passed over.
  LocalIndex dof;
};

/// These components of the nodes that this rank's cells have on the ids, which rise. A DoF may come several times.
/// Other ranks that hold it may not see that it lies there. Does not communicate.
Buffer<DofOfId> dofs_of_ids(const DofMap& dofs, const std::vector<int>& ids, const std::vector<int>& components);

}  // namespace hexfree::detail
