#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>
#include <hexfree/fem/mesh/detail/topology/periodicity.hpp>

// A cell's 3^dim entities (vertices, edges, faces and interior) are numbered in base 3, x fastest. The digit of a
// direction says whether the entity lies at the cell's lower end, spans the cell, or lies at its upper end.

namespace hexfree::detail {

inline constexpr int spans = 1;
inline constexpr int max_entities = 27;

constexpr std::array<int, 3> entity_digits(int entity) { return {entity % 3, entity / 3 % 3, entity / 9}; }

constexpr int entity_dimension(int entity) {
  const auto digits = entity_digits(entity);
  return int{digits[0] == spans} + int{digits[1] == spans} + int{digits[2] == spans};
}

constexpr int interior_entity(int dim) { return power(3, dim) / 2; }

constexpr int face_entity(int dim, int face) {
  return interior_entity(dim) + (face % 2 == 0 ? -1 : 1) * power(3, face / 2);
}

/// Bit d of `vertex` is its side in direction d.
constexpr int vertex_entity(int vertex) { return 2 * (vertex & 1) + 6 * (vertex >> 1 & 1) + 18 * (vertex >> 2 & 1); }

/// Corner k of a vertex, edge or face, as the number of a cell's vertex.
inline constexpr auto entity_corners = [] {
  std::array<std::array<std::uint8_t, 4>, max_entities> table{};
  for (int entity = 0; entity < max_entities; ++entity)
    for (int corner = 0; corner < 4; ++corner)
      for (int d = 0, axis = 0; d < 3; ++d) {
        const int digit = entity_digits(entity)[d];
        table[entity][corner] |= (digit == spans ? corner >> axis++ & 1 : digit / 2) << d;
      }
  return table;
}();

inline Corners corners_of(const GlobalIndex* tree_vertices, int entity) {
  Corners corners;
  for (int k = 0; k < 4; ++k) corners[k] = tree_vertices[entity_corners[entity][k]];
  return corners;
}

/// How a cell's axes on an edge or face differ from the canonical ones. These start at the lowest vertex of the coarse
/// entity, and the first points to its lower neighbour. Bit k: axis k is reversed. Bit 2: the two axes then swap.
using Orientation = std::uint8_t;

inline Orientation orientation_of(const Corners& corners, int count) {
  const int origin = static_cast<int>(std::min_element(corners.begin(), corners.begin() + count) - corners.begin());
  return static_cast<Orientation>(origin | (count == 4 && corners[origin ^ 1] > corners[origin ^ 2] ? 4 : 0));
}

/// +1 or -1 for the two sides of a face on which a cell of positive orientation can lie.
/// Every reversal or swap of axes turns the face over, as does going to the upper face or the next direction.
inline int side_of_cell(int face, Orientation orientation) {
  return (face / 2 + face % 2 + std::popcount(orientation)) % 2 == 0 ? 1 : -1;
}

/// Names the entities of cells. It is fastest when the cells of a tree come in a row.
class EntityNamer {
 public:
  struct Entity {
    EntityKey key;
    Orientation orientation;
  };

  explicit EntityNamer(const MeshData& mesh)
      : trees_(*mesh.trees), periodicity_(mesh.periodicity.get()), dim_(mesh.dim), bits_(max_level(mesh.dim) + 1) {}

  /// Any entity of the cell but its interior.
  Entity operator()(const Cell& cell, int entity) {
    const std::array<int, 3> digits = entity_digits(entity);
    const std::uint64_t length = std::uint64_t{1} << bits_;
    std::array<std::uint64_t, 3> midpoint{};  // Along the axes of the coarse entity, as the tree sees them.
    int axes = 0;
    int spanned_axes = 0;
    int coarse_entity = 0;
    for (int d = 0, weight = 1; d < dim_; ++d, weight *= 3) {
      const std::uint64_t x = static_cast<std::uint64_t>(2 * cell.index[d] + digits[d]) << (bits_ - 1 - cell.level);
      if (x == length) {
        coarse_entity += 2 * weight;
      } else if (x != 0) {
        coarse_entity += weight;
        spanned_axes |= int{digits[d] == spans} << axes;
        midpoint[axes++] = x;
      }
    }

    Entity result = axes == dim_ ? Entity{{{cell.tree, cell.tree, cell.tree, cell.tree}, 0}, 0}
                                 : coarse(cell.tree, coarse_entity, 1 << axes);
    if ((result.orientation & 1) != 0) midpoint[0] = length - midpoint[0];
    if ((result.orientation & 2) != 0) midpoint[1] = length - midpoint[1];
    if ((result.orientation & 4) != 0) std::swap(midpoint[0], midpoint[1]);
    // No coordinate is 0, so the inside of a tree differs from a coarse vertex of the same number.
    result.key.position =
        (midpoint[0] | midpoint[1] << bits_ | midpoint[2] << 2 * bits_) << 2 | entity_dimension(entity);
    if (spanned_axes != 3) result.orientation = (result.orientation & spanned_axes & 3) != 0 ? 1 : 0;
    return result;
  }

 private:
  const Entity& coarse(GlobalIndex tree, int entity, int corner_count) {
    if (tree != tree_) {
      tree_ = tree;
      known_ = 0;
    }
    if ((known_ >> entity & 1) == 0) {
      known_ |= 1 << entity;
      Corners corners = corners_of(trees_.vertices_of(tree), entity);
      if (periodicity_ != nullptr) periodicity_->move_to_representative(corners, corner_count);
      coarse_[entity] = {EntityKey::of_corners(corners, corner_count), orientation_of(corners, corner_count)};
    }
    return coarse_[entity];
  }

  const Trees& trees_;
  const Periodicity* periodicity_;
  int dim_;
  int bits_;  // Of one coordinate of a midpoint.
  GlobalIndex tree_ = -1;
  int known_ = 0;  // A bit for each entry of coarse_ that belongs to tree_.
  std::array<Entity, max_entities> coarse_{};
};

}  // namespace hexfree::detail
