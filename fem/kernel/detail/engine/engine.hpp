#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/kernel/detail/data/finest_point_arrays.hpp>
#include <hexfree/fem/kernel/detail/data/point_binding.hpp>
#include <hexfree/fem/kernel/detail/engine/cell_geometry.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

class DirichletNodes;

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
  std::vector<int> field_degrees{};  // Those of a system, and else none.
  std::vector<int> field_components{};
};

/// The cells in one precision and with one rule, and the order of launches and messages in a pass over them.
template <Real Number>
class Engine {
 public:
  /// Shares what it can with `reusable`. Tests give `tuning` to plan for a GPU on a host backend. Collective.
  Engine(const ConstrainedDofs& field, const MatrixFreeOptions& options,
         const std::shared_ptr<const Restriction>& reusable = {}, const OrderTuning* tuning = nullptr);

  const Restriction& restriction() const { return *restriction_; }
  const std::shared_ptr<const Restriction>& shared_restriction() const { return restriction_; }
  const CellSchedule& schedule() const { return *restriction_->schedule; }
  const DofMap& dofs() const { return *restriction_->dofs; }
  const Element& element() const { return dofs().element; }
  const CellSet& cells() const { return *dofs().cells; }
  const Context& context() const { return cells().context; }
  const LocalConstraints& constraints() const { return *restriction_->constraints; }
  const std::shared_ptr<const Partitioner>& partitioner() const { return constraints().partitioner; }
  const MatrixFreeOptions& options() const { return options_; }
  const BasisMatrices& basis() const { return basis_; }
  /// The points of its cell kernels, for an Error of `function`.
  KernelPoints kernel_points(std::string_view function, bool collective = true) const {
    return {function, restriction_->schedule, options_.quadrature, std::is_same_v<Number, float>, collective};
  }
  /// The launches of one pass, in their order.
  const std::vector<std::pair<Phase, Launch<Number>>>& launches() const { return launches_; }
  /// Of the arrays that a pass uses.
  std::size_t apply_bytes() const;
  /// Also of those that only set-up needs.
  std::size_t bytes() const;

  /// Throws an Error of `function`, on all ranks, unless the vector `name` has this layout.
  void check_vector(std::string_view function, std::string_view name, const Partitioner* given) const;
  /// The same for two vectors, which must not share their storage.
  void check_vectors(const CallNames& names, const Vector<Number>& src, const Vector<Number>& dst) const;
  /// Whether a kernel that was compiled for this rule can run.
  bool takes_rule(const Quadrature& rule) const {
    return rule == options_.quadrature || (takes_gauss_kernels && rule == gauss(options_.quadrature.size));
  }
  /// Throws an Error of `function` unless such a kernel can run on these cells.
  void check_kernel(std::string_view function, const KernelSignature& kernel) const;
  /// Throws an Error of `function`, on all ranks, if a cell's Jacobian has no inverse at a point of the rule.
  void require_invertible_maps(std::string_view function) const;

  /// The batch must start at a whole block.
  Launch<Number> launch(const CellBatch& batch) const;

  /// Collective.
  void run(const CallNames& names, const CellWork<Number>& work, const Vector<Number>& src, Vector<Number>& dst,
           LoopMode mode) const;

  /// Lets it take the block views of a System, which have this layout and no room for ghosts. Collective.
  void accept_blocks(const std::shared_ptr<const Partitioner>& layout);
  /// Calls work(src, dst) with vectors that have ghosts. A block view goes through a copy, which holds its values
  /// beforehand only if work `reads_dst`.
  void with_ghosts(const Vector<Number>& src, Vector<Number>& dst, bool reads_dst,
                   const std::function<void(const Vector<Number>&, Vector<Number>&)>& work) const;
  bool lacks_ghosts(const Vector<Number>& vector) const {
    return vector.partitioner() == block_layout_ && block_layout_ != partitioner();
  }
  /// Returns the vector, or for a block view a copy that holds until the next call. Collective.
  const Vector<Number>& update_ghosts(const Vector<Number>& vector) const;
  /// Moves sums from dependent DoFs to those that they follow from, and from ghosts to owners. Collective.
  void compress(Vector<Number>& sums) const;
  /// Lets `fill` add this rank's sums to a vector of zeros, and adds the total to the free entries of b. Collective.
  void add_sums(std::string_view function, Vector<Number>& b, const std::function<void(Number*)>& fill) const;
  /// Sets the owned constrained entries of dst to those of src, or to `value` if src is null.
  void set_constrained(const Number* src, Number value, Number* dst) const;
  /// Sets each dependent DoF from its formula. Collective.
  void distribute(Vector<Number>& vector) const;
  /// Made at the first call, which is collective.
  const DirichletNodes& dirichlet_nodes(std::string_view function) const;

  /// A Gauss kernel gets its points and matrices at run time, so it serves for any rule of that size. The levels of a
  /// multigrid use that to follow a Gauss-Lobatto rule without a kernel of their own.
  bool takes_gauss_kernels = false;
  FinestPointArrays finest_points;
  /// While a reaction collects its loads, the layout of their vector. This engine refuses it, since it would leave out
  /// the Dirichlet rows.
  mutable const Partitioner* layout_of_loads = nullptr;

 private:
  void plan_launches(const OrderTuning& tuning);
  void run_phase(Phase phase, const CellWork<Number>& work, const Number* src, Number* dst, LoopMode mode) const;
  void run_with_dependents(const CellWork<Number>& work, const Vector<Number>& src, Vector<Number>& dst,
                           LoopMode mode) const;
  void start_sums(const Number* copied, Vector<Number>& dst, LoopMode mode) const;
  void finish_sums(const CellWork<Number>& work, const Number* src, Number* dst, LoopMode mode) const;

  MatrixFreeOptions options_;
  BasisMatrices basis_;
  std::shared_ptr<const Restriction> restriction_;
  CellGeometry<Number> geometry_;
  std::vector<std::pair<Phase, Launch<Number>>> launches_;
  Buffer<unsigned> team_counters_;  // Of all LaunchOrders.
  mutable GhostExchange<Number> exchange_;
  std::string singular_map_;  // Says where a Jacobian of any rank has no inverse. Mostly empty.

  mutable std::shared_ptr<const DirichletNodes> dirichlet_nodes_;

  // For Scatter::two_pass.
  Buffer<Number> cell_results_;
  Buffer<MarkedIndex> result_indices_;
  SparseRows<Number> sum_of_results_;

  // For affine constraints: the matrix C without its Dirichlet columns, and its transpose.
  SparseRows<Number> to_dependents_;
  SparseRows<Number> from_dependents_;
  mutable Vector<Number> resolved_src_;
  mutable Vector<Number> added_dst_;

  // For the block views of a System.
  std::shared_ptr<const Partitioner> block_layout_;
  mutable Vector<Number> staged_src_;
  mutable Vector<Number> staged_dst_;
};

/// The indices 0, 1, 2 and so on, each marked as a first write.
Buffer<MarkedIndex> own_entries(const Context& context, std::size_t count);

}  // namespace hexfree::detail
