// With G the mean coefficient of a cell's reference gradients, the errors that a smoother finds hardest have the
// energy of G's least eigenvalue. A point smoother weighs that against the trace of G. Lines take the largest diagonal
// entry out of the trace. The root of either ratio acts as a stretch, and asks for steps as in stretch.hpp.
#include <hexfree/fem/multigrid/detail/smoothers/strong_directions.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <hexfree/fem/multigrid/detail/smoothers/stretch.hpp>
#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* directions_label = "hexfree::Multigrid::strong_directions";

/// Lines must save this factor in steps. It pays for their dearer steps and for their set-up.
constexpr double least_gain = 4;

/// Cells are counted by the steps that they need, in bins of equal ratio.
constexpr int bins = 48;
constexpr double bins_per_doubling = 4;

double steps_of_bin(int bin) { return fewest_smoothing_steps * std::exp2(bin / bins_per_doubling); }

template <class Number>
struct CountSteps {
  Samples samples;
  const Number* terms;
  int dim;
  double mass_share;   // A mass term adds so much of itself in each direction.
  LocalIndex* counts;  // [points, lines][bin]. Bin 0 is left out.

  KOKKOS_FUNCTION double sum(int cell, int component, int a, int b) const {
    const Number* values =
        terms + samples.place(cell * samples.points, b * (b + 1) / 2 + a, component, samples.components);
    double total = 0;
    for (int point = 0; point < samples.points; ++point) total += values[point];
    return total;
  }

  KOKKOS_FUNCTION void count(LocalIndex* row, double square_of_stretch) const {
    const double ratio = steps_per_stretch * sqrt(square_of_stretch) / fewest_smoothing_steps;
    const double bin = fmin(round(bins_per_doubling * log2(ratio)), bins - 1.0);
    if (ratio > 1 && bin >= 1) atomic_count(row + static_cast<int>(bin));
  }

  KOKKOS_FUNCTION void operator()(LocalIndex cell, int component) const {
    const double mass = mass_share > 0 ? mass_share * fmax(sum(cell, component, 0, 0), 0.0) : 0;
    // In 2D the third direction couples to no other, and is left out of all sums.
    double g[3] = {0, 0, 1};
    double trace = 0;
    for (int d = 0; d < dim; ++d) trace += g[d] = fmax(sum(cell, component, d + 1, d + 1), 0.0) + mass;
    if (!(trace > 0)) return;
    constexpr double floor = 1e-12;  // For a direction in which nothing conducts.
    for (int d = 0; d < dim; ++d) g[d] = g[d] / trace + floor;
    const double xy = sum(cell, component, 1, 2) / (2 * trace);
    const double xz = dim == 3 ? sum(cell, component, 1, 3) / (2 * trace) : 0;
    const double yz = dim == 3 ? sum(cell, component, 2, 3) / (2 * trace) : 0;
    const double minors[3] = {g[1] * g[2] - yz * yz, g[0] * g[2] - xz * xz, g[0] * g[1] - xy * xy};
    const double determinant = g[0] * minors[0] - xy * (xy * g[2] - xz * yz) + xz * (xy * yz - g[1] * xz);
    // The trace of the inverse stands in for the reciprocal of the least eigenvalue.
    const double softness = (minors[0] + minors[1] + (dim == 3 ? minors[2] : 0)) / fmax(determinant, floor * floor);
    const double weak = dim == 2 ? fmin(g[0], g[1]) : g[0] + g[1] + g[2] - fmax(g[0], fmax(g[1], g[2]));
    // For a flat cell of large stretch s, the first is s^2 and the second about 1.
    count(counts, softness / (dim - 1));
    count(counts + bins, softness * weak / (dim * (dim - 1)));
  }
};

template <class Number>
std::vector<LocalIndex> count_steps(const OperatorTerms<Number>& A, int degree) {
  const Engine<Number>& engine = *A.engine;
  const Context& context = engine.context();
  const int dim = engine.element().dim;
  const int components = engine.element().components;
  const Sampler sampler(engine.restriction(), engine.options().quadrature);
  const Buffer<Number> terms(
      context, directions_label,
      std::size_t(sampler.capacity()) * sampler.points() * components * (dim + 1) * (dim + 2) / 2);
  const Buffer<LocalIndex> counts = filled<LocalIndex>(context, directions_label, 2 * std::int64_t{bins}, 0);
  // The smoother answers for wave numbers k from pi degree / 2 on, where a mass term weighs as 1 / k^2.
  const double mass_share = A.cells->couples(0, 0) ? 0.4 / (degree * degree) : 0;
  for (const CellBatch& batch : sampler.batches()) {
    const Samples samples = sampler.sample(batch);
    A.cells->diagonal_terms(context, samples, terms.data());
    for_each_entry(context, directions_label, batch.size, components,
                   CountSteps<Number>{samples, terms.data(), dim, mass_share, counts.data()});
  }
  return to_host(context, counts);
}

/// Of all cells but a few outliers.
struct Steps {
  double worst = fewest_smoothing_steps;
  double mean = fewest_smoothing_steps;
};

Steps steps_of_counts(std::span<const GlobalIndex> counts, GlobalIndex cells, int components) {
  Steps steps;
  GlobalIndex needing_more = 0;
  for (int bin = bins - 1; bin > 0; --bin) {
    needing_more += counts[bin];
    if (needing_more <= components * outliers_among(cells)) continue;
    steps.worst = std::max(steps.worst, steps_of_bin(bin));
    steps.mean += (steps_of_bin(bin) - fewest_smoothing_steps) * static_cast<double>(counts[bin]) /
                  static_cast<double>(cells * components);
  }
  return steps;
}

}  // namespace

template <Real Number>
std::optional<int> steps_with_lines(const Operator<Number>& A, int degree) {
  const Engine<Number>& engine = *internals(A).engine;
  if (engine.element().dim == 1 || !internals(A).cells->couples(1, 1)) return {};
  const Region region(directions_label);
  const Communicator& comm = engine.context().communicator();
  std::vector<GlobalIndex> counts;
  comm.fail_together("make_multigrid", [&] {
    const std::vector<LocalIndex> own = count_steps(internals(A), degree);
    counts.assign(own.begin(), own.end());
  });
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), 2 * bins, MPI_INT64_T, MPI_SUM, comm.get());
  const auto cells = comm.sum<GlobalIndex>(engine.cells().size);
  const Steps points = steps_of_counts(std::span(counts).first(bins), cells, engine.element().components);
  const Steps lines = steps_of_counts(std::span(counts).last(bins), cells, engine.element().components);
  // The means decide where a few cells suit neither smoother, as where the layers of two walls meet.
  if (points.worst <= least_gain * lines.worst && points.mean <= least_gain * lines.mean) return {};
  return static_cast<int>(std::lround(std::min<double>(lines.worst, most_smoothing_steps)));
}

template std::optional<int> steps_with_lines(const Operator<float>&, int);
template std::optional<int> steps_with_lines(const Operator<double>&, int);

}  // namespace hexfree::detail
