#include <hexfree/linalg/algebraic_multigrid.hpp>

#include <cstdint>
#include <utility>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/linalg/detail/amg/gather.hpp>
#include <hexfree/linalg/detail/amg/hierarchy.hpp>
#include <hexfree/linalg/detail/amg/row_kernel.hpp>
#include <hexfree/linalg/detail/chebyshev_steps.hpp>
#include <hexfree/linalg/detail/first_rank.hpp>

namespace hexfree {
namespace detail {

template <class Number>
Buffer<Number> converted_diagonal(const Context& context, const Buffer<double>& diagonal) {
  const double* entry = diagonal.data();
  return tabulate<Number>(
      context, "hexfree::AlgebraicMultigrid::diagonal", diagonal.size(),
      KOKKOS_LAMBDA(std::int64_t i) { return static_cast<Number>(entry[i]); });
}

/// A level in the precision of the cycle, with its work vectors. It smooths by two Chebyshev steps.
template <class Number>
struct AlgebraicLevel {
  AlgebraicLevel(const Context& context, const AggregationLevel& level)
      : matrix(context, level.matrix),
        prolongation(context, level.prolongation),
        restriction(context, level.restriction),
        inverse_diagonal(converted_diagonal<Number>(context, level.inverse_diagonal)),
        smoothed(context, "hexfree::AlgebraicMultigrid::smoothed", matrix.rows()),
        spare(context, "hexfree::AlgebraicMultigrid::spare", matrix.rows()),
        coarse_b(context, "hexfree::AlgebraicMultigrid::coarse_b", restriction.rows()),
        coarse_x(context, "hexfree::AlgebraicMultigrid::coarse_x", restriction.rows()) {
    const auto steps = chebyshev_steps({.degree = 2, .smoothing_range = 8}, level.eigenvalue_bound);
    first_weight = static_cast<Number>(steps[0].weight);
    momentum = static_cast<Number>(steps[1].momentum);
    weight = static_cast<Number>(steps[1].weight);
  }

  /// Both steps in one launch: the first iterate is a multiple of b / D.
  void smooth_from_zero(const Context& context, const Number* b, Number* to) const {
    const Number* d = inverse_diagonal.data();
    matrix.run(context, "hexfree::AlgebraicMultigrid::smooth",
               {to, b, -weight * first_weight, b, (1 + momentum) * first_weight + weight, d, d});
  }

  void smooth(const Context& context, const Number* b, const Number* from, Number* to) const {
    const Number* d = inverse_diagonal.data();
    Number* middle = spare.data();
    matrix.run(context, "hexfree::AlgebraicMultigrid::smooth",
               {middle, from, -first_weight, b, first_weight, d, nullptr, from, 1});
    matrix.run(context, "hexfree::AlgebraicMultigrid::smooth",
               {to, middle, -weight, b, weight, d, nullptr, middle, 1 + momentum, from, -momentum});
  }

  void restrict_residual(const Context& context, const Number* b) const {
    matrix.run(context, "hexfree::AlgebraicMultigrid::residual",
               {.out = spare.data(), .x = smoothed.data(), .of_sum = -1, .b = b, .of_b = 1});
    restriction.run(context, "hexfree::AlgebraicMultigrid::restrict", {.out = coarse_b.data(), .x = spare.data()});
  }

  void add_correction(const Context& context) const {
    prolongation.run(context, "hexfree::AlgebraicMultigrid::prolongate",
                     {.out = smoothed.data(), .x = coarse_x.data(), .u = smoothed.data(), .of_u = 1});
  }

  std::size_t bytes() const {
    return matrix.bytes() + prolongation.bytes() + restriction.bytes() + inverse_diagonal.bytes() + smoothed.bytes() +
           spare.bytes() + coarse_b.bytes() + coarse_x.bytes();
  }

  LevelMatrix<Number> matrix, prolongation, restriction;
  Buffer<Number> inverse_diagonal, smoothed, spare, coarse_b, coarse_x;
  Number first_weight = 0, momentum = 0, weight = 0;
};

void check_multigrid_options(const SparseMatrix<double>& matrix, const AlgebraicMultigridOptions& options) {
  require_same_on_all_ranks(
      matrix.context().communicator(), "AlgebraicMultigrid",
      {{"components", options.components},
       {"singular", options.singular},
       {"the number of vectors in near_null_space", static_cast<double>(options.near_null_space.size())},
       {"cycles", options.cycles},
       {"dense_rows", options.dense_rows}});
  if (options.components < 1 || matrix.size() % options.components != 0)
    throw Error("AlgebraicMultigrid", "components is ", options.components, ", which does not divide the ",
                matrix.size(), " rows.");
  if (options.cycles < 1) throw Error("AlgebraicMultigrid", "cycles is ", options.cycles, ", but must be at least 1.");
  if (options.dense_rows < 0) throw Error("AlgebraicMultigrid", "dense_rows is ", options.dense_rows, ", below zero.");
  for (std::size_t k = 0; k < options.near_null_space.size(); ++k)
    check_ranges("AlgebraicMultigrid", join("near_null_space[", k, "]"), options.near_null_space[k].partitioner().get(),
                 "the matrix", matrix.partitioner().get());
}

/// The hierarchy on rank 0, and an empty one elsewhere. Collective.
AggregationHierarchy gathered_hierarchy(const SparseMatrix<double>& matrix, const AlgebraicMultigridOptions& options) {
  const Context& context = matrix.context();
  SparseRows<double> sum = gather_matrix(matrix);
  std::vector<Buffer<double>> near_null_space;
  near_null_space.reserve(options.near_null_space.size());
  for (const auto& mode : options.near_null_space) near_null_space.push_back(gather_vector(context, mode));

  AggregationHierarchy hierarchy;
  context.communicator().fail_together("AlgebraicMultigrid", [&] {
    if (context.rank() == 0) hierarchy = build_hierarchy(context, std::move(sum), near_null_space, options);
  });
  return hierarchy;
}

}  // namespace detail

template <Real Number>
struct AlgebraicMultigrid<Number>::State {
  State(const SparseMatrix<double>& matrix, const AlgebraicMultigridOptions& options)
      : context(matrix.context()),
        partitioner(matrix.partitioner()),
        first_rank("AlgebraicMultigrid", context, partitioner->owned_size()) {
    const detail::AggregationHierarchy hierarchy = detail::gathered_hierarchy(matrix, options);
    level_count = context.communicator().max(static_cast<int>(hierarchy.levels.size()) + 1);
    null_space.drops_modes = context.communicator().max(int{hierarchy.drops_modes}) > 0;
    cycles = level_count > 1 ? options.cycles : 1;
    context.communicator().fail_together("AlgebraicMultigrid", [&] {
      const detail::Region region("hexfree::AlgebraicMultigrid::store_levels");
      for (const detail::AggregationLevel& level : hierarchy.levels) levels.emplace_back(context, level);
      inverse = {context, hierarchy.inverse};
    });
  }

  void cycle(std::size_t depth, const Number* b, Number* x, bool from_zero) const {
    if (depth == levels.size()) return inverse.run(context, "hexfree::AlgebraicMultigrid::invert", {.out = x, .x = b});
    const auto& level = levels[depth];
    if (from_zero)
      level.smooth_from_zero(context, b, level.smoothed.data());
    else
      level.smooth(context, b, x, level.smoothed.data());
    level.restrict_residual(context, b);
    cycle(depth + 1, level.coarse_b.data(), level.coarse_x.data(), true);
    level.add_correction(context);
    level.smooth(context, b, level.smoothed.data(), x);
  }

  void solve(const Number* b, Number* x) const {
    for (int k = 0; k < cycles; ++k) cycle(0, b, x, k == 0);
  }

  Context context;
  std::shared_ptr<const Partitioner> partitioner;
  int level_count = 1;
  int cycles = 1;
  detail::NullSpaceFacts null_space;
  std::vector<detail::AlgebraicLevel<Number>> levels;
  detail::LevelMatrix<Number> inverse;
  detail::FirstRank<Number> first_rank;
};

template <Real Number>
AlgebraicMultigrid<Number>::AlgebraicMultigrid(const SparseMatrix<double>& matrix,
                                               const AlgebraicMultigridOptions& options) {
  const detail::Region region("hexfree::AlgebraicMultigrid::set_up");
  detail::check_multigrid_options(matrix, options);
  state_ = std::make_shared<const State>(matrix, options);
}

template <Real Number>
void AlgebraicMultigrid<Number>::apply(const Vector<Number>& b, Vector<Number>& x) const {
  const detail::Region region("hexfree::AlgebraicMultigrid::apply");
  const Partitioner* layout = state_->partitioner.get();
  detail::check_ranges("AlgebraicMultigrid::apply", "b", b.partitioner().get(), "the matrix", layout);
  detail::check_ranges("AlgebraicMultigrid::apply", "x", x.partitioner().get(), "the matrix", layout);
  detail::check_distinct("AlgebraicMultigrid::apply", "b and x", b, x);
  state_->first_rank.solve(b.data(), x.data(),
                           [&](const Number* whole_b, Number* whole_x) { state_->solve(whole_b, whole_x); });
}

template <Real Number>
const detail::NullSpaceFacts& AlgebraicMultigrid<Number>::internals() const {
  return state_->null_space;
}

template <Real Number>
int AlgebraicMultigrid<Number>::levels() const {
  return state_->level_count;
}

template <Real Number>
std::size_t AlgebraicMultigrid<Number>::memory_consumption() const {
  std::size_t bytes = state_->inverse.bytes() + state_->first_rank.bytes();
  for (const auto& level : state_->levels) bytes += level.bytes();
  return bytes;
}

template class AlgebraicMultigrid<float>;
template class AlgebraicMultigrid<double>;

}  // namespace hexfree
