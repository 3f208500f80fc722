#include <hexfree/fem/operators/integrals.hpp>

#include <cmath>
#include <vector>

namespace hexfree::detail {
namespace {

/// Writes [part][cell][component][point]: JxW, and then each derivative of the field times `JxW` or times 1.
template <int dim>
void write_gradients(const Context& context, const Samples& samples, bool times_JxW, double* out) {
  Kokkos::parallel_for(
      "hexfree::estimate_error::gradients", index_range(context.execution_space(), samples.size()),
      KOKKOS_LAMBDA(int item) {
        const PointSite<double, dim> site = samples.site<dim>(item);
        const double factor = times_JxW ? site.weight : 1 / site.metric.det;
        for (int c = 0; c < samples.components; ++c) {
          out[samples.place(item, 0, c, samples.components)] = site.weight * site.metric.det;
          for (int d = 0; d < dim; ++d) {
            double sum = 0;
            for (int r = 0; r < dim; ++r)
              sum += site.metric.adjugate[r][d] * samples.field[samples.place(item, 1 + r, c, samples.components)];
            out[samples.place(item, 1 + d, c, samples.components)] = factor * sum;
          }
        }
      });
}

void add_squared_differences(const Context& context, const Samples& means, const double* JxW, const double* derivative,
                             double* squares) {
  const int entries = means.components * means.points;
  Kokkos::parallel_for(
      "hexfree::estimate_error::sum", index_range(context.execution_space(), means.cells), KOKKOS_LAMBDA(int cell) {
        double sum = 0;
        for (int k = cell * entries; k < (cell + 1) * entries; ++k)
          sum += JxW[k] * (means.field[k] - derivative[k]) * (means.field[k] - derivative[k]);
        squares[means.cell_ids[cell]] += sum;
      });
}

void divide_where_defined(const Context& context, const Vector<double>& weights, Vector<double>& sums) {
  const double* weight = weights.data();
  double* sum = sums.data();
  Kokkos::parallel_for(
      "hexfree::estimate_error::mean", index_range(context.execution_space(), sums.owned_size()),
      KOKKOS_LAMBDA(LocalIndex i) { sum[i] = weight[i] > 0 ? sum[i] / weight[i] : 0; });
}

/// Samples u, and leaves write_gradients' array in `out`. Returns the size of one part.
template <class Number>
std::size_t sample_gradients(const Sampler& sampler, int dim, const CellBatch& batch, const Number* u, bool times_JxW,
                             double* out) {
  const Samples samples = sampler.sample(batch, u);
  with_dimension(dim, [&](auto d) { write_gradients<decltype(d)::value>(sampler.context(), samples, times_JxW, out); });
  return std::size_t(samples.size()) * samples.components;
}

/// Entry 1 + d is the mean of the cells' derivatives along d at each node, weighted by their JxW there.
template <class Number>
std::vector<Vector<double>> mean_gradients(const Engine<Number>& engine, const Vector<Number>& u) {
  const int dim = engine.element().dim;
  std::vector<Vector<double>> sums(1 + dim, Vector<double>(engine.context(), engine.partitioner()));
  engine.context().communicator().fail_together("estimate_error", [&] {
    const Sampler sampler(engine.restriction(), gauss_lobatto(engine.element().degree + 1));
    const Buffer<double> at_nodes = sampler.point_array(1 + dim);
    for (const CellBatch& batch : sampler.batches()) {
      const std::size_t part = sample_gradients(sampler, dim, batch, u.data(), true, at_nodes.data());
      for (int k = 0; k <= dim; ++k) sampler.scatter(batch, at_nodes.data() + k * part, sums[k].data(), 0);
    }
  });
  for (Vector<double>& sum : sums) sum.compress();
  for (int d = 0; d < dim; ++d) {
    divide_where_defined(engine.context(), sums[0], sums[1 + d]);
    sums[1 + d].update_ghost_values();
  }
  return sums;
}

}  // namespace

template <Real Number>
std::vector<double> estimate_error(const Engine<Number>& engine, const Vector<Number>& given) {
  const Context& context = engine.context();
  const int dim = engine.element().dim;
  engine.check_vector("estimate_error", "u", given.partitioner().get());
  const Vector<Number>& u = engine.update_ghosts(given);
  const std::vector<Vector<double>> means = mean_gradients(engine, u);

  std::vector<double> indicators;
  context.communicator().fail_together("estimate_error", [&] {
    const Sampler sampler(engine.restriction(), gauss(engine.element().degree + 1));
    const Buffer<double> own = sampler.point_array(1 + dim);
    const Buffer<double> squares = filled<double>(context, "hexfree::estimate_error", engine.cells().size, 0);
    for (const CellBatch& batch : sampler.batches()) {
      const std::size_t part = sample_gradients(sampler, dim, batch, u.data(), false, own.data());
      for (int d = 1; d <= dim; ++d)
        add_squared_differences(context, sampler.sample(batch, means[d].data()), own.data(), own.data() + d * part,
                                squares.data());
    }
    indicators = to_host(context, squares.data(), squares.size());
  });
  for (double& indicator : indicators) indicator = std::sqrt(indicator);
  return indicators;
}

template std::vector<double> estimate_error(const Engine<float>&, const Vector<float>&);
template std::vector<double> estimate_error(const Engine<double>&, const Vector<double>&);

}  // namespace hexfree::detail
