#include <hexfree/fem/operators/detail/operator_terms.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace hexfree {

template <Real Number>
Operator<Number>::Operator(std::shared_ptr<const detail::Engine<Number>> engine,
                           std::shared_ptr<const detail::PointPhysics<Number>> physics,
                           const std::vector<detail::FacePhysics>& boundary_terms) {
  auto terms = std::make_shared<detail::OperatorTerms<Number>>();
  terms->engine = std::move(engine);
  terms->cells = std::move(physics);
  terms->face_physics = boundary_terms;
  for (const detail::FacePhysics& term : boundary_terms)
    terms->faces.emplace_back("make_operator", *terms->engine, term);
  terms_ = std::move(terms);
}

template <Real Number>
void Operator<Number>::apply(const Vector<Number>& x, Vector<Number>& y) const {
  terms_->engine->run({"Operator::apply", "x", "y"}, *terms_, x, y, detail::LoopMode::apply);
}

template <Real Number>
void Operator<Number>::apply_plain(const Vector<Number>& x, Vector<Number>& y) const {
  terms_->engine->run({"Operator::apply_plain", "x", "y"}, *terms_, x, y, detail::LoopMode::apply_plain);
}

template <Real Number>
void Operator<Number>::condense(const Vector<Number>& x, Vector<Number>& b) const {
  const detail::Engine<Number>& engine = *terms_->engine;
  engine.check_vectors({"Operator::condense", "x", "b"}, x, b);
  Vector<Number> known = make_vector();
  engine.set_constrained(x.data(), 0, known.data());
  engine.distribute(known);
  Vector<Number> product = make_vector();
  apply_plain(known, product);
  b -= product;
  engine.set_constrained(x.data(), 0, b.data());
}

template <Real Number>
Vector<Number> Operator<Number>::make_vector(Number value) const {
  Vector<Number> vector(terms_->engine->context(), terms_->engine->partitioner());
  if (value != 0) vector = value;
  return vector;
}

template <Real Number>
GlobalIndex Operator<Number>::size() const {
  return terms_->engine->partitioner()->global_size();
}

template <Real Number>
std::size_t Operator<Number>::memory_consumption() const {
  std::size_t bytes = terms_->engine->bytes();
  for (const auto& term : terms_->faces) bytes += term.bytes();
  return bytes;
}

template <Real Number>
void detail::OperatorFacts<Operator<Number>>::require_linear(const Operator<Number>& A, const char* function) {
  internals(A).require_linear(function);
}

template <Real Number>
void detail::OperatorFacts<Operator<Number>>::copy_constrained_rows(const Operator<Number>& A, const char* function,
                                                                    const Vector<Number>& b, Vector<Number>& x) {
  const Engine<Number>& engine = *internals(A).engine;
  engine.check_vector(function, "x", x.partitioner().get());
  engine.set_constrained(b.data(), 0, x.data());
}

template struct detail::OperatorFacts<Operator<float>>;
template struct detail::OperatorFacts<Operator<double>>;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HEXFREE_INSTANTIATE(Number)                                                          \
  template Operator<Number>::Operator(std::shared_ptr<const detail::Engine<Number>>,         \
                                      std::shared_ptr<const detail::PointPhysics<Number>>,   \
                                      const std::vector<detail::FacePhysics>&);              \
  template void Operator<Number>::apply(const Vector<Number>&, Vector<Number>&) const;       \
  template void Operator<Number>::apply_plain(const Vector<Number>&, Vector<Number>&) const; \
  template void Operator<Number>::condense(const Vector<Number>&, Vector<Number>&) const;    \
  template Vector<Number> Operator<Number>::make_vector(Number) const;                       \
  template GlobalIndex Operator<Number>::size() const;                                       \
  template std::size_t Operator<Number>::memory_consumption() const;
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree
