#pragma once

// A cell's 3^dim entities (vertices, edges, faces and interior) are numbered in base 3, x fastest. The digit of a
// direction says whether the entity lies at the cell's lower end, spans the cell, or lies at its upper end. So an
// entity has the number of its node at degree 2. The edges and faces between vertices and interior are the cell's
// sides.
#include <array>
#include <cstdint>

#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {

inline constexpr int spans = 1;
inline constexpr int max_entities = 27;

constexpr std::array<int, 3> entity_digits(int entity) { return {entity % 3, entity / 3 % 3, entity / 9}; }

HEXFREE_PORTABLE constexpr int entity_dimension(int entity) {
  return int{entity % 3 == spans} + int{entity / 3 % 3 == spans} + int{entity / 9 == spans};
}

HEXFREE_PORTABLE constexpr int interior_entity(int dim) { return power(3, dim) / 2; }

HEXFREE_PORTABLE constexpr int face_entity(int dim, int face) {
  return interior_entity(dim) + (face % 2 == 0 ? -1 : 1) * power(3, face / 2);
}

/// Bit d of `vertex` is its end in direction d.
HEXFREE_PORTABLE constexpr int vertex_entity(int vertex) {
  return 2 * (vertex & 1) + 6 * (vertex >> 1 & 1) + 18 * (vertex >> 2 & 1);
}

/// Bit e is set for the entity itself and for each entity e on its rim.
constexpr std::uint32_t closure_of(int entity) {
  std::uint32_t bits = 0;
  for (int other = 0; other < max_entities; ++other) {
    bool inside = true;
    for (int d = 0; d < 3; ++d)
      inside = inside && (entity_digits(entity)[d] == spans || entity_digits(entity)[d] == entity_digits(other)[d]);
    bits |= std::uint32_t{inside} << other;
  }
  return bits;
}

/// [entity]: its closure.
inline constexpr auto closures = [] {
  std::array<std::uint32_t, max_entities> table{};
  for (int entity = 0; entity < max_entities; ++entity) table[entity] = closure_of(entity);
  return table;
}();

/// How a cell's axes on an edge or face differ from the canonical ones. These start at the lowest vertex of the coarse
/// entity, and the first points to its lower neighbour. Bit k: axis k is reversed. Bit 2: the two axes then swap.
using Orientation = std::uint8_t;

/// The vertices of a cell, or its sides, in rising order. A table has a column for each.
struct EntityColumns {
  int count = 0;
  std::uint8_t entity[max_entities] = {};  // [column]
  std::uint8_t column[max_entities] = {};  // [entity], for those that have one

  static constexpr EntityColumns vertices(int dim) { return of_dimensions(dim, 0, 0); }
  static constexpr EntityColumns sides(int dim) { return of_dimensions(dim, 1, dim - 1); }

  static constexpr EntityColumns of_dimensions(int dim, int least, int most) {
    EntityColumns result;
    for (int k = 0; k < power(3, dim); ++k) {
      if (entity_dimension(k) < least || entity_dimension(k) > most) continue;
      result.column[k] = static_cast<std::uint8_t>(result.count);
      result.entity[result.count++] = static_cast<std::uint8_t>(k);
    }
    return result;
  }
};

}  // namespace hexfree::detail
