// The GPU's form of the cell kernel, with a GPU's schedule, on host threads.
#include <algorithm>
#include <vector>

#include "fem/comparisons.hpp"
#include "fem/teams/emulated_teams.hpp"

namespace hexfree::test {
namespace {

using detail::KernelForm;

/// What the launches of an apply held. Tests check it, lest a change of the tuning takes their point away.
struct Coverage {
  int most_teams = 0;
  bool waits = false;
  bool atomics = false;
  bool irregular_cells = false;
  bool repeated_dofs = false;
  bool shared_vertices = false;
  bool coarse_maps = false;
};

/// A cell kernel on emulated teams.
template <class KernelShape, class OnCells, int dim = KernelShape::dim, class Number = typename KernelShape::Number>
class KernelOnTeams : public detail::CellWork<Number> {
 public:
  using Shape = KernelShape;

  KernelOnTeams(const MatrixFree<dim, Number>& matrix_free, const OnCells& on_cells)
      : matrix_free_(matrix_free),
        kernel_(detail::BasisMatrices(Shape::degree, Shape::quadrature), on_cells),
        x_(random_numbers(matrix_free.partitioner()->global_size())) {}

  /// The product with a random vector, with so many teams running at the same time.
  host::Numbers product(int teams_at_once) {
    teams_at_once_ = teams_at_once;
    Vector<Number> y = nans_like(matrix_free_.make_vector());
    apply(vector_of(y, x_), y);
    return all_entries(y);
  }

  /// Compares three teams at once with the library's operator. Unless the scatter is atomic, it must also give the
  /// bits of one team after another.
  void expect_the_product_of(const Operator<Number>& A) {
    const host::Numbers result = product(3);

    EXPECT_LT(relative_difference(result, test::product(A, x_)), rounding<Number>);
    EXPECT_GE(coverage_.most_teams, 3);
    if (matrix_free_.options().scatter != Scatter::atomic) {
      EXPECT_TRUE(result == product(1)) << "The bits depend on how many teams run at once.";
    }
  }

  const Coverage& coverage() const { return coverage_; }

  void run(const ExecutionSpace& exec, const detail::Launch<Number>& launch, const Number* src,
           Number* dst) const override {
    exec.fence();
    const auto kernel = kernel_.with(launch, src, dst);
    run_teams({kernel.teams(), Shape::team_size, Shape::scratch_bytes, teams_at_once_},
              [&](const EmulatedMember& member) { kernel.run_thread(member); });
  }

 private:
  /// Only this function knows the engine. It plans for one multiprocessor of a GPU, or for three cores, so that the
  /// colors interleave even on a small mesh.
  void apply(const Vector<Number>& x, Vector<Number>& y) {
    constexpr KernelForm form = Shape::host_form ? KernelForm::host : KernelForm::gpu;
    const int concurrency = form == KernelForm::gpu ? 2048 : 3;
    const detail::OrderTuning order{.block = Shape::block,
                                    .chunk_size = Shape::cells_per_chunk,
                                    .spacing = detail::tuning::chunk_spacing(Shape::size, concurrency, form),
                                    .concurrent = true,
                                    .shares_geometry = Shape::shares_geometry};
    const detail::Engine<Number> engine(detail::internals(matrix_free_)->restriction().field(), matrix_free_.options(),
                                        {}, &order);
    for (const auto& [phase, launch] : engine.launches()) note(launch);
    engine.run({"apply", "x", "y"}, *this, x, y, detail::LoopMode::apply);
  }

  void note(const detail::Launch<Number>& launch) {
    coverage_.most_teams = std::max(coverage_.most_teams, detail::TeamAssignment<Shape>::teams(launch));
    coverage_.waits |= launch.order.width > 0;
    coverage_.atomics |= launch.shared_dofs;
    coverage_.irregular_cells |= launch.first_irregular < launch.size;
    coverage_.shared_vertices |= launch.vertex_positions != nullptr;
    coverage_.coarse_maps |= launch.coarse_maps != nullptr;
    coverage_.repeated_dofs |= launch.repeats_dofs;
  }

  MatrixFree<dim, Number> matrix_free_;
  detail::CellKernel<Shape, OnCells> kernel_;
  host::Numbers x_;
  int teams_at_once_ = 1;
  Coverage coverage_;
};

template <class Functor, int dim, int degree, class Rule, Threads threads, class Number = double,
          KernelForm form = KernelForm::gpu>
using OnTeams = KernelOnTeams<detail::ShapeOf<Functor, dim, degree, Rule, Number, threads, form>,
                              detail::PointwiseOnCells<Functor>>;

template <class Kernel, int dim, class Functor>
Coverage expect_the_operators_product(const Mesh<dim>& mesh, const std::vector<int>& dirichlet_ids,
                                      const Functor& functor, MatrixFreeOptions options = {}) {
  using Shape = typename Kernel::Shape;
  const Space<dim> space(mesh, {.degree = Shape::degree, .components = Shape::components});
  options.quadrature = Shape::quadrature;
  const MatrixFree<dim, typename Shape::Number> matrix_free(
      space, dirichlet_ids.empty() ? Constraints{} : dirichlet(space, dirichlet_ids), options);
  Kernel kernel(matrix_free, {functor});
  kernel.expect_the_product_of(make_operator(matrix_free, functor));
  return kernel.coverage();
}

using OddLines = OnTeams<Helmholtz, 3, 3, Gauss<5>, Threads::automatic>;
using EvenLines = OnTeams<Helmholtz, 3, 3, Gauss<4>, Threads::automatic>;
using InterleavedLines = OnTeams<Helmholtz, 3, 2, Gauss<4>, Threads::automatic>;
using LinesOfDegreeOne = OnTeams<LinearElasticity<3>, 3, 1, Gauss<2>, Threads::per_line>;
using CollocatedLines = OnTeams<Laplace, 3, 2, GaussLobatto<3>, Threads::per_line>;
using VectorLines = OnTeams<LinearElasticity<2>, 2, 2, Gauss<3>, Threads::per_line, float>;
using WholeCells = OnTeams<Helmholtz, 3, 1, Gauss<2>, Threads::automatic>;
using LargeWholeCells = OnTeams<Laplace, 3, 2, Gauss<4>, Threads::per_cell>;
using MassOfWholeCells = OnTeams<Mass, 3, 2, Gauss<4>, Threads::automatic>;
using PackedCells = OnTeams<Helmholtz, 2, 1, Gauss<2>, Threads::automatic, double, KernelForm::host>;

static_assert(OddLines::Shape::slots > 1 && OddLines::Shape::slots_fastest);
static_assert(EvenLines::Shape::slots > 1 && EvenLines::Shape::slab == 4 * 4 + 1 && EvenLines::Shape::block == 1);
static_assert(InterleavedLines::Shape::interleaved && LinesOfDegreeOne::Shape::shares_vertices);
static_assert(CollocatedLines::Shape::cooperative && CollocatedLines::Shape::collocated);
static_assert(WholeCells::Shape::per_cell && WholeCells::Shape::team_size > 1);
static_assert(MassOfWholeCells::Shape::per_cell && InterleavedLines::Shape::by_planes);
static_assert(LargeWholeCells::Shape::per_cell && !LargeWholeCells::Shape::unrolled);

/// A cube with hanging faces and edges. Its cells are turned at random, so that they hang in every direction.
template <int dim>
Mesh<dim> with_hanging_nodes(int cells_per_side) {
  return randomly_adapted(bent(Mesh<dim>(world(), grid<dim>(cells_per_side, 3)), 1), 1, 7);
}

/// One layer of cells that is periodic in z, so that each cell lists the DoFs of its lower face twice.
Mesh<3> periodic_layer(int cells_per_side) {
  CellList<3> layer;
  const int n = cells_per_side;
  for (int cell = 0; cell < n * n; ++cell) {
    for (int v = 0; v < 8; ++v) {
      const int x = cell % n + v % 2;
      const int y = cell / n + v / 2 % 2;
      const int z = v / 4;
      layer.vertices.push_back(x + (n + 1) * (y + (n + 1) * z));
      layer.nodes.insert(layer.nodes.end(), {1.0 * x / n, 1.0 * y / n, 1.0 * z / n});
    }
    for (const int z : {0, 1}) {
      layer.faces.push_back({{}, 1 + z});
      std::copy_n(&layer.vertices[8 * cell + 4 * z], 4, layer.faces.back().vertices.begin());
    }
  }
  return Mesh<3>(world(), layer).periodic(1, 2);
}

TEST(ThreadPerLine, OrderedTeamsOfSeveralCells) {
  SKIP_WITHOUT_DEGREE(3);
  EXPECT_TRUE(expect_the_operators_product<OddLines>(warped_cube<3>(world(), 7), {1}, Helmholtz{10}).waits);
}

TEST(ThreadPerLine, PaddedScratchWithEveryKindOfGeometry) {
  SKIP_WITHOUT_DEGREE(3);
  const Mesh<3> straight = cube<3>(world(), 5);
  for (const Mesh<3>& mesh : {straight, bent(straight, 1), bent(straight, 2), bent(straight, 3)})
    EXPECT_TRUE(expect_the_operators_product<EvenLines>(mesh, {1}, Helmholtz{10}).waits);
}

TEST(ThreadPerLine, PointsAtTheNodes) {
  SKIP_WITHOUT_DEGREE(2);
  EXPECT_TRUE(expect_the_operators_product<CollocatedLines>(warped_cube<3>(world(), 5), {1}, Laplace{}).waits);
}

TEST(ThreadPerLine, HangingNodes) {
  SKIP_WITHOUT_DEGREE(3);
  SKIP_WITHOUT_P4EST();
  const Mesh<3> mesh = with_hanging_nodes<3>(4);
  EXPECT_TRUE(expect_the_operators_product<OddLines>(mesh, {1}, Helmholtz{10}).irregular_cells);
  EXPECT_TRUE(expect_the_operators_product<EvenLines>(mesh, {1}, Helmholtz{10}).irregular_cells);
}

TEST(ThreadPerLine, HangingNodesOfAVectorFieldInFloatIn2D) {
  SKIP_WITHOUT_DEGREE(2);
  SKIP_WITHOUT_P4EST();
  const Mesh<2> mesh = with_hanging_nodes<2>(14);
  EXPECT_TRUE(expect_the_operators_product<VectorLines>(mesh, {1}, LinearElasticity<2>{1, 2}).irregular_cells);
}

TEST(ThreadPerLine, CellsThatRepeatADof) {
  SKIP_WITHOUT_DEGREE(3);
  EXPECT_TRUE(expect_the_operators_product<EvenLines>(periodic_layer(7), {}, Helmholtz{10}).repeated_dofs);
}

TEST(ThreadPerLine, AtomicsAndTwoPasses) {
  SKIP_WITHOUT_DEGREE(3);
  const auto with = [mesh = warped_cube<3>(world(), 3)](Scatter scatter) {
    return expect_the_operators_product<EvenLines>(mesh, {1}, Helmholtz{10}, {.scatter = scatter});
  };
  EXPECT_TRUE(with(Scatter::atomic).atomics);
  EXPECT_FALSE(with(Scatter::two_pass).waits);
}

TEST(ThreadPerLine, InterleavedCellsOfEveryKind) {
  SKIP_WITHOUT_DEGREE(2);
  const auto on = [](const Mesh<3>& mesh) {
    return expect_the_operators_product<InterleavedLines>(mesh, {}, Helmholtz{10});
  };
  const Mesh<3> straight = cube<3>(world(), 3);
  for (const Mesh<3>& mesh : {straight, bent(straight, 1), bent(straight, 2), bent(straight, 3)})
    EXPECT_FALSE(on(mesh).coarse_maps);
  EXPECT_TRUE(on(periodic_layer(7)).repeated_dofs);
  SKIP_WITHOUT_P4EST();
  const Coverage adapted = on(randomly_adapted(bent(cube<3>(world(), 2), 2).refined(1), 1, 7));
  EXPECT_TRUE(adapted.irregular_cells && adapted.coarse_maps);
}

TEST(SharedGeometry, CellsOfDegreeOneShareTheirVerticesUnlessThatLosesDigits) {
  const Mesh<3> mesh = warped_cube<3>(world(), 3).refined(1);
  const Mesh<3> far = mesh.transformed([](Coordinates<3> x) { return Coordinates<3>{x[0] + 1e6, x[1], x[2]}; }, 1);
  const LinearElasticity<3> solid{1, 2};

  EXPECT_TRUE(expect_the_operators_product<WholeCells>(mesh, {1}, Helmholtz{10}).shared_vertices);
  EXPECT_TRUE(expect_the_operators_product<LinesOfDegreeOne>(mesh, {1}, solid).shared_vertices);
  EXPECT_FALSE(expect_the_operators_product<WholeCells>(far, {1}, Helmholtz{10}).shared_vertices);
  EXPECT_FALSE(expect_the_operators_product<LinesOfDegreeOne>(far, {1}, solid).shared_vertices);
}

TEST(SharedGeometry, CurvedCellsTakeTheMapsOfTheirCoarseCells) {
  const Mesh<3> mesh = bent(Mesh<3>(world(), grid<3>(4, 3)), 2);

  EXPECT_FALSE(expect_the_operators_product<WholeCells>(mesh, {1}, Helmholtz{10}).coarse_maps);
  EXPECT_TRUE(expect_the_operators_product<WholeCells>(mesh.refined(1), {1}, Helmholtz{10}).coarse_maps);
}

TEST(ThreadPerLine, TwoFieldsWithHangingNodes) {
  using Joined = detail::Joined<Stokes<3>, 2, 1>;
  using Shapes = detail::SystemShapes<Joined, 3, Gauss<3>, double, KernelForm::gpu>;
  SKIP_WITHOUT_P4EST();
  const Mesh<3> mesh = with_hanging_nodes<3>(4);
  const Space<3> velocity(mesh, {.degree = 2, .components = 3});
  const System<3, double> system({{velocity, dirichlet(velocity, {1})}, {Space<3>(mesh)}});
  KernelOnTeams<Shapes::Team, detail::SystemOnCells<Shapes, Joined>> kernel(detail::as_one_field(system),
                                                                            {Stokes<3>{2}, gauss(3)});

  kernel.expect_the_product_of(make_operator<2, 1>(system, Stokes<3>{2}));

  EXPECT_TRUE(kernel.coverage().waits && kernel.coverage().irregular_cells);
}

TEST(ThreadPerCell, OrderedTeamsThatAreFullAndPartlyFilled) {
  EXPECT_TRUE(expect_the_operators_product<WholeCells>(warped_cube<3>(world(), 15), {1}, Helmholtz{10}).waits);
}

TEST(ThreadPerCell, CellsThatDoNotFitTheRegisters) {
  SKIP_WITHOUT_DEGREE(2);
  EXPECT_TRUE(expect_the_operators_product<LargeWholeCells>(warped_cube<3>(world(), 4), {1}, Laplace{}).waits);
}

TEST(ThreadPerCell, LargerCellsWithoutGradients) {
  SKIP_WITHOUT_DEGREE(2);
  EXPECT_TRUE(
      expect_the_operators_product<MassOfWholeCells>(bent(cube<3>(world(), 2), 2).refined(1), {1}, Mass{}).coarse_maps);
}

TEST(ThreadPerCell, HangingNodes) {
  SKIP_WITHOUT_P4EST();
  EXPECT_TRUE(expect_the_operators_product<WholeCells>(with_hanging_nodes<3>(7), {1}, Helmholtz{10}).irregular_cells);
}

TEST(ThreadPerCell, CellsThatRepeatADof) {
  EXPECT_TRUE(expect_the_operators_product<WholeCells>(periodic_layer(18), {}, Helmholtz{10}).repeated_dofs);
}

TEST(ThreadPerCell, Atomics) {
  const Mesh<3> mesh = warped_cube<3>(world(), 7);
  EXPECT_TRUE(expect_the_operators_product<WholeCells>(mesh, {1}, Helmholtz{10}, {.scatter = Scatter::atomic}).atomics);
}

// As with Kokkos's OpenMP backend: a team is one thread, with a cell in each SIMD lane.
TEST(HostForm, OrderedTeamsOnSeveralCores) {
  EXPECT_TRUE(expect_the_operators_product<PackedCells>(warped_cube<2>(world(), 21), {1}, Helmholtz{10}).waits);
}

// CTest runs this one alone, and expects ThreadSanitizer to stop it. That shows that the others are being watched.
TEST(DeliberateRace, TwoTeamsThatDoNotWait) {
  double entry = 0;

  run_teams({.teams = 2, .team_size = 2, .scratch_bytes = 0, .at_once = 2},
            [&](const EmulatedMember& member) { member.add_if(member.rank() == 0, &entry, 1.0, false); });

  FAIL() << "ThreadSanitizer has not stopped the program. The entry is " << entry;
}

}  // namespace
}  // namespace hexfree::test
