#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include <hexfree/fem/system/system_operator.hpp>
#include <hexfree/linalg/detail/stream.hpp>
#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree::detail {
namespace {

template <Real Number>
void add_magnitudes(const Vector<Number>& from, Vector<Number>& to) {
  Number* out = to.data();
  stream(
      to.context(), "hexfree::constant_null_space", inputs(to.owned_size(), from.data(), out),
      KOKKOS_LAMBDA(LocalIndex i, Number added, Number sum) { out[i] = sum + (added < 0 ? -added : added); });
}

/// Whether one field's answer to a constant is zero, beside the sizes of its answers to noise. Where a rule is not
/// exact on curved cells, the former is small but well above rounding. Each row has its own size, since an outlet's
/// cells may be far smaller than the others.
template <Real Number>
bool is_negligible(const Vector<Number>& of_constant, const Vector<Number>& of_noise, bool only_rounding,
                   bool is_curved) {
  const double largest = of_noise.linfty_norm();
  const double rounding = 100 * std::numeric_limits<Number>::epsilon() * largest;
  if (!(of_constant.linfty_norm() <= (only_rounding ? rounding : 1e-4 * largest))) return false;
  const double floor = rounding / 100;
  const double share = is_curved ? 1e-2 : std::is_same_v<Number, float> ? 1e-3 : 1e-9;
  const Sums<1> larger = stream_sum<1>(
      of_noise.context(), "hexfree::constant_null_space",
      inputs(of_noise.owned_size(), of_constant.data(), of_noise.data()),
      KOKKOS_LAMBDA(LocalIndex, double answer, double size) {
        return Sums<1>{{::fabs(answer) > share * size + floor ? 1.0 : 0.0}};
      });
  return larger.value[0] == 0;
}

}  // namespace

template <Real Number>
std::vector<Vector<double>> constant_null_vectors(const Operator<Number>& A, const SystemParts<Number>& parts,
                                                  bool only_pressures) {
  constexpr int trials = 3;  // One noise may leave a row near zero by chance.
  const bool is_curved = parts.joined->context().communicator().max(parts.joined->cells().maps().degree) > 1;
  std::vector<Vector<double>> result;
  Vector<Number> x = A.make_vector();
  Vector<Number> of_noise = A.make_vector();
  Vector<Number> answer = A.make_vector();
  for (int field = 0; field < parts.size(); ++field) {
    const Engine<Number>& engine = *parts.fields[field];
    if (engine.element().components > 1 ||
        engine.context().communicator().max(std::ssize(engine.constraints().constrained)) > 0)
      continue;
    x = 0;
    of_noise = 0;
    Vector<Number> own = parts.block(x, field);
    for (int trial = 0; trial < trials; ++trial) {
      fill_without_pattern(own, trial * own.size());
      A.apply(x, answer);
      add_magnitudes(answer, of_noise);
    }
    own = 1;
    A.apply(x, answer);
    bool is_null = !only_pressures || (field > 0 && parts.block(of_noise, 0).linfty_norm() > 0);
    // A weak mass term beside a Laplacian makes the constant no null vector, so the own block must be at rounding.
    for (int row = 0; row < parts.size() && is_null; ++row)
      is_null = is_negligible(parts.block(answer, row), parts.block(of_noise, row), row == field, is_curved);
    if (is_null) result.emplace_back(x);
  }
  return result;
}

template std::vector<Vector<double>> constant_null_vectors(const Operator<float>&, const SystemParts<float>&, bool);
template std::vector<Vector<double>> constant_null_vectors(const Operator<double>&, const SystemParts<double>&, bool);

}  // namespace hexfree::detail
