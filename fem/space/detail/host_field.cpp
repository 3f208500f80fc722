#include <hexfree/fem/space/detail/host_field.hpp>

#include <algorithm>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail {
namespace {

std::vector<double> fetch_ghosts(const HostCells& cells, std::span<const double> owned, std::size_t width) {
  const Partitioner& partitioner = *cells.partitioner;
  std::vector<GlobalIndex> first_dofs;  // Of the ghost nodes.
  std::vector<int> owners;
  const Communicator& comm = partitioner.communicator();
  comm.fail_together("Space", [&] {
    for (LocalIndex ghost = 0; ghost < partitioner.ghost_size(); ghost += cells.components) {
      first_dofs.push_back(partitioner.ghosts()[ghost]);
      owners.push_back(partitioner.owner(first_dofs.back()));
    }
  });
  const Routing routing(comm, owners);
  const std::vector<GlobalIndex> asked = routing.send(first_dofs);
  std::vector<double> answers;
  comm.fail_together("Space", [&] {
    for (const GlobalIndex dof : asked) {
      const auto values = owned.subspan(partitioner.global_to_local(dof) / cells.components * width, width);
      answers.insert(answers.end(), values.begin(), values.end());
    }
  });
  return routing.reply(answers, width);
}

}  // namespace

HostField::HostField(const HostCells& cells, std::span<const double> owned, int components)
    : cells_(cells),
      owned_(owned),
      ghosts_(fetch_ghosts(cells, owned, components)),
      components_(components),
      to_halves_(half_cell_values(cells.degree, cells.degree)) {}

std::vector<double> HostField::cell_values(LocalIndex cell) const {
  const std::span<const LocalIndex> dofs = dofs_of_cell(cells_, cell);
  const std::size_t nodes = dofs.size() / cells_.components;
  std::vector<double> values(nodes * components_);
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::size_t first = static_cast<std::size_t>(dofs[node] / cells_.components) * components_;
    std::copy_n(first < owned_.size() ? &owned_[first] : &ghosts_[first - owned_.size()], components_,
                &values[node * components_]);
  }
  for (int c = 0; c < components_; ++c)
    interpolate_hanging_nodes<false>(cells_, to_halves_.data(), hanging_code_of(cells_, cell), &values[c], components_);
  return values;
}

}  // namespace hexfree::detail
