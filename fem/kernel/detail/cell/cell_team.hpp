#pragma once

#include <hexfree/fem/kernel/detail/cell/basis.hpp>
#include <hexfree/fem/kernel/detail/cell/cell_shape.hpp>
#include <hexfree/fem/kernel/detail/cell/line_geometry.hpp>
#include <hexfree/fem/kernel/detail/cell/team_assignment.hpp>

namespace hexfree::detail {

/// A line of a cell in the last direction.
struct Column {
  int slot;
  int index;      // Among the cell's columns.
  int across[2];  // Its indices in the other directions.
  int offset;     // Of its first entry in a scratch array.
};

/// The cells that one team, or one thread, works on. A cell functor gets it, and hands it to FEEvaluation.
/// Work is written as loops over lines. A GPU team gives each line a thread; anything else runs the loop.
template <class CellShape, class Member = TeamMember>
class CellTeam {
 public:
  using Shape = CellShape;
  using Number = typename Shape::Number;
  using Value = typename Shape::Value;
  using Scratch = typename Shape::Scratch;
  using Assignment = TeamAssignment<Shape, Member>;
  using Tables = Basis<Number, Shape::nodes, Shape::points>;
  static constexpr int dim = Shape::dim;

  KOKKOS_FORCEINLINE_FUNCTION CellTeam(const Member& member, const Launch<Number>& launch, const Tables& basis,
                                       Scratch scratch, Assignment& assignment)
      : member_(member), launch_(launch), basis_(basis), scratch_(scratch), assignment_(assignment) {
    if constexpr (Shape::shares_vertices && Shape::per_cell)
      if (launch.geometry_kind == GeometryKind::multilinear) early_corners_ = load_corners(0);
  }

  KOKKOS_FORCEINLINE_FUNCTION const Launch<Number>& launch() const { return launch_; }
  KOKKOS_FORCEINLINE_FUNCTION const Tables& basis() const { return basis_; }
  KOKKOS_FORCEINLINE_FUNCTION Scratch scratch() const { return scratch_; }
  KOKKOS_FORCEINLINE_FUNCTION Assignment& assignment() const { return assignment_; }

  /// The same cells and threads, with the scratch and the indices of one field of a system.
  template <class FieldShape>
  KOKKOS_FORCEINLINE_FUNCTION CellTeam<FieldShape, Member> for_field(
      const typename CellTeam<FieldShape, Member>::Tables& basis) const {
    constexpr int size = FieldShape::components * FieldShape::arrays_per_component * Shape::array_size;
    return {member_, launch_, basis, scratch_part(scratch_, FieldShape::Company::first_array * Shape::array_size, size),
            assignment_};
  }

  /// The place in the launch of a slot's first lane.
  KOKKOS_FORCEINLINE_FUNCTION int cell(int slot) const {
    return assignment_.first_cell() + (Shape::per_cell ? member_.rank() : slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_filled(int slot) const { return Shape::slots == 1 || assignment_.has_cell(slot); }

  /// The same for all threads of a team, so barriers may stand in a branch on it.
  KOKKOS_FORCEINLINE_FUNCTION bool is_irregular() const { return assignment_.is_irregular(); }

  /// The index of a node lies Shape::block * (component * nodes_per_cell + node) further on, and its lanes after it.
  KOKKOS_FORCEINLINE_FUNCTION const MarkedIndex* indices(const MarkedIndex* array, int slot) const {
    return array + interleaved_start(cell(slot), Shape::entries_per_cell, Shape::block) +
           Shape::Company::first_entry * Shape::block;
  }

  /// Calls work(column, its Line of geometry) for each column of points. position(column) says where a column lies.
  template <class Line, class Position, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column_of_points(const Position& position, const Work& work) const {
    if constexpr (Line::kind == GeometryKind::multilinear && Shape::shares_vertices && Shape::per_cell) {
      const Corners coefficients = coefficients_of(early_corners_);
      for_each_column<Shape::points>([&](const Column& column) { work(column, Line(coefficients, position(column))); });
    } else {
      for_each_column<Shape::points>([&](const Column& column) { work(column, line<Line>(column, position(column))); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (Shape::cooperative) member_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Number* dst, MarkedIndex index, Number value) const {
    launch_.write(member_, dst, index, value);
  }

  template <int count, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Work& work) const {
    if constexpr (Shape::cooperative) {
      static_assert(count <= Shape::team_size);
      const auto item = static_cast<unsigned>(member_.rank());
      if (count == Shape::team_size || item < count) work(item);
    } else {
      HEXFREE_UNROLL_IF(Shape::unrolled)
      for (unsigned item = 0; item < count; ++item) work(item);
    }
  }

  /// Calls work(Column) for the columns of all filled slots, `extent` of them in each other direction.
  template <int extent, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column(const Work& work) const {
    constexpr unsigned per_slot = dim == 1 ? 1 : dim == 2 ? extent : extent * extent;
    for_each<Shape::slots * per_slot>([&](unsigned item) {
      const int slot = Shape::slots == 1 ? 0 : Shape::interleaved ? item % Shape::slots : item / per_slot;
      const unsigned index = Shape::interleaved ? item / Shape::slots : item - slot * per_slot;
      const int b = dim == 3 ? index / extent : 0;
      const int a = index - b * extent;
      const int in_slab = extent == Shape::width ? index : a + b * Shape::width;
      if (is_filled(slot))
        work(Column{slot, static_cast<int>(index), {a, b}, slot * Shape::slot_stride + in_slab * Shape::step_in_slab});
    });
  }

  /// Calls work(offset) for all lines along `direction`. Earlier directions have `extent` entries, and later ones
  /// have one for each point.
  template <int direction, int extent, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_line(const Work& work) const {
    if constexpr (direction == dim - 1) {
      for_each_column<extent>([&](const Column& column) { work(column.offset); });
    } else if constexpr (Shape::interleaved) {
      constexpr unsigned per_slab = dim == 2 ? 1 : direction == 1 ? extent : Shape::points;
      constexpr int step = Shape::template stride<1 - direction>;
      for_each<Shape::slots * per_slab * Shape::points>([&](unsigned item) {
        const unsigned line = item / Shape::slots;
        work(item % Shape::slots + line % per_slab * step + line / per_slab * Shape::template stride<dim - 1>);
      });
    } else if constexpr (direction == 0 && dim == 3 && Shape::points == Shape::width && Shape::width % 2 == 1) {
      // The lines fill the array, and their odd length meets no bank conflict.
      for_each<Shape::slots * Shape::lines>([&](unsigned item) { work(item * Shape::width); });
    } else {
      constexpr unsigned slabs = Shape::slots * Shape::points;
      constexpr int per_slab = dim == 2 ? 1 : direction == 1 ? extent : Shape::points;
      constexpr int step = direction == 1 ? 1 : Shape::width;
      for_each<slabs * per_slab>([&](unsigned item) { work(item % slabs * Shape::slab + item / slabs * step); });
    }
  }

  /// Calls work(offset, component) for each plane of points across the last direction, in interleaved scratch. That
  /// takes only some of the threads. Teams differ in which, since a GPU gives each of a team's warps to another
  /// arithmetic unit.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_plane(const Work& work) const {
    constexpr unsigned planes = Shape::slots * Shape::points;
    constexpr unsigned at_once = planes * Shape::components <= Shape::team_size ? Shape::components : 1;
    constexpr unsigned choices = (Shape::team_size - planes * at_once) / warp_size + 1;
    const unsigned item = member_.rank() - member_.team() % choices * warp_size;
    if (item >= planes * at_once) return;
    const unsigned plane = at_once > 1 ? item % planes : item;
    const int offset = plane % Shape::slots + plane / Shape::slots * Shape::template stride<dim - 1>;
    HEXFREE_UNROLL_IF(false)
    for (int c = at_once > 1 ? item / planes : 0, step = 0; step < Shape::components; step += at_once)
      work(offset, c + step);
  }

  template <int direction, int n>
  KOKKOS_FORCEINLINE_FUNCTION static Tensor<Value, n> load(Scratch start) {
    Tensor<Value, n> line;
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) line[i] = start[i * Shape::template stride<direction>];
    return line;
  }

  template <int direction, int n>
  KOKKOS_FORCEINLINE_FUNCTION static void store(Scratch start, const Tensor<Value, n>& line) {
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) start[i * Shape::template stride<direction>] = line[i];
  }

 private:
  using Corners = CornerEntries<Value, dim>;
  static constexpr unsigned warp_size = 32;

  template <GeometryKind kind>
  KOKKOS_FORCEINLINE_FUNCTION CellEntries<Value> entries(int slot) const {
    const Number* first = launch_.geometry + interleaved_start(cell(slot), launch_.geometry_entries, Shape::block);
    return {reinterpret_cast<const Value*>(first), Shape::block / Shape::lanes,
            kind != GeometryKind::stored && Shape::block == 1};
  }

  template <class Line>
  KOKKOS_FORCEINLINE_FUNCTION auto line(const Column& column, const LinePosition<Number>& position) const {
    if constexpr (Line::kind == GeometryKind::multilinear && Shape::shares_vertices) {
      return Line(coefficients_of(load_corners(column.slot)), position);
    } else if constexpr (Line::kind == GeometryKind::quadratic && Shape::shares_geometry) {
      const bool is_part = launch_.coarse_maps != nullptr;
      const CellEntries<Value> own = entries<Line::kind>(column.slot);
      CellEntries<Value> whole = own;
      if (is_part)
        whole.first = launch_.coarse_maps + interleaved_start(launch_.coarse_cells[cell(column.slot)],
                                                              compact_geometry_entries(Line::kind, dim), Shape::block);
      // A thread has no room for 81 coefficients beside its cell. A zero that the compiler cannot see makes each column
      // read them from the cache again.
      if constexpr (Shape::per_cell) whole.first += column.index * (launch_.coordinates_entry >> 31);
      return PartOfCell<Line, Number, dim>(whole, position,
                                           is_part ? own.template vector<dim + 1>(0) : whole_cell<Number, dim>());
    } else {
      return Line(entries<Line::kind>(column.slot), position);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Corners coefficients_of(Corners corners) const {
    if (launch_.vertex_positions != nullptr) corners.turn_into_coefficients();
    return corners;
  }

  /// The positions of a multilinear cell's vertices where cells share them, and else its coefficients.
  KOKKOS_FORCEINLINE_FUNCTION Corners load_corners(int slot) const {
    constexpr int vertices = 1 << dim;
    if (launch_.vertex_positions == nullptr)
      return {entries<GeometryKind::multilinear>(slot).template vector<vertices * dim>(0)};
    const MarkedIndex* index = indices(launch_.vertex_indices, slot);
    Corners corners;
    HEXFREE_UNROLL
    for (int c = 0; c < dim; ++c) {
      const Number* positions = launch_.vertex_positions + std::size_t(launch_.vertex_stride) * c;
      const int first = Shape::components == dim ? c * vertices : 0;
      HEXFREE_UNROLL
      for (int v = 0; v < vertices; ++v)
        corners.entries[v * dim + c] = positions[opaque(index[(first + v) * Shape::block] & index_bits)];
    }
    return corners;
  }

  const Member& member_;
  const Launch<Number>& launch_;
  const Tables& basis_;
  Scratch scratch_;
  Assignment& assignment_;
  Corners early_corners_;  // A thread with a whole cell asks for them first, so that they arrive with the DoFs.
};

/// One field's arrays in scratch.
template <class Shape>
struct FieldScratch {
  typename Shape::Scratch first;

  KOKKOS_FORCEINLINE_FUNCTION auto values(int component) const { return array(component, 0); }
  KOKKOS_FORCEINLINE_FUNCTION auto derivatives(int component, int direction) const {
    return array(component, 1 + direction);
  }
  /// In place of those, with Shape::pointwise_derivatives.
  KOKKOS_FORCEINLINE_FUNCTION auto sums(int component) const { return array(component, 1); }

  KOKKOS_FORCEINLINE_FUNCTION auto array(int component, int number) const {
    return scratch_part(first, (component * Shape::arrays_per_component + number) * Shape::array_size,
                        Shape::array_size);
  }
};

}  // namespace hexfree::detail
