#include <hexfree/fem/system/block_preconditioner.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree {
namespace detail {
namespace {

/// The Rayleigh quotient of a preconditioner for a constant in the free rows. Noise stands in where that is the larger,
/// since the preconditioner of a singular block may drop the constant.
template <class Number>
double magnification(const Engine<Number>& field, const FieldPreconditioner<Number>& preconditioner) {
  Vector<Number> b(field.context(), field.partitioner());
  Vector<Number> x = b;
  double greatest = 0;
  for (const bool is_constant : {true, false}) {
    if (is_constant)
      b = 1;
    else
      fill_without_pattern(b);
    field.set_constrained(nullptr, 0, b.data());
    preconditioner.apply(b, x);
    greatest = std::max(greatest, std::abs(b.dot(x)) / b.dot(b));
  }
  return greatest;
}

/// A ratio near 1 gives 1, so that a problem in units that suit it keeps its plain norm.
double rounded_weight(double ratio) {
  return std::isnormal(ratio) ? std::exp2(4 * std::trunc(std::log2(std::sqrt(ratio)) / 4)) : 1;
}

}  // namespace
}  // namespace detail

template <Real Number>
struct BlockPreconditioner<Number>::State {
  std::shared_ptr<const detail::SystemParts<Number>> parts;
  std::vector<FieldPreconditioner<Number>> blocks;
  std::optional<Operator<Number>> A;
  Vector<Number> product;
  detail::RowWeights weights;
};

template <Real Number>
void BlockPreconditioner<Number>::set_up(const char* function,
                                         const std::shared_ptr<const detail::SystemParts<Number>>& parts,
                                         const std::vector<FieldPreconditioner<Number>>& blocks,
                                         const Operator<Number>* A) {
  if (std::ssize(blocks) != parts->size())
    throw Error(function, "there are ", blocks.size(), " preconditioners, but the System has ", parts->size(),
                " fields.");
  if (!state_) {
    State state{parts, {}, {}, A != nullptr ? A->make_vector() : Vector<Number>(), {}};
    double of_first = 0;
    for (int field = 0; field < parts->size(); ++field) {
      const double own = detail::magnification(*parts->fields[field], blocks[field]);
      if (field == 0) of_first = own;
      state.weights.push_back({parts->starts[field], parts->starts[field + 1], detail::rounded_weight(own / of_first)});
    }
    state_ = std::make_shared<State>(std::move(state));
  }
  state_->blocks = blocks;
  if (A != nullptr) state_->A = *A;
}

template <Real Number>
void BlockPreconditioner<Number>::apply(const Vector<Number>& b, Vector<Number>& x) const {
  const detail::Region region("hexfree::BlockPreconditioner::apply");
  State& state = *state_;
  const detail::SystemParts<Number>& parts = *state.parts;
  parts.joined->check_vectors({"BlockPreconditioner::apply", "b", "x"}, b, x);
  const int last = parts.size() - 1;
  for (int field = 0; state.A && field < last; ++field) parts.block(x, field) = 0;
  for (int field = last; field >= 0; --field) {
    const bool is_coupled = state.A && field < last;
    if (state.A && is_coupled) {
      state.A->apply(x, state.product);
      parts.block(state.product, field).sadd(-1, 1, parts.block(b, field));
    }
    Vector<Number> own = parts.block(x, field);
    state.blocks[field].apply(parts.block(is_coupled ? state.product : b, field), own);
  }
}

template <Real Number>
std::vector<double> BlockPreconditioner<Number>::weights() const {
  std::vector<double> result;
  result.reserve(state_->weights.size());
  for (const detail::WeightedRows& rows : state_->weights) result.push_back(rows.weight);
  return result;
}

template <Real Number>
const detail::RowWeights& detail::OperatorFacts<BlockPreconditioner<Number>>::row_weights(
    const BlockPreconditioner<Number>& preconditioner) {
  return preconditioner.state_->weights;
}

template class BlockPreconditioner<float>;
template class BlockPreconditioner<double>;
template struct detail::OperatorFacts<BlockPreconditioner<float>>;
template struct detail::OperatorFacts<BlockPreconditioner<double>>;

}  // namespace hexfree
