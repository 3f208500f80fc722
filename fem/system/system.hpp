#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>
#include <hexfree/fem/system/detail/system_parts.hpp>
#include <hexfree/linalg/vector_block.hpp>

namespace hexfree {

/// @addtogroup systems
/// @{

/// One field of a System.
template <int dim>
struct SystemField {
  Space<dim> space;           ///< The field's space, which gives its degree and components.
  Constraints constraints{};  ///< The field's constraints, in the DoF indices of its own space.
};

/// One field of a System on an application's own cells. The first field's CellViews define the cells. The other fields
/// need only the degree, the components, the partitioner, the DoF indices and the fixed DoFs.
struct FieldViews {
  CellViews cells;            ///< The field's DoFs on the cells.
  Constraints constraints{};  ///< The field's constraints, in the indices of its own partitioner.
};

/// The counterpart of MatrixFree for several continuous fields on one mesh. The fields share a quadrature rule, by
/// default with one Gauss point more than the highest degree, and a functor couples them in one kernel.
///
/// One Vector holds all fields. On each rank the owned entries of field 0 come first, then those of field 1, and so on.
/// Copies share their data. Constructors are collective, and throw their errors on all ranks.
template <int dim, Real Number>
class System {
 public:
  /// Sets up fields whose spaces were made from the same Mesh. Collective.
  explicit System(const std::vector<SystemField<dim>>& fields, const MatrixFreeOptions& options = {}) {
    require_fields(fields.empty() ? nullptr : &fields.front().space.context(), fields.size());
    std::vector<detail::ConstrainedDofs> dofs;
    for (const SystemField<dim>& field : fields) {
      const std::shared_ptr<const detail::DofMap>& map = detail::internals(field.space);
      dofs.push_back({map, std::make_shared<detail::LocalConstraints>(*map, field.constraints)});
    }
    parts_ = std::make_shared<const Parts>(dofs, options);
    for (const SystemField<dim>& field : fields) add_field(field.space, field.constraints);
  }

  /// Sets up fields on an application's own cells, which each field lists in the same order. Collective.
  System(const Context& context, const std::vector<FieldViews>& fields, const MatrixFreeOptions& options = {}) {
    require_fields(&context, fields.size());
    std::vector<CellViews> views;
    std::vector<Constraints> constraints;
    for (const FieldViews& field : fields) {
      views.push_back(field.cells);
      constraints.push_back(field.constraints);
    }
    parts_ = std::make_shared<const Parts>(detail::fields_of_views(context, dim, views, constraints), options);
    detail::require_positive_cells(parts_->joined->restriction(), quadrature());
    for (const FieldViews& field : fields) add_field(std::nullopt, field.constraints);
  }

  /// Sets up the fields of `other` in the precision Number, with new options. The two systems share the data that they
  /// have in common. Collective.
  template <Real Other>
  System(const System<dim, Other>& other, const MatrixFreeOptions& options)
      : parts_(std::make_shared<const Parts>(*detail::internals(other), options)) {
    for (int f = 0; f < other.fields(); ++f) {
      const MatrixFree<dim, Other>& field = other.field(f);
      add_field(field.has_space() ? std::optional(field.space()) : std::nullopt, field.constraints());
    }
  }

  /// The number of fields.
  int fields() const { return parts_->size(); }
  /// The MatrixFree of one field, with the system's quadrature rule. Functions that take this MatrixFree also take that
  /// field's block() of a vector.
  const MatrixFree<dim, Number>& field(int number) const {
    parts_->check_field("System::field", number);
    return fields_[number];
  }
  /// One field's owned entries of x. The result shares their memory, and has no ghosts.
  /// Throws Error unless x has the system's layout.
  VectorBlock<Number> block(const Vector<Number>& x, int number) const {
    parts_->check_field("System::block", number);
    parts_->joined->check_vector("System::block", "x", x.partitioner().get());
    Vector<Number> view = parts_->block(x, number);
    return detail::Access::make<VectorBlock<Number>>(&view);
  }

  /// The ranks and the execution space instance.
  const Context& context() const { return parts_->joined->context(); }
  /// The options, with the size of the quadrature rule filled in.
  const MatrixFreeOptions& options() const { return parts_->joined->options(); }
  /// The quadrature rule in each direction.
  Quadrature quadrature() const { return options().quadrature; }
  /// The layout of the vectors that contain all fields.
  const std::shared_ptr<const Partitioner>& partitioner() const { return parts_->joined->partitioner(); }
  /// A vector of zeros for all fields, with the layout of partitioner(). Collective.
  Vector<Number> make_vector() const { return {context(), partitioner()}; }
  /// The bytes of device memory on this rank, without those of the spaces. Data that the fields share counts for each
  /// of them.
  std::size_t memory_consumption() const {
    std::size_t bytes = parts_->joined->bytes();
    for (const auto& engine : parts_->fields) bytes += engine->bytes();
    return bytes;
  }

  /// Sets the owned entries of the constrained DoFs of all fields in x to `value`.
  void set_constrained_values(Number value, Vector<Number>& x) const {
    parts_->joined->check_vector("System::set_constrained_values", "x", x.partitioner().get());
    parts_->joined->set_constrained(nullptr, value, x.data());
  }
  /// Computes each entry of x that has an affine constraint from the others. Call it after a solve. Collective.
  void distribute_constraints(Vector<Number>& x) const {
    parts_->joined->check_vector("System::distribute_constraints", "x", x.partitioner().get());
    parts_->joined->distribute(x);
  }

 private:
  friend struct detail::Access;
  using Parts = detail::SystemParts<Number>;

  static void require_fields(const Context* context, std::size_t count) {
    if (context != nullptr)
      detail::require_same_on_all_ranks(context->communicator(), "System", {{"the number of fields", count}});
    if (count == 0) throw Error("System", "there is no field.");
  }

  void add_field(const std::optional<Space<dim>>& space, const Constraints& constraints) {
    fields_.push_back(
        detail::Access::make<MatrixFree<dim, Number>>(space, constraints, parts_->fields[fields_.size()]));
  }

  const std::shared_ptr<const Parts>& internals() const { return parts_; }

  std::shared_ptr<const Parts> parts_;
  std::vector<MatrixFree<dim, Number>> fields_;
};

/// @}

namespace detail {

/// The joined field of a system, for the code that takes it as a single one.
template <int dim, Real Number>
MatrixFree<dim, Number> as_one_field(const System<dim, Number>& system) {
  return Access::make<MatrixFree<dim, Number>>(std::optional<Space<dim>>(), Constraints{}, internals(system)->joined);
}

template <int dim, Real Number>
const MatrixFree<dim, Number>& as_one_field(const MatrixFree<dim, Number>& matrix_free) {
  return matrix_free;
}

}  // namespace detail
}  // namespace hexfree
