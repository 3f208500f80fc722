// A vector's arithmetic. Kokkos Kernels does what it offers in double. Float takes our streaming kernels: one load of
// four bytes for each thread does not fill a GPU's bandwidth, and sums must be taken in double.
#include <hexfree/linalg/vector.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas1_update.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree {
namespace detail {

// x = a v
void set_scaled(Vector<double>& x, double a, const Vector<double>& v) {
  if (a == 0) {  // Some versions of Kokkos Kernels would still read v.
    x = 0;
    return;
  }
  call_kokkos_kernels(
      x.context().execution_space(), [](const auto&... all) { KokkosBlas::scal(all...); }, x.owned_view(), a,
      v.owned_view());
}

void set_scaled(Vector<float>& x, float a, const Vector<float>& v) {
  float* out = x.data();
  stream(
      x.context(), "hexfree::Vector::equ", inputs(x.owned_size(), v.data()),
      KOKKOS_LAMBDA(LocalIndex i, float vi) { out[i] = a == 0 ? 0 : a * vi; });
}

// x = s x + a v, where neither factor is zero
void add_scaled(Vector<double>& x, double s, double a, const Vector<double>& v) {
  call_kokkos_kernels(
      x.context().execution_space(), [](const auto&... all) { KokkosBlas::axpby(all...); }, a, v.owned_view(), s,
      x.owned_view());
}

void add_scaled(Vector<float>& x, float s, float a, const Vector<float>& v) {
  float* out = x.data();
  stream(
      x.context(), "hexfree::Vector::sadd", inputs(x.owned_size(), out, v.data()),
      KOKKOS_LAMBDA(LocalIndex i, float xi, float vi) { out[i] = s * xi + a * vi; });
}

// x = x + a v + b w, where neither factor is zero
void add_two(Vector<double>& x, double a, const Vector<double>& v, double b, const Vector<double>& w) {
  call_kokkos_kernels(
      x.context().execution_space(), [](const auto&... all) { KokkosBlas::update(all...); }, a, v.owned_view(), b,
      w.owned_view(), 1.0, x.owned_view());
}

void add_two(Vector<float>& x, float a, const Vector<float>& v, float b, const Vector<float>& w) {
  float* out = x.data();
  stream(
      x.context(), "hexfree::Vector::add", inputs(x.owned_size(), out, v.data(), w.data()),
      KOKKOS_LAMBDA(LocalIndex i, float xi, float vi, float wi) { out[i] = a * vi + b * wi + xi; });
}

// x_i = x_i v_i
void multiply_entries(Vector<double>& x, const Vector<double>& v) {
  call_kokkos_kernels(
      x.context().execution_space(), [](const auto&... all) { KokkosBlas::mult(all...); }, 0.0, x.owned_view(), 1.0,
      v.owned_view(), x.owned_view());
}

void multiply_entries(Vector<float>& x, const Vector<float>& v) {
  float* out = x.data();
  stream(
      x.context(), "hexfree::Vector::scale", inputs(x.owned_size(), out, v.data()),
      KOKKOS_LAMBDA(LocalIndex i, float xi, float vi) { out[i] = xi * vi; });
}

double dot_product(const Vector<double>& x, const Vector<double>& v) {
  double sum = 0;
  call_kokkos_kernels(
      x.context().execution_space(), [&](const auto&... all) { sum = KokkosBlas::dot(all...); }, x.owned_view(),
      v.owned_view());
  return x.context().communicator().sum(sum);
}

double dot_product(const Vector<float>& x, const Vector<float>& v) {
  return stream_sum<1>(
             x.context(), "hexfree::Vector::dot", inputs(x.owned_size(), x.data(), v.data()),
             KOKKOS_LAMBDA(LocalIndex, double xi, double vi) { return Sums<1>{{xi * vi}}; })
      .value[0];
}

template <class Number>
void shift_entries(Vector<Number>& x, Number a) {
  Number* out = x.data();
  stream(
      x.context(), "hexfree::Vector::shift", inputs(x.owned_size(), out),
      KOKKOS_LAMBDA(LocalIndex i, Number xi) { out[i] = xi + a; });
}

template <class Number>
void divide_entries(Vector<Number>& x, Number a) {
  Number* out = x.data();
  stream(
      x.context(), "hexfree::Vector::divide", inputs(x.owned_size(), out),
      KOKKOS_LAMBDA(LocalIndex i, Number xi) { out[i] = xi / a; });
}

template <class Number>
double add_scaled_and_dot(Vector<Number>& x, Number a, const Vector<Number>& v, const Vector<Number>& w) {
  Number* out = x.data();
  const bool with_itself = w.data() == out;
  return stream_sum<1>(
             x.context(), "hexfree::Vector::add_and_dot", inputs(x.owned_size(), out, v.data(), w.data()),
             KOKKOS_LAMBDA(LocalIndex i, Number xi, Number vi, Number wi) {
               const Number sum = a == 0 ? xi : xi + a * vi;
               out[i] = sum;
               return Sums<1>{{static_cast<double>(sum) * (with_itself ? sum : wi)}};
             })
      .value[0];
}

template <class Number>
double sum_entries(const Vector<Number>& x, bool absolute) {
  return stream_sum<1>(
             x.context(), "hexfree::Vector::sum", inputs(x.owned_size(), x.data()),
             KOKKOS_LAMBDA(LocalIndex, Number xi) { return Sums<1>{{absolute && xi < 0 ? -xi : xi}}; })
      .value[0];
}

template <class Number>
double sum_scaled_squares(const Vector<Number>& x, double scale) {
  return stream_sum<1>(
             x.context(), "hexfree::Vector::l2_norm", inputs(x.owned_size(), x.data()),
             KOKKOS_LAMBDA(LocalIndex, double xi) { return Sums<1>{{(scale * xi) * (scale * xi)}}; })
      .value[0];
}

/// A maximum that keeps NaN, which Kokkos's and MPI's may drop.
struct Largest {
  double value = 0;

  KOKKOS_FUNCTION void join(const Largest& other) {
    if (value >= 0 && !(other.value <= value)) value = other.value;
  }
};

template <class Number>
double largest_entry(const Vector<Number>& x) {
  const double local = stream_reduce<Largest>(
                           x.context(), "hexfree::Vector::linfty_norm", inputs(x.owned_size(), x.data()),
                           KOKKOS_LAMBDA(LocalIndex, Number xi) { return Largest{xi < 0 ? -xi : xi}; })
                           .value;
  if (x.context().ranks() == 1) return local;
  double nan_and_largest[] = {std::isnan(local) ? 1.0 : 0.0, std::isnan(local) ? 0.0 : local};
  MPI_Allreduce(MPI_IN_PLACE, nan_and_largest, 2, MPI_DOUBLE, MPI_MAX, x.context().communicator().get());
  return nan_and_largest[0] > 0 ? std::numeric_limits<double>::quiet_NaN() : nan_and_largest[1];
}

}  // namespace detail

namespace {

template <class Number>
Number checked_factor(const char* function, const char* name, double value) {
  if (!(std::abs(value) <= std::numeric_limits<Number>::max()))
    throw Error(function, name, " is ", value, ", which is not finite in ",
                std::is_same_v<Number, float> ? "float." : "double.");
  return static_cast<Number>(value);
}

template <class Number>
void check_operand(const char* function, const char* name, const Vector<Number>& operand, const Vector<Number>& x) {
  detail::check_ranges(function, name, operand.partitioner().get(), "this vector", x.partitioner().get());
}

/// x = s x + a v. As in the BLAS, a term with a zero factor is not read.
template <class Number>
void combine(const char* function, Vector<Number>& x, double s, double a, const Vector<Number>& v) {
  check_operand(function, "v", v, x);
  const auto own = checked_factor<Number>(function, "s", s);
  const auto other = checked_factor<Number>(function, "a", a);
  if (own == 0)
    detail::set_scaled(x, other, v);
  else if (other == 0)
    detail::set_scaled(x, own, x);
  else
    detail::add_scaled(x, own, other, v);
}

}  // namespace

template <Real Number>
Vector<Number>& Vector<Number>::operator*=(double a) {
  detail::set_scaled(*this, checked_factor<Number>("Vector::operator*=", "a", a), *this);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator/=(double a) {
  const auto divisor = checked_factor<Number>("Vector::operator/=", "a", a);
  if (divisor == 0) throw Error("Vector::operator/=", "a is ", a, ", which is a division by zero.");
  detail::divide_entries(*this, divisor);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator+=(const Vector& v) {
  combine("Vector::operator+=", *this, 1, 1, v);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator-=(const Vector& v) {
  combine("Vector::operator-=", *this, 1, -1, v);
  return *this;
}

template <Real Number>
void Vector<Number>::add(double a) {
  detail::shift_entries(*this, checked_factor<Number>("Vector::add", "a", a));
}

template <Real Number>
void Vector<Number>::add(double a, const Vector& v) {
  combine("Vector::add", *this, 1, a, v);
}

template <Real Number>
void Vector<Number>::add(double a, const Vector& v, double b, const Vector& w) {
  check_operand("Vector::add", "v", v, *this);
  check_operand("Vector::add", "w", w, *this);
  const auto first = checked_factor<Number>("Vector::add", "a", a);
  const auto second = checked_factor<Number>("Vector::add", "b", b);
  if (first == 0)
    add(b, w);
  else if (second == 0)
    add(a, v);
  else
    detail::add_two(*this, first, v, second, w);
}

template <Real Number>
void Vector<Number>::sadd(double s, double a, const Vector& v) {
  combine("Vector::sadd", *this, s, a, v);
}

template <Real Number>
void Vector<Number>::scale(const Vector& v) {
  check_operand("Vector::scale", "v", v, *this);
  detail::multiply_entries(*this, v);
}

template <Real Number>
void Vector<Number>::equ(double a, const Vector& v) {
  combine("Vector::equ", *this, 0, a, v);
}

template <Real Number>
double Vector<Number>::dot(const Vector& v) const {
  check_operand("Vector::dot", "v", v, *this);
  return detail::dot_product(*this, v);
}

template <Real Number>
double Vector<Number>::add_and_dot(double a, const Vector& v, const Vector& w) {
  check_operand("Vector::add_and_dot", "v", v, *this);
  check_operand("Vector::add_and_dot", "w", w, *this);
  return detail::add_scaled_and_dot(*this, checked_factor<Number>("Vector::add_and_dot", "a", a), v, w);
}

template <Real Number>
double Vector<Number>::l1_norm() const {
  return detail::sum_entries(*this, true);
}

template <Real Number>
double Vector<Number>::l2_norm() const {
  const double squares = detail::sum_scaled_squares(*this, 1.0);
  // The square of a float always fits a double. Doubles at either end of the range take a second, scaled pass.
  constexpr double least_accurate = 0x1p-900;
  if (std::is_same_v<Number, float> || (squares >= least_accurate && !std::isinf(squares))) return std::sqrt(squares);
  const double scale = std::isinf(squares) ? 0x1p-600 : 0x1p600;
  return std::sqrt(detail::sum_scaled_squares(*this, scale)) / scale;
}

template <Real Number>
double Vector<Number>::linfty_norm() const {
  return detail::largest_entry(*this);
}

template <Real Number>
double Vector<Number>::mean() const {
  return size() == 0 ? 0 : detail::sum_entries(*this, false) / static_cast<double>(size());
}

// vector.cpp instantiates the class, and with it only the members that it defines.
#define HEXFREE_INSTANTIATE(Number)                                                  \
  template Vector<Number>& Vector<Number>::operator*=(double);                       \
  template Vector<Number>& Vector<Number>::operator/=(double);                       \
  template Vector<Number>& Vector<Number>::operator+=(const Vector&);                \
  template Vector<Number>& Vector<Number>::operator-=(const Vector&);                \
  template void Vector<Number>::add(double);                                         \
  template void Vector<Number>::add(double, const Vector&);                          \
  template void Vector<Number>::add(double, const Vector&, double, const Vector&);   \
  template void Vector<Number>::sadd(double, double, const Vector&);                 \
  template void Vector<Number>::scale(const Vector&);                                \
  template void Vector<Number>::equ(double, const Vector&);                          \
  template double Vector<Number>::dot(const Vector&) const;                          \
  template double Vector<Number>::add_and_dot(double, const Vector&, const Vector&); \
  template double Vector<Number>::l1_norm() const;                                   \
  template double Vector<Number>::l2_norm() const;                                   \
  template double Vector<Number>::linfty_norm() const;                               \
  template double Vector<Number>::mean() const;
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree
