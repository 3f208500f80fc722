#include <hexfree/fem/results/derive.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <hexfree/fem/mesh/detail/topology/material_layers.hpp>
#include <hexfree/fem/results/detail/device_layers.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* derive_label = "hexfree::derive";

/// A cell lists the parent's nodes where its own hang. Entry (i, j) is the cell's basis function j at node i of the
/// parent's line, of which it is the lower half. The rows of the other half are zero: the sibling serves those nodes.
std::vector<double> to_parent_nodes(int degree) {
  const std::vector<double> nodes = lagrange_nodes(degree);
  std::vector<double> doubled = nodes;
  for (double& x : doubled) x *= 2;
  std::vector<double> matrix = lagrange_values(nodes, doubled).entries;
  std::fill(matrix.begin() + (degree / 2 + 1) * (degree + 1), matrix.end(), 0);
  return matrix;
}

/// Adds values[cell][component][node] to the cells' layers.
void add_to_layers(const CellSchedule& schedule, const CellBatch& batch, const DofMap& map, const double* to_parent,
                   double* values, const DeviceLayers::Lookup& layer_of) {
  const LocalIndex* cell_ids = schedule.cell_ids.data() + batch.first;
  const HangingCode* codes = map.cells->hanging_codes.data();
  const Element element = map.element;
  const CellDofs dofs = map.of_cells;
  if (codes != nullptr)
    for_each_entry(
        map.context(), derive_label, batch.size, element.components, KOKKOS_LAMBDA(int cell, int c) {
          interpolate_hanging_nodes<false>(element, to_parent, codes[cell_ids[cell]],
                                           values + (std::size_t(cell) * element.components + c) * dofs.nodes);
        });
  // One thread adds for a cell that lists a DoF twice.
  const int per_item = schedule.groups[batch.group].repeats_dofs ? dofs.entries() : 1;
  const bool shared = schedule.shared_dofs;
  for_each_entry(
      map.context(), derive_label, batch.size, dofs.entries() / per_item, KOKKOS_LAMBDA(int cell, int first) {
        double* sums = layer_of(cell_ids[cell]);
        for (int e = first; e < first + per_item; ++e)
          add_if(true, sums + dofs(cell_ids[cell], e), values[std::size_t(cell) * dofs.entries() + e], shared);
      });
}

void divide_by_counts(const Vector<double>& counts, int components, Vector<double>& sums) {
  const double* count = counts.data();
  double* sum = sums.data();
  for_each_index(
      sums.context(), derive_label, sums.owned_size(), KOKKOS_LAMBDA(LocalIndex dof) {
        if (count[dof / components] > 0.5) sum[dof] /= count[dof / components];
      });
}

}  // namespace

StoreVisitor stores_at_nodes(const Restriction& restriction) {
  return [&restriction](const SharedStore& given) {
    // It refuses the data of a boundary, or of another mesh.
    SharedStore store = KernelPoints{"derive", restriction.schedule, given->rule}(given);
    restriction.context().communicator().fail_together("derive", [&] {
      store = resampled(store, restriction.schedule, gauss_lobatto(restriction.element().degree + 1));
    });
    return store;
  };
}

template <Real Number>
std::shared_ptr<const LayeredField> mean_at_nodes(const Engine<Number>& engine, const Vector<Number>& u,
                                                  const std::shared_ptr<const DofMap>& target, bool by_material,
                                                  FunctionBytes function,
                                                  const std::function<void(const Samples&, double*)>& at_nodes) {
  const Region region(derive_label);
  const Context& context = engine.context();
  const auto [dim, degree, components] = target->element;
  require_same_on_all_ranks(context.communicator(), "derive", {{"options.by_material", by_material}});
  engine.check_vector("derive", "u", u.partitioner().get());
  const Vector<Number>& with_ghosts = engine.update_ghosts(u);
  const Quadrature nodes = gauss_lobatto(degree + 1);
  const IndexWatch watch("derive", context,
                         other_rule_of_views(engine.cells(), function, nodes, engine.options().quadrature).has_value());

  // Spaces that differ in their components number the nodes alike.
  const std::shared_ptr<const DofMap> scalar =
      components == 1 ? target : DofMap::number(context, target->cells->mesh, degree, 1);
  const auto field = std::make_shared<LayeredField>(LayeredField{target});
  if (by_material) field->layer_of_material = layers_of_materials(*target->cells->mesh);
  int layers = 1;
  for (const auto& entry : field->layer_of_material) layers = std::max(layers, entry.second + 1);
  std::vector<Vector<double>> counts;
  for (int layer = 0; layer < layers; ++layer) {
    field->layers.emplace_back(context, target->partitioner);
    counts.emplace_back(context, scalar->partitioner);
  }

  context.communicator().fail_together("derive", [&] {
    const Sampler sampler(engine.restriction(), nodes);
    const std::size_t points = std::size_t(sampler.capacity()) * sampler.points();
    const Buffer<double> values(context, derive_label, points * target->element.components);
    const Buffer<double> ones(context, derive_label, points);
    const Buffer<double> to_parent = to_device(context, derive_label, to_parent_nodes(target->element.degree));
    const DeviceLayers sums_of(*field, field->layers);
    const DeviceLayers counts_of(*field, counts);
    for (const CellBatch& batch : sampler.batches()) {
      at_nodes(watch.watched(sampler.sample(batch, with_ghosts.data())), values.data());
      fill(context, ones, 1);
      add_to_layers(engine.schedule(), batch, *target, to_parent.data(), values.data(), sums_of.lookup);
      add_to_layers(engine.schedule(), batch, *scalar, to_parent.data(), ones.data(), counts_of.lookup);
    }
  });
  if (watch.has_seen_index())
    throw Error("derive",
                "the function reads a View at q.index(), but it is called at the nodes and not at the View's "
                "quadrature points. Keep the data in a PointData.");
  for (int layer = 0; layer < layers; ++layer) {
    counts[layer].compress();
    field->layers[layer].compress();
    divide_by_counts(counts[layer], components, field->layers[layer]);
    field->layers[layer].update_ghost_values();
  }
  return field;
}

template std::shared_ptr<const LayeredField> mean_at_nodes(const Engine<float>&, const Vector<float>&,
                                                           const std::shared_ptr<const DofMap>&, bool, FunctionBytes,
                                                           const std::function<void(const Samples&, double*)>&);
template std::shared_ptr<const LayeredField> mean_at_nodes(const Engine<double>&, const Vector<double>&,
                                                           const std::shared_ptr<const DofMap>&, bool, FunctionBytes,
                                                           const std::function<void(const Samples&, double*)>&);

}  // namespace hexfree::detail
