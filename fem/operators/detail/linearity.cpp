#include <hexfree/fem/operators/detail/linearity.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree::detail {
namespace {

/// Term 0 is that of the cells, and the boundary terms follow.
[[noreturn]] void refuse_term(std::string_view function, std::size_t term, Linearity verdict) {
  const std::string name = term == 0 ? "the functor" : join("the functor of boundary term ", term - 1);
  if (verdict == Linearity::affine)
    throw Error(function, name, " is affine and not linear: it submits something for a field of zeros. Keep only the ",
                "part that is proportional to the field, and add the rest to the right-hand side with ",
                term == 0 ? "add_source. If the rest multiplies a gradient, make an operator of it and use apply_plain."
                          : "add_boundary_source. A Robin term h (u - T) becomes h u, and the source h T.");
  throw Error(function, name, " is not linear: a multiple of the field does not give that multiple of the result. ",
              "Give it to make_nonlinear, which finds its tangent, or use apply_plain for its residual.");
}

}  // namespace

template <Real Number>
void OperatorTerms<Number>::require_linear(std::string_view function) const {
  if (found_linear_ || (cells->is_known_linear() && faces.empty())) return;
  const Region region("hexfree::Operator::linearity");
  const Context& context = engine->context();
  std::vector<int> verdicts;
  context.communicator().fail_together(function, [&] {
    const Buffer<int> worst = filled<int>(context, "hexfree::Operator::linearity", 1 + std::ssize(faces), 0);
    if (!cells->is_known_linear()) {
      const Sampler sampler(engine->restriction(), engine->options().quadrature);
      for (const CellBatch& batch : sampler.batches())
        cells->try_linearity(context, sampler.sample(batch), worst.data());
    }
    for (std::size_t k = 0; k < faces.size(); ++k) faces[k].try_linearity(worst.data() + 1 + k);
    verdicts = to_host(context, worst);
  });
  for (std::size_t term = 0; term < verdicts.size(); ++term) {
    const auto verdict = static_cast<Linearity>(context.communicator().max(verdicts[term]));
    if (verdict != Linearity::linear) refuse_term(function, term, verdict);
  }
  found_linear_ = true;
}

template void OperatorTerms<float>::require_linear(std::string_view) const;
template void OperatorTerms<double>::require_linear(std::string_view) const;

}  // namespace hexfree::detail
