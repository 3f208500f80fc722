#include <hexfree/fem/space/detail/mesh_to_mesh.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>
#include <hexfree/fem/space/detail/host_field.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* function = "transfer_solution";

/// The part of the space-filling curve that some cells cover. A place is a tree and a Morton index of the last level.
struct Stretch {
  std::array<GlobalIndex, 2> begin{};
  std::array<GlobalIndex, 2> end{};
};

Stretch stretch_of(const Cell& cell, int dim) {
  GlobalIndex morton_index = 0;
  for (int bit = 0; bit < cell.level; ++bit)
    for (int d = 0; d < dim; ++d) morton_index |= GlobalIndex{cell.index[d] >> bit & 1} << (bit * dim + d);
  const int shift = dim * (max_level(dim) - cell.level);
  return {{cell.tree, morton_index << shift}, {cell.tree, (morton_index + 1) << shift}};
}

/// The global numbers of the old cells that overlap this rank's new cells. Collective.
IndexRange overlapping_cells(const MeshData& old_mesh, const MeshData& new_mesh) {
  const int dim = old_mesh.dim;
  Stretch own;
  if (!new_mesh.cells.empty())
    own = {stretch_of(new_mesh.cells.front(), dim).begin, stretch_of(new_mesh.cells.back(), dim).end};
  const auto count_while = [&](const auto& holds) {
    return std::partition_point(old_mesh.cells.begin(), old_mesh.cells.end(), holds) - old_mesh.cells.begin();
  };
  std::vector<GlobalIndex> counts;
  for (const Stretch& wanted : old_mesh.comm.all_gather(own)) {
    counts.push_back(count_while([&](const Cell& cell) { return stretch_of(cell, dim).end <= wanted.begin; }));
    counts.push_back(count_while([&](const Cell& cell) { return stretch_of(cell, dim).begin < wanted.end; }));
  }
  std::array<GlobalIndex, 2> range{};
  MPI_Reduce_scatter_block(counts.data(), range.data(), 2, MPI_INT64_T, MPI_SUM, old_mesh.comm.get());
  return {range[0], range[1]};
}

void check_arguments(const MeshData& old_mesh, const HostCells& old_cells, std::span<const double> values,
                     const MeshData& new_mesh, const HostCells& new_cells) {
  const Communicator& comm = old_mesh.comm;
  int relation = MPI_UNEQUAL;
  MPI_Comm_compare(comm.get(), new_mesh.comm.get(), &relation);
  if (relation != MPI_IDENT && relation != MPI_CONGRUENT)
    throw Error(function, "old_space and new_space lie on different ranks.");
  if (old_cells.components != new_cells.components)
    throw Error(function, "old_space has ", old_cells.components, " components, but new_space has ",
                new_cells.components, ".");
  const Trees& old_trees = *old_mesh.trees;
  const Trees& new_trees = *new_mesh.trees;
  const bool same_trees = old_mesh.global_trees == new_mesh.global_trees &&
                          RangeFetch(comm, old_trees.range(), new_trees.range())(
                              old_trees.vertices, old_trees.vertices_per_tree()) == new_trees.vertices;
  comm.fail_together(function, [&] {
    if (!same_trees)
      throw Error(function, "old_space and new_space do not have the same coarse cells. ",
                  "Make both meshes from one, by refining and coarsening.");
    if (static_cast<GlobalIndex>(values.size()) != old_cells.partitioner->owned_size())
      throw Error(function, "values has ", values.size(), " entries on rank ", comm.rank(), ", but old_space owns ",
                  old_cells.partitioner->owned_size(), " there.");
  });
}

/// Evaluates the polynomial of an old cell at the nodes of a new cell that lie in it.
class CellInterpolation {
 public:
  CellInterpolation(int old_degree, const MeshData& mesh, const HostCells& cells)
      : mesh_(mesh), cells_(cells), old_nodes_(lagrange_nodes(old_degree)), new_nodes_(lagrange_nodes(cells.degree)) {}

  /// Sets the owned DoFs at those nodes. Each has a local cell in which it does not hang.
  void operator()(const Cell& old_cell, std::span<const double> old_values, LocalIndex cell,
                  std::vector<double>& owned) {
    const int dim = cells_.dim;
    const int n = cells_.degree + 1;
    const Cell& new_cell = mesh_.cells[cell];
    const double scale = std::ldexp(1.0, old_cell.level - new_cell.level);
    std::array<const Matrix1D*, 3> matrices{};
    std::array<int, 3> first{};
    for (int d = 0; d < dim; ++d) {
      const Line& line = line_for(scale, new_cell.index[d] * scale - old_cell.index[d]);
      if (line.matrix.rows == 0) return;
      matrices[d] = &line.matrix;
      first[d] = line.first_node;
    }

    const std::vector<double> values = contract(std::span(matrices.data(), dim), old_values, cells_.components);
    const std::span<const LocalIndex> dofs = dofs_of_cell(cells_, cell);
    const HangingCode code = hanging_code_of(cells_, cell);
    for (int point = 0; point < static_cast<int>(values.size()) / cells_.components; ++point) {
      std::array<int, 3> node{};
      for (int d = 0, rest = point; d < dim; rest /= matrices[d++]->rows) node[d] = first[d] + rest % matrices[d]->rows;
      const int number = node[0] + n * (node[1] + n * node[2]);
      const std::size_t dof = dofs[number];
      if (dof < owned.size() && !node_hangs(code, dim, cells_.degree, number))
        std::copy_n(&values[point * cells_.components], cells_.components, &owned[dof]);
    }
  }

 private:
  /// Interpolates to a run of the new nodes in one direction.
  struct Line {
    int first_node = 0;
    Matrix1D matrix;
  };

  /// The new cell's coordinate x is offset + scale x in the old cell.
  const Line& line_for(double scale, double offset) {
    const auto entry = lines_.try_emplace({scale, offset});
    Line& line = entry.first->second;
    if (!entry.second) return line;
    std::vector<double> points;
    for (const double node : new_nodes_) {
      const double x = offset + scale * node;
      if (x < 0)
        ++line.first_node;
      else if (x <= 1)
        points.push_back(x);
    }
    line.matrix = lagrange_values(old_nodes_, points);
    return line;
  }

  const MeshData& mesh_;
  const HostCells& cells_;
  std::vector<double> old_nodes_;
  std::vector<double> new_nodes_;
  std::map<std::array<double, 2>, Line> lines_;
};

}  // namespace

std::vector<double> interpolate_mesh_to_mesh(const MeshData& old_mesh, const HostCells& old_cells,
                                             std::span<const double> values, const MeshData& new_mesh,
                                             const HostCells& new_cells) {
  check_arguments(old_mesh, old_cells, values, new_mesh, new_cells);
  const Communicator& comm = old_mesh.comm;
  const int dim = old_mesh.dim;
  const std::size_t width = static_cast<std::size_t>(power(old_cells.degree + 1, dim)) * old_cells.components;
  const IndexRange wanted = overlapping_cells(old_mesh, new_mesh);

  const HostField field(old_cells, values, old_cells.components);
  std::vector<double> cell_values;
  const std::size_t numbers = (old_mesh.size() + wanted.end - wanted.begin) * width;
  require_host_bytes(comm, function, "the old solution, cell by cell,", static_cast<double>(numbers * sizeof(double)));
  comm.fail_together(function, [&] {
    cell_values.resize(old_mesh.size() * width);
    for (LocalIndex cell = 0; cell < old_mesh.size(); ++cell)
      std::copy_n(field.cell_values(cell).data(), width, &cell_values[cell * width]);
  });
  const RangeFetch fetch(comm, old_mesh.range(), wanted);
  const std::vector<Cell> sources = fetch(old_mesh.cells);
  if (fetch.moves()) cell_values = fetch(cell_values, width);

  std::vector<double> result;
  comm.fail_together(function, [&] {
    result.resize(new_cells.partitioner->owned_size());
    CellInterpolation interpolate(old_cells.degree, new_mesh, new_cells);
    // Both lists follow the curve, so the cell that ends first is done.
    std::size_t source = 0;
    for (LocalIndex cell = 0; cell < new_mesh.size();) {
      interpolate(sources[source], std::span(cell_values).subspan(source * width, width), cell, result);
      const auto old_end = stretch_of(sources[source], dim).end;
      const auto new_end = stretch_of(new_mesh.cells[cell], dim).end;
      if (old_end <= new_end) ++source;
      if (new_end <= old_end) ++cell;
    }
  });
  return result;
}

}  // namespace hexfree::detail
