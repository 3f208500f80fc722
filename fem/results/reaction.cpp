#include <hexfree/fem/results/reaction.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/operators/detail/operator_terms.hpp>
#include <hexfree/fem/results/detail/sums.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>
#include <hexfree/fem/space/detail/dofs_by_id.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* reaction_label = "hexfree::reaction";

/// Whether a Dirichlet boundary with this id has the component, or nothing if no boundary has the id.
std::optional<bool> holds_component(const Constraints& constraints, int id, int component) {
  const auto has = [](const std::vector<int>& list, int value) {
    return std::count(list.begin(), list.end(), value) > 0;
  };
  std::optional<bool> holds;
  for (const DirichletBoundary& boundary : constraints.boundaries)
    if (has(boundary.ids, id))
      holds = holds.value_or(false) || boundary.components.empty() || has(boundary.components, component);
  return holds;
}

/// Flags the owned DoFs of a boundary. Collective.
template <class Number>
DofFlags flags_of(const Engine<Number>& field, const DirichletBoundary& boundary) {
  const Context& context = field.context();
  DofFlags flags;
  context.communicator().fail_together(
      "reaction", [&] { flags = filled<std::uint8_t>(context, reaction_label, field.partitioner()->local_size(), 0); });
  flag_boundary("reaction", field.dofs(), boundary, flags);
  flag_at_owners("reaction", context, *field.partitioner(), flags);
  return flags;
}

/// Collective.
template <class Number>
bool is_wholly_held(const Engine<Number>& field, int id, int component) {
  const DofFlags flags = flags_of(field, {{id}, {component}});
  const std::uint8_t* flag = flags.data();
  const DofRoles roles = field.constraints().roles();
  const auto is_free = KOKKOS_LAMBDA(LocalIndex dof) { return flag[dof] != 0 && roles.is_free(dof) ? 1 : 0; };
  return field.context().communicator().sum(
             sum_of(field.context(), reaction_label, field.partitioner()->owned_size(), is_free)) == 0;
}

/// Adds the flagged Dirichlet entries to `sum`, and returns how many there are.
template <class Number>
std::int64_t add_flagged(const Engine<Number>& field, const std::uint8_t* flags, const Number* values, double& sum) {
  const LocalIndex* listed = field.constraints().constrained.data();
  const auto count = static_cast<std::int64_t>(field.constraints().constrained.size());
  sum += sum_of<double>(
      field.context(), reaction_label, count,
      KOKKOS_LAMBDA(std::int64_t k) { return flags[listed[k]] != 0 ? double{values[listed[k]]} : 0.0; });
  return sum_of(
      field.context(), reaction_label, count, KOKKOS_LAMBDA(std::int64_t k) { return int{flags[listed[k]]}; });
}

}  // namespace

template <Real Number>
std::shared_ptr<const Engine<Number>> without_dirichlet(const char* function, const Engine<Number>& engine) {
  // The kernels' per-point data is laid out for the schedule, which does not depend on the Dirichlet DoFs.
  std::shared_ptr<const Restriction> restriction;
  engine.context().communicator().fail_together(function, [&] {
    const auto constraints =
        std::make_shared<const LocalConstraints>(engine.constraints().without_dirichlet(engine.context()));
    restriction = std::make_shared<const Restriction>(ConstrainedDofs{engine.restriction().dofs, constraints},
                                                      engine.restriction().schedule);
  });
  return std::make_shared<const Engine<Number>>(restriction->field(), engine.options(), restriction);
}

template <Real Number>
Vector<Number> whole_residual(const char* function, const Engine<Number>& field, const Operator<Number>& A,
                              const SystemParts<Number>* parts, const Vector<Number>& x) {
  const Region region(reaction_label);
  const OperatorTerms<Number>& terms = internals(A);
  int number = -1;
  for (int f = 0; parts != nullptr && f < parts->size(); ++f) number = parts->fields[f].get() == &field ? f : number;
  if (number < 0 && terms.engine.get() != &field)
    throw Error(function, parts != nullptr ? "the MatrixFree is no field of the operator's System. Pass System::field."
                                           : "the operator was not made from this MatrixFree.");
  terms.engine->check_vector(function, "x", x.partitioner().get());

  const auto unheld =
      Access::make<Operator<Number>>(without_dirichlet(function, *terms.engine), terms.cells, terms.face_physics);
  Vector<Number> state = unheld.make_vector();
  state = x;
  terms.engine->distribute(state);
  Vector<Number> residual = unheld.make_vector();
  unheld.apply_plain(state, residual);
  if (parts == nullptr || number < 0) return residual;
  Vector<Number> block(field.context(), field.partitioner());
  const Vector<Number> view = parts->block(residual, number);
  block = view;
  return block;
}

template <Real Number>
void subtract_loads(const Engine<Number>& field, const std::function<void(Vector<Number>&)>& add_loads,
                    Vector<Number>& residual) {
  const auto layout = std::make_shared<const Partitioner>(*field.partitioner());
  Vector<Number> loads(field.context(), layout);
  const auto clear_mark = [](const Engine<Number>* engine) { engine->layout_of_loads = nullptr; };
  const std::unique_ptr<const Engine<Number>, decltype(clear_mark)> marked(&field, clear_mark);
  field.layout_of_loads = layout.get();
  add_loads(loads);
  residual -= loads;
}

template <Real Number>
void keep_dirichlet_entries(const Engine<Number>& field, Vector<Number>& values) {
  const DofRoles roles = field.constraints().roles();
  Number* value = values.data();
  for_each_index(
      field.context(), reaction_label, values.owned_size(), KOKKOS_LAMBDA(LocalIndex dof) {
        if (!roles.is_dirichlet(dof)) value[dof] = 0;
      });
}

template <Real Number>
std::vector<double> sum_reactions(const Engine<Number>& field, const Constraints& constraints,
                                  const std::vector<int>& ids, const Vector<Number>& reactions) {
  constexpr const char* function = "reaction";
  const Context& context = field.context();
  const std::vector<int> checked = checked_boundary_ids(function, field.cells(), ids, Parts::allowed);
  // Single DoFs may hold a boundary that the constraints do not name. A part may lie in a boundary that they do name.
  const bool has_single_dofs =
      context.communicator().max(int{!constraints.dirichlet_dofs.empty() || constraints.boundaries.empty()}) == 1;
  std::vector<double> sums(field.element().components);
  std::int64_t held = 0;
  for (int c = 0; c < field.element().components; ++c) {
    DirichletBoundary boundary{{}, {c}};
    for (const int id : checked)
      if (holds_component(constraints, id, c).value_or(has_single_dofs || is_part(field.cells(), id)) ||
          is_wholly_held(field, id, c))
        boundary.ids.push_back(id);
    held += add_flagged(field, flags_of(field, boundary).data(), reactions.data(), sums[c]);
  }
  if (context.communicator().sum(held) == 0)
    throw Error(function,
                "the MatrixFree holds none of these boundaries, so they have no reaction. For the flux through "
                "a free boundary, call boundary_integral.");
  sum_over_ranks(context.communicator(), sums);
  return sums;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HEXFREE_INSTANTIATE(Number)                                                                                  \
  template std::shared_ptr<const Engine<Number>> without_dirichlet(const char*, const Engine<Number>&);              \
  template Vector<Number> whole_residual(const char*, const Engine<Number>&, const Operator<Number>&,                \
                                         const SystemParts<Number>*, const Vector<Number>&);                         \
  template void subtract_loads(const Engine<Number>&, const std::function<void(Vector<Number>&)>&, Vector<Number>&); \
  template void keep_dirichlet_entries(const Engine<Number>&, Vector<Number>&);                                      \
  template std::vector<double> sum_reactions(const Engine<Number>&, const Constraints&, const std::vector<int>&,     \
                                             const Vector<Number>&);
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
