#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/cell_views.hpp>
#include <hexfree/fem/kernel/detail/engine/kernel_work.hpp>
#include <hexfree/fem/kernel/functors.hpp>
#include <hexfree/fem/kernel/point_data.hpp>
#include <hexfree/fem/space/space.hpp>

namespace hexfree {

/// @addtogroup operators
/// @{

/// All that a loop over the cells needs, on the device: DoF indices, geometry, colors and constraints.
///
/// Copies, and operators made from a MatrixFree, share its data and one ghost exchange, so they must not be used at the
/// same time. Constructors are collective, and throw their errors on all ranks.
template <int dim, Real Number>
class MatrixFree {
 public:
  /// Makes an empty object, to be filled by reinit() or by assignment.
  MatrixFree() = default;

  /// Sets up the cells of a space, with these constraints. Collective.
  explicit MatrixFree(const Space<dim>& space, const Constraints& constraints = {},
                      const MatrixFreeOptions& options = {})
      : space_(space), constraints_(constraints) {
    const std::shared_ptr<const detail::DofMap>& dofs = detail::internals(space);
    engine_ = std::make_shared<Engine>(
        detail::ConstrainedDofs{dofs, std::make_shared<detail::LocalConstraints>(*dofs, constraints)}, options);
  }

  /// Sets up an application's own cells. Collective. Throws an Error that names the cell and the entry if an index is
  /// out of range.
  MatrixFree(const Context& context, const CellViews& cells, const Constraints& constraints = {},
             const MatrixFreeOptions& options = {})
      : constraints_(constraints),
        engine_(std::make_shared<Engine>(detail::field_of_views(context, dim, cells, constraints), options)) {
    detail::require_positive_cells(engine_->restriction(), quadrature());
  }

  /// Sets up the cells and constraints of `other` in the precision Number, with new options. The two objects share the
  /// data that they have in common. Collective.
  template <Real Other>
  MatrixFree(const MatrixFree<dim, Other>& other, const MatrixFreeOptions& options)
      : space_(other.has_space() ? std::optional(other.space()) : std::nullopt),
        constraints_(other.constraints()),
        engine_(std::make_shared<Engine>(detail::internals(other)->restriction().field(), options,
                                         detail::internals(other)->shared_restriction())) {}

  /// Replaces the data by that of this space. Collective. If it throws, the old data stays.
  void reinit(const Space<dim>& space, const Constraints& constraints = {}, const MatrixFreeOptions& options = {}) {
    *this = MatrixFree(space, constraints, options);
  }
  /// Makes this object empty. Operators that were made from it keep working.
  void release() { *this = MatrixFree(); }

  /// The ranks and the execution space instance.
  const Context& context() const { return internals()->context(); }
  /// The polynomial degree of the element.
  int degree() const { return internals()->element().degree; }
  /// The number of values at each node.
  int components() const { return internals()->element().components; }
  /// The options, with the size of the quadrature rule filled in.
  const MatrixFreeOptions& options() const { return internals()->options(); }
  /// The quadrature rule in each direction.
  Quadrature quadrature() const { return options().quadrature; }
  /// The number of cells on this rank.
  LocalIndex local_cells() const { return internals()->cells().size; }
  /// The number of quadrature points in a cell.
  int points_per_cell() const { return detail::power(quadrature().size, dim); }
  /// The constraints that were passed to the constructor.
  const Constraints& constraints() const { return constraints_; }
  /// Whether this object was made from a Space, and not from CellViews.
  bool has_space() const { return space_.has_value(); }
  /// The Space that this object was made from. Throws Error unless has_space().
  const Space<dim>& space() const {
    if (!space_) throw Error("MatrixFree::space", "this MatrixFree was not made from a Space.");
    return *space_;
  }
  /// The layout of the vectors: that of the Space or the CellViews, with more ghosts if affine constraints need them.
  const std::shared_ptr<const Partitioner>& partitioner() const { return internals()->partitioner(); }
  /// A vector of zeros with the layout of partitioner(). Collective.
  Vector<Number> make_vector() const { return {context(), partitioner()}; }
  /// The bytes of device memory on this rank, without those of the Space.
  std::size_t memory_consumption() const { return engine_ ? engine_->bytes() : 0; }

  /// The number of colors on this rank. Cells of one color share no DoF, except with Scatter::atomic, which has one
  /// color.
  int colors() const { return internals()->schedule().colors; }
  /// The local indices of this rank's cells of one color. Throws Error unless 0 <= color < colors().
  std::vector<LocalIndex> cells_of_color(int color) const {
    if (color < 0 || color >= colors())
      throw Error("MatrixFree::cells_of_color", "color is ", color, ", but this rank has ", colors(), " colors.");
    const detail::CellSchedule& schedule = internals()->schedule();
    std::vector<LocalIndex> cells;
    for (const detail::CellGroup& group : schedule.groups) {
      if (group.color != color) continue;
      const std::vector<LocalIndex> some = detail::host_copy("MatrixFree::cells_of_color", context(),
                                                             schedule.cell_ids.data() + group.first, group.size);
      cells.insert(cells.end(), some.begin(), some.end());
    }
    return cells;
  }

  /// Calls a CellFunctor on every cell, and adds the results to the free entries of dst. The ghosts of src and dst are
  /// exchanged while interior cells are computed. Collective. Throws Error unless `element_degree` and the quadrature
  /// rule `Rule` are those of this MatrixFree.
  template <int element_degree, class Rule = Gauss<element_degree + 1>, Threads threads = Threads::automatic,
            class Functor>
  void cell_loop(const Functor& functor, const Vector<Number>& src, Vector<Number>& dst) const {
    if constexpr (detail::check_cell_functor<Functor, dim, Number>()) {
      using Shape = detail::ShapeOf<Functor, dim, element_degree, Rule, Number, threads>;
      const detail::KernelWork<Shape, Functor> work(
          "MatrixFree::cell_loop", *internals(),
          detail::bound_to(internals()->kernel_points("MatrixFree::cell_loop", false), functor));
      engine_->run({"MatrixFree::cell_loop", "src", "dst"}, work, src, dst, detail::LoopMode::add);
    }
  }

  /// Copies the owned entries of the constrained DoFs from src to dst. The other entries of dst keep their values.
  void copy_constrained_values(const Vector<Number>& src, Vector<Number>& dst) const {
    internals()->check_vector("MatrixFree::copy_constrained_values", "src", src.partitioner().get());
    engine_->check_vector("MatrixFree::copy_constrained_values", "dst", dst.partitioner().get());
    engine_->set_constrained(src.data(), 0, dst.data());
  }
  /// Sets the owned entries of the constrained DoFs in dst to `value`.
  void set_constrained_values(Number value, Vector<Number>& dst) const {
    internals()->check_vector("MatrixFree::set_constrained_values", "dst", dst.partitioner().get());
    engine_->set_constrained(nullptr, value, dst.data());
  }
  /// Computes each entry of x that has an affine constraint from the others. Call it after a solve. Collective.
  void distribute_constraints(Vector<Number>& x) const {
    internals()->check_vector("MatrixFree::distribute_constraints", "x", x.partitioner().get());
    engine_->distribute(x);
  }

 private:
  friend struct detail::Access;
  using Engine = detail::Engine<Number>;

  /// A level of a multigrid.
  MatrixFree(const std::optional<Space<dim>>& space, Constraints constraints, std::shared_ptr<const Engine> engine)
      : space_(space), constraints_(std::move(constraints)), engine_(std::move(engine)) {}

  /// Throws Error if it holds nothing.
  const std::shared_ptr<const Engine>& internals() const {
    if (!engine_) throw Error("MatrixFree", "this MatrixFree holds nothing. Call reinit first.");
    return engine_;
  }

  std::optional<Space<dim>> space_;
  Constraints constraints_;
  std::shared_ptr<const Engine> engine_;
};

/// @}

}  // namespace hexfree
