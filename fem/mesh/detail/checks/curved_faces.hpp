#pragma once

#include <string>
#include <vector>

#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree::detail {

/// Refuses two curved cells that share the vertices of a face, but not the points between them. Needs
/// trees.face_labels. `tags` name the local trees. Collective.
void check_curved_faces(const Communicator& comm, const Trees& trees, const std::vector<GlobalIndex>& tags,
                        Findings& findings);

/// Refuses the faces that `summary` describes as a crack that would be closed, unless it is empty.
void refuse_closed_crack(const std::string& summary, Findings& findings);

}  // namespace hexfree::detail
