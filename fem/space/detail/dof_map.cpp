#include <hexfree/fem/space/detail/dof_map.hpp>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>

namespace hexfree::detail {

DofMap::DofMap(std::shared_ptr<const CellSet> cell_set, const Element& shape, std::shared_ptr<const Partitioner> layout,
               Buffer<LocalIndex> indices)
    : cells(std::move(cell_set)),
      element(shape),
      partitioner(std::move(layout)),
      of_cells{.listed = indices.data(), .nodes = shape.nodes_per_cell(), .components = shape.components},
      listed_(std::move(indices)) {}

DofMap::DofMap(std::shared_ptr<const CellSet> cell_set, const std::vector<std::shared_ptr<const DofMap>>& of_fields,
               std::shared_ptr<const Partitioner> layout, Buffer<LocalIndex> indices)
    : DofMap(std::move(cell_set), Element{of_fields.front()->element.dim, 0, 0}, std::move(layout),
             std::move(indices)) {
  field_maps = of_fields;
  for (const auto& map : field_maps) {
    const Element& field = fields.emplace_back(map->element);
    element.degree = std::max(element.degree, field.degree);
    element.components += field.components;
    of_cells.components += field.entries_per_cell();
  }
}

const HostCells& DofMap::on_host() const {
  std::call_once(copied_, [this] {
    const std::size_t entries = std::size_t(cells->size) * element.entries_per_cell();
    require_host_bytes("Space", join("listing the DoFs of ", cells->size, " cells"),
                       1.0 * sizeof(LocalIndex) * entries);
    const std::size_t side_count = std::size_t(cells->size) * of_cells.sides_per_cell;
    const auto vertices = host_copy("Space", context(), cells->vertices.numbers);
    const auto sides = host_copy("Space", context(), of_cells.sides, side_count);
    const auto orientations = host_copy("Space", context(), of_cells.orientations, side_count);
    const auto first_nodes = host_copy("Space", context(), first_nodes_);
    const auto sites = host_copy("Space", context(), sites_);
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
                host_copy("Space", context(), cells->hanging_codes),
                host_copy("Space", context(), cells->material_ids),
                host_copy("Space", context(), cells->boundary_faces),
                CellMaps(cells->mesh)};
  });
  return on_host_;
}

const HostCells& DofMap::on_host_together(std::string_view function) const {
  const bool is_copied = on_host_.partitioner != nullptr;
  require_host_bytes(context().communicator(), function, join("listing the DoFs of ", cells->size, " cells"),
                     is_copied ? 0 : 1.0 * sizeof(LocalIndex) * cells->size * element.entries_per_cell());
  context().communicator().fail_together(function, [&] { on_host(); });
  return on_host_;
}

}  // namespace hexfree::detail
