#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include "core/recorder.hpp"
#include "fem/multigrid/problems.hpp"

namespace hexfree::test {

struct Stiffness {
  double base;
  KOKKOS_FUNCTION double operator()(const Tensor<double, 2>& x) const { return base + x[0] * x[1]; }
};

/// Diffusion with a coefficient at every point, which it makes anew for each level.
template <class Number>
struct VaryingDiffusion {
  static constexpr Flags evaluate = gradients;
  Stiffness stiffness;
  DeviceView<Number> coefficient{};

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(coefficient(q.index()) * q.get_gradient());
  }
  template <class Other>
  VaryingDiffusion<Other> rebind(const MatrixFree<2, Other>& level) const {
    return {stiffness, point_data(level, stiffness)};
  }
};

struct Leak {
  double rate;
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(rate * q.get_value());
  }
};

class SharedLevels : public testing::Test {
 protected:
  static Mesh<2> make_mesh() {
    const Mesh<2> mesh = bent(periodic_in(cube<2>(world(), 3), 1), 2).refined(2);
    return has_p4est() ? randomly_adapted(mesh, 2, 5) : mesh;
  }

  host::Numbers cycle_of(const Multigrid<double>& multigrid) const {
    Vector<double> x = matrix_free.make_vector();
    multigrid.apply(vector_of(x, random_numbers(x.size())), x);
    return all_entries(x);
  }

  const Space<2> space{make_mesh(), {.degree = 2}};
  const MatrixFree<2, double> matrix_free{space, dirichlet(space, {3})};
  const MultigridOptions options{.coarse_size = 30};
};

TEST_F(SharedLevels, AnUpdateGivesTheBitsOfANewMultigridAndMakesNoLevelAgain) {
  const BoundaryTerms<2> slow{{{4}, Leak{1}}};
  const BoundaryTerms<2> fast{{{4}, Leak{50}}};
  const VaryingDiffusion<double> soft{{0.01}};
  const VaryingDiffusion<double> stiff{{7}};
  Multigrid<double> multigrid = make_multigrid<2>(matrix_free, soft, slow, options);
  const Multigrid<double> copy = multigrid;
  const host::Numbers before = cycle_of(multigrid);

  const Events events = record([&] { multigrid.update(stiff); });

  EXPECT_NE(cycle_of(multigrid), before);
  EXPECT_EQ(cycle_of(copy), cycle_of(make_multigrid<2>(matrix_free, stiff, slow, options)));
  EXPECT_THAT(events.regions, testing::Contains("hexfree::Operator::diagonal"));
  for (const char* phase :
       {"hexfree::Space", "hexfree::MatrixFree", "hexfree::Transfer", "hexfree::Multigrid::stretch"})
    EXPECT_THAT(events.regions, testing::Not(testing::Contains(phase)));
  multigrid.update(soft, {fast.front()});
  EXPECT_EQ(cycle_of(multigrid), cycle_of(make_multigrid<2>(matrix_free, soft, fast, options)));
}

TEST_F(SharedLevels, AFailedUpdateLeavesTheMultigridAsItWas) {
  SKIP_WITHOUT_DEGREE(2);
  Multigrid<double> multigrid = make_multigrid(matrix_free, Helmholtz{1}, {}, options);
  const host::Numbers before = cycle_of(multigrid);

  EXPECT_THAT(error_of([&] { multigrid.update(Laplace{}); }), AllOf(HasSubstr("update"), HasSubstr("type")));
  EXPECT_THAT(error_of([&] { multigrid.update(Helmholtz{1}, BoundaryTerms<3>()); }), HasSubstr("2 dimensions"));
  EXPECT_THAT(error_of([&] { multigrid.update(Helmholtz{1}, BoundaryTerms<2>{{{9}, Leak{1}}}); }), HasSubstr("id 9"));
  EXPECT_THAT(error_of([&] { multigrid.update(Helmholtz{-1e9}); }), HasSubstr("positive"));

  EXPECT_EQ(cycle_of(multigrid), before);
  multigrid.update(Helmholtz{1});
  EXPECT_EQ(cycle_of(multigrid), before);
}

TEST_F(SharedLevels, SeveralOperatorsShareOneHierarchy) {
  SKIP_WITHOUT_DEGREE(2);
  const MultigridHierarchy hierarchy(matrix_free, {options.coarse_size});
  const Multigrid<double> first = make_multigrid(hierarchy, Laplace{});
  const Multigrid<double> in_double = make_multigrid<double>(hierarchy, Laplace{});
  std::optional<Multigrid<double>> second;

  const Events events = record([&] { second = make_multigrid<2>(hierarchy, VaryingDiffusion<double>{{2}}); });

  EXPECT_THAT(events.regions,
              testing::Not(testing::Contains(testing::AnyOf("hexfree::MatrixFree", "hexfree::Transfer"))));
  EXPECT_EQ(hierarchy.levels().size(), first.levels().size());
  EXPECT_EQ(cycle_of(*second), cycle_of(make_multigrid<2>(matrix_free, VaryingDiffusion<double>{{2}}, {}, options)));
  EXPECT_EQ(cycle_of(first), cycle_of(make_multigrid(matrix_free, Laplace{}, {}, options)));
  EXPECT_EQ(cycle_of(in_double), cycle_of(make_multigrid<double>(matrix_free, Laplace{}, {}, options)));
  EXPECT_THAT(error_of([&] { make_multigrid(hierarchy, Laplace{}, {}, {.coarse_size = 5}); }),
              HasSubstr("made with 30"));
}

/// Lets one of hexfree's allocations on the last rank fail, as it would on a full device.
class FailingAllocation {
 public:
  explicit FailingAllocation(int allocations_before) {
    countdown = world().rank() == world().ranks() - 1 ? allocations_before : -1;
    failed_label.clear();
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](const Kokkos::Tools::SpaceHandle, const char* label, const void*, const std::uint64_t) {
          if (!std::string_view(label).starts_with("hexfree") || countdown-- != 0) return;
          failed_label = label;
          throw std::bad_alloc();
        });
  }
  ~FailingAllocation() { Kokkos::Tools::Experimental::set_callbacks(before_); }

  static inline int countdown = -1;
  static inline std::string failed_label;

 private:
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
};

template <class SetUp>
void expect_errors_at_any_allocation(const SetUp& set_up) {
  int allocations = 0;
  for (;; ++allocations) {
    const FailingAllocation failure(allocations);
    const std::string message = error_of(set_up);
    if (world().communicator().min(int{FailingAllocation::failed_label.empty()}) == 1) break;
    EXPECT_THAT(message, HasSubstr("out of memory")) << FailingAllocation::failed_label;
  }
  EXPECT_GT(allocations, 100);
}

TEST(SetUp, RunningOutOfMemoryAtAnyAllocationIsAnErrorOnAllRanks) {
  SKIP_WITHOUT_DEGREE(2);
  const Mesh<2> uniform = periodic_in(cube<2>(world(), 3), 1).refined();
  const Mesh<2> mesh = has_p4est() ? randomly_adapted(uniform, 1, 5) : uniform;
  const auto set_up = [&] {
    const Space<2> space(mesh, {.degree = 2});
    const MatrixFree<2, double> matrix_free(space, dirichlet(space, {3}));
    make_multigrid(matrix_free, Helmholtz{1}, {{{4}, Leak{1}}}, {.coarse_size = 45});
    const MatrixFree<2, double> tied(space, {.affine = {{0, {{space.global_size() - 1, 0.5}}}}},
                                     {.scatter = Scatter::two_pass});
  };

  expect_errors_at_any_allocation(set_up);
}

TEST(SetUp, SoItIsWithLinesAndSingleConstraints) {
  SKIP_WITHOUT_DEGREE(2);
  const Space<2> space(scaled(cube<2>(world(), 3), {1, 0.01}), {.degree = 2});
  const MatrixFree<2, double> cells(space, {.dirichlet_dofs = {1}, .affine = {{0, {{space.global_size() - 1, 0.5}}}}});
  ASSERT_EQ(make_multigrid(cells, Helmholtz{100}).smoothers().at(0), "lines");

  expect_errors_at_any_allocation([&] { make_multigrid(cells, Helmholtz{100}); });
}

}  // namespace hexfree::test
