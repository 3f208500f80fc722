#include <hexfree/fem/io/detail/exodus/block_types.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hexfree::detail::exodus {
namespace {

/// A name may be in any case, and may end with the number of nodes or not. So only its first three letters count.
struct Family {
  std::string_view letters;
  int dim;
  std::vector<std::vector<int>> types{};  // Gmsh's number for a type, and then the numbers of nodes that give it.
  std::vector<int> order{};               // Of the nodes behind the vertices, where it is not Gmsh's.
  std::vector<std::vector<int>> sides{};
};

std::string in_capitals(std::string name) {
  for (char& letter : name) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return name;
}

std::optional<Family> family_of(const std::string& given, int nodes, int space_dim) {
  std::string name = in_capitals(given);
  if (name.starts_with("SHE")) name = space_dim == 2 && nodes < 4 ? "BAR" : nodes == 3 || nodes == 6 ? "TRI" : "QUA";
  const std::vector<Family> families{
      {"HEX",
       3,
       {{5, 8, 9}, {17, 20}, {12, 27}},
       {8, 11, 12, 9, 13, 10, 14, 15, 16, 19, 17, 18, 21, 25, 23, 24, 26, 22, 20},
       {{0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {0, 4, 7, 3}, {0, 3, 2, 1}, {4, 5, 6, 7}}},
      {"TET",
       3,
       {{4, 4, 5, 8}, {11, 10, 11, 14, 15}},
       {4, 5, 6, 7, 9, 8},
       {{0, 1, 3}, {1, 2, 3}, {0, 3, 2}, {0, 2, 1}}},
      {"WED",
       3,
       {{6, 6}, {18, 15, 16}, {13, 18}},
       {6, 8, 9, 7, 10, 11, 12, 14, 13, 15, 17, 16},
       {{0, 1, 4, 3}, {1, 2, 5, 4}, {0, 3, 5, 2}, {0, 2, 1}, {3, 4, 5}}},
      {"PYR", 3, {{7, 5, 13, 14, 18, 19}}, {}, {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {0, 4, 3}, {0, 3, 2, 1}}},
      {"QUA", 2, {{3, 4, 5}, {16, 8}, {10, 9}}, {}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}},
      {"TRI", 2, {{2, 3, 4}, {9, 6, 7}}, {}, {{0, 1}, {1, 2}, {2, 0}}},
      {"NFA", 3},
      {"NSI", 2},
      {"BAR", 1},
      {"BEA", 1},
      {"TRU", 1},
      {"EDG", 1},
      {"ROD", 1},
      {"SPH", 0},
      {"CIR", 0}};
  for (const Family& family : families)
    if (name.starts_with(family.letters)) return family;
  return std::nullopt;
}

}  // namespace

int dimension_of(const std::string& name, int nodes, int space_dim) {
  const std::optional<Family> family = family_of(name, nodes, space_dim);
  return family ? family->dim : -1;
}

std::optional<BlockType> block_type(const std::string& name, int nodes, int space_dim) {
  const std::optional<Family> family = family_of(name, nodes, space_dim);
  if (!family) return std::nullopt;
  for (const std::vector<int>& numbers : family->types) {
    if (std::find(numbers.begin() + 1, numbers.end(), nodes) == numbers.end()) continue;
    const bool says_shell = in_capitals(name).find("SHELL") != std::string::npos;
    BlockType block{gmsh::find_element_type(numbers.front()),
                    {},
                    family->sides,
                    family->dim == 2 && (says_shell || (family->letters == "TRI" && space_dim == 3))};
    block.nodes.resize(block.type->nodes);
    std::iota(block.nodes.begin(), block.nodes.end(), 0);
    const int vertices = gmsh::find_element_type(family->types.front().front())->nodes;
    for (std::size_t k = vertices; k < block.nodes.size() && !family->order.empty(); ++k)
      block.nodes[k] = family->order[k - vertices];
    return block;
  }
  return std::nullopt;
}

}  // namespace hexfree::detail::exodus
