#include <cmath>
#include <functional>
#include <memory>
#include <optional>

#include "runner.hpp"

namespace hexfree::bench {
namespace {

struct Operands {
  Vector<double> x;
  Vector<double> v;
  Vector<double> w;
};

/// With x = 2, v = 1 and w = 3 everywhere, `run` gives `expected`: its return value, or else each entry of x.
struct VectorOperation {
  const char* name;
  int passes;
  double expected;
  std::function<std::optional<double>(Operands&)> run;
};

template <class Change>
VectorOperation update(const char* name, int passes, double expected, const Change& change) {
  return {name, passes, expected, [change](Operands& operands) {
            change(operands.x, operands.v, operands.w);
            return std::nullopt;
          }};
}

Prepared prepare_operation(Suite& suite, const VectorOperation& operation) {
  const Vector<double> like(suite.context, static_cast<GlobalIndex>(std::ceil(suite.dofs / suite.context.ranks())));
  const auto operands = std::make_shared<Operands>(Operands{like, like, like});
  operands->x = 2;
  operands->v = 1;
  operands->w = 3;
  const std::optional<double> result = operation.run(*operands);
  require_close(operation.name, result ? *result : operands->x.mean(), operation.expected, 1e-12);
  const auto entries = static_cast<double>(like.size());
  const double least_time = 8 * entries * operation.passes / suite.copy_bandwidth();
  return {[operands, operation] { operation.run(*operands); },
          [=](double seconds) {
            return Counters{
                {"dofs", entries}, {"dofs_per_second", entries / seconds}, {"memory_share", least_time / seconds}};
          }};
}

}  // namespace

void add_vector_cases(Suite& suite) {
  const auto per_entry = [](const Operands& o, double sum) { return sum / o.x.size(); };
  const VectorOperation operations[] = {
      update("fill", 1, 5, [](auto& x, auto&, auto&) { x = 5; }),
      update("copy", 2, 1, [](auto& x, auto& v, auto&) { x = v; }),
      update("multiply", 2, -2, [](auto& x, auto&, auto&) { x *= -1; }),
      update("shift", 2, 3, [](auto& x, auto&, auto&) { x.add(1); }),
      update("add", 3, 4, [](auto& x, auto& v, auto&) { x.add(2, v); }),
      update("add_two", 4, 13, [](auto& x, auto& v, auto& w) { x.add(2, v, 3, w); }),
      update("sadd", 3, 3, [](auto& x, auto& v, auto&) { x.sadd(0.5, 2, v); }),
      update("scale", 3, 2, [](auto& x, auto& v, auto&) { x.scale(v); }),
      update("equ", 2, 6, [](auto& x, auto&, auto& w) { x.equ(2, w); }),
      {"dot", 2, 6, [=](Operands& o) { return per_entry(o, o.x.dot(o.w)); }},
      {"add_and_dot", 4, 12, [=](Operands& o) { return per_entry(o, o.x.add_and_dot(2, o.v, o.w)); }},
      {"l1_norm", 1, 2, [=](Operands& o) { return per_entry(o, o.x.l1_norm()); }},
      {"l2_norm", 1, 4, [=](Operands& o) { return per_entry(o, std::pow(o.x.l2_norm(), 2)); }},
      {"linfty_norm", 1, 2, [](Operands& o) { return o.x.linfty_norm(); }},
      {"mean", 1, 2, [](Operands& o) { return o.x.mean(); }}};
  for (const VectorOperation& operation : operations)
    suite.add(detail::join("vector/", operation.name),
              [&suite, operation] { return prepare_operation(suite, operation); });
}

}  // namespace hexfree::bench
