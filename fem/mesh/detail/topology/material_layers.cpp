#include <hexfree/fem/mesh/detail/topology/material_layers.hpp>

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* layers_function = "derive";

/// The pairs of materials that share a vertex, with the greater id first, rising.
std::vector<std::array<int, 2>> touching_materials(const MeshData& mesh) {
  const Communicator& comm = mesh.comm;
  const Trees& trees = *mesh.trees;
  std::vector<std::array<GlobalIndex, 2>> uses;  // A vertex, and a material at it.
  std::vector<int> hosts;
  comm.fail_together(layers_function, [&] {
    const Periodicity::Lookup periodicity = EntityNamer::on_host(mesh).periodicity;
    for (std::size_t k = 0; k < trees.vertices.size(); ++k) {
      Corners vertex{{trees.vertices[k]}};
      periodicity.move_to_representative(vertex, 1);
      uses.push_back({vertex[0], trees.material_ids[k / trees.vertices_per_tree()]});
    }
    uses = sorted_distinct(std::move(uses));
    for (const auto& use : uses) hosts.push_back(static_cast<int>(mix_bits(use[0]) % comm.size()));
  });
  uses = sorted_distinct(Routing(comm, hosts).send(uses));
  std::set<std::array<int, 2>> pairs;
  for (std::size_t a = 0; a < uses.size(); ++a)
    for (std::size_t b = a + 1; b < uses.size() && uses[b][0] == uses[a][0]; ++b)
      pairs.insert({static_cast<int>(uses[b][1]), static_cast<int>(uses[a][1])});
  return sorted_distinct(gather_lists(comm, std::vector(pairs.begin(), pairs.end())));
}

}  // namespace

std::map<int, int> layers_of_materials(const MeshData& mesh) {
  const std::set<int> own(mesh.trees->material_ids.begin(), mesh.trees->material_ids.end());
  const std::vector<int> materials = sorted_distinct(gather_lists(mesh.comm, std::vector(own.begin(), own.end())));
  // Two materials take two layers at most, which spares the search.
  if (materials.size() <= 2) return {{materials.front(), 0}, {materials.back(), 1}};

  const std::vector<std::array<int, 2>> pairs = touching_materials(mesh);
  std::map<int, int> layers;
  auto pair = pairs.begin();
  for (const int material : materials) {
    std::set<int> taken;
    for (; pair != pairs.end() && (*pair)[0] == material; ++pair) taken.insert(layers.at((*pair)[1]));
    int& layer = layers[material];
    while (taken.contains(layer)) ++layer;
  }
  return layers;
}

}  // namespace hexfree::detail
