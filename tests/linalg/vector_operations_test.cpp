#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include <hexfree/linalg/vector.hpp>

#include "core/recorder.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

/// Three vectors with NaN in their ghosts, and their entries on the host. These have so few bits that every result
/// below is exact, in float too.
template <class Number>
struct Operands {
  explicit Operands(int size)
      : host_x(noise(size, 1)), host_v(noise(size, 2)), host_w(noise(size, 3)), A(rod(size).on<Number>(world())) {}

  /// Compares operation(x, v, w) with entry(x_i, v_i, w_i).
  void expect(const char* name, const std::function<void(Vector<Number>&)>& operation,
              const std::function<double(double, double, double)>& entry) const {
    auto result = scattered(A, host_x);
    operation(result);
    std::vector<Number> expected;
    for (GlobalIndex i = x.owned_range().begin; i < x.owned_range().end; ++i)
      expected.push_back(static_cast<Number>(entry(host_x[i], host_v[i], host_w[i])));
    EXPECT_EQ(result.to_host(), expected) << name << " at size " << x.size();
  }

  Values host_x, host_v, host_w;
  SparseMatrix<Number> A;
  Vector<Number> x = scattered(A, host_x), v = scattered(A, host_v), w = scattered(A, host_w);
};

constexpr int operand_sizes[] = {0, 1, 3, 131, 2600};

template <class Number>
class VectorOperations : public testing::Test {};
TYPED_TEST_SUITE(VectorOperations, Precisions);

TYPED_TEST(VectorOperations, UpdatesEqualAHostLoop) {
  using V = Vector<TypeParam>;
  for (const int size : operand_sizes) {
    const Operands<TypeParam> in(size);

    // clang-format off
    in.expect("x = a", [&](V& x) { x = 3; }, [](double, double, double) { return 3.0; });
    in.expect("x *= a", [&](V& x) { x *= -1.5; }, [](double x, double, double) { return -1.5 * x; });
    in.expect("x /= a", [&](V& x) { x /= 3; }, [](double x, double, double) { return x / 3; });
    in.expect("x += v", [&](V& x) { x += in.v; }, [](double x, double v, double) { return x + v; });
    in.expect("x -= v", [&](V& x) { x -= in.v; }, [](double x, double v, double) { return x - v; });
    in.expect("x += x", [&](V& x) { x += x; }, [](double x, double, double) { return 2 * x; });
    in.expect("add(a)", [&](V& x) { x.add(2); }, [](double x, double, double) { return x + 2; });
    in.expect("add(a, v)", [&](V& x) { x.add(3, in.v); }, [](double x, double v, double) { return x + 3 * v; });
    in.expect("add(a, v, b, w)", [&](V& x) { x.add(3, in.v, -2, in.w); },
              [](double x, double v, double w) { return x + 3 * v - 2 * w; });
    in.expect("add(0, v, b, w)", [&](V& x) { x.add(0, in.v, 2, in.w); },
              [](double x, double, double w) { return x + 2 * w; });
    in.expect("sadd", [&](V& x) { x.sadd(0.5, 3, in.v); }, [](double x, double v, double) { return x / 2 + 3 * v; });
    in.expect("scale", [&](V& x) { x.scale(in.v); }, [](double x, double v, double) { return x * v; });
    in.expect("equ", [&](V& x) { x.equ(-3, in.v); }, [](double, double v, double) { return -3 * v; });
    in.expect("add_and_dot", [&](V& x) { x.add_and_dot(3, in.v, in.w); },
              [](double x, double v, double) { return x + 3 * v; });
    // clang-format on
  }
}

TYPED_TEST(VectorOperations, SumsEqualAHostLoopAndSkipGhosts) {
  for (const int size : operand_sizes) {
    Operands<TypeParam> in(size);
    double sum = 0, l1 = 0, largest = 0;
    for (const double entry : in.host_x) {
      sum += entry;
      l1 += std::abs(entry);
      largest = std::max(largest, std::abs(entry));
    }

    EXPECT_EQ(in.x.dot(in.v), inner(in.host_x, in.host_v));
    EXPECT_EQ(in.x.l1_norm(), l1);
    EXPECT_EQ(in.x.l2_norm(), std::sqrt(inner(in.host_x, in.host_x)));
    EXPECT_EQ(in.x.linfty_norm(), largest);
    EXPECT_EQ(in.x.mean(), size == 0 ? 0 : sum / size);
    EXPECT_EQ(in.x.add_and_dot(2, in.v, in.w), inner(in.host_x, in.host_w) + 2 * inner(in.host_v, in.host_w));
    EXPECT_EQ(in.v.add_and_dot(1, in.v, in.v), 4 * inner(in.host_v, in.host_v));
  }
}

TYPED_TEST(VectorOperations, ANanShowsInEveryNorm) {
  const Operands<TypeParam> in(2600);
  for (const int place : {0, 1300, 2599}) {
    Values values = in.host_x;
    values[place] = NAN;

    const auto x = scattered(in.A, values);

    EXPECT_TRUE(std::isnan(x.l1_norm()));
    EXPECT_TRUE(std::isnan(x.l2_norm()));
    EXPECT_TRUE(std::isnan(x.linfty_norm()));
  }
}

TYPED_TEST(VectorOperations, ATermWithAZeroFactorIsNotRead) {
  Vector<TypeParam> x(world(), 3), ones(world(), 3), nans(world(), 3);
  ones = 1;
  nans = NAN;

  x = NAN;
  x.equ(2, ones);
  x.add(0, nans);
  EXPECT_THAT(x.to_host(), Each(2));
  x.equ(0, nans);
  EXPECT_THAT(x.to_host(), Each(0));
}

TYPED_TEST(VectorOperations, TheNormSurvivesSquaresOutOfRange) {
  using Limits = std::numeric_limits<TypeParam>;
  Vector<TypeParam> x(world(), 4);
  for (const TypeParam entry : {Limits::max() / 16, Limits::min()}) {
    x = entry;

    EXPECT_DOUBLE_EQ(x.l2_norm(), entry * std::sqrt(x.size()));
  }
}

TYPED_TEST(VectorOperations, RefusedCallsLeaveTheVectorAsItWas) {
  Operands<TypeParam> in(10);
  auto& x = in.x;
  // Only the last rank's size differs, and yet all must refuse.
  const Vector<TypeParam> longer(world(), x.owned_size() + (world().rank() == world().ranks() - 1 ? 1 : 0));
  const double infinity = std::numeric_limits<double>::infinity();

  EXPECT_THAT(error_of([&] { x += longer; }), HasSubstr("and 11 in all, but this vector has"));
  EXPECT_THAT(error_of([&] { x -= longer; }), HasSubstr("Vector::operator-=: v has"));
  EXPECT_THAT(error_of([&] { x.add(1, in.v, 1, longer); }), HasSubstr("Vector::add: w has"));
  EXPECT_THAT(error_of([&] { x.sadd(2, 1, longer); }), HasSubstr("Vector::sadd: v has"));
  EXPECT_THAT(error_of([&] { x.scale(longer); }), HasSubstr("Vector::scale: v has"));
  EXPECT_THAT(error_of([&] { x.equ(1, longer); }), HasSubstr("Vector::equ: v has"));
  EXPECT_THAT(error_of([&] { x.dot(longer); }), HasSubstr("Vector::dot: v has"));
  EXPECT_THAT(error_of([&] { x.add_and_dot(1, in.v, longer); }), HasSubstr("Vector::add_and_dot: w has"));
  EXPECT_THAT(error_of([&] { x *= NAN; }), HasSubstr("a is nan"));
  EXPECT_THAT(error_of([&] { x /= infinity; }), HasSubstr("a is inf"));
  EXPECT_THAT(error_of([&] { x /= 0; }), HasSubstr("division by zero"));
  EXPECT_THAT(error_of([&] { x.add(infinity); }), HasSubstr("a is inf"));
  EXPECT_THAT(error_of([&] { x.add(1, in.v, infinity, in.w); }), HasSubstr("b is inf"));
  EXPECT_THAT(error_of([&] { x.sadd(-infinity, 1, in.v); }), HasSubstr("s is -inf"));
  EXPECT_THAT(error_of([&] { x.equ(NAN, in.v); }), HasSubstr("a is nan"));
  EXPECT_THAT(error_of([&] { x.add_and_dot(NAN, in.v, in.w); }), HasSubstr("a is nan"));

  EXPECT_EQ(gathered(x), in.host_x);
}

TEST(FloatVector, RefusesAFactorOutOfItsRange) {
  Vector<float> x(world(), 1);

  EXPECT_THAT(error_of([&] { x *= 1e100; }), HasSubstr("not finite in float"));
  EXPECT_THAT(error_of([&] { x /= 1e-100; }), HasSubstr("division by zero"));
}

TYPED_TEST(VectorOperations, UpdatesNeitherAllocateNorFence) {
  Operands<TypeParam> in(131);

  const Events events = record([&] {
    in.x = in.v;
    in.x *= 2;
    in.x.sadd(2, 3, in.v);
    in.x.add(2, in.v, 3, in.w);
    in.x.scale(in.w);
  });

  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.fences, IsEmpty());
}

}  // namespace
}  // namespace hexfree::test
