#pragma once

#include <bit>
#include <cstdint>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>
#include <hexfree/fem/mesh/detail/topology/periodicity.hpp>
#include <hexfree/fem/mesh/detail/topology/reference_cell.hpp>

namespace hexfree::detail {

HEXFREE_PORTABLE inline Corners corners_of(const GlobalIndex* tree_vertices, int entity) {
  const int digits[3] = {entity % 3, entity / 3 % 3, entity / 9};
  int lowest = 0;
  int first_axis = 0;  // The steps between the vertices' numbers along the entity's axes.
  int second_axis = 0;
  for (int d = 2; d >= 0; --d) {
    lowest |= digits[d] / 2 << d;
    second_axis = digits[d] == spans ? first_axis : second_axis;
    first_axis = digits[d] == spans ? 1 << d : first_axis;
  }
  const GlobalIndex* vertex = tree_vertices + lowest;
  return {{vertex[0], vertex[first_axis], vertex[second_axis], vertex[first_axis + second_axis]}};
}

HEXFREE_PORTABLE inline Orientation orientation_of(const Corners& corners, int count) {
  int origin = 0;
  for (int k = 1; k < count; ++k) origin = corners[k] < corners[origin] ? k : origin;
  return static_cast<Orientation>(origin | (count == 4 && corners[origin ^ 1] > corners[origin ^ 2] ? 4 : 0));
}

/// +1 or -1 for the two sides of a face on which a cell of positive orientation can lie.
/// Every reversal or swap of axes turns the face over, as does going to the upper face or the next direction.
inline int side_of_cell(int face, Orientation orientation) {
  return (face / 2 + face % 2 + std::popcount(orientation)) % 2 == 0 ? 1 : -1;
}

/// Names the entities of cells, on the host or in a kernel: that depends on where its arrays lie.
struct EntityNamer {
  struct Entity {
    EntityKey key;
    Orientation orientation;
  };

  int dim;
  GlobalIndex first_tree;
  const GlobalIndex* tree_vertices;
  Periodicity::Lookup periodicity;

  static EntityNamer on_host(const MeshData& mesh) {
    return {mesh.dim, mesh.trees->first, mesh.trees->vertices.data(),
            mesh.periodicity ? mesh.periodicity->lookup() : Periodicity::Lookup{}};
  }

  /// The bits of one coordinate of a midpoint in EntityKey::position.
  HEXFREE_PORTABLE int bits() const { return max_level(dim) + 1; }

  HEXFREE_PORTABLE Entity operator()(const Cell& cell, int entity) const {
    const int digits[3] = {entity % 3, entity / 3 % 3, entity / 9};
    const std::uint64_t length = std::uint64_t{1} << bits();
    // The entity's midpoint along the axes of the coarse entity that it lies in, as the tree sees them.
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::uint64_t third = 0;
    int axes = 0;
    int spanned_axes = 0;
    int coarse_entity = 0;
    for (int d = 2; d >= 0; --d) {
      const std::uint64_t x = static_cast<std::uint64_t>(2 * cell.index[d] + digits[d]) << (bits() - 1 - cell.level);
      const bool inside = x != 0 && x != length;
      coarse_entity = 3 * coarse_entity + (inside ? spans : x == 0 ? 0 : 2);
      if (!inside) continue;
      spanned_axes = spanned_axes << 1 | int{digits[d] == spans};
      third = second;
      second = first;
      first = x;
      ++axes;
    }

    Entity result{{{{cell.tree, cell.tree, cell.tree, cell.tree}}, 0}, 0};
    if (axes < dim) {
      Corners corners = corners_of(tree_vertices + ((cell.tree - first_tree) << dim), coarse_entity);
      periodicity.move_to_representative(corners, 1 << axes);
      result = {EntityKey::of_corners(corners, 1 << axes), orientation_of(corners, 1 << axes)};
    }
    if ((result.orientation & 1) != 0) first = length - first;
    if ((result.orientation & 2) != 0) second = length - second;
    const std::uint64_t both = (result.orientation & 4) != 0 ? second | first << bits() : first | second << bits();
    // No coordinate is 0, so the inside of a tree differs from a coarse vertex of the same number.
    result.key.position = (both | third << 2 * bits()) << 2 | entity_dimension(entity);
    if (spanned_axes != 3) result.orientation = (result.orientation & spanned_axes & 3) != 0 ? 1 : 0;
    return result;
  }
};

}  // namespace hexfree::detail
