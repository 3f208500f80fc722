#pragma once

#include <string_view>
#include <vector>

#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail {

/// Classes of coarse vertices, edges and faces that periodic boundaries make one. All ranks hold the same table.
/// It joins whole entities and not just vertices, so an edge whose ends are one point keeps its direction.
class Periodicity {
 public:
  /// Joins two faces with their edges and vertices. Corner k of `a` meets corner k of `b`.
  /// Throws an Error of `function` if an entity would meet itself reversed.
  void join_faces(std::string_view function, const Corners& a, const Corners& b, int count);

  /// Replaces each corner of an entity by the one that it meets in the representative of the entity's class.
  void move_to_representative(Corners& corners, int count) const;

 private:
  void join(std::string_view function, Corners a, Corners b, int count);
  LocalIndex add(const Corners& corners, int count);
  LocalIndex climb(LocalIndex entity, Corners& corners, int count) const;

  /// A node of the union-find forest.
  struct Link {
    LocalIndex parent;
    LocalIndex class_size;
    Corners images;  // In the parent, of the entity's sorted vertices.
  };

  KeyTable entities_;
  std::vector<Link> links_;
};

}  // namespace hexfree::detail
