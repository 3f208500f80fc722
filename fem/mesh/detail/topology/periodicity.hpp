#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail {

/// Classes of coarse vertices, edges and faces that periodic boundaries make one. All ranks hold the same table.
/// It joins whole entities and not just vertices, so an edge whose ends are one point keeps its direction.
class Periodicity {
 public:
  /// A node of the union-find forest.
  struct Link {
    LocalIndex parent;
    LocalIndex class_size;
    Corners images;  // In the parent, of the entity's sorted vertices.
  };

  /// The table's arrays, or copies of them on the device. They are null where nothing is periodic.
  struct Lookup {
    KeyTable::Lookup entities{};
    const Link* links = nullptr;

    /// Replaces each corner of an entity by the one that it meets in the representative of the entity's class.
    HEXFREE_PORTABLE void move_to_representative(Corners& corners, int count) const {
      const LocalIndex entity = links != nullptr ? entities.find(EntityKey::of_corners(corners, count)) : -1;
      if (entity >= 0) climb(entity, corners, count);
    }

    /// The same for an entity of the table. Returns the representative.
    HEXFREE_PORTABLE LocalIndex climb(LocalIndex entity, Corners& corners, int count) const {
      for (; links[entity].parent != entity; entity = links[entity].parent)
        for (int k = 0; k < count; ++k) corners[k] = links[entity].images[position_in(entity, corners[k])];
      return entity;
    }

    /// Where a vertex stands among the sorted ones of an entity.
    HEXFREE_PORTABLE int position_in(LocalIndex entity, GlobalIndex vertex) const {
      int position = 0;
      while (entities.keys[entity].vertices[position] != vertex) ++position;
      return position;
    }
  };

  Periodicity() = default;
  /// The table whose entities() and links() these were.
  Periodicity(const std::vector<EntityKey>& keys, std::vector<Link> links) : links_(std::move(links)) {
    for (const EntityKey& key : keys) entities_.insert(key);
  }

  /// Joins two faces with their edges and vertices. Corner k of `a` meets corner k of `b`.
  /// Throws an Error of `function` if an entity would meet itself reversed.
  void join_faces(std::string_view function, const Corners& a, const Corners& b, int count);

  Lookup lookup() const { return {entities_.lookup(), links_.data()}; }
  const KeyTable& entities() const { return entities_; }
  const std::vector<Link>& links() const { return links_; }

 private:
  void join(std::string_view function, Corners a, Corners b, int count);
  LocalIndex add(const Corners& corners, int count);

  KeyTable entities_;
  std::vector<Link> links_;
};

}  // namespace hexfree::detail
