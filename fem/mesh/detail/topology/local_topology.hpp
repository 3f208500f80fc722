#pragma once

#include <array>
#include <span>
#include <vector>

#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree::detail {

/// Gives the vertices, edges and faces of one rank's cells numbers that mean something on this rank only, and that
/// ignore periodic faces. An entity has the number of its midpoint, so a parent's entities are its children's vertices.
/// This touches only memory that the last cells used, which makes it much faster than a table of EntityKeys.
class LocalTopology {
 public:
  /// By the entity's number in base 3.
  using Numbers = std::array<LocalIndex, max_entities>;

  /// `expected_size` is a guess at the final size().
  LocalTopology(const Trees& trees, std::size_t expected_size);

  /// All numbers lie below this.
  std::size_t size() const { return points_.size(); }

  /// Sets the numbers of the cell's vertices, and of those of its edges and faces that are listed.
  /// The cells must come in the mesh's order.
  void number(const Cell& cell, std::span<const int> edges_and_faces, Numbers& numbers);

  /// The numbers of all entities of the parent of the last cell.
  const Numbers& parent_of(const Cell& cell) const { return ancestors_[cell.level - 1].numbers; }

 private:
  static constexpr LocalIndex none = -1;

  /// A midpoint is listed at the highest corner of its entity.
  struct Point {
    std::array<LocalIndex, 3> other_corners{};
    LocalIndex next_in_list = none;
    LocalIndex own_list = none;
  };

  struct Ancestor {
    Cell cell{-1};
    Numbers numbers{};
  };

  const Numbers& ancestor(const Cell& cell);
  LocalIndex coarse_vertex(GlobalIndex vertex);
  LocalIndex midpoint(LocalIndex highest_corner, const std::array<LocalIndex, 3>& other_corners);
  LocalIndex add(const Point& point);

  const Trees& trees_;
  std::vector<int> all_edges_and_faces_;
  std::vector<Ancestor> ancestors_;  // By level.
  std::vector<Point> points_;
  // A coarse vertex's number is at its distance from the lowest one, or where the gaps are wide at its place in a
  // table.
  std::vector<LocalIndex> coarse_numbers_;
  GlobalIndex lowest_vertex_ = 0;
  bool wide_gaps_ = false;
  KeyTable sparse_vertices_;
};

}  // namespace hexfree::detail
