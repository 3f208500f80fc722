#include <hexfree/fem/io/detail/vtu/grid.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail::vtu {
namespace {

/// VTK lists the nodes inside each vertex, edge and face and then those inside the cell, x fastest within each.
std::vector<int> vtk_node_order(int dim, int order) {
  // A word for each entity, and a letter for each direction: at the lower end, at the upper end, or along it.
  constexpr std::string_view entities_by_dim[] = {
      "0 1 -", "00 10 11 01 -0 1- -1 0- --",
      "000 100 110 010 001 101 111 011 -00 1-0 -10 0-0 -01 1-1 -11 0-1 00- 10- 11- 01- 0-- 1-- -0- -1- --0 --1 ---"};
  const std::string_view entities = entities_by_dim[dim - 1];
  std::vector<int> nodes;
  for (std::size_t word = 0; word < entities.size(); word += dim + 1)
    for (int node = 0; node < power(order + 1, dim); ++node) {
      const std::array<int, 3> indices = node_indices(order + 1, node);
      if (std::equal(indices.begin(), indices.begin() + dim, entities.begin() + word, [order](int i, char letter) {
            return letter == (i == 0 ? '0' : i == order ? '1' : '-');
          }))
        nodes.push_back(node);
    }
  return nodes;
}

}  // namespace

Grid::Grid(const HostCells& cells, const std::map<int, int>& layer_of_material)
    : dim_(cells.dim), order_(cells.degree), node_order_(vtk_node_order(cells.dim, cells.degree)) {
  const auto new_point = [this] {
    if (points_ == std::numeric_limits<LocalIndex>::max())
      throw Error("write_vtu", "a rank has over ", points_, " points, the limit of local indices. Use more ranks.");
    return points_++;
  };
  std::map<int, std::vector<LocalIndex>> points_in_layer;  // [node]
  connectivity_.reserve(cells.size * points_per_cell());
  for (LocalIndex cell = 0; cell < cells.size; ++cell) {
    const std::span<const LocalIndex> dofs = dofs_of_cell(cells, cell);
    const HangingCode code = hanging_code_of(cells, cell);
    std::vector<LocalIndex>& point_of_node =
        points_in_layer[layer_of_material.empty() ? 0 : layer_of_material.at(cells.material_ids[cell])];
    point_of_node.resize(cells.partitioner->local_size() / cells.components, -1);
    for (const int node : node_order_) {
      if (node_hangs(code, dim_, order_, node)) {
        connectivity_.push_back(new_point());
        continue;
      }
      LocalIndex& point = point_of_node[dofs[node] / cells.components];
      if (point < 0) point = new_point();
      connectivity_.push_back(point);
    }
  }
}

std::uint8_t Grid::cell_type() const {
  constexpr std::uint8_t linear[] = {3, 9, 12};
  constexpr std::uint8_t lagrange[] = {68, 70, 72};
  return order_ == 1 ? linear[dim_ - 1] : lagrange[dim_ - 1];
}

std::vector<double> Grid::at_points(int width, int padded_width,
                                    const std::function<std::vector<double>(LocalIndex)>& cell_values) const {
  std::vector<double> result(points() * padded_width);
  auto point = connectivity_.begin();
  for (LocalIndex cell = 0; point != connectivity_.end(); ++cell) {
    const std::vector<double> values = cell_values(cell);
    for (const int node : node_order_)
      std::copy_n(&values[node * width], width, &result[static_cast<std::size_t>(*point++) * padded_width]);
  }
  return result;
}

}  // namespace hexfree::detail::vtu
