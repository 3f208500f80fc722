#include <hexfree/fem/space/detail/dofs_by_id.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* ids_label = "hexfree::dofs_of_ids";

/// A cell that may have nodes in a part.
struct CellAtPart {
  LocalIndex cell;
  int position;            // Of the part's id.
  std::uint32_t entities;  // Of the cell's tree.
};

/// The entity of the tree that holds a node of a box, for an element of that degree.
HEXFREE_PORTABLE int entity_in_tree(const Cell& box, int dim, int degree, int node) {
  int entity = 0;
  for (int d = 0, step = 1; d < dim; ++d, step *= 3, node /= degree + 1) {
    const int i = node % (degree + 1);
    const bool low = i == 0 && box.touches_tree_face(2 * d);
    const bool high = i == degree && box.touches_tree_face(2 * d + 1);
    entity += step * (low ? 0 : high ? 2 : spans);
  }
  return entity;
}

std::vector<CellAtPart> cells_at_parts(const CellSet& cells, const std::vector<int>& ids) {
  std::vector<CellAtPart> result;
  if (ids.empty() || !is_part(cells, ids.front())) return result;
  const MeshData& mesh = *cells.mesh;
  const std::vector<PartMask>& masks = mesh.names->parts.masks;
  for (LocalIndex cell = 0; cell < mesh.size(); ++cell) {
    const Cell& box = mesh.cells[cell];
    const int label = mesh.trees->part_labels[box.tree - mesh.trees->first];
    if (label < 2) continue;
    // Hanging nodes are those of the parent.
    const Cell outer = box.level > mesh.coarsest_level ? box.parent() : box;
    std::uint32_t touched = 0;
    for (int node = 0; node < power(3, mesh.dim); ++node) touched |= 1U << entity_in_tree(outer, mesh.dim, 2, node);
    const auto is_earlier = [label](const PartMask& mask) { return mask.label < label; };
    for (auto mask = std::partition_point(masks.begin(), masks.end(), is_earlier);
         mask != masks.end() && mask->label == label; ++mask) {
      const auto id = std::lower_bound(ids.begin(), ids.end(), MeshParts::id_of(mask->part));
      if (id != ids.end() && *id == MeshParts::id_of(mask->part) && (mask->entities & touched) != 0)
        result.push_back({cell, static_cast<int>(id - ids.begin()), mask->entities});
    }
  }
  return result;
}

void list_face_dofs(const DofMap& map, const Buffer<int>& ids, int component, DofOfId* out) {
  const int* wanted = ids.data();
  const auto count = static_cast<int>(ids.size());
  const BoundaryFace* faces = map.cells->boundary_faces.data();
  const Element element = map.element;
  const CellDofs dofs = map.of_cells;
  for_each_entry(
      map.context(), ids_label, static_cast<LocalIndex>(map.cells->boundary_faces.size()), element.nodes_per_face(),
      KOKKOS_LAMBDA(LocalIndex f, int k) {
        const BoundaryFace face = faces[f];
        const int position = first_not_below(wanted, count, face.id);
        DofOfId entry{-1, 0};
        if (position < count && wanted[position] == face.id)
          entry = {position, dofs(face.cell, component * dofs.nodes + element.node_of_face(face.face, k))};
        out[std::int64_t{f} * element.nodes_per_face() + k] = entry;
      });
}

void list_part_dofs(const DofMap& map, const Buffer<CellAtPart>& listed, int component, DofOfId* out) {
  const CellAtPart* list = listed.data();
  const Cell* boxes = map.cells->boxes.data();
  const HangingCode* codes = map.cells->hanging_codes.data();
  const Element element = map.element;
  const CellDofs dofs = map.of_cells;
  for_each_entry(
      map.context(), ids_label, static_cast<LocalIndex>(listed.size()), dofs.nodes,
      KOKKOS_LAMBDA(LocalIndex k, int node) {
        const CellAtPart at = list[k];
        const bool hangs = node_hangs(code_or_zero(codes, at.cell), element.dim, element.degree, node);
        const int entity =
            entity_in_tree(hangs ? boxes[at.cell].parent() : boxes[at.cell], element.dim, element.degree, node);
        out[std::int64_t{k} * dofs.nodes + node] = {(at.entities >> entity & 1) != 0 ? at.position : -1,
                                                    dofs(at.cell, component * dofs.nodes + node)};
      });
}

[[noreturn]] void refuse_id(std::string_view function, const CellSet& cells, int id) {
  std::string list;
  for (const int other : cells.boundary_ids) list += join(' ', other);
  bool is_inner = false;
  if (cells.mesh)
    for (const MeshPart& part : cells.mesh->names->parts.list)
      is_inner = is_inner || (part.dim == cells.dim - 1 && part.id == id);
  throw Error(function, "no boundary face has the id ", id, ". The ids are:", list.empty() ? " none" : list, ".",
              is_inner ? " That group has only inner faces. Mesh::part_id lets them carry Dirichlet data." : "");
}

}  // namespace

std::vector<int> checked_boundary_ids(std::string_view function, const CellSet& cells, const std::vector<int>& ids,
                                      Parts parts) {
  const std::vector<int>& known = cells.boundary_ids;
  cells.context.communicator().fail_together(function, [&] {
    for (const int id : ids) {
      if (std::binary_search(known.begin(), known.end(), id)) continue;
      if (!is_part(cells, id)) refuse_id(function, cells, id);
      if (parts == Parts::refused)
        throw Error(function,
                    "an id from Mesh::part_id names no boundary. A part can carry Dirichlet data, but no "
                    "integral. Pass an id from Mesh::boundary_id.");
    }
  });
  std::vector<int> sorted = sorted_distinct(ids);
  require_same_on_all_ranks(cells.context.communicator(), function, "boundary ids", sorted);
  return sorted;
}

std::vector<int> all_ids(const CellSet& cells) {
  std::vector<int> ids = cells.boundary_ids;
  for (std::size_t part = 0; cells.mesh && part < cells.mesh->names->parts.list.size(); ++part)
    ids.push_back(MeshParts::id_of(part));
  return sorted_distinct(ids);
}

Buffer<DofOfId> dofs_of_ids(const DofMap& dofs, const std::vector<int>& ids, const std::vector<int>& components) {
  const Buffer<int> wanted = to_device(dofs.context(), ids_label, ids);
  const Buffer<CellAtPart> at_parts = to_device(dofs.context(), ids_label, cells_at_parts(*dofs.cells, ids));
  const std::size_t of_faces = dofs.cells->boundary_faces.size() * dofs.element.nodes_per_face();
  const std::size_t per_component = of_faces + at_parts.size() * dofs.element.nodes_per_cell();
  Buffer<DofOfId> list(dofs.context(), ids_label, components.size() * per_component);
  for (std::size_t k = 0; k < components.size(); ++k) {
    list_face_dofs(dofs, wanted, components[k], list.data() + k * per_component);
    list_part_dofs(dofs, at_parts, components[k], list.data() + k * per_component + of_faces);
  }
  return list;
}

}  // namespace hexfree::detail
