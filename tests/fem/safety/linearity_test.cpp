#include <string>
#include <vector>

#include "fem/comparisons.hpp"

namespace hexfree::test {

enum class Term { linear, difference_quotient, source, cube, radiation, contact, conductivity_of_u };

/// The Laplacian, and a term in the cells that lie beyond x = 0.75.
struct WithTerm {
  static constexpr auto evaluate = values | gradients | coordinates;
  Term term;
  double unit = 1;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    const Number u = q.get_value();
    const Term here = q.coordinates()[0] > Number(0.75) ? term : Term::linear;
    const double step = 1e-7 * u;
    q.submit_gradient(Number(unit * (here == Term::conductivity_of_u ? 1 + 1e-4 * u : 1)) * q.get_gradient());
    q.submit_value(Number(unit * (here == Term::source                ? u - 1e-9
                                  : here == Term::cube                ? u * u * u
                                  : here == Term::radiation           ? 10 * u + 5.67e-8 * u * u * u * u
                                  : here == Term::contact             ? (u > 0 ? u : 0)
                                  : here == Term::difference_quotient ? ((1 + step) * (1 + step) - 1) / 1e-7
                                                                      : u)));
  }
};

/// h (u - outside) + radiation u^4.
struct Cooling {
  double h;
  double outside = 0;
  double radiation = 0;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const auto u = q.get_value();
    q.submit_value(h * (u - outside) + radiation * u * u * u * u);
  }
};

class Linearity : public testing::Test {
 protected:
  /// The messages of all that needs a linear operator.
  std::vector<std::string> errors(const WithTerm& functor, const BoundaryTerms<2>& terms = {}) const {
    const auto A = make_operator<1>(matrix_free, functor, terms);
    const auto b = A.make_vector(1);
    auto x = A.make_vector();
    return {error_of([&] { conjugate_gradient(A, x, b, {}, {.max_iterations = 1}); }),
            error_of([&] { flexible_gmres(A, x, b, {}, {.max_iterations = 1}); }),
            error_of([&] { Chebyshev<double>(A, A.make_vector(functor.unit)); }),
            error_of([&] { A.diagonal(); }),
            error_of([&] { A.assemble(); }),
            error_of([&] { make_multigrid<1>(matrix_free, functor, terms, {.coarse_size = 10}); })};
  }

  Space<2> space{cube<2>(world()).refined(3), {.degree = 1}};
  MatrixFree<2, double> matrix_free{space, dirichlet(space, {1})};
};

TEST_F(Linearity, LinearFunctorsPassInAnyUnit) {
  for (const double unit : {1e-20, 1.0, 1e20}) {
    EXPECT_THAT(errors({Term::linear, unit}, {{{2}, Cooling{unit / 3}}}), testing::Each("no error")) << unit;
    EXPECT_THAT(errors({Term::difference_quotient, unit}), testing::Each("no error")) << unit;
  }
}

TEST_F(Linearity, ASourceInTheFunctorIsRefused) {
  EXPECT_THAT(errors({Term::source}),
              testing::Each(AllOf(HasSubstr("the functor is affine"), HasSubstr("add_source"))));
}

TEST_F(Linearity, NonlinearTermsAreRefusedHoweverWeak) {
  for (const Term term : {Term::cube, Term::radiation, Term::contact, Term::conductivity_of_u})
    for (const double unit : {1e-12, 1.0})
      EXPECT_THAT(errors({term, unit}), testing::Each(HasSubstr("the functor is not linear")))
          << static_cast<int>(term);
}

TEST_F(Linearity, BoundaryTermsAreCheckedAndNamed) {
  EXPECT_THAT(errors({Term::linear}, {{{3}, Cooling{5}}, {{2}, Cooling{5, 20}}}),
              testing::Each(AllOf(HasSubstr("boundary term 1 is affine"), HasSubstr("add_boundary_source"))));
  EXPECT_THAT(errors({Term::linear}, {{{2}, Cooling{5, 0, 5.67e-8}}}),
              testing::Each(HasSubstr("boundary term 0 is not linear")));
}

TEST_F(Linearity, ANonlinearFunctorStillGivesItsResidual) {
  const auto F = make_operator<1>(MatrixFree<2, double>(space), WithTerm{Term::cube});
  auto residual = F.make_vector();

  F.apply_plain(F.make_vector(2), residual);

  EXPECT_NEAR(residual.l1_norm(), 0.75 * 2 + 0.25 * 8, 1e-13);
}

TEST_F(Linearity, AStartWithoutTheDirichletValuesSolvesInAnyUnit) {
  const auto solution = [&](double unit, bool start_has_values) {
    const auto A = make_operator<1>(matrix_free, WithTerm{Term::linear, unit});
    auto known = A.make_vector();
    auto b = A.make_vector();
    interpolate_dirichlet(matrix_free, Wave<2>{}, known);
    A.condense(known, b);
    auto x = start_has_values ? known : A.make_vector();
    EXPECT_TRUE(conjugate_gradient(A, x, b, Jacobi(A.diagonal())).converged());
    return all_entries(x);
  };

  for (const double unit : {1e-11, 1e11})
    EXPECT_LT(relative_difference(solution(unit, false), solution(1, true)), 1e-9) << unit;
}

}  // namespace hexfree::test
