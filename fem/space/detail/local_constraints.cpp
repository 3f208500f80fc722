#include <hexfree/fem/space/detail/local_constraints.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {
namespace {

constexpr std::string_view set_up = "MatrixFree";

Routing to_owners(const Partitioner& partitioner, const std::vector<GlobalIndex>& dofs) {
  std::vector<int> owners;
  owners.reserve(dofs.size());
  for (const GlobalIndex dof : dofs) owners.push_back(partitioner.owner(dof));
  return {partitioner.communicator(), owners};
}

/// Sets the flags of the DoFs at their owners, and then copies the owners' flags to the ghosts.
void flag_everywhere(const Partitioner& partitioner, const std::vector<GlobalIndex>& dofs,
                     std::vector<std::uint8_t>& flags) {
  const GlobalIndex first = partitioner.owned_range().begin;
  for (const GlobalIndex dof : to_owners(partitioner, dofs).send(dofs)) flags[dof - first] = 1;

  const std::vector<GlobalIndex> ghosts(partitioner.ghosts().begin(), partitioner.ghosts().end());
  const Routing routing = to_owners(partitioner, ghosts);
  std::vector<std::uint8_t> answers;
  for (const GlobalIndex dof : routing.send(ghosts)) answers.push_back(flags[dof - first]);
  answers = routing.reply(answers);
  flags.resize(partitioner.owned_size());
  flags.insert(flags.end(), answers.begin(), answers.end());
}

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
  for (const AffineConstraint& constraint : own) {
    for (const auto& term : constraint.terms) records.push_back({term.first, term.second});
    records.push_back({-1 - constraint.dof, constraint.constant});
  }
  Formulas formulas;
  Formula formula;
  for (const Record& record : gather_lists(comm, records)) {
    if (record.index >= 0) {
      formula.terms[record.index] += record.number;
      continue;
    }
    formula.constant = record.number;
    if (formulas.emplace(-1 - record.index, formula).first->second != formula)
      throw Error(set_up, "DoF ", -1 - record.index, " has two different affine constraints.");
    formula = {};
  }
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
  std::set<GlobalIndex> missing;
  for (const auto& entry : formulas) {
    if (!layout->holds(entry.first)) continue;
    for (const auto& term : entry.second.terms)
      if (!layout->holds(term.first)) missing.insert(term.first);
  }
  if (layout->communicator().max(static_cast<GlobalIndex>(missing.size())) == 0) return layout;
  std::vector<GlobalIndex> ghosts(layout->ghosts().begin(), layout->ghosts().end());
  ghosts.insert(ghosts.end(), missing.begin(), missing.end());
  return std::make_shared<Partitioner>(layout->communicator(), layout->owned_size(), std::move(ghosts));
}

}  // namespace

std::vector<BoundaryFace> faces_with_ids(std::string_view function, const LocalCells& cells,
                                         const std::vector<int>& ids) {
  std::set<int> own_ids;
  for (const BoundaryFace& face : cells.boundary_faces) own_ids.insert(face.id);
  const std::vector<int> all_ids =
      gather_lists(cells.partitioner->communicator(), std::vector<int>(own_ids.begin(), own_ids.end()));
  const std::set<int> known(all_ids.begin(), all_ids.end());
  cells.partitioner->communicator().fail_together(function, [&] {
    for (const int id : ids) {
      if (known.contains(id)) continue;
      std::string list;
      for (const int other : known) list += join(' ', other);
      throw Error(function, "no boundary face has the id ", id, ". The ids are:", list.empty() ? " none" : list, ".");
    }
  });

  const std::set<int> wanted(ids.begin(), ids.end());
  std::vector<BoundaryFace> faces;
  for (const BoundaryFace& face : cells.boundary_faces)
    if (wanted.contains(face.id)) faces.push_back(face);
  std::sort(faces.begin(), faces.end(), [](const BoundaryFace& a, const BoundaryFace& b) {
    return std::tie(a.face, a.cell, a.id) < std::tie(b.face, b.cell, b.id);
  });
  const auto same = [](const BoundaryFace& a, const BoundaryFace& b) { return a.face == b.face && a.cell == b.cell; };
  faces.erase(std::unique(faces.begin(), faces.end(), same), faces.end());
  return faces;
}

std::vector<int> nodes_of_face(int dim, int degree, int face) {
  std::vector<int> nodes;
  for (int node = 0; node < power(degree + 1, dim); ++node)
    if (node / power(degree + 1, face / 2) % (degree + 1) == face % 2 * degree) nodes.push_back(node);
  return nodes;
}

std::vector<std::uint8_t> dofs_on_boundary(std::string_view function, const LocalCells& cells,
                                           const DirichletBoundary& boundary) {
  const Partitioner& layout = *cells.partitioner;
  std::vector<int> components = boundary.components;
  layout.communicator().fail_together(function, [&] {
    for (const int component : components)
      if (component < 0 || component >= cells.components)
        throw Error(function, "a boundary fixes component ", component, ", but the space has ", cells.components, ".");
  });
  for (int c = 0; boundary.components.empty() && c < cells.components; ++c) components.push_back(c);

  std::vector<std::vector<int>> face_nodes(2 * cells.dim);
  for (int face = 0; face < 2 * cells.dim; ++face) face_nodes[face] = nodes_of_face(cells.dim, cells.degree, face);
  const std::size_t nodes_per_cell = power(cells.degree + 1, cells.dim);
  std::vector<std::uint8_t> flags(layout.local_size());
  for (const BoundaryFace& face : faces_with_ids(function, cells, boundary.ids))
    for (const std::size_t c : components)
      for (const int node : face_nodes[face.face])
        flags[cells.dof_indices[(face.cell * std::size_t(cells.components) + c) * nodes_per_cell + node]] = 1;

  std::vector<GlobalIndex> flagged_ghosts;
  for (LocalIndex k = 0; k < layout.ghost_size(); ++k)
    if (flags[layout.owned_size() + k] != 0) flagged_ghosts.push_back(layout.ghosts()[k]);
  flag_everywhere(layout, flagged_ghosts, flags);
  return flags;
}

LocalConstraints::LocalConstraints(const LocalCells& cells, const Constraints& constraints) {
  const Communicator& comm = cells.partitioner->communicator();
  const auto boundaries = static_cast<int>(constraints.boundaries.size());
  if (comm.min(boundaries) != comm.max(boundaries))
    throw Error(set_up, "the ranks give different numbers of Dirichlet boundaries. They must give the same.");
  comm.fail_together(set_up, [&] { check_indices(constraints, cells.partitioner->global_size()); });
  Formulas formulas = gather_formulas(comm, constraints.affine);
  resolve_chains(formulas);
  has_dependents = !formulas.empty();
  partitioner = with_ghosts_for(cells.partitioner, formulas);

  std::vector<std::uint8_t> fixed(partitioner->owned_size());
  for (const DirichletBoundary& boundary : constraints.boundaries) {
    const std::vector<std::uint8_t> flags = dofs_on_boundary(set_up, cells, boundary);
    for (std::size_t dof = 0; dof < fixed.size(); ++dof) fixed[dof] |= flags[dof];
  }
  flag_everywhere(*partitioner, constraints.dirichlet_dofs, fixed);
  roles.resize(fixed.size());
  std::transform(fixed.begin(), fixed.end(), roles.begin(), [](std::uint8_t flag) { return DofRole{flag}; });

  std::map<LocalIndex, const Formula*> held;
  for (const auto& entry : formulas)
    if (partitioner->holds(entry.first)) held[partitioner->global_to_local(entry.first)] = &entry.second;
  comm.fail_together(set_up, [&] {
    for (const auto& entry : held) {
      if (roles[entry.first] == DofRole::dirichlet)
        throw Error(set_up, "DoF ", partitioner->local_to_global(entry.first),
                    " is a Dirichlet DoF and has an affine constraint too. Leave out one of them.");
      roles[entry.first] = DofRole::dependent;
      for (const auto& term : entry.second->terms)
        dependents.add(partitioner->global_to_local(term.first), term.second);
      dependents.end_row(entry.first);
      constants.push_back(entry.second->constant);
    }
  });
}

HostRows LocalConstraints::on_free_dofs(const HostRows& rows) const {
  HostRows result;
  result.reserve(rows.columns.size());
  for (LocalIndex row = 0; row < rows.size(); ++row) {
    for (LocalIndex k = rows.starts[row]; k < rows.starts[row + 1]; ++k) {
      const LocalIndex dof = rows.columns[k];
      if (roles[dof] == DofRole::free) result.add(dof, rows.weights[k]);
      if (roles[dof] != DofRole::dependent) continue;
      const auto formula =
          std::lower_bound(dependents.targets.begin(), dependents.targets.end(), dof) - dependents.targets.begin();
      for (LocalIndex term = dependents.starts[formula]; term < dependents.starts[formula + 1]; ++term)
        if (roles[dependents.columns[term]] == DofRole::free)
          result.add(dependents.columns[term], rows.weights[k] * dependents.weights[term]);
    }
    result.end_row(rows.targets[row]);
  }
  return result;
}

}  // namespace hexfree::detail
