#include <hexfree/fem/space/detail/numbering.hpp>

#include <cmath>
#include <iomanip>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/topology/hanging.hpp>
#include <hexfree/fem/mesh/detail/topology/rendezvous.hpp>
#include <hexfree/fem/space/detail/entity_graph.hpp>
#include <hexfree/fem/space/detail/warp_order.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* function = "Space";

/// The nodes of a cell that lie inside one of its entities, in the order of that entity's block of nodes.
std::vector<int> nodes_of_entity(int dim, int degree, int entity, Orientation orientation) {
  const int inner = degree - 1;
  const int dimension = entity_dimension(entity);
  std::vector<int> nodes(power(inner, dimension));
  for (int k = 0; k < static_cast<int>(nodes.size()); ++k) {
    std::array<int, 3> along{};
    for (int axis = 0; axis < dimension; ++axis) along[axis] = k / power(inner, axis) % inner;
    if (dimension == 2 && (orientation & 4) != 0) std::swap(along[0], along[1]);
    for (int axis = 0; axis < 2; ++axis)
      if ((orientation >> axis & 1) != 0) along[axis] = inner - 1 - along[axis];
    for (int d = 0, axis = 0; d < dim; ++d) {
      const int digit = entity_digits(entity)[d];
      nodes[k] += (digit == spans ? 1 + along[axis++] : digit / 2 * degree) * power(degree + 1, d);
    }
  }
  return nodes;
}

void require_local_size(const Communicator& comm, double size, const char* qualifier) {
  if (size > static_cast<double>(max_local_size))
    throw Error(function, std::setprecision(15), "rank ", comm.rank(), " would hold ", qualifier, size,
                " DoFs, but the limit of local indices is ", max_local_size, ". Use more ranks or a smaller problem.");
}

void check_options_and_size(const MeshData& mesh, int degree, int components) {
  const Communicator& comm = mesh.comm;
  const int most_degree = comm.max(degree);
  const int most_components = comm.max(components);
  comm.fail_together(function, [&] {
    if (degree < 1 || degree > max_degree)
      throw Error(function, "degree is ", degree, ", but must be from 1 to ", max_degree, ".");
    if (components < 1) throw Error(function, "components is ", components, ", but must be at least 1.");
    if (degree != most_degree || components != most_components)
      throw Error(function, "degree and components are ", degree, " and ", components, " on rank ", comm.rank(),
                  ", but reach ", most_degree, " and ", most_components, " on others.");
    const double cells = mesh.size();
    require_local_size(comm, cells * power(degree, mesh.dim) * components, "about ");
    const double index_bytes = 1.0 * sizeof(LocalIndex) * power(degree + 1, mesh.dim) * components;
    require_host_bytes(function, join("numbering ", mesh.size(), " cells at degree ", degree),
                       cells * (index_bytes + entity_graph_bytes_per_cell(mesh, degree)));
  });
}

/// Gives each entity a block of local node numbers: the owned ones in the order that suits the kernel, then the ghosts.
class NodeNumbering {
 public:
  /// Collective.
  NodeNumbering(const MeshData& mesh, const std::vector<HangingCode>& codes, int degree, int components)
      : mesh_(mesh), degree_(degree), components_(components) {
    const Communicator& comm = mesh.comm;
    for (int dimension = 0; dimension < 4; ++dimension) block_sizes_[dimension] = power(degree - 1, dimension);
    comm.fail_together(function, [&] {
      graph_ = make_entity_graph(mesh, codes, degree);
      double nodes = 1.0 * mesh.size() * block_sizes_[mesh.dim];
      for (const int dimension : graph_.dimensions) nodes += block_sizes_[dimension];
      require_local_size(comm, nodes * components, "");
      first_nodes_ = huge_vector(graph_.dimensions.size(), unnumbered);
      first_interior_nodes_.resize(degree > 1 ? mesh.size() : 0);
    });

    const Rendezvous rendezvous(comm, std::exchange(graph_.shared_keys, {}));
    mark_ghosts(rendezvous);
    if (numbered_for_threads(degree))
      number_for_threads();
    else
      number_for_teams();
    number_ghosts(rendezvous);
  }

  const std::shared_ptr<const Partitioner>& partitioner() const { return partitioner_; }

  std::vector<LocalIndex> dof_indices() const {
    const int dim = mesh_.dim;
    const std::size_t width = graph_.slots.size();
    std::vector<std::array<std::vector<int>, 8>> slot_nodes(width);
    for (std::size_t slot = 0; slot < width; ++slot)
      for (Orientation orientation = 0; orientation < 8; ++orientation)
        slot_nodes[slot][orientation] = nodes_of_entity(dim, degree_, graph_.slots[slot], orientation);
    const std::vector<int> interior_nodes = nodes_of_entity(dim, degree_, interior_entity(dim), 0);

    std::vector<LocalIndex> cell_nodes(power(degree_ + 1, dim));
    const auto place = [&cell_nodes](const std::vector<int>& nodes, LocalIndex number) {
      for (const int node : nodes) cell_nodes[node] = number++;
    };
    std::vector<LocalIndex> indices = huge_vector<LocalIndex>(mesh_.cells.size() * components_ * cell_nodes.size());
    auto index = indices.begin();
    for (std::size_t cell = 0; cell < mesh_.cells.size(); ++cell) {
      for (std::size_t slot = 0, i = cell * width; slot < width; ++slot, ++i)
        place(slot_nodes[slot][graph_.orientations.empty() ? 0 : graph_.orientations[i]],
              first_nodes_[graph_.cell_entities[i]]);
      if (degree_ > 1) place(interior_nodes, first_interior_nodes_[cell]);
      for (int component = 0; component < components_; ++component)
        index = std::transform(
            cell_nodes.begin(), cell_nodes.end(), index,
            [components = components_, component](LocalIndex node) { return node * components + component; });
    }
    return indices;
  }

 private:
  static constexpr LocalIndex unnumbered = -1;
  static constexpr LocalIndex ghost = -2;

  /// The owner is the lowest rank on which the entity does not hang.
  void mark_ghosts(const Rendezvous& rendezvous) {
    const Communicator& comm = mesh_.comm;
    std::vector<int> owners(graph_.shared.size());
    for (std::size_t i = 0; i < owners.size(); ++i)
      owners[i] = graph_.may_own[graph_.shared[i]] ? comm.rank() : comm.size();
    rendezvous.min(owners);
    for (std::size_t i = 0; i < owners.size(); ++i)
      if (owners[i] != comm.rank()) first_nodes_[graph_.shared[i]] = ghost;
  }

  LocalIndex take_block(int dimension) { return std::exchange(next_node_, next_node_ + block_sizes_[dimension]); }

  void touch(LocalIndex entity) {
    if (first_nodes_[entity] == unnumbered) first_nodes_[entity] = take_block(graph_.dimensions[entity]);
  }

  /// First touch in cell order, and the interiors last.
  void number_for_teams() {
    for (LocalIndex entity = 0; entity < static_cast<LocalIndex>(first_nodes_.size()); ++entity) touch(entity);
    for (LocalIndex& first : first_interior_nodes_) first = take_block(mesh_.dim);
  }

  /// First touch, by one entity of the cells after another.
  void number_for_threads() {
    const LocalIndex cells = mesh_.size();
    const std::size_t width = graph_.slots.size();
    for (LocalIndex begin = 0; begin < cells; begin += cells_per_warp_block)
      for (std::size_t slot = 0; slot < width; ++slot) {
        if (degree_ > 1 && graph_.slots[slot] == interior_entity(mesh_.dim) + 1)
          in_warp_order(begin, cells, [&](LocalIndex cell) { first_interior_nodes_[cell] = next_node_++; });
        in_warp_order(begin, cells, [&](LocalIndex cell) { touch(graph_.cell_entities[cell * width + slot]); });
      }
  }

  /// Ghosts follow in the order of their global numbers, so each owner's form one run.
  void number_ghosts(const Rendezvous& rendezvous) {
    const LocalIndex owned = next_node_;
    const GlobalIndex first_owned = consecutive_range(mesh_.comm, owned).begin;
    std::vector<GlobalIndex> global_nodes(graph_.shared.size());
    for (std::size_t i = 0; i < global_nodes.size(); ++i)
      global_nodes[i] = first_nodes_[graph_.shared[i]] == ghost ? -1 : first_owned + first_nodes_[graph_.shared[i]];
    rendezvous.max(global_nodes);

    std::vector<std::pair<GlobalIndex, LocalIndex>> ghost_entities;
    for (std::size_t i = 0; i < global_nodes.size(); ++i)
      if (first_nodes_[graph_.shared[i]] == ghost) ghost_entities.emplace_back(global_nodes[i], graph_.shared[i]);
    std::sort(ghost_entities.begin(), ghost_entities.end());
    std::vector<GlobalIndex> ghosts;
    for (const auto& [global_node, entity] : ghost_entities) {
      first_nodes_[entity] = take_block(graph_.dimensions[entity]);
      for (int k = 0; k < block_sizes_[graph_.dimensions[entity]] * components_; ++k)
        ghosts.push_back(global_node * components_ + k);
    }
    partitioner_ = std::make_shared<const Partitioner>(mesh_.comm, GlobalIndex{owned} * components_, std::move(ghosts));
  }

  const MeshData& mesh_;
  int degree_;
  int components_;
  std::array<int, 4> block_sizes_{};  // By the entity's dimension.
  EntityGraph graph_;
  std::vector<LocalIndex> first_nodes_;           // [entity]
  std::vector<LocalIndex> first_interior_nodes_;  // [cell]
  LocalIndex next_node_ = 0;
  std::shared_ptr<const Partitioner> partitioner_;
};

void add_materials_and_boundary(const MeshData& mesh, LocalCells& cells) {
  reserve_huge(cells.material_ids, mesh.size());
  for (LocalIndex i = 0; i < mesh.size(); ++i) {
    const Cell& cell = mesh.cells[i];
    cells.material_ids.push_back(mesh.trees->material_id(cell.tree));
    for (int face = 0; face < 2 * mesh.dim; ++face) {
      const int label = mesh.trees->face_label(cell.tree, face);
      if (label == interior_face || !cell.touches_tree_face(face)) continue;
      for (const int id : mesh.names->label_ids[label]) cells.boundary_faces.push_back({i, face, id});
    }
  }
}

}  // namespace

std::shared_ptr<const LocalCells> number_dofs(const MeshPointer& mesh, int degree, int components) {
  check_options_and_size(*mesh, degree, components);
  auto cells = std::make_shared<LocalCells>();
  cells->dim = mesh->dim;
  cells->degree = degree;
  cells->components = components;
  cells->geometry_degree = mesh->trees->geometry_degree;
  cells->size = mesh->size();
  cells->geometry = CellMaps(mesh);
  cells->hanging_codes = find_hanging_codes(*mesh);
  const NodeNumbering numbering(*mesh, cells->hanging_codes, degree, components);
  cells->partitioner = numbering.partitioner();
  mesh->comm.fail_together(function, [&] {
    cells->dof_indices = numbering.dof_indices();
    add_materials_and_boundary(*mesh, *cells);
  });
  return cells;
}

}  // namespace hexfree::detail
