#include <hexfree/fem/multigrid/detail/levels/coarse_formulas.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace hexfree::detail {
namespace {

using Terms = std::map<GlobalIndex, double>;
using Rows = std::unordered_map<GlobalIndex, Terms>;

Rows rows_of(const std::vector<SparseEntry>& entries) {
  Rows rows;
  for (const SparseEntry& entry : entries) rows[entry.row][entry.column] += entry.value;
  return rows;
}

/// The first term of the greatest size. Sizes that differ by rounding count as equal, so that the ranks do not matter.
std::pair<GlobalIndex, double> largest_term(const Terms& terms) {
  std::pair<GlobalIndex, double> largest{-1, 0};
  for (const auto& [dof, weight] : terms)
    if (std::abs(weight) > largest.second * (1 + 1e-9)) largest = {dof, std::abs(weight)};
  return largest;
}

/// Gaussian elimination, one equation at a time. A formula names only DoFs that were free when it was made.
class Elimination {
 public:
  explicit Elimination(const std::vector<GlobalIndex>& dirichlet) : dirichlet_(dirichlet) {}

  bool is_free(GlobalIndex dof) const { return !order_.contains(dof) && !std::ranges::binary_search(dirichlet_, dof); }

  /// Solves the equation for `preferred` if that is sound, and drops it if it nearly follows from the earlier ones.
  void add(const Terms& equation, GlobalIndex preferred, double its_weight) {
    Terms terms = in_free_dofs(equation);
    const auto [largest, size] = largest_term(terms);
    // On a curved wall, neighbouring equations differ a little. A term that is this much smaller than that of the
    // dependent DoF comes from such a difference, and is no constraint of its own.
    const double least = 0.2 * its_weight;
    if (size < least) return;
    const GlobalIndex pivot = std::abs(terms[preferred]) >= least ? preferred : largest;
    AffineConstraint formula{pivot};
    for (const auto& [dof, weight] : terms)
      if (dof != pivot && std::abs(weight) > 1e-12 * size) formula.terms.emplace_back(dof, -weight / terms.at(pivot));
    order_[pivot] = formulas.size();
    formulas.push_back(std::move(formula));
  }

  std::vector<AffineConstraint> formulas;

 private:
  /// A formula leads only to later ones. So taking them in their order substitutes each once.
  Terms in_free_dofs(const Terms& equation) const {
    Terms free;
    std::map<std::size_t, double> pending;
    const auto take = [&](GlobalIndex dof, double weight) {
      if (const auto found = order_.find(dof); found != order_.end())
        pending[found->second] += weight;
      else if (is_free(dof))
        free[dof] += weight;
    };
    for (const auto& [dof, weight] : equation) take(dof, weight);
    while (!pending.empty()) {
      const auto next = pending.extract(pending.begin());
      for (const auto& [dof, weight] : formulas[next.key()].terms) take(dof, next.mapped() * weight);
    }
    return free;
  }

  const std::vector<GlobalIndex>& dirichlet_;
  std::unordered_map<GlobalIndex, std::size_t> order_;  // Of each dependent DoF's formula.
};

}  // namespace

std::vector<AffineConstraint> coarse_formulas(const std::vector<SparseEntry>& equations,
                                              const std::vector<SparseEntry>& prolongation,
                                              const std::vector<GlobalIndex>& dirichlet) {
  const Rows fine = rows_of(equations);
  Rows interpolation = rows_of(prolongation);
  // The fine DoFs that lie nearest to a coarse one come first, since theirs are the constraints to keep.
  std::vector<std::tuple<long, GlobalIndex, GlobalIndex>> queue;
  for (const auto& row : fine) {
    const auto [nearest, weight] = largest_term(interpolation[row.first]);
    if (nearest >= 0) queue.emplace_back(-std::lround(1e6 * weight), row.first, nearest);
  }
  std::ranges::sort(queue);

  Elimination elimination(dirichlet);
  for (const auto& [key, dependent, nearest] : queue) {
    if (!elimination.is_free(nearest)) continue;
    Terms equation;
    for (const auto& [dof, weight] : fine.at(dependent))
      for (const auto& [coarse, share] : interpolation[dof]) equation[coarse] += weight * share;
    elimination.add(equation, nearest, std::abs(interpolation[dependent][nearest]));
  }
  return std::move(elimination.formulas);
}

}  // namespace hexfree::detail
