#pragma once

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/kernel/detail/engine/device_rows.hpp>
#include <hexfree/fem/kernel/detail/schedule/cell_layout.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

/// The kernels of one pass over the cells.
template <Real Number>
class CellWork {
 public:
  virtual ~CellWork() = default;
  virtual void run(const ExecutionSpace& exec, const Launch<Number>& launch, const Number* src, Number* dst) const = 0;

  virtual bool has_boundary_terms() const { return false; }
  /// Adds them, after all cells. `plain` reads the Dirichlet DoFs too.
  virtual void add_boundary_terms(const Number* /*src*/, Number* /*dst*/, bool /*plain*/) const {}
};

enum class LoopMode {
  add,         // Adds to the free rows.
  apply,       // Overwrites them, and copies the constrained rows.
  apply_plain  // Reads the constrained entries as they are, overwrites the free rows and zeroes the others.
};

/// A function and its two vectors, for messages.
struct CallNames {
  const char* function;
  const char* src;
  const char* dst;
};

/// What a kernel was compiled for.
struct KernelSignature {
  int degree;
  Quadrature quadrature;
  int components;
  Flags needs;
};

/// The cells in one precision and with one rule, and the order of launches and messages in a pass over them.
template <Real Number>
class Engine {
 public:
  /// Shares `reusable` if it suits the options. Collective. Tests give `order` to plan for a GPU on a host backend.
  Engine(const CellSource& source, const MatrixFreeOptions& options, std::shared_ptr<const CellLayout> reusable = {},
         const OrderTuning* order = nullptr);

  const CellLayout& layout() const { return *layout_; }
  const std::shared_ptr<const CellLayout>& shared_layout() const { return layout_; }
  const Context& context() const { return layout_->context; }
  const LocalCells& cells() const { return *layout_->cells; }
  const LocalConstraints& constraints() const { return *layout_->constraints; }
  const std::shared_ptr<const Partitioner>& partitioner() const { return constraints().partitioner; }
  const MatrixFreeOptions& options() const { return options_; }
  const BasisMatrices& basis() const { return basis_; }
  /// The launches of one pass, in their order.
  const std::vector<std::pair<Phase, Launch<Number>>>& launches() const { return launches_; }
  std::size_t bytes() const;

  /// Throws an Error of `function`, on all ranks, unless the vector `name` has this layout.
  void check_vector(std::string_view function, std::string_view name, const Partitioner* given) const;
  /// The same for two vectors, which must not share their storage.
  void check_vectors(const CallNames& names, const Vector<Number>& src, const Vector<Number>& dst) const;
  /// Throws an Error of `function` unless such a kernel can run on these cells.
  void check_kernel(std::string_view function, const KernelSignature& kernel) const;

  /// The batch must start at a whole block.
  Launch<Number> launch(const CellBatch& batch) const;

  /// Collective.
  void run(const CallNames& names, const CellWork<Number>& work, const Vector<Number>& src, Vector<Number>& dst,
           LoopMode mode) const;

  /// Collective.
  void update_ghosts(const Vector<Number>& vector) const;
  /// Moves sums from dependent DoFs to those that they follow from, and from ghosts to owners. Collective.
  void compress(Vector<Number>& sums) const;
  /// Lets `fill` add this rank's sums to a vector of zeros, and adds the total to the free entries of b. Collective.
  void add_sums(std::string_view function, Vector<Number>& b, const std::function<void(Number*)>& fill) const;
  /// Sets the owned constrained entries of dst to those of src, or to `value` if src is null.
  void set_constrained(const Number* src, Number value, Number* dst) const;
  /// Sets each dependent DoF from its formula. Collective.
  void distribute(Vector<Number>& vector) const;

 private:
  void fill_geometry();
  void plan_launches();
  void run_phase(Phase phase, const CellWork<Number>& work, const Number* src, Number* dst, LoopMode mode) const;
  void run_with_dependents(const CellWork<Number>& work, const Vector<Number>& src, Vector<Number>& dst,
                           LoopMode mode) const;
  void start_sums(const Number* copied, Vector<Number>& dst, LoopMode mode) const;
  void finish_sums(const CellWork<Number>& work, const Number* src, Number* dst, LoopMode mode) const;
  int geometry_entries(GeometryKind kind) const;
  int coordinates_entry() const;

  MatrixFreeOptions options_;
  BasisMatrices basis_;
  std::shared_ptr<const CellLayout> layout_;
  Buffer<Number> geometry_;
  std::vector<std::size_t> geometry_starts_;  // [group]
  std::vector<std::pair<Phase, Launch<Number>>> launches_;
  Buffer<unsigned> team_counters_;  // Of all LaunchOrders.
  mutable GhostExchange<Number> exchange_;

  // For Scatter::two_pass.
  Buffer<Number> cell_results_;
  Buffer<MarkedIndex> result_indices_;
  DeviceRows<Number> sum_of_results_;

  // For affine constraints: the matrix C without its Dirichlet columns, and its transpose.
  DeviceRows<Number> to_dependents_;
  DeviceRows<Number> from_dependents_;
  mutable Vector<Number> resolved_src_;
  mutable Vector<Number> added_dst_;
};

/// The indices 0, 1, 2 and so on, each marked as a first write.
Buffer<MarkedIndex> own_entries(const Context& context, std::size_t count);

}  // namespace hexfree::detail
