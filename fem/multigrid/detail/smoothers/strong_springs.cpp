#include <hexfree/fem/multigrid/detail/smoothers/strong_springs.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/springs.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* strong_function = "make_multigrid";
constexpr const char* strong_label = "hexfree::lines::strong_springs";

/// A spring of a ghost, on its way to the owner.
struct GhostSpring {
  GlobalIndex dof;
  GlobalIndex other;  // Negative for the ground.
  double stiffness;
};

/// Sums the parts of one DoF's springs.
struct SpringSums {
  /// A regular node has 6 neighbours. Those past this number cannot be chosen.
  static constexpr int capacity = 24;

  LocalIndex others[capacity];
  double sums[capacity];
  int size = 0;
  double rest = 0;

  KOKKOS_FUNCTION void add(LocalIndex other, double stiffness) {
    int k = other < 0 ? capacity : 0;
    while (k < size && others[k] != other) ++k;
    if (k == capacity) {
      rest += stiffness;
    } else if (k < size) {
      sums[k] += stiffness;
    } else {
      others[size] = other;
      sums[size++] = stiffness;
    }
  }

  /// Moves the stiffest spring from place `first` on to that place. Returns its stiffness, or 0 if there is none.
  KOKKOS_FUNCTION double bring_to_front(int first) {
    if (first >= size) return 0;
    int best = first;
    for (int k = first + 1; k < size; ++k) best = sums[k] > sums[best] ? k : best;
    const LocalIndex other = others[best];
    const double sum = sums[best];
    others[best] = others[first];
    sums[best] = sums[first];
    others[first] = other;
    return sums[first] = sum;
  }
};

template <class Number>
struct SpringsOfGhosts {
  SpringPointers<Number> springs;
  LocalIndex owned;

  KOKKOS_FUNCTION void operator()(LocalIndex ghost, RowWriter<double>& add) const {
    SpringSums sums;
    springs.for_each_spring(owned + ghost, [&](LocalIndex other, double stiffness) { sums.add(other, stiffness); });
    add(SpringPointers<Number>::ground, sums.rest);
    for (int k = 0; k < sums.size; ++k) add(sums.others[k], sums.sums[k]);
  }
};

template <class Number>
std::vector<GhostSpring> springs_of_ghosts(const Context& context, const SpringPointers<Number>& springs,
                                           const Partitioner& layout) {
  const SparseRows<double> rows = build_rows<double>(context, strong_label, layout.ghost_size(), true,
                                                     SpringsOfGhosts<Number>{springs, layout.owned_size()});
  const std::vector<LocalIndex> starts = to_host(context, rows.starts);
  const std::vector<LocalIndex> others = to_host(context, rows.columns);
  const std::vector<double> stiffness = to_host(context, rows.weights);
  std::vector<GhostSpring> result;
  for (LocalIndex ghost = 0; ghost < layout.ghost_size(); ++ghost)
    for (LocalIndex k = starts[ghost]; k < starts[ghost + 1]; ++k)
      result.push_back({layout.ghosts()[ghost], others[k] < 0 ? -1 : layout.local_to_global(others[k]), stiffness[k]});
  return result;
}

/// The springs that other ranks have sent, as rows of owned DoFs. It appends to `remote`, which holds the ghosts, the
/// further DoFs that they lead to.
SparseRows<double> rows_of_arrived(const Context& context, const Partitioner& layout, std::vector<GhostSpring> arrived,
                                   std::vector<GlobalIndex>& remote) {
  std::ranges::stable_sort(arrived, {}, &GhostSpring::dof);
  std::unordered_map<GlobalIndex, LocalIndex> further;
  const auto local_index = [&](GlobalIndex dof) {
    if (dof < 0) return LocalIndex{-1};
    if (layout.holds(dof)) return layout.global_to_local(dof);
    const auto [entry, is_new] = further.try_emplace(dof, layout.owned_size() + static_cast<LocalIndex>(remote.size()));
    if (is_new) remote.push_back(dof);
    return entry->second;
  };
  std::vector<LocalIndex> targets;
  std::vector<LocalIndex> starts;
  std::vector<LocalIndex> others;
  std::vector<double> stiffness;
  for (const GhostSpring& spring : arrived) {
    if (const LocalIndex dof = layout.global_to_local(spring.dof); targets.empty() || targets.back() != dof) {
      targets.push_back(dof);
      starts.push_back(static_cast<LocalIndex>(others.size()));
    }
    others.push_back(local_index(spring.other));
    stiffness.push_back(spring.stiffness);
  }
  starts.push_back(static_cast<LocalIndex>(others.size()));
  return {to_device(context, strong_label, targets), to_device(context, strong_label, starts),
          to_device(context, strong_label, others), to_device(context, strong_label, stiffness)};
}

template <class Number>
struct ChooseSprings {
  SpringPointers<Number> springs;
  RowPointers<double> arrived;
  LocalIndex arrived_rows;
  LocalIndex* partners;
  double* weights;
  double* excess;

  KOKKOS_FUNCTION void operator()(LocalIndex dof) const {
    SpringSums sums;
    if (springs.roles.is_free(dof)) {
      springs.for_each_spring(dof, [&](LocalIndex other, double stiffness) { sums.add(other, stiffness); });
      const LocalIndex row = first_not_below(arrived.targets, arrived_rows, dof);
      if (row < arrived_rows && arrived.targets[row] == dof)
        for (LocalIndex k = arrived.starts[row]; k < arrived.starts[row + 1]; ++k)
          sums.add(arrived.columns[k], arrived.weights[k]);
    } else {
      sums.rest = 1;
    }
    const double first = sums.bring_to_front(0);
    const double second = sums.bring_to_front(1);
    const double third = sums.bring_to_front(2);
    // At the end of a line the second spring is one of the weak ones, and would only join the line to its neighbour.
    const int chosen = !(first > 0) ? 0 : second > 0 && (second > 0.1 * first || second > 2 * third) ? 2 : 1;
    for (int k = 0; k < 2; ++k) {
      partners[2 * std::int64_t{dof} + k] = k < chosen ? sums.others[k] : LocalIndex{no_link};
      weights[2 * std::int64_t{dof} + k] = k < chosen ? sums.sums[k] : 0;
    }
    for (int k = chosen; k < sums.size; ++k) sums.rest += sums.sums[k];
    excess[dof] = sums.rest;
  }
};

}  // namespace

template <Real Number>
Couplings strong_springs(const Operator<Number>& A) {
  const Region region(strong_label);
  const Engine<Number>& engine = *internals(A).engine;
  const Context& context = engine.context();
  const Communicator& comm = context.communicator();
  const Partitioner& layout = *engine.partitioner();
  std::unique_ptr<const Springs<Number>> springs;
  std::vector<GhostSpring> leaving;
  std::vector<int> owners;
  comm.fail_together(strong_function, [&] {
    springs = std::make_unique<const Springs<Number>>(internals(A));
    leaving = springs_of_ghosts(context, springs->pointers, layout);
    for (const GhostSpring& spring : leaving) owners.push_back(layout.owner(spring.dof));
  });
  const std::vector<GhostSpring> arrived = Routing(comm, owners).send(leaving);

  Couplings result{engine.partitioner()};
  comm.fail_together(strong_function, [&] {
    result.remote.assign(layout.ghosts().begin(), layout.ghosts().end());
    const SparseRows<double> rows = rows_of_arrived(context, layout, arrived, result.remote);
    const std::size_t owned = layout.owned_size();
    result.partners = {context, strong_label, 2 * owned};
    result.weights = {context, strong_label, 2 * owned};
    result.excess = {context, strong_label, owned};
    for_each_index(context, strong_label, layout.owned_size(),
                   ChooseSprings<Number>{springs->pointers, rows.pointers(), rows.size(), result.partners.data(),
                                         result.weights.data(), result.excess.data()});
  });
  return result;
}

template Couplings strong_springs(const Operator<float>&);
template Couplings strong_springs(const Operator<double>&);

}  // namespace hexfree::detail
