#pragma once

#include <algorithm>
#include <utility>

#include <hexfree/fem/kernel/detail/system/field_in_team.hpp>
#include <hexfree/fem/kernel/detail/system/layout.hpp>
#include <hexfree/fem/kernel/functors.hpp>

namespace hexfree::detail {

/// The shapes of a system's kernel: that of its team, and that of each field within the team.
template <class Functor, int dim, class Rule, class Number, KernelForm form = native_form>
struct SystemShapes {
  using Layout = LayoutOf<Functor>;

  template <int field>
  using TraitsOfField =
      FieldTraits<Layout::template UsesOf<field>::components, Layout::template UsesOf<field>::evaluate,
                  Layout::template UsesOf<field>::integrate>;
  template <int field, class Company = Alone<>>
  using ShapeIn = CellShape<dim, Layout::template degree_of<field>, Rule, Number, TraitsOfField<field>, 1,
                            Threads::per_line, form, Company>;

  struct Sizes {
    int arrays = 0;
    int entries = 0;
    int differentiated = 0;  // Components with gradients.
  };

  /// Of the fields before this one.
  template <int... fields>
  static constexpr Sizes sizes_before(int field, std::integer_sequence<int, fields...>) {
    Sizes sum;
    const auto add = [&](int arrays, int components, int nodes, bool uses_gradients) {
      sum = {sum.arrays + arrays, sum.entries + components * nodes,
             sum.differentiated + (uses_gradients ? components : 0)};
    };
    ((fields < field ? add(ShapeIn<fields>::arrays, ShapeIn<fields>::components, ShapeIn<fields>::nodes_per_cell,
                           TraitsOfField<fields>::uses_gradients)
                     : void()),
     ...);
    return sum;
  }

  template <int field>
  struct CompanyOf {
    static constexpr Sizes all = sizes_before(Layout::count, typename Layout::Indices{});
    static constexpr bool is_system = true;
    static constexpr bool is_light = !is_tangent<Functor>;
    static constexpr int nodes = Layout::highest_degree + 1;
    static constexpr int arrays = all.arrays;
    static constexpr int entries = all.entries;
    static constexpr int load = std::max(2, all.differentiated);
    static constexpr int first_array = sizes_before(field, typename Layout::Indices{}).arrays;
    static constexpr int first_entry = sizes_before(field, typename Layout::Indices{}).entries;
  };

  using Team =
      CellShape<dim, Layout::highest_degree, Rule, Number, TraitsOf<Functor>, 1, Threads::per_line, form, CompanyOf<0>>;
  template <int field>
  using Field = ShapeIn<field, CompanyOf<field>>;
};

template <class Shapes, int field>
struct BasisOfField {
  explicit BasisOfField(const Quadrature& rule) : basis(BasisMatrices(Shape::degree, rule)) {}

  using Shape = typename Shapes::template Field<field>;
  typename CellTeam<Shape>::Tables basis;
};

/// The cell functor of a joined pointwise one. The fields take each step of the sum factorization together, so they
/// share its barrier.
template <class Shapes, class Functor, class Indices = typename Shapes::Layout::Indices>
class SystemOnCells;

template <class Shapes, class Functor, int... fields>
class SystemOnCells<Shapes, Functor, std::integer_sequence<int, fields...>> : BasisOfField<Shapes, fields>... {
 public:
  SystemOnCells(const Functor& functor, const Quadrature& rule)
      : BasisOfField<Shapes, fields>(rule)..., functor_(functor) {}

  template <class Cell, class Number>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Cell& cell, const Number* src, Number* dst) const {
    run(cell, src, dst, FieldInTeam(team_of<fields>(cell))...);
  }

 private:
  template <int field, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION auto team_of(const Cell& cell) const {
    using Shape = typename Shapes::template Field<field>;
    return cell.template for_field<Shape>(static_cast<const BasisOfField<Shapes, field>&>(*this).basis);
  }

  template <class Cell, class Number, class... Parts>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Cell& cell, const Number* src, Number* dst, Parts&&... parts) const {
    (parts.load_indices(), ...);
    (parts.load_values(src), ...);
    (parts.read(src), ...);
    cell.barrier();
    if ((int{parts.sweeps().template step_to_points<0>()} | ...) != 0) cell.barrier();
    if ((int{parts.sweeps().template step_to_points<1>()} | ...) != 0) cell.barrier();
    if ((int{parts.sweeps().template step_to_points<2>()} | ...) != 0) cell.barrier();
    PointLoop<Cell>(cell).run_joined(functor_, parts.team()...);
    cell.barrier();
    if ((int{parts.sweeps().template step_to_nodes<0>()} | ...) != 0) cell.barrier();
    if ((int{parts.sweeps().template step_to_nodes<1>()} | ...) != 0) cell.barrier();
    if ((int{parts.sweeps().template step_to_nodes<2>()} | ...) != 0) cell.barrier();
    (parts.write(dst), ...);
  }

  Functor functor_;
};

}  // namespace hexfree::detail
