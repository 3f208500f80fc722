#include <hexfree/fem/space/detail/affine_formulas.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include <hexfree/comm/detail/records.hpp>

namespace hexfree::detail {
namespace {

constexpr std::string_view set_up = "MatrixFree";

void check_indices(const Constraints& constraints, GlobalIndex size) {
  const auto check = [&](GlobalIndex dof) {
    if (dof < 0 || dof >= size) throw Error(set_up, "a constraint names DoF ", dof, ", but there are ", size, " DoFs.");
  };
  for (const GlobalIndex dof : constraints.dirichlet_dofs) check(dof);
  for (const AffineConstraint& constraint : constraints.affine) {
    check(constraint.dof);
    bool finite = std::isfinite(constraint.constant);
    for (const auto& term : constraint.terms) {
      check(term.first);
      finite = finite && std::isfinite(term.second);
    }
    if (!finite) throw Error(set_up, "the constraint on DoF ", constraint.dof, " has a number that is not finite.");
  }
}

struct Formula {
  std::map<GlobalIndex, double> terms;
  double constant = 0;

  friend bool operator==(const Formula&, const Formula&) = default;
};
using Formulas = std::map<GlobalIndex, Formula>;

Formulas gather_formulas(const Communicator& comm, const std::vector<AffineConstraint>& own) {
  // Each constraint is its terms and then its constant, which carries the index -1 - dof.
  struct Record {
    GlobalIndex index;
    double number;
  };
  std::vector<Record> records;
  comm.fail_together(set_up, [&] {
    for (const AffineConstraint& constraint : own) {
      for (const auto& term : constraint.terms) records.push_back({term.first, term.second});
      records.push_back({-1 - constraint.dof, constraint.constant});
    }
  });
  const std::vector<Record> all = gather_lists(comm, records);
  constexpr double bytes_in_map = 64;  // At least, for each record.
  require_host_bytes(comm, set_up, "a copy of all affine constraints", bytes_in_map * static_cast<double>(all.size()));
  Formulas formulas;
  comm.fail_together(set_up, [&] {
    Formula formula;
    for (const Record& record : all) {
      if (record.index >= 0) {
        formula.terms[record.index] += record.number;
        continue;
      }
      formula.constant = record.number;
      if (formulas.emplace(-1 - record.index, formula).first->second != formula)
        throw Error(set_up, "DoF ", -1 - record.index, " has two different affine constraints.");
      formula = {};
    }
  });
  return formulas;
}

/// Substitutes until no term is dependent. The search keeps its own stack, since chains may be long.
void resolve_chains(Formulas& formulas) {
  std::set<GlobalIndex> resolved;
  std::set<GlobalIndex> open;
  for (const auto& start : formulas) {
    std::vector<GlobalIndex> stack{start.first};
    while (!stack.empty()) {
      const GlobalIndex dof = stack.back();
      Formula& formula = formulas.at(dof);
      if (!resolved.contains(dof) && open.insert(dof).second) {
        for (const auto& term : formula.terms) {
          if (open.contains(term.first))
            throw Error(set_up, "the affine constraints form a cycle through DoFs ", dof, " and ", term.first, ".");
          if (formulas.contains(term.first)) stack.push_back(term.first);
        }
        continue;
      }
      stack.pop_back();
      open.erase(dof);
      if (!resolved.insert(dof).second) continue;
      Formula result{{}, formula.constant};
      for (const auto& term : formula.terms) {
        const auto inner = formulas.find(term.first);
        if (inner == formulas.end()) {
          result.terms[term.first] += term.second;
          continue;
        }
        result.constant += term.second * inner->second.constant;
        for (const auto& nested : inner->second.terms) result.terms[nested.first] += term.second * nested.second;
      }
      formula = result;
    }
  }
}

std::shared_ptr<const Partitioner> with_ghosts_for(const std::shared_ptr<const Partitioner>& layout,
                                                   const Formulas& formulas) {
  std::vector<GlobalIndex> ghosts;
  layout->communicator().fail_together(set_up, [&] {
    std::set<GlobalIndex> missing;
    for (const auto& entry : formulas) {
      if (!layout->holds(entry.first)) continue;
      for (const auto& term : entry.second.terms)
        if (!layout->holds(term.first)) missing.insert(term.first);
    }
    ghosts.assign(layout->ghosts().begin(), layout->ghosts().end());
    ghosts.insert(ghosts.end(), missing.begin(), missing.end());
  });
  if (layout->communicator().max(std::ssize(ghosts) - layout->ghost_size()) == 0) return layout;
  return std::make_shared<Partitioner>(layout->communicator(), layout->owned_size(), std::move(ghosts));
}

}  // namespace

AffineFormulas::AffineFormulas(const std::shared_ptr<const Partitioner>& layout, const Constraints& constraints) {
  const Communicator& comm = layout->communicator();
  comm.fail_together(set_up, [&] { check_indices(constraints, layout->global_size()); });
  Formulas formulas = gather_formulas(comm, constraints.affine);
  comm.fail_together(set_up, [&] { resolve_chains(formulas); });
  on_any_rank = !formulas.empty();
  partitioner = with_ghosts_for(layout, formulas);

  comm.fail_together(set_up, [&] {
    std::map<LocalIndex, const Formula*> held;
    for (const auto& entry : formulas)
      if (partitioner->holds(entry.first)) held[partitioner->global_to_local(entry.first)] = &entry.second;
    for (const auto& entry : held) {
      for (const auto& term : entry.second->terms) {
        columns.push_back(partitioner->global_to_local(term.first));
        weights.push_back(term.second);
      }
      if (columns.size() > std::numeric_limits<LocalIndex>::max())
        throw Error(set_up, "the affine constraints have over ", columns.size(),
                    " terms on one rank, past the limit of ", "local indices. Use more ranks.");
      targets.push_back(entry.first);
      starts.push_back(static_cast<LocalIndex>(columns.size()));
      constants.push_back(entry.second->constant);
    }
  });
}

}  // namespace hexfree::detail
