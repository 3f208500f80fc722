#pragma once

#include <string>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail {

/// A TaggedFace of any dimension.
struct FaceTag {
  EntityKey key;
  int id;
};

/// Sets trees.face_labels to 0 on the faces that have one cell, and to interior_face elsewhere. Collective.
/// Refuses a face with three cells or with two on one side. The message starts with `prefix` and names their `tags`.
/// Returns the sorted ids, other than `untagged_id`, that the `face_tags` of any rank give to a face with two cells.
std::vector<int> find_boundary(const Communicator& comm, Trees& trees, const std::vector<GlobalIndex>& tags,
                               const std::vector<FaceTag>& face_tags, int untagged_id, const std::string& prefix);

/// Gives each distinct list of ids on a boundary face a label, and returns the ids of each label. Collective.
std::vector<std::vector<int>> label_boundary(const Communicator& comm, Trees& trees, const std::vector<FaceTag>& tags,
                                             int untagged_id);

}  // namespace hexfree::detail
