#include <hexfree/fem/multigrid/detail/smoothers/long_constraints.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <hexfree/comm/detail/records.hpp>
#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* long_label = "hexfree::Multigrid::long_constraints";

/// Each costs two vectors, and a global sum in each step.
constexpr std::size_t most_long_constraints = 12;

/// The eigenvalue is about (w . w) / max(1, largest w_i^2) times the others, since the diagonal has the squares too.
struct Excess {
  RowPointers<double> formulas;

  KOKKOS_FUNCTION double operator()(std::int64_t row) const {
    double sum = 0;
    double largest = 1;
    for (LocalIndex k = formulas.starts[row]; k < formulas.starts[row + 1]; ++k) {
      sum += formulas.weight(k) * formulas.weight(k);
      largest = fmax(largest, formulas.weight(k) * formulas.weight(k));
    }
    return sum / largest;
  }
};

struct LongConstraint {
  double excess;
  GlobalIndex dependent;
};

std::vector<LongConstraint> owned_long_constraints(const Context& context, const LocalConstraints& constraints) {
  constexpr double least_excess = 8;
  const Excess excess{constraints.formulas.pointers()};
  const LocalIndex owned = constraints.partitioner->owned_size();
  const auto is_long = KOKKOS_LAMBDA(std::int64_t row) {
    return excess.formulas.targets[row] < owned && excess(row) > least_excess;
  };
  const Buffer<LocalIndex> rows = select(context, long_label, constraints.formulas.size(), is_long);
  const LocalIndex* row = rows.data();
  const GlobalIndex first = constraints.partitioner->owned_range().begin;
  const auto describe = KOKKOS_LAMBDA(std::int64_t k) {
    return LongConstraint{excess(row[k]), first + excess.formulas.targets[row[k]]};
  };
  return to_host(context, tabulate<LongConstraint>(context, long_label, rows.size(), describe));
}

/// The weights of one dependent DoF, on the free DoFs.
template <class Number>
Vector<Number> weights_of(const Engine<Number>& engine, GlobalIndex dependent) {
  Vector<Number> weights(engine.context(), engine.partitioner());
  if (engine.partitioner()->owns(dependent)) {
    const std::vector<Number> one{1};
    copy_to_device<Number>(engine.context(), one, weights.data() + engine.partitioner()->global_to_local(dependent));
  }
  engine.compress(weights);
  engine.set_constrained(nullptr, 0, weights.data());
  return weights;
}

}  // namespace

std::vector<GlobalIndex> long_constraints(const Context& context, const LocalConstraints& constraints) {
  if (!constraints.has_dependents) return {};
  std::vector<LongConstraint> found;
  context.communicator().fail_together("make_multigrid", [&] { found = owned_long_constraints(context, constraints); });
  found = gather_lists(context.communicator(), found);
  std::ranges::stable_sort(found, std::greater<>(), &LongConstraint::excess);
  std::vector<GlobalIndex> dependents(std::min(found.size(), most_long_constraints));
  for (std::size_t k = 0; k < dependents.size(); ++k) dependents[k] = found[k].dependent;
  return dependents;
}

template <Real Number>
void add_long_constraints(const Operator<Number>& A, const std::vector<GlobalIndex>& dependents,
                          Approximation<Number>& M) {
  Vector<Number> product = dependents.empty() ? Vector<Number>() : A.make_vector();
  for (const GlobalIndex dependent : dependents) {
    const auto w = std::make_shared<const Vector<Number>>(weights_of(*internals(A).engine, dependent));
    const auto v = std::make_shared<Vector<Number>>(A.make_vector());
    M.solve(*w, *v);
    A.apply(*v, product);
    // With v = M^-1 w and the new M, the energy of v is that which A gives it.
    const double in_m = w->dot(*v);
    const double in_a = v->dot(product);
    if (!(in_a > in_m && in_m > 0)) continue;
    const double factor = (1 - in_m / in_a) / in_m;
    M.solve = [earlier = M.solve, w, v, factor](const Vector<Number>& x, Vector<Number>& y) {
      earlier(x, y);
      if (const double part = factor * w->dot(y); std::isfinite(part)) y.add(-part, *v);
    };
    M.bytes += 2 * w->memory_consumption();
  }
}

template void add_long_constraints(const Operator<float>&, const std::vector<GlobalIndex>&, Approximation<float>&);
template void add_long_constraints(const Operator<double>&, const std::vector<GlobalIndex>&, Approximation<double>&);

}  // namespace hexfree::detail
