#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree {
namespace detail {
namespace {

/// Entry (i, q) is the product of basis function i, or its slope, with itself or its slope at point q.
Matrix1D squared_basis(const Matrix1D& first, const Matrix1D& second) {
  Matrix1D product = first;
  for (std::size_t k = 0; k < product.entries.size(); ++k) product.entries[k] *= second.entries[k];
  return product.transposed();
}

/// One direction of the sums below. Each result goes from in[result][k][outer][column][inner] to
/// out[result][outer][row][inner], summed over the inputs k that are not null. Input k takes the squared basis with k
/// slopes.
template <class Number, class Out>
struct SumOfSweeps {
  static constexpr int most_results = 6;
  static constexpr int rows_at_once = 6;  // Their sums stay in registers, so that an input is read once for all.

  const Number* matrices;  // [k][row][column]
  int rows;
  int columns;
  unsigned inner;
  std::size_t result_size;
  Out* out;
  const Number* in[most_results][3] = {};

  KOKKOS_FUNCTION void operator()(int result, unsigned line) const {
    const unsigned slab = line / inner * inner;
    const unsigned from = slab * columns + (line - slab);
    Out* to = out + result * result_size + slab * rows + (line - slab);
    for (int first = 0; first < rows; first += rows_at_once) {
      Number sums[rows_at_once] = {};
      for (int k = 0; k < 3; ++k) {
        const Number* input = in[result][k];
        if (input == nullptr) continue;
        const Number* matrix = matrices + (k * rows + first) * columns;
        for (int c = 0; c < columns; ++c) {
          const Number value = input[from + c * inner];
          HEXFREE_UNROLL
          for (int r = 0; r < rows_at_once; ++r)
            if (first + r < rows) sums[r] += matrix[r * columns + c] * value;
        }
      }
      HEXFREE_UNROLL
      for (int r = 0; r < rows_at_once; ++r)
        if (first + r < rows) to[(first + r) * inner] = sums[r];
    }
  }
};

/// In an independent cell, where no node hangs or follows from others, each node is one DoF. Its entry is the sum, over
/// the terms of PointPhysics and the points, of the term times a squared basis function in each direction. A term has
/// 0, 1 or 2 slopes there.
///
/// Sum factorization takes one direction after another, from the last. Terms that then agree in the remaining
/// directions are added at once, so that in 3D ten arrays become six, then three, and then one.
template <class Number>
class DiagonalSums {
 public:
  DiagonalSums(const Engine<Number>& engine, const PointPhysics<Number>& physics, LocalIndex capacity)
      : context_(engine.context()),
        physics_(physics),
        dim_(engine.element().dim),
        nodes_(engine.element().degree + 1),
        points_(engine.options().quadrature.size),
        part_size_(std::size_t(capacity) * engine.element().components * power(std::max(nodes_, points_), dim_)),
        terms_(context_, "hexfree::diagonal::terms", part_size_ * (dim_ + 1) * (dim_ + 2) / 2),
        between_(context_, "hexfree::diagonal::between", part_size_ * dim_ * (dim_ + 1) / 2) {
    const BasisMatrices& basis = engine.basis();
    std::vector<Number> entries;
    for (int slopes = 0; slopes < 3; ++slopes)
      for (const double entry :
           squared_basis(slopes > 1 ? basis.slopes : basis.to_points, slopes > 0 ? basis.slopes : basis.to_points)
               .entries)
        entries.push_back(static_cast<Number>(entry));
    matrices_ = to_device(context_, "hexfree::diagonal::matrices", entries);
  }

  /// Writes [cell][component][node]. Returns false, and writes nothing, if the functor has no term.
  bool run(const Samples& samples, double* at_nodes) const {
    physics_.diagonal_terms(context_, samples, terms_.data());
    const std::int64_t arrays = samples.cells * samples.components;
    Parts parts;
    for (int b = 0, term = 0; b <= dim_; ++b)
      for (int a = 0; a <= b; ++a, ++term)
        if (physics_.couples(a, b) || physics_.couples(b, a))
          parts[power(3, a) / 3 + power(3, b) / 3] = terms_.data() + term * arrays * samples.points;
    for (int d = dim_ - 1; d > 0; --d)
      parts = sweep(d, arrays, parts, ((dim_ - d) % 2 == 1 ? between_ : terms_).data());
    return !sweep(0, arrays, parts, at_nodes).empty();
  }

 private:
  template <class T = Number>
  using PartsOf = std::map<int, const T*>;  // By their slopes in each direction, as digits in base 3.
  using Parts = PartsOf<>;

  template <class Out>
  PartsOf<Out> sweep(int d, std::int64_t arrays, const Parts& parts, Out* out) const {
    const int digit = power(3, d);
    const auto inner = static_cast<unsigned>(power(points_, d));
    SumOfSweeps<Number, Out> kernel{matrices_.data(), nodes_, points_, inner, part_size_, out};
    PartsOf<Out> sums;
    for (const auto& part : parts) {
      const Out* sum = sums.try_emplace(part.first % digit, out + sums.size() * part_size_).first->second;
      kernel.in[(sum - out) / part_size_][part.first / digit] = part.second;
    }
    const auto lines = static_cast<int>(arrays * power(nodes_, dim_ - 1 - d) * inner);
    for_each_entry(context_, "hexfree::diagonal::sweep", static_cast<int>(sums.size()), lines, kernel);
    return sums;
  }

  const Context& context_;
  const PointPhysics<Number>& physics_;
  int dim_;
  int nodes_;
  int points_;
  std::size_t part_size_;
  Buffer<Number> terms_;
  Buffer<Number> between_;
  Buffer<Number> matrices_;
};

template <class Number>
void add_diagonal_of_independent_cells(const Engine<Number>& engine, const PointPhysics<Number>& physics,
                                       Number* diagonal) {
  const CellSchedule& schedule = engine.schedule();
  const Sampler sampler(engine.restriction(), engine.options().quadrature);
  const DiagonalSums<Number> sums(engine, physics, sampler.capacity());
  const Buffer<double> at_nodes(engine.context(), "hexfree::diagonal::nodes",
                                std::size_t(sampler.capacity()) * engine.element().entries_per_cell());
  std::vector<CellBatch> batches;
  for (int g = 0; g < static_cast<int>(schedule.groups.size()); ++g)
    schedule.split(g, 0, schedule.groups[g].independent, sampler.capacity(), batches);
  for (const CellBatch& batch : batches)
    if (sums.run(sampler.sample(batch), at_nodes.data()))
      sampler.scatter(batch, at_nodes.data(), diagonal, dirichlet_mark);
}

/// Where nodes hang, repeat or depend on others, a DoF's entry also takes in entries off the cell's diagonal.
/// All cells of a system count as such.
template <class Number>
void add_diagonal_of_other_cells(const Engine<Number>& engine, const CellWork<Number>& work, Number* diagonal) {
  const CellSchedule& schedule = engine.schedule();
  for (int g = 0; g < static_cast<int>(schedule.groups.size()); ++g) {
    const CellGroup& group = schedule.groups[g];
    const LocalIndex independent = engine.dofs().fields.empty() ? group.independent : 0;
    if (independent == group.size) continue;
    std::vector<CellBatch> batches;
    schedule.split(g, independent / schedule.block * schedule.block, group.size, cells_per_probe(engine.restriction()),
                   batches);
    for (const CellBatch& batch : batches)
      add_entries(engine.context(), cell_matrices(engine, work, batch, group.first + independent - batch.first),
                  {nullptr, nullptr, diagonal});
  }
}

}  // namespace
}  // namespace detail

template <Real Number>
Vector<Number> Operator<Number>::diagonal() const {
  const detail::Region region("hexfree::Operator::diagonal");
  terms_->require_linear("Operator::diagonal");
  const detail::Engine<Number>& engine = *terms_->engine;
  Vector<Number> result = make_vector();
  engine.context().communicator().fail_together("Operator::diagonal", [&] {
    if (engine.dofs().fields.empty()) detail::add_diagonal_of_independent_cells(engine, *terms_->cells, result.data());
    detail::add_diagonal_of_other_cells(engine, *terms_, result.data());
    for (const auto& term : terms_->faces)
      detail::add_entries(engine.context(), term.matrices(), {nullptr, nullptr, result.data()});
  });
  engine.compress(result);
  engine.set_constrained(nullptr, 1, result.data());
  return result;
}

template Vector<float> Operator<float>::diagonal() const;
template Vector<double> Operator<double>::diagonal() const;

}  // namespace hexfree
