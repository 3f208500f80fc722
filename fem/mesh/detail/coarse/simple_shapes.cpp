#include <hexfree/fem/mesh/detail/coarse/simple_shapes.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <numeric>
#include <span>
#include <string>
#include <utility>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/coarse/assemble_mesh.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>

namespace hexfree::detail {
namespace {

using Index3 = std::array<GlobalIndex, 3>;

/// Makes a run of a box's cells, in the Morton order of their integer positions.
class BoxBuilder {
 public:
  BoxBuilder(int dim, const Point3& sizes, const Index3& cells, bool warped, IndexRange share)
      : sizes_(sizes), cells_(cells), warped_(warped), share_(share), trees_{dim, 1, share.begin} {}

  Trees build() && {
    const std::size_t count = share_.end - share_.begin;
    reserve_huge(trees_.vertices, count * trees_.vertices_per_tree());
    reserve_huge(trees_.nodes, count * trees_.numbers_per_tree());
    reserve_huge(trees_.face_labels, count * trees_.faces_per_tree());
    trees_.material_ids.resize(count);
    GlobalIndex width = 1;
    while (width < *std::max_element(cells_.begin(), cells_.end())) width *= 2;
    visit({}, width);
    return std::move(trees_);
  }

 private:
  void visit(const Index3& corner, GlobalIndex width) {
    GlobalIndex cells = 1;
    for (int d = 0; d < trees_.dim; ++d) cells *= std::clamp<GlobalIndex>(cells_[d] - corner[d], 0, width);
    if (cells == 0 || passed_ + cells <= share_.begin || passed_ >= share_.end) {
      passed_ += cells;
    } else if (width == 1) {
      add_cell(corner);
      ++passed_;
    } else {
      const GlobalIndex half = width / 2;
      for (int child = 0; child < trees_.vertices_per_tree(); ++child)
        visit({corner[0] + (child & 1) * half, corner[1] + (child >> 1 & 1) * half, corner[2] + (child >> 2) * half},
              half);
    }
  }

  void add_cell(const Index3& index) {
    constexpr Point3 warp{0.05, -0.04, 0.03};
    const int dim = trees_.dim;
    std::array<std::array<double, 2>, 3> x{};
    std::array<std::array<double, 2>, 3> sine{};  // Exactly 0 on the boundary.
    for (int d = 0; d < dim; ++d)
      for (int end = 0; end < 2; ++end) {
        const GlobalIndex i = index[d] + end;
        const bool inside = i != 0 && i != cells_[d];
        x[d][end] = static_cast<double>(i) / static_cast<double>(cells_[d]);
        if (warped_ && inside) sine[d][end] = std::sin(std::numbers::pi * x[d][end]);
        trees_.face_labels.push_back(inside ? interior_face : 2 * d + end);
      }
    for (int v = 0; v < 1 << dim; ++v) {
      GlobalIndex vertex = 0;
      double bump = 1;
      for (int d = dim - 1; d >= 0; --d) {
        vertex = vertex * (cells_[d] + 1) + index[d] + (v >> d & 1);
        bump *= sine[d][v >> d & 1];
      }
      trees_.vertices.push_back(vertex);
      for (int d = 0; d < dim; ++d) trees_.nodes.push_back(sizes_[d] * x[d][v >> d & 1] + warp[d] * bump);
    }
  }

  Point3 sizes_;
  Index3 cells_;
  bool warped_;
  IndexRange share_;
  Trees trees_;
  GlobalIndex passed_ = 0;
};

/// The shell over the surface of a cube, with lines of equal angle on each of its faces.
template <int dim>
class ShellBuilder {
 public:
  explicit ShellBuilder(int degree) : cells_{.geometry_degree = degree} {}

  CellList<dim> build() && {
    for (int face = 0; face < 2 * dim; ++face)
      for (int column = 0; column < power(divisions, dim - 1); ++column)
        for (int layer = 0; layer < layers; ++layer) add_cell(face, column, layer);
    return std::move(cells_);
  }

 private:
  static constexpr int divisions = dim == 2 ? 6 : 4;
  static constexpr int layers = dim == 2 ? 4 : 1;

  /// A node of a column of cells with `steps` nodes a cell: its place on the cube's surface, and then its height.
  static std::array<int, dim + 1> lattice_point(int face, int column, int layer, int steps, int node) {
    std::array<int, dim + 1> point{};
    point[face / 2] = face % 2 * divisions * steps;
    for (int k = 1; k < dim; ++k, column /= divisions, node /= steps + 1)
      point[(face / 2 + k) % dim] = column % divisions * steps + node % (steps + 1);
    point[dim] = layer * steps + node;
    return point;
  }

  void add_cell(int face, int column, int layer) {
    constexpr int corners = 1 << (dim - 1);
    std::array<TaggedFace<dim>, 2> ends{{{{}, 1}, {{}, 2}}};
    for (int v = 0; v < 2 * corners; ++v) {
      GlobalIndex vertex = 0;
      for (const int i : lattice_point(face, column, layer, 1, v)) vertex = vertex * (divisions + 1) + i;
      cells_.vertices.push_back(vertex);
      ends[v / corners].vertices[v % corners] = vertex;
    }
    if (layer == 0) cells_.faces.push_back(ends[0]);
    if (layer == layers - 1) cells_.faces.push_back(ends[1]);

    const int degree = cells_.geometry_degree;
    for (int node = 0; node < power(degree + 1, dim); ++node) {
      const auto point = lattice_point(face, column, layer, degree, node);
      Point3 x{};
      for (int d = 0; d < dim; ++d)
        x[d] = std::tan(std::numbers::pi / 4 * (2 * point[d] - divisions * degree) / (divisions * degree));
      const double scale = (0.5 + 0.5 * point[dim] / (layers * degree)) / std::hypot(x[0], x[1], x[2]);
      for (int d = 0; d < dim; ++d) cells_.nodes.push_back(scale * x[d]);
    }
  }

  CellList<dim> cells_;
};

template <int dim>
MeshPointer assemble_shell(const Communicator& comm, int degree) {
  return assemble_mesh(comm, comm.rank() == 0 ? ShellBuilder<dim>(degree).build() : CellList<dim>(), {});
}

MeshPointer assemble_box(const Communicator& comm, const char* function, int dim, const Point3& sizes,
                         const Index3& cells, bool warped) {
  const auto last = cells.begin() + dim;
  require_room_for_cells(comm, function, std::accumulate(cells.begin(), last, 1.0, std::multiplies()),
                         Trees{dim}.bytes_per_tree() + sizeof(Cell));
  const GlobalIndex total = std::accumulate(cells.begin(), last, GlobalIndex{1}, std::multiplies());
  Trees trees;
  comm.fail_together(function, [&] { trees = BoxBuilder(dim, sizes, cells, warped, even_range(comm, total)).build(); });
  MeshNames names;
  for (int face = 0; face < 2 * dim; ++face) names.label_ids.push_back({face + 1});
  return mesh_of_trees(comm, std::move(trees), std::move(names));
}

}  // namespace

MeshPointer make_cube(const Communicator& comm, int dim, GlobalIndex cells_per_side, bool warped) {
  const char* function = warped ? "warped_cube" : "cube";
  require_same_on_all_ranks(comm, function, {{"dim", dim}, {"cells_per_side", static_cast<double>(cells_per_side)}});
  if (cells_per_side < 1) throw Error(function, "cells_per_side is ", cells_per_side, ", but must be at least 1.");
  return assemble_box(comm, function, dim, {1, 1, 1}, {cells_per_side, cells_per_side, cells_per_side}, warped);
}

MeshPointer make_box(const Communicator& comm, std::span<const double> sizes, std::span<const GlobalIndex> cells) {
  const auto dim = static_cast<int>(sizes.size());
  require_same_on_all_ranks(comm, "box", {{"dim", dim}});
  Point3 all_sizes{};
  Index3 all_cells{};
  for (int d = 0; d < dim; ++d) {
    const std::string size_name = join("sizes[", d, "]");
    const std::string cells_name = join("cells[", d, "]");
    require_same_on_all_ranks(comm, "box", {{size_name, sizes[d]}, {cells_name, static_cast<double>(cells[d])}});
    if (!(sizes[d] > 0 && std::isfinite(sizes[d])))
      throw Error("box", size_name, " is ", sizes[d], ", but must be positive and finite.");
    if (cells[d] < 1) throw Error("box", cells_name, " is ", cells[d], ", but must be at least 1.");
    all_sizes[d] = sizes[d];
    all_cells[d] = cells[d];
  }
  return assemble_box(comm, "box", dim, all_sizes, all_cells, false);
}

MeshPointer make_shell(const Communicator& comm, int dim, int geometry_degree) {
  require_same_on_all_ranks(comm, "shell", {{"dim", dim}, {"geometry_degree", geometry_degree}});
  if (dim == 1) throw Error("shell", "dim is 1, but a shell has 2 or 3 dimensions.");
  require_geometry_degree("shell", geometry_degree);
  return dim == 2 ? assemble_shell<2>(comm, geometry_degree) : assemble_shell<3>(comm, geometry_degree);
}

}  // namespace hexfree::detail
