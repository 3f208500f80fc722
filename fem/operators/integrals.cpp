#include <hexfree/fem/operators/integrals.hpp>

#include <functional>
#include <optional>

#include <hexfree/fem/operators/detail/index_watch.hpp>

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
  return engine.context().communicator().sum(static_cast<double>(total));
}

}  // namespace

template <Real Number>
double sum_over_batches(const Engine<Number>& engine, const Vector<Number>* u, const Quadrature& rule,
                        const std::function<double(const Samples&)>& sum_of_batch) {
  const CellSet& cells = engine.cells();
  const Quadrature own = engine.options().quadrature;
  if (rule.size != 0) {
    if (const auto sum =
            sum_with_rule(engine, u, rule, sum_of_batch, rule != own && views_have_other_rules(cells, rule)))
      return *sum;
    throw Error("integral",
                "the function reads per-point data at q.index(), but point_data has made none with the rule of ",
                rule.name(), ". Leave the rule out.");
  }

  const Quadrature usual{rule.family, engine.element().degree + 2};
  const bool may_read_own = has_view_with(cells, own) || !has_view_with(cells, usual);
  if (const auto sum = sum_with_rule(engine, u, usual, sum_of_batch, usual != own && may_read_own)) return *sum;
  if (has_view_with(cells, usual) || views_have_other_rules(cells, own))
    throw Error("integral", "the function reads per-point data at q.index(), and the rule of that data is not clear. ",
                "Pass its quadrature rule, or use make_point_data, whose result knows it.");
  return sum_with_rule(engine, u, own, sum_of_batch, false).value_or(0);
}

template double sum_over_batches(const Engine<float>&, const Vector<float>*, const Quadrature&,
                                 const std::function<double(const Samples&)>&);
template double sum_over_batches(const Engine<double>&, const Vector<double>*, const Quadrature&,
                                 const std::function<double(const Samples&)>&);

}  // namespace hexfree::detail
