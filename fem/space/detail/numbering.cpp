// The nodes are numbered by first touch: a walk visits the entities of all cells in a fixed order, and gives an entity
// that this rank owns the next free numbers when it first meets it. In parallel that is the least visit of each entity,
// and then a scan over the visits. Users keep vectors by DoF index, so the order of the walk must never change.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iomanip>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/mesh/detail/cells/entity_search.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>
#include <hexfree/fem/space/detail/warp_order.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* numbering_function = "Space";

void require_local_size(const Communicator& comm, double size, const char* qualifier) {
  if (size > static_cast<double>(max_local_size))
    throw Error(numbering_function, std::setprecision(15), "rank ", comm.rank(), " would hold ", qualifier, size,
                " DoFs, but the limit of local indices is ", max_local_size, ". Use more ranks or a smaller problem.");
}

void check_options_and_size(const MeshData& mesh, int degree, int components) {
  const Communicator& comm = mesh.comm;
  require_same_on_all_ranks(comm, numbering_function, {{"degree", degree}, {"components", components}});
  const double cells = mesh.size();
  comm.fail_together(numbering_function, [&] {
    if (degree < 1 || degree > max_degree)
      throw Error(numbering_function, "degree is ", degree, ", but must be from 1 to ", max_degree, ".");
    if (components < 1) throw Error(numbering_function, "components is ", components, ", but must be at least 1.");
    require_local_size(comm, cells * power(degree, mesh.dim) * components, "about ");
  });
  // The search for equal entities holds three numbers for each one that a cell lists.
  const int listed = degree > 1 ? power(3, mesh.dim) : 1 << mesh.dim;
  if (runs_on_host)
    require_host_bytes(comm, numbering_function, join("numbering ", mesh.size(), " cells at degree ", degree),
                       cells * listed * 3 * sizeof(LocalIndex));
}

NodeSite site_of_entity(int dim, int entity) {
  const int dimension = entity_dimension(entity);
  if (dimension == dim) return {NodeSite::interior, 0, {}};
  if (dimension == 0) return {NodeSite::vertex, EntityColumns::vertices(dim).column[entity], {}};
  return {NodeSite::side, EntityColumns::sides(dim).column[entity], {}};
}

/// An entity's nodes run along its canonical axes, the first fastest. See Orientation.
std::vector<NodeSite> node_sites(const Element& element) {
  const int inner = element.degree - 1;
  std::vector<NodeSite> sites;
  for (int node = 0; node < element.nodes_per_cell(); ++node) {
    const std::array<int, 3> indices = node_indices(element.degree + 1, node);
    std::array<int, 3> along{};
    int entity = 0;
    int axes = 0;
    for (int d = 0; d < element.dim; ++d) {
      const int digit = indices[d] == 0 ? 0 : indices[d] == element.degree ? 2 : spans;
      entity += digit * power(3, d);
      if (digit == spans) along[axes++] = indices[d] - 1;
    }
    NodeSite& site = sites.emplace_back(site_of_entity(element.dim, entity));
    for (int orientation = 0; orientation < 8; ++orientation) {
      std::array<int, 3> canonical = along;
      for (int axis = 0; axis < std::min(axes, 2); ++axis)
        if ((orientation >> axis & 1) != 0) canonical[axis] = inner - 1 - along[axis];
      if (axes == 2 && (orientation & 4) != 0) std::swap(canonical[0], canonical[1]);
      site.offsets[orientation] =
          static_cast<std::int16_t>(canonical[0] + inner * (canonical[1] + inner * canonical[2]));
    }
  }
  return sites;
}

/// The order of the visits. A step is one of a cell's entities that hold nodes.
///
/// For a team of threads to each cell, the walk takes cell after cell, and all interiors last. For a thread to each
/// cell, it takes one step after another within a WarpBlock, and the block's cells within each step.
struct Walk {
  CellDofs dofs;
  LocalIndex cells;
  bool for_threads;
  int steps = 0;
  NodeSite::Kind kind[max_entities] = {};
  std::int8_t column[max_entities] = {};
  std::int16_t nodes[max_entities] = {};

  KOKKOS_FUNCTION LocalIndex entity(LocalIndex cell, int step) const {
    return dofs.entity(cell, kind[step], column[step]);
  }

  /// From 1 on.
  KOKKOS_FUNCTION Item visit(LocalIndex cell, int step) const {
    if (for_threads) {
      const WarpBlock block(cell, cells);
      return 1 + Item(block.begin) * steps + step * block.size + block.position_of(cell);
    }
    const int interior = steps / 2;
    const Item others = steps - 1;
    return 1 + (step == interior ? cells * others + cell : cell * others + (step < interior ? step : step - 1));
  }
};

Walk walk_of(const DofMap& map) {
  Walk walk{map.of_cells, map.cells->size, numbered_for_threads(map.element.degree)};
  for (int entity = 0; entity < power(3, map.element.dim); ++entity) {
    const NodeSite site = site_of_entity(map.element.dim, entity);
    walk.kind[walk.steps] = site.kind;
    walk.column[walk.steps] = static_cast<std::int8_t>(site.column);
    walk.nodes[walk.steps] = static_cast<std::int16_t>(map.element.nodes_inside(entity_dimension(entity)));
    if (walk.nodes[walk.steps] > 0) ++walk.steps;
  }
  return walk;
}

/// Sets the first node of each entity but the ghosts. Returns the number of owned nodes.
std::int64_t number_owned(const DofMap& map, const std::vector<LocalIndex>& ghosts, const Buffer<LocalIndex>& result) {
  constexpr const char* label = "hexfree::DofMap::first_touch";
  const Context& context = map.context();
  const Walk walk = walk_of(map);
  const Buffer<Item> first_visits = filled<Item>(context, label, result.size(), ~Item{0});
  Item* first_visit = first_visits.data();
  set_entries_at(context, first_visit, ghosts, std::vector<Item>(ghosts.size(), 0));  // No visit is the first.
  for_each_entry(
      context, label, walk.cells, walk.steps, KOKKOS_LAMBDA(LocalIndex cell, int step) {
        atomic_lower(first_visit + walk.entity(cell, step), walk.visit(cell, step));
      });

  const Buffer<LocalIndex> by_visit(context, label, std::size_t(walk.cells) * walk.steps);
  LocalIndex* nodes = by_visit.data();
  for_each_entry(
      context, label, walk.cells, walk.steps, KOKKOS_LAMBDA(LocalIndex cell, int step) {
        const Item visit = walk.visit(cell, step);
        nodes[visit - 1] = first_visit[walk.entity(cell, step)] == visit ? walk.nodes[step] : 0;
      });
  const std::int64_t owned = counts_to_starts(context, by_visit);
  LocalIndex* first_nodes = result.data();
  for_each_index(
      context, label, result.size(), KOKKOS_LAMBDA(LocalIndex entity) {
        first_nodes[entity] = first_visit[entity] > 0 ? nodes[first_visit[entity] - 1] : 0;
      });
  return owned;
}

/// Those of SharedEntities that hold nodes at this degree. Vertices come first there, so the positions agree.
struct SharedNodes {
  std::vector<LocalIndex> entities;
  std::vector<LocalIndex> ghost_entities;
  std::int64_t ghost_nodes = 0;

  explicit SharedNodes(const DofMap& map) {
    for (const SharedEntities::Entity& shared : map.cells->shared->entities) {
      if (map.element.nodes_inside(shared.dimension) == 0) continue;
      entities.push_back(shared.number + (shared.dimension > 0 ? map.of_cells.first_side : 0));
      if (!shared.is_ghost) continue;
      ghost_entities.push_back(entities.back());
      ghost_nodes += map.element.nodes_inside(shared.dimension);
    }
  }
};

/// Ghosts follow the owned nodes in the order of their global numbers, so each owner's form one run. Returns their
/// global DoFs. Collective.
std::vector<GlobalIndex> number_ghosts(const DofMap& map, const std::vector<LocalIndex>& entities, LocalIndex owned,
                                       LocalIndex* first_nodes) {
  const Communicator& comm = map.context().communicator();
  const SharedEntities& shared = *map.cells->shared;
  const GlobalIndex first_owned = consecutive_range(comm, owned).begin;
  std::vector<LocalIndex> local_nodes;
  std::vector<GlobalIndex> global_nodes;
  comm.fail_together(numbering_function, [&] {
    local_nodes = entries_at(map.context(), first_nodes, entities);
    global_nodes.assign(shared.entities.size(), -1);
    for (std::size_t k = 0; k < entities.size(); ++k)
      if (!shared.entities[k].is_ghost) global_nodes[k] = first_owned + local_nodes[k];
  });
  shared.rendezvous.max(global_nodes);

  std::vector<GlobalIndex> ghosts;
  comm.fail_together(numbering_function, [&] {
    std::vector<std::pair<GlobalIndex, std::size_t>> order;
    for (std::size_t k = 0; k < entities.size(); ++k)
      if (shared.entities[k].is_ghost) order.emplace_back(global_nodes[k], k);
    std::sort(order.begin(), order.end());
    const int components = map.element.components;
    for (const auto& [global_node, k] : order) {
      local_nodes[k] = owned + static_cast<LocalIndex>(ghosts.size() / components);
      for (int dof = 0; dof < map.element.nodes_inside(shared.entities[k].dimension) * components; ++dof)
        ghosts.push_back(global_node * components + dof);
    }
    set_entries_at(map.context(), first_nodes, entities, local_nodes);
  });
  return ghosts;
}

}  // namespace

std::shared_ptr<const DofMap> DofMap::number(const Context& context, const MeshPointer& mesh, int degree,
                                             int components) {
  const Region region("hexfree::Space");
  check_options_and_size(*mesh, degree, components);
  const std::shared_ptr<const CellSet> cells = CellSet::of(context, mesh, degree > 1);

  const Region numbering("hexfree::DofMap");
  const auto map =
      std::make_shared<DofMap>(cells, Element{mesh->dim, degree, components}, nullptr, Buffer<LocalIndex>());
  std::optional<SharedNodes> shared;
  std::int64_t owned = 0;
  mesh->comm.fail_together(numbering_function, [&] {
    const EntityTable sides = degree > 1 ? cells->sides() : EntityTable();
    const std::int64_t entities = std::int64_t{cells->vertices.count} + sides.count + (degree > 1 ? cells->size : 0);
    require_local_size(mesh->comm, static_cast<double>(entities), "at least ");
    map->first_nodes_ = {context, "hexfree::DofMap::first_nodes", std::size_t(entities)};
    map->sites_ = to_device(context, "hexfree::DofMap::sites", node_sites(map->element));
    CellDofs& dofs = map->of_cells;
    dofs.vertices = cells->vertices.numbers.data();
    dofs.sides = sides.numbers.data();
    dofs.orientations = degree > 2 ? cells->orientations().data() : nullptr;
    dofs.first_nodes = map->first_nodes_.data();
    dofs.sites = map->sites_.data();
    dofs.vertices_per_cell = cells->vertices.columns.count;
    dofs.sides_per_cell = sides.columns.count;
    dofs.first_side = cells->vertices.count;
    dofs.first_interior = dofs.first_side + sides.count;

    shared.emplace(*map);
    owned = number_owned(*map, shared->ghost_entities, map->first_nodes_);
    require_local_size(mesh->comm, static_cast<double>(owned + shared->ghost_nodes) * components, "");
  });
  map->partitioner = std::make_shared<const Partitioner>(
      mesh->comm, owned * components,
      number_ghosts(*map, shared->entities, static_cast<LocalIndex>(owned), map->first_nodes_.data()));
  return map;
}

}  // namespace hexfree::detail
