#pragma once

#include <cstdint>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/element/detail/element.hpp>

namespace hexfree::detail {

/// What tells whether two cells share a DoF: they do only if they list the same contact. The contacts of a mesh are its
/// vertices, whatever the degree. An application's own Views have no vertices, so all their DoFs serve.
struct Contacts {
  Buffer<LocalIndex> numbers{};  // [cell][entry of the element]
  LocalIndex count = 0;          // All numbers lie below it.
  Element element{};
  int further = 0;  // In a system, the entries of the other fields follow those of the element.

  int per_cell() const { return element.entries_per_cell() + further; }
  LocalIndex cells() const { return static_cast<LocalIndex>(numbers.size() / per_cell()); }
};

/// Cells of one color share no contact.
struct Coloring {
  Buffer<int> colors;  // [cell], from 0 on
  int count = 0;
};

/// [cell]: whether it lists a contact twice.
Buffer<bool> find_repeated_contacts(const Context& context, const Contacts& contacts);

/// On a grid, the cells whose indices have the same parities form a class, numbered from 0 to 7.
inline constexpr std::uint8_t unknown_class = 8;

/// Replaces each unknown_class by the parities that the cell's first corner would have, were those cells a grid.
void classify_by_parity(const Context& context, const Contacts& contacts, const Buffer<std::uint8_t>& classes);

/// Colors the cells class by class, so that a grid gets the fewest colors. Every run and backend gives the same ones.
Coloring color_cells(const Context& context, const Contacts& contacts, const Buffer<std::uint8_t>& classes);

}  // namespace hexfree::detail
