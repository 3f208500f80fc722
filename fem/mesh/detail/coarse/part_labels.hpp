#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/coarse/face_labels.hpp>

namespace hexfree::detail {

/// What a vertex, an edge or a face is to a part.
struct PartEntity {
  enum Role {
    listed,       // It lies in the part, and some cell must have it.
    tagged_face,  // It lies in the part if a cell has it.
    set_vertex,   // A vertex of a node set. So is each entity whose vertices all are, unless it has an excluded one.
    excluded      // An edge or a face of which a node set lacks a node.
  };

  EntityKey key;
  int part;
  Role role;
};

/// Parts as a reader hands them to a mesh, all on one rank.
struct GivenParts {
  std::vector<MeshPart> list{};
  std::vector<PartEntity> entities{};
};

/// Sets trees.part_labels, and returns their table. The groups with `inner_ids` become parts too. Collective.
MeshParts label_parts(const Communicator& comm, Trees& trees, const GivenParts& given,
                      const std::vector<FaceTag>& faces, const std::vector<int>& inner_ids,
                      const std::vector<PhysicalGroup>& groups);

}  // namespace hexfree::detail
