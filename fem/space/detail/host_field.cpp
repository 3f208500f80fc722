#include <hexfree/fem/space/detail/host_field.hpp>

#include <algorithm>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/fem/space/detail/cell_nodes.hpp>

namespace hexfree::detail {
namespace {

std::vector<double> fetch_ghosts(const LocalCells& cells, std::span<const double> owned, std::size_t width) {
  const Partitioner& partitioner = *cells.partitioner;
  std::vector<GlobalIndex> first_dofs;  // Of the ghost nodes.
  std::vector<int> owners;
  for (LocalIndex ghost = 0; ghost < partitioner.ghost_size(); ghost += cells.components) {
    first_dofs.push_back(partitioner.ghosts()[ghost]);
    owners.push_back(partitioner.owner(first_dofs.back()));
  }
  const Routing routing(partitioner.communicator(), owners);
  std::vector<double> answers;
  for (const GlobalIndex dof : routing.send(first_dofs)) {
    const auto values = owned.subspan(partitioner.global_to_local(dof) / cells.components * width, width);
    answers.insert(answers.end(), values.begin(), values.end());
  }
  return routing.reply(answers, width);
}

}  // namespace

HostField::HostField(const LocalCells& cells, std::span<const double> owned, int components)
    : cells_(cells), owned_(owned), ghosts_(fetch_ghosts(cells, owned, components)), components_(components) {
  const std::vector<double> nodes = lagrange_nodes(cells.degree);
  for (int half = 0; half < 2; ++half) {
    std::vector<double> points = nodes;
    for (double& x : points) x = (half + x) / 2;
    to_half_[half] = lagrange_values(nodes, points);
  }
}

std::vector<double> HostField::cell_values(LocalIndex cell) const {
  const std::span<const LocalIndex> dofs = dofs_of_cell(cells_, cell);
  const std::size_t nodes = dofs.size() / cells_.components;
  std::vector<double> values(nodes * components_);
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::size_t first = static_cast<std::size_t>(dofs[node] / cells_.components) * components_;
    std::copy_n(first < owned_.size() ? &owned_[first] : &ghosts_[first - owned_.size()], components_,
                &values[node * components_]);
  }
  if (const HangingCode code = hanging_code_of(cells_, cell); code != 0) interpolate_hanging_nodes(code, values);
  return values;
}

void HostField::interpolate_hanging_nodes(HangingCode code, std::vector<double>& values) const {
  const int n = cells_.degree + 1;
  for (int d = 0; d < cells_.dim; ++d) {
    const Matrix1D& matrix = to_half_[code >> d & 1];
    const int stride = power(n, d);
    const std::vector<double> before = values;
    for (int node = 0; node < power(n, cells_.dim); ++node) {
      std::array<int, 3> indices = node_indices(n, node);
      const int row = indices[d];
      indices[d] = -1;  // Neither end: asks whether the whole line hangs.
      if (!node_hangs(code, cells_.dim, cells_.degree, indices.data())) continue;
      for (int component = 0; component < components_; ++component) {
        double sum = 0;
        for (int i = 0; i < n; ++i)
          sum += matrix(row, i) * before[(node + (i - row) * stride) * components_ + component];
        values[node * components_ + component] = sum;
      }
    }
  }
}

}  // namespace hexfree::detail
