#include <hexfree/fem/mesh/detail/cells/entity_search.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/core/detail/listed_entries.hpp>

namespace hexfree::detail {
namespace {

ItemNames item_names(const CellSet& cells, const EntityNamer& namer, const EntityColumns& columns, int outer_per_cell) {
  std::uint64_t within_cell = 0;
  for (int d = 0; d < cells.dim; ++d)
    within_cell |= ((std::uint64_t{1} << (namer.bits() - cells.mesh->finest_level)) - 1) << d * namer.bits();
  return {namer,
          cells.boxes.data(),
          cells.hanging_codes.data(),
          columns,
          static_cast<Item>(cells.size) * columns.count,
          outer_per_cell,
          cells.mesh->coarsest_level,
          ~within_cell << 2};
}

/// [entity]: the cells of this rank that have it without hanging.
Buffer<int> count_uses(const CellSet& cells, const EntityTable& table) {
  Buffer<int> counts = filled<int>(cells.context, "hexfree::entities::uses", table.count, 0);
  int* uses = counts.data();
  const LocalIndex* numbers = table.numbers.data();
  const HangingCode* codes = cells.hanging_codes.data();
  const EntityColumns columns = table.columns;
  const int dim = cells.dim;
  for_each_entry(
      cells.context, "hexfree::entities::uses", cells.size, columns.count, KOKKOS_LAMBDA(LocalIndex cell, int k) {
        if (!node_hangs(code_or_zero(codes, cell), dim, 2, columns.entity[k]))
          atomic_count(uses + numbers[std::int64_t{cell} * columns.count + k]);
      });
  return counts;
}

/// [entity]: whether another rank may have it. Cells of this rank enclose an entity unless it hangs, or lies in a face
/// that only one of them has. `faces` is the table that holds the faces, and `face_uses` its count_uses.
Buffer<bool> find_exposed(const CellSet& cells, const EntityTable& table, const EntityTable& faces,
                          const Buffer<int>& face_uses) {
  Buffer<bool> flags = filled<bool>(cells.context, "hexfree::entities::exposed", table.count, false);
  bool* exposed = flags.data();
  const int* uses = face_uses.data();
  const LocalIndex* numbers = table.numbers.data();
  const LocalIndex* face_numbers = faces.numbers.data();
  const HangingCode* codes = cells.hanging_codes.data();
  const EntityColumns columns = table.columns;
  const EntityColumns face_columns = faces.columns;
  const int dim = cells.dim;
  const int interior = interior_entity(dim);
  for_each_entry(
      cells.context, "hexfree::entities::exposed", cells.size, columns.count, KOKKOS_LAMBDA(LocalIndex cell, int k) {
        const int entity = columns.entity[k];
        bool open = node_hangs(code_or_zero(codes, cell), dim, 2, entity);
        for (int d = 0, step = 1, digits = entity; d < dim; ++d, step *= 3, digits /= 3) {
          if (digits % 3 == spans) continue;
          const int face = face_columns.column[interior + (digits % 3 - spans) * step];
          open = open || uses[face_numbers[std::int64_t{cell} * face_columns.count + face]] != 2;
        }
        if (open) exposed[numbers[std::int64_t{cell} * columns.count + k]] = true;
      });
  return flags;
}

/// Some entities on the host.
struct NamedEntities {
  std::vector<LocalIndex> numbers;
  std::vector<EntityKey> keys;
};

NamedEntities name_flagged(const Context& context, const EntitySearch& search, const Buffer<bool>& flags) {
  constexpr const char* label = "hexfree::entities::name_flagged";
  const bool* flag = flags.data();
  const Buffer<LocalIndex> list = select(
      context, label, flags.size(), KOKKOS_LAMBDA(std::int64_t entity) { return flag[entity]; });
  const LocalIndex* listed = list.data();
  const Item* first_items = search.first_items.data();
  const ItemNames names = search.names;
  const auto key = KOKKOS_LAMBDA(std::int64_t k) { return names(first_items[listed[k]]); };
  return {to_host(context, list), to_host(context, tabulate<EntityKey>(context, label, list.size(), key))};
}

/// [entity]: whether it is a side of a cell of this rank, and not only one of a parent.
Buffer<bool> find_sides_of_cells(const Context& context, const EntitySearch& search) {
  const Item* first_items = search.first_items.data();
  const Item table_items = search.names.table_items;
  return tabulate<bool>(
      context, "hexfree::hanging::sides_of_cells", search.table.count,
      KOKKOS_LAMBDA(LocalIndex entity) { return first_items[entity] < table_items; });
}

/// The exposed sides of cells, which other ranks may ask for, and the sides of parents that this rank must ask for.
NamedEntities sides_to_compare(const CellSet& cells, const EntitySearch& search) {
  const Buffer<bool> flags = find_exposed(cells, search.table, search.table, count_uses(cells, search.table));
  bool* flag = flags.data();
  const LocalIndex* numbers = search.table.numbers.data();
  const Item* first_items = search.first_items.data();
  const ItemNames names = search.names;
  for_each_entry(
      cells.context, "hexfree::hanging::questions", cells.size, names.outer_per_cell,
      KOKKOS_LAMBDA(LocalIndex cell, int k) {
        const Cell& box = names.boxes[cell];
        const LocalIndex of_parent = numbers[names.table_items + std::int64_t{cell} * names.outer_per_cell + k];
        if (box.level == names.coarsest_level || first_items[of_parent] < names.table_items) return;
        const int column = names.columns.column[ItemNames::outer_entity(names.namer.dim, box.child_number(), k)];
        if (flag[numbers[std::int64_t{cell} * names.columns.count + column]]) flag[of_parent] = true;
      });
  return name_flagged(cells.context, search, flags);
}

Buffer<HangingCode> codes_of_cells(const CellSet& cells, const EntitySearch& search, const Buffer<bool>& of_a_cell) {
  constexpr const char* label = "hexfree::cells::hanging_codes";
  const LocalIndex* outer = search.table.numbers.data() + search.names.table_items;
  const int per_cell = search.names.outer_per_cell;
  const bool* hangs = of_a_cell.data();
  const Cell* boxes = cells.boxes.data();
  const Buffer<HangingCode> codes = tabulate<HangingCode>(
      cells.context, label, cells.size, KOKKOS_LAMBDA(std::int64_t cell) {
        int code = 0;
        for (int k = 0; k < per_cell; ++k) code |= int{hangs[outer[cell * per_cell + k]]} << (3 + k);
        return static_cast<HangingCode>(code != 0 ? code | boxes[cell].child_number() : 0);
      });
  const HangingCode* code = codes.data();
  const auto is_hanging = KOKKOS_LAMBDA(std::int64_t cell) { return code[cell] != 0; };
  return first_where(cells.context, label, cells.size, is_hanging) < cells.size ? codes : Buffer<HangingCode>();
}

}  // namespace

DeviceNamer::DeviceNamer(const Context& context, const MeshData& mesh)
    : namer(EntityNamer::on_host(mesh)),
      tree_vertices_(readable_on_device(context, "hexfree::trees::vertices", mesh.trees->vertices)) {
  namer.tree_vertices = tree_vertices_.data();
  if (!mesh.periodicity) return;
  constexpr const char* label = "hexfree::trees::periodicity";
  periodic_slots_ = readable_on_device(context, label, mesh.periodicity->entities().slots());
  periodic_keys_ = readable_on_device(context, label, mesh.periodicity->entities().keys());
  periodic_links_ = readable_on_device(context, label, mesh.periodicity->links());
  namer.periodicity = {{periodic_slots_.data(), periodic_slots_.size() - 1, periodic_keys_.data()},
                       periodic_links_.data()};
}

EntitySearch find_entities(const CellSet& cells, const EntityNamer& namer, const EntityColumns& columns,
                           int outer_per_cell) {
  const Region region("hexfree::CellSet::entities");
  constexpr const char* label = "hexfree::cells::entities";
  const Context& context = cells.context;
  const ItemNames names = item_names(cells, namer, columns, outer_per_cell);
  const std::int64_t items = std::int64_t{cells.size} * (columns.count + outer_per_cell);
  const Buffer<Item> firsts = first_equal(context, label, items, names);
  const Item* first = firsts.data();
  const Buffer<Item> first_items = select<Item>(
      context, label, items, KOKKOS_LAMBDA(std::int64_t item) { return first[item] == item; });
  if (first_items.size() > max_local_size)
    throw Error("Space", "rank ", context.rank(), " has over ", max_local_size,
                " vertices, edges and faces, the limit of local indices. Use more ranks.");

  const Buffer<LocalIndex> numbers(context, label, items);
  LocalIndex* number = numbers.data();
  const Item* first_item = first_items.data();
  for_each_index(
      context, label, first_items.size(), KOKKOS_LAMBDA(LocalIndex entity) { number[first_item[entity]] = entity; });
  for_each_index(
      context, label, items, KOKKOS_LAMBDA(Item item) {
        if (first[item] != item) number[item] = number[first[item]];
      });
  return {{columns, static_cast<LocalIndex>(first_items.size()), numbers}, names, first_items};
}

Buffer<Orientation> find_orientations(const CellSet& cells, const EntityNamer& namer) {
  const Region region("hexfree::CellSet::orientations");
  const ItemNames names = item_names(cells, namer, EntityColumns::sides(cells.dim), 0);
  return tabulate<Orientation>(
      cells.context, "hexfree::cells::orientations", names.table_items,
      KOKKOS_LAMBDA(Item item) { return names.name(item).orientation; });
}

// A face or edge hangs exactly if that of the parent is a side of some cell.
Buffer<HangingCode> find_hanging_codes(const CellSet& cells, const EntityNamer& namer) {
  if (cells.mesh->is_uniform() || cells.dim == 1) return {};
  const Region region("hexfree::CellSet::hanging_codes");
  const Context& context = cells.context;
  const Communicator& comm = context.communicator();
  EntitySearch search;
  Buffer<bool> of_a_cell;
  NamedEntities compared;
  std::vector<std::uint8_t> answers;
  static_assert(sizeof(bool) == sizeof(std::uint8_t));
  const auto as_bytes = [&] { return reinterpret_cast<std::uint8_t*>(of_a_cell.data()); };
  comm.fail_together("Space", [&] {
    search = find_entities(cells, namer, EntityColumns::sides(cells.dim), cells.dim == 3 ? 6 : 2);
    of_a_cell = find_sides_of_cells(context, search);
    if (comm.size() > 1) compared = sides_to_compare(cells, search);
    answers = entries_at(context, as_bytes(), compared.numbers);
  });
  Rendezvous(comm, compared.keys).max(answers);
  Buffer<HangingCode> codes;
  comm.fail_together("Space", [&] {
    set_entries_at(context, as_bytes(), compared.numbers, answers);
    codes = codes_of_cells(cells, search, of_a_cell);
  });
  return codes;
}

std::shared_ptr<const SharedEntities> find_shared_entities(const CellSet& cells, const EntitySearch& vertices,
                                                           const EntitySearch& sides) {
  const Region region("hexfree::CellSet::shared_entities");
  const Communicator& comm = cells.context.communicator();
  std::vector<SharedEntities::Entity> entities;
  std::vector<EntityKey> keys;
  std::vector<int> owners;
  comm.fail_together("Space", [&] {
    if (comm.size() == 1) return;
    const EntityTable& faces = cells.dim == 1 ? vertices.table : sides.table;
    const Buffer<int> face_uses = count_uses(cells, faces);
    for (const EntitySearch* search : {&vertices, &sides}) {
      const Buffer<int> uses = &search->table == &faces ? face_uses : count_uses(cells, search->table);
      const NamedEntities named =
          name_flagged(cells.context, *search, find_exposed(cells, search->table, faces, face_uses));
      for (const int count : entries_at(cells.context, uses.data(), named.numbers))
        owners.push_back(count > 0 ? comm.rank() : comm.size());
      for (std::size_t k = 0; k < named.keys.size(); ++k)
        entities.push_back({named.numbers[k], named.keys[k].dimension(), false});
      keys.insert(keys.end(), named.keys.begin(), named.keys.end());
    }
  });
  Rendezvous rendezvous(comm, keys);
  rendezvous.min(owners);
  for (std::size_t k = 0; k < entities.size(); ++k) entities[k].is_ghost = owners[k] != comm.rank();
  return std::make_shared<const SharedEntities>(SharedEntities{std::move(entities), std::move(rendezvous)});
}

}  // namespace hexfree::detail
