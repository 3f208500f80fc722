#include <hexfree/fem/space/detail/dof_map.hpp>

#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>

namespace hexfree::detail {
namespace {

/// A host backend needs no copy by Kokkos, which may not be asked for one inside a parallel loop.
template <class T>
std::vector<T> host_copy(const Context& context, const T* values, std::size_t size) {
  if (values == nullptr) return {};
  return runs_on_host ? std::vector<T>(values, values + size) : to_host(context, values, size);
}

template <class T>
std::vector<T> host_copy(const Context& context, const Buffer<T>& buffer) {
  return host_copy(context, buffer.data(), buffer.size());
}

}  // namespace

DofMap::DofMap(std::shared_ptr<const CellSet> cell_set, const Element& shape, std::shared_ptr<const Partitioner> layout,
               Buffer<LocalIndex> indices)
    : cells(std::move(cell_set)),
      element(shape),
      partitioner(std::move(layout)),
      of_cells{.listed = indices.data(), .nodes = shape.nodes_per_cell(), .components = shape.components},
      listed_(std::move(indices)) {}

const HostCells& DofMap::on_host() const {
  std::call_once(copied_, [this] {
    if (!runs_on_host && kokkos_has_ended())
      throw Error("Space", "Kokkos has ended, and the DoFs of the cells were still on the device.");
    const std::size_t entries = std::size_t(cells->size) * element.entries_per_cell();
    require_host_bytes("Space", join("listing the DoFs of ", cells->size, " cells"),
                       1.0 * sizeof(LocalIndex) * entries);
    const std::size_t side_count = std::size_t(cells->size) * of_cells.sides_per_cell;
    const auto vertices = host_copy(context(), cells->vertices.numbers);
    const auto sides = host_copy(context(), of_cells.sides, side_count);
    const auto orientations = host_copy(context(), of_cells.orientations, side_count);
    const auto first_nodes = host_copy(context(), first_nodes_);
    const auto sites = host_copy(context(), sites_);
    CellDofs dofs = of_cells;
    dofs.vertices = vertices.data();
    dofs.sides = sides.data();
    dofs.orientations = orientations.empty() ? nullptr : orientations.data();
    dofs.first_nodes = first_nodes.data();
    dofs.sites = sites.data();

    std::vector<LocalIndex> indices;
    reserve_huge(indices, entries);
    for (LocalIndex cell = 0; cell < cells->size; ++cell)
      for (int entry = 0; entry < dofs.entries(); ++entry) indices.push_back(dofs(cell, entry));
    on_host_ = {element,
                cells->mesh->trees->geometry_degree,
                cells->size,
                partitioner,
                std::move(indices),
                host_copy(context(), cells->hanging_codes),
                host_copy(context(), cells->material_ids),
                host_copy(context(), cells->boundary_faces),
                CellMaps(cells->mesh)};
  });
  return on_host_;
}

const HostCells& DofMap::on_host_together(std::string_view function) const {
  context().communicator().fail_together(function, [&] { on_host(); });
  return on_host_;
}

}  // namespace hexfree::detail
