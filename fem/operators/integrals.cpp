#include <hexfree/fem/operators/integrals.hpp>

#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include <hexfree/fem/kernel/detail/engine/singular_maps.hpp>

namespace hexfree::detail {
namespace {

/// Nothing, if the pass is `watched` and the function has called q.index().
template <Real Number>
std::optional<double> sum_with_rule(const Engine<Number>& engine, const Vector<Number>* u, const Quadrature& rule,
                                    const std::function<double(const Samples&)>& sum_of_batch, bool watched) {
  const IndexWatch watch("integral", engine.context(), watched);
  long double total = 0;
  for_each_batch("integral", engine, rule, u,
                 [&](const Samples& samples) { total += sum_of_batch(watch.watched(samples)); });
  if (watch.has_seen_index()) return {};
  const double sum = engine.context().communicator().sum(static_cast<double>(total));
  if (!std::isfinite(sum)) {
    const std::string cause = find_singular_map(engine.restriction(), rule, 1e-9);
    if (!cause.empty()) throw Error("integral", cause);
  }
  return sum;
}

}  // namespace

template <Real Number>
double sum_over_batches(const Engine<Number>& engine, const Vector<Number>* u, const Quadrature& rule,
                        FunctionBytes function, const std::function<double(const Samples&)>& sum_of_batch) {
  const Quadrature wanted = rule.size != 0 ? rule : Quadrature{rule.family, engine.element().degree + 2};
  const auto other = other_rule_of_views(engine.cells(), function, wanted, engine.options().quadrature);
  if (const auto sum = sum_with_rule(engine, u, wanted, sum_of_batch, other.has_value())) return *sum;
  const Quadrature of_view = other.value_or(wanted);
  if (rule.size != 0)
    throw Error("integral", "the function reads per-point data at q.index(), which was made at ", of_view.name(),
                ", but the rule has ", rule.name(), ". Leave the rule out.");
  return sum_with_rule(engine, u, of_view, sum_of_batch, false).value_or(0);
}

template double sum_over_batches(const Engine<float>&, const Vector<float>*, const Quadrature&, FunctionBytes,
                                 const std::function<double(const Samples&)>&);
template double sum_over_batches(const Engine<double>&, const Vector<double>*, const Quadrature&, FunctionBytes,
                                 const std::function<double(const Samples&)>&);

}  // namespace hexfree::detail
