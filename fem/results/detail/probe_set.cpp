#include <hexfree/fem/results/detail/probe_set.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/detail/cells/map_at_point.hpp>
#include <hexfree/fem/operators/sample_point.hpp>
#include <hexfree/fem/results/detail/sums.hpp>
#include <hexfree/fem/space/detail/owner_messages.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* probes_label = "hexfree::Probes";

Buffer<PointPick> nearest_picks(const Locations& locations, const CellSchedule& schedule, const Quadrature& rule) {
  const Buffer<LocalIndex> places = places_of_cells(schedule);
  const Buffer<double> rule_points = to_device(schedule.context(), probes_label, rule.points());
  const LocalIndex* place_of = places.data();
  const double* x = rule_points.data();
  const PointInCell* points = locations.own.data();
  const int dim = schedule.cells->dim;
  const int n = rule.size;
  return tabulate<PointPick>(
      schedule.context(), probes_label, locations.own.size(), KOKKOS_LAMBDA(LocalIndex k) {
        PointPick pick{place_of[points[k].cell], 0};
        for (int d = dim - 1; d >= 0; --d) {
          int i = 0;
          while (i + 1 < n && x[i] + x[i + 1] < 2 * points[k].reference[d]) ++i;
          pick.point = pick.point * n + i;
        }
        return pick;
      });
}

Buffer<double> maps_at(const Locations& locations) {
  const MapAtPoint map_of(locations.cells->maps());
  const auto count = static_cast<LocalIndex>(locations.own.size());
  Buffer<double> result(locations.cells->context, probes_label, std::size_t(count) * map_of.dim * (1 + map_of.dim));
  double* map = result.data();
  const PointInCell* points = locations.own.data();
  for_each_index(
      locations.cells->context, probes_label, count,
      KOKKOS_LAMBDA(LocalIndex k) { map_of.store(map_of(points[k].cell, points[k].reference), k, count, map); });
  return result;
}

template <int dim>
void write_real_gradients(const Context& context, const Samples& samples, double* out) {
  for_each_entry(
      context, probes_label, samples.size(), samples.components, KOKKOS_LAMBDA(LocalIndex item, int c) {
        const Metric<double, dim> metric = samples.site<dim>(item).metric;
        for (int d = 0; d < dim; ++d) {
          double sum = 0;
          for (int r = 0; r < dim; ++r)
            sum += metric.adjugate[r][d] * samples.field[samples.place(item, 1 + r, c, samples.components)];
          out[(std::int64_t{item} * samples.components + c) * dim + d] = is_flat(metric) ? no_number : sum / metric.det;
        }
      });
}

/// The entries in the columns [begin, end).
template <class Number>
SparseRows<Number> entries_in_columns(const Context& context, const SparseRows<double>& rows, LocalIndex begin,
                                      LocalIndex end) {
  const RowPointers<double> given = rows.pointers();
  SparseRows<Number> result = build_rows<Number>(
      context, probes_label, rows.size(), true, KOKKOS_LAMBDA(LocalIndex row, RowWriter<Number> & add) {
        for (LocalIndex k = given.starts[row]; k < given.starts[row + 1]; ++k)
          if (given.columns[k] >= begin && given.columns[k] < end) add(given.columns[k], given.weight(k));
      });
  result.targets = rows.targets;
  return result;
}

/// Takes the entries in ghost columns to the owners of those, and returns what arrives. Collective.
template <class Number>
SparseRows<Number> at_owners_of_columns(const char* function, const Context& context, const Partitioner& partitioner,
                                        const SparseRows<double>& rows) {
  struct Entry {
    LocalIndex row;
    Number weight;
  };
  std::vector<Entry> entries;
  std::vector<GlobalIndex> dofs;
  context.communicator().fail_together(function, [&] {
    const SparseRows<Number> ghosts =
        entries_in_columns<Number>(context, rows, partitioner.owned_size(), partitioner.local_size());
    const std::vector<LocalIndex> targets = to_host(context, ghosts.targets);
    const std::vector<LocalIndex> starts = to_host(context, ghosts.starts);
    const std::vector<Number> weights = to_host(context, ghosts.weights);
    for (const LocalIndex column : to_host(context, ghosts.columns))
      dofs.push_back(partitioner.local_to_global(column));
    for (std::size_t row = 0; row < targets.size(); ++row)
      for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k) entries.push_back({targets[row], weights[k]});
  });
  const AtOwners owners = send_to_owners(function, partitioner, dofs);
  entries = owners.routing.send(entries);
  SparseRows<Number> result;  // With a row for each entry.
  context.communicator().fail_together(function, [&] {
    std::vector<LocalIndex> targets;
    std::vector<Number> weights;
    for (const Entry& entry : entries) {
      targets.push_back(entry.row);
      weights.push_back(entry.weight);
    }
    std::vector<LocalIndex> starts(entries.size() + 1);
    std::iota(starts.begin(), starts.end(), 0);
    result = {to_device(context, probes_label, targets), to_device(context, probes_label, starts),
              to_device(context, probes_label, owners.arrived), to_device(context, probes_label, weights)};
  });
  return result;
}

}  // namespace

template <Real Number>
ProbeSet<Number>::ProbeSet(std::shared_ptr<const Engine<Number>> cells, std::shared_ptr<const Locations> located)
    : engine(std::move(cells)), locations(std::move(located)) {
  if (locations->cells.get() != &engine->cells())
    throw Error("Probes", "the other probes were located on another mesh. Pass the points again.");
  engine->context().communicator().fail_together("Probes", [&] {
    basis_ = std::make_unique<const BasisAtPoints>(locations, engine->restriction().dofs);
    sampler_ = std::make_unique<const Sampler>(engine->restriction(), engine->options().quadrature);
    picks_ = nearest_picks(*locations, engine->schedule(), engine->options().quadrature);
    map_ = maps_at(*locations);
    for (const PointInCell& point : to_host(engine->context(), locations->own)) own_points_.push_back(point.point);
  });
}

template <Real Number>
Samples ProbeSet<Number>::samples_of(const char* function, const Vector<Number>& u) const {
  engine->check_vector(function, "u", u.partitioner().get());
  Samples samples = sampler_->sample(picks_.data(), static_cast<LocalIndex>(picks_.size()), map_.data());
  samples.field = basis_->evaluate(engine->update_ghosts(u).data());
  return samples;
}

template <Real Number>
double* ProbeSet<Number>::room_for(const char* function, int numbers) const {
  if (numbers > result_numbers_)
    engine->context().communicator().fail_together(function, [&] {
      results_ = {engine->context(), probes_label, own_points_.size() * numbers};
    });
  result_numbers_ = std::max(result_numbers_, numbers);
  return results_.data();
}

template <Real Number>
std::vector<double> ProbeSet<Number>::of_all_ranks(const double* own, int numbers) const {
  const std::vector<double> given = to_host(engine->context(), own, own_points_.size() * numbers);
  std::vector<double> all(std::size_t(locations->size) * numbers);
  for (std::size_t k = 0; k < own_points_.size(); ++k)
    std::copy_n(&given[k * numbers], numbers, &all[std::size_t(own_points_[k]) * numbers]);
  sum_over_ranks(engine->context().communicator(), all);
  for (const std::size_t point : locations->outside) std::fill_n(&all[point * numbers], numbers, no_number);
  return all;
}

template <Real Number>
std::vector<double> ProbeSet<Number>::evaluate(const char* function, const Vector<Number>& u, int numbers,
                                               const std::function<void(const Samples&, double*)>& write) const {
  const Region region(probes_label);
  const Samples samples = samples_of(function, u);
  double* results = room_for(function, numbers);
  engine->context().communicator().fail_together(function, [&] { write(samples, results); });
  return of_all_ranks(results, numbers);
}

template <Real Number>
std::vector<double> ProbeSet<Number>::values(const Vector<Number>& u) const {
  const Region region(probes_label);
  return of_all_ranks(samples_of("Probes::values", u).field, engine->element().components);
}

template <Real Number>
std::vector<double> ProbeSet<Number>::values(const LayeredField& field) const {
  const Region region(probes_label);
  if (field.dofs->cells != locations->cells) throw Error("Probes::values", "the field lies on another mesh.");
  std::unique_ptr<const BasisAtPoints> basis;
  const double* own = nullptr;
  engine->context().communicator().fail_together("Probes::values", [&] {
    basis = std::make_unique<const BasisAtPoints>(locations, field.dofs);
    const DeviceLayers layers(field, field.layers);
    own = basis->evaluate(layers.lookup);
    engine->context().fence("hexfree::Probes: the list of layers goes away");
  });
  return of_all_ranks(own, field.dofs->element.components);
}

template <Real Number>
std::vector<double> ProbeSet<Number>::gradients(const Vector<Number>& u) const {
  const Element& element = engine->element();
  return evaluate("Probes::gradients", u, element.components * element.dim, [&](const Samples& samples, double* out) {
    with_dimension(element.dim,
                   [&](auto dim) { write_real_gradients<decltype(dim)::value>(engine->context(), samples, out); });
  });
}

template <Real Number>
void ProbeSet<Number>::plan_sources() const {
  constexpr const char* function = "Probes::add_sources";
  const Context& context = engine->context();
  const LocalIndex owned = engine->partitioner()->owned_size();
  SparseRows<double> rows;
  context.communicator().fail_together(
      function, [&] { rows = engine->constraints().template on_free_dofs<double>(context, basis_->rows()); });
  const SparseRows<Number> arrived = at_owners_of_columns<Number>(function, context, *engine->partitioner(), rows);
  std::vector<SparseRows<Number>> to_dofs;
  context.communicator().fail_together(function, [&] {
    for (const SparseRows<Number>& part : {entries_in_columns<Number>(context, rows, 0, owned), arrived})
      to_dofs.push_back(transposed(context, part, owned, EmptyRows::drop));
    strengths_ = {context, probes_label, std::size_t(locations->size) * engine->element().components};
  });
  to_dofs_ = std::move(to_dofs);
}

template <Real Number>
void ProbeSet<Number>::add_sources(std::span<const double> strengths, Vector<Number>& b) const {
  constexpr const char* function = "Probes::add_sources";
  const Region region(probes_label);
  engine->check_vector(function, "b", b.partitioner().get());
  if (!locations->outside.empty())
    throw Error(function, "point ", locations->outside.front(), " lies outside the mesh, so its source would be lost.");
  if (to_dofs_.empty()) plan_sources();
  engine->context().communicator().fail_together(function, [&] {
    if (strengths.size() != strengths_.size())
      throw Error(function, "strengths has ", strengths.size(), " entries, but ", locations->size, " points of ",
                  engine->element().components, " components need ", strengths_.size(), ".");
    for (std::size_t k = 0; k < strengths.size(); ++k)
      if (!std::isfinite(strengths[k])) throw Error(function, "strengths[", k, "] is ", strengths[k], ".");
  });
  copy_to_device<Number>(engine->context(), std::vector<Number>(strengths.begin(), strengths.end()), strengths_.data());
  for (const SparseRows<Number>& rows : to_dofs_) multiply(engine->context(), rows, strengths_.data(), b.data(), true);
}

template class ProbeSet<float>;
template class ProbeSet<double>;

}  // namespace hexfree::detail
