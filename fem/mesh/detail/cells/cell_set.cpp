#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <hexfree/core/detail/sparse_rows.hpp>
#include <hexfree/fem/mesh/detail/cells/entity_search.hpp>

namespace hexfree::detail {
namespace {

Buffer<int> materials_of_cells(const CellSet& cells) {
  const Buffer<int> of_trees =
      readable_on_device(cells.context, "hexfree::trees::materials", cells.mesh->trees->material_ids);
  const int* material = of_trees.data();
  const GlobalIndex first_tree = cells.mesh->trees->first;
  const Cell* boxes = cells.boxes.data();
  return tabulate<int>(
      cells.context, "hexfree::cells::material_ids", cells.size,
      KOKKOS_LAMBDA(LocalIndex cell) { return material[boxes[cell].tree - first_tree]; });
}

/// Lists a cell's boundary faces, each once for each of its ids.
struct BoundaryFacesOfCell {
  const Cell* boxes;
  GlobalIndex first_tree;
  int faces;
  const int* labels;        // [tree][face]
  const int* label_starts;  // In `ids`.
  const int* ids;
  BoundaryFace* list;

  template <class Use>
  KOKKOS_FUNCTION void for_each(LocalIndex cell, const Use& use) const {
    const Cell box = boxes[cell];
    HEXFREE_UNROLL
    for (int face = 0; face < 6; ++face) {
      if (face >= faces || !box.touches_tree_face(face)) continue;
      const int label = labels[(box.tree - first_tree) * faces + face];
      if (label == interior_face) continue;
      for (int k = label_starts[label]; k < label_starts[label + 1]; ++k) use(BoundaryFace{cell, face, ids[k]});
    }
  }

  KOKKOS_FUNCTION int operator()(std::int64_t cell) const {
    int count = 0;
    for_each(static_cast<LocalIndex>(cell), [&](const BoundaryFace&) { ++count; });
    return count;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t before, std::int64_t count) const {
    if (count > 0) for_each(static_cast<LocalIndex>(cell), [&](const BoundaryFace& face) { list[before++] = face; });
  }
};

Buffer<BoundaryFace> boundary_of_cells(const CellSet& cells) {
  constexpr const char* label = "hexfree::cells::boundary_faces";
  const Trees& trees = *cells.mesh->trees;
  std::vector<int> starts{0};
  std::vector<int> ids;
  for (const std::vector<int>& some : cells.mesh->names->label_ids) {
    ids.insert(ids.end(), some.begin(), some.end());
    starts.push_back(static_cast<int>(ids.size()));
  }
  const Buffer<int> arrays[] = {readable_on_device(cells.context, label, trees.face_labels),
                                readable_on_device(cells.context, label, starts),
                                readable_on_device(cells.context, label, ids)};
  BoundaryFacesOfCell faces{cells.boxes.data(), trees.first, trees.faces_per_tree(), arrays[0].data(), arrays[1].data(),
                            arrays[2].data(),   nullptr};
  const std::int64_t count = sum_of(cells.context, label, cells.size, faces);
  require_local_count(label, count);
  Buffer<BoundaryFace> list(cells.context, label, count);
  faces.list = list.data();
  scan(cells.context, label, cells.size, faces, faces);
  return list;
}

/// The cells that a grid would color alike: children by their place in the parent, and others by their vertices.
Buffer<std::uint8_t> color_classes(const CellSet& cells) {
  const bool all_refined = cells.mesh && cells.mesh->coarsest_level > 0;
  const Cell* boxes = cells.boxes.data();
  const HangingCode* codes = cells.hanging_codes.data();
  Buffer<std::uint8_t> classes = tabulate<std::uint8_t>(
      cells.context, "hexfree::coloring::classes", cells.size, KOKKOS_LAMBDA(LocalIndex cell) {
        const HangingCode code = code_or_zero(codes, cell);
        const bool refined = boxes != nullptr && boxes[cell].level > 0;
        return static_cast<std::uint8_t>(refined ? boxes[cell].child_number() : code != 0 ? code & 7 : unknown_class);
      });
  if (!all_refined) classify_by_parity(cells.context, cells.contacts, classes);
  return classes;
}

}  // namespace

std::shared_ptr<const CellSet> CellSet::of(const Context& context, const MeshPointer& mesh, bool needs_sides) {
  // A copy of a MeshData that was then changed still points to the cells of the original.
  std::shared_ptr<const CellSet> known = mesh->cell_set.lock();
  if (mesh->comm.min(int{known && known->mesh == mesh}) == 1) return known;

  const Region region("hexfree::CellSet");
  const auto cells = std::make_shared<CellSet>(context, mesh->dim, mesh->size());
  cells->mesh = mesh;
  cells->boundary_ids = mesh->names->boundary_ids;
  std::optional<DeviceNamer> names;
  mesh->comm.fail_together("Space", [&] {
    cells->boxes = readable_on_device(context, "hexfree::cells::boxes", mesh->cells);
    cells->material_ids = materials_of_cells(*cells);
    cells->boundary_faces = boundary_of_cells(*cells);
    names.emplace(context, *mesh);
  });
  cells->hanging_codes = find_hanging_codes(*cells, names->namer);

  EntitySearch vertices;
  EntitySearch sides;
  mesh->comm.fail_together("Space", [&] {
    vertices = find_entities(*cells, names->namer, EntityColumns::vertices(mesh->dim));
    // The faces tell which entities other ranks may have.
    if (needs_sides || context.ranks() > 1)
      sides = find_entities(*cells, names->namer, EntityColumns::sides(mesh->dim));
    cells->vertices = vertices.table;
    if (needs_sides) cells->sides_ = sides.table;
    cells->contacts = {vertices.table.numbers, vertices.table.count, {mesh->dim, 1, 1}};
    cells->repeats_contacts = find_repeated_contacts(context, cells->contacts);
  });
  cells->shared = find_shared_entities(*cells, vertices, sides);
  mesh->cell_set = cells;
  return cells;
}

const DeviceMaps& CellSet::maps() const {
  if (maps_) return *maps_;
  DeviceMaps made = maps_of_mesh(context, *mesh, boxes);
  if (hanging_codes.empty()) share_vertices(context, vertices.numbers, vertices.count, made);
  return maps_.emplace(made);
}

const Coloring& CellSet::coloring() const {
  if (coloring_) return *coloring_;
  const Region region("hexfree::CellSet::colors");
  return coloring_.emplace(color_cells(context, contacts, color_classes(*this)));
}

const EntityTable& CellSet::sides() const {
  if (!sides_) sides_ = find_entities(*this, DeviceNamer(context, *mesh).namer, EntityColumns::sides(dim)).table;
  return *sides_;
}

const Buffer<Orientation>& CellSet::orientations() const {
  if (!orientations_) orientations_ = find_orientations(*this, DeviceNamer(context, *mesh).namer);
  return *orientations_;
}

std::size_t CellSet::topology_bytes() const {
  // The contacts are the vertices, or else the indices that the DofMap counts.
  return hanging_codes.bytes() + material_ids.bytes() + boundary_faces.bytes() + repeats_contacts.bytes() +
         boxes.bytes() + vertices.numbers.bytes() + (coloring_ ? coloring_->colors.bytes() : 0) +
         (sides_ ? sides_->numbers.bytes() : 0) + (orientations_ ? orientations_->bytes() : 0);
}

}  // namespace hexfree::detail
