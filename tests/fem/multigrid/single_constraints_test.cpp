#include <cmath>
#include <functional>
#include <vector>

#include "fem/multigrid/problems.hpp"

namespace hexfree::test {

/// A space, and the nodes of all ranks. Rank 0 gives all constraints.
template <int dim>
struct Nodes {
  Nodes(const Mesh<dim>& mesh, int degree, int components = 1)
      : space(mesh, {degree, components}), at(gathered(space.owned_node_coordinates())) {}

  std::vector<GlobalIndex> where(const std::function<bool(const Coordinates<dim>&)>& test) const {
    std::vector<GlobalIndex> found;
    for (GlobalIndex node = 0; node < std::ssize(at); ++node)
      if (test(at[node])) found.push_back(node);
    return found;
  }
  std::vector<GlobalIndex> on_side(int d, double value) const {
    return where([&](const Coordinates<dim>& x) { return std::abs(x[d] - value) < 1e-9; });
  }
  GlobalIndex nearest(const Coordinates<dim>& x) const {
    GlobalIndex best = 0;
    for (GlobalIndex node = 0; node < std::ssize(at); ++node)
      if (distance(at[node], x) < distance(at[best], x)) best = node;
    return best;
  }
  MatrixFree<dim, double> with(Constraints constraints) const {
    if (world().rank() != 0) constraints = {constraints.boundaries};
    return MatrixFree<dim, double>(space, constraints);
  }

  Space<dim> space;
  std::vector<Coordinates<dim>> at;
};

const MultigridOptions many_levels{.coarse_size = 20};

TEST(SingleConstraints, ASideOfSingleDofsActsAsTheBoundary) {
  const Mesh<2> plain = Mesh<2>(world(), grid<2>(2, 1)).refined(3);
  for (const Mesh<2>& mesh : {plain, has_p4est() ? randomly_adapted(plain, 2, 1) : plain})
    for (const int degree : builtin_degrees()) {
      if (degree > 5) continue;
      const Nodes<2> nodes(mesh, degree);
      const auto by_dof = nodes.with({.dirichlet_dofs = nodes.on_side(0, 0)});
      const auto by_id = held(mesh, degree, {1});
      const host::Numbers b = random_numbers(nodes.space.global_size());
      const auto cycle = [&](const MatrixFree<2, double>& cells) {
        Vector<double> x = cells.make_vector();
        make_multigrid<double>(cells, Laplace{}, {}, many_levels).apply(vector_of(x, b), x);
        return all_entries(x);
      };

      EXPECT_LT(relative_difference(cycle(by_dof), cycle(by_id)), 1e-12) << degree;
    }
}

TEST(SingleConstraints, PinsBetweenTheCoarseNodesHoldABody) {
  SKIP_WITHOUT_DEGREE(3);
  const Nodes<3> scalar(cube<3>(world()).refined(3), 3);
  const Nodes<2> solid(cube<2>(world()).refined(4), 3, 2);
  const GlobalIndex pin = solid.nearest({0.11, 0.08});
  const GlobalIndex roller = solid.nearest({0.83, 0.21});

  EXPECT_LE(iterations(scalar.with({.dirichlet_dofs = {scalar.nearest({0.3, 0.41, 0.6})}}), Laplace{}, many_levels),
            12);
  EXPECT_LE(iterations(solid.with({.dirichlet_dofs = {2 * pin, 2 * pin + 1, 2 * roller + 1}}),
                       LinearElasticity<2>{1, 1}, many_levels),
            18);
}

TEST(SingleConstraints, PeriodicityAndTiesTakeFewIterations) {
  for (const int degree : builtin_degrees()) {
    if (degree > 5) continue;
    const Nodes<2> nodes(cube<2>(world()).refined(4), degree);
    Constraints periodic = dirichlet(nodes.space, {3});
    Constraints tied = periodic;
    Constraints zero_mean{.affine = {{nodes.nearest({0.3, 0.3})}}};
    const GlobalIndex master = nodes.nearest({0.43, 1});
    for (const GlobalIndex node : nodes.on_side(0, 1))
      if (nodes.at[node][1] > 1e-9) periodic.affine.push_back({node, {{nodes.nearest({0, nodes.at[node][1]}), 1}}});
    for (const GlobalIndex node : nodes.on_side(1, 1)) {
      if (node != master) tied.affine.push_back({node, {{master, 1}}, 0.5});
      zero_mean.affine[0].terms.emplace_back(node, 1.0 / (16 * degree + 1));
    }
    zero_mean.boundaries = periodic.boundaries;

    EXPECT_LE(iterations(nodes.with(periodic), Laplace{}, many_levels), 7) << degree;
    EXPECT_LE(iterations(nodes.with(tied), Laplace{}, many_levels), 8) << degree;
    EXPECT_LE(iterations(nodes.with(zero_mean), Laplace{}, many_levels), 10) << degree;
  }
}

TEST(SingleConstraints, SumsOverManyDofsTakeFewIterationsOnAnyMesh) {
  SKIP_WITHOUT_DEGREE(2);
  for (const int refinements : {4, 6}) {
    const Nodes<2> nodes(cube<2>(world()).refined(refinements), 2);
    const auto zero_sum = [](const std::vector<GlobalIndex>& dofs) {
      AffineConstraint constraint{dofs[5]};
      for (const GlobalIndex dof : dofs)
        if (dof != constraint.dof) constraint.terms.emplace_back(dof, -1);
      return constraint;
    };
    const Constraints everywhere{.affine = {zero_sum(nodes.where([](auto) { return true; }))}};
    const Constraints two_sides{.affine = {zero_sum(nodes.on_side(0, 0)), zero_sum(nodes.on_side(0, 1))}};

    EXPECT_LE(iterations(nodes.with(everywhere), Laplace{}), 12) << refinements;
    EXPECT_LE(iterations(nodes.with(two_sides), Laplace{}), 12) << refinements;
  }
}

TEST(SingleConstraints, SlidingAlongACurvedWallDoesNotLockTheLevels) {
  SKIP_WITHOUT_DEGREE(2);
  const auto to_ring = [](const Coordinates<2>& x) {
    return Coordinates<2>{(1 + x[0]) * std::cos(1.5 * x[1]), (1 + x[0]) * std::sin(1.5 * x[1])};
  };
  const Nodes<2> nodes(cube<2>(world(), 2).transformed(to_ring, 6).refined(4), 2, 2);
  Constraints constraints = dirichlet(nodes.space, {3});
  for (const GlobalIndex node : nodes.where([](auto x) { return std::hypot(x[0], x[1]) < 1.001 && x[1] > 1e-9; })) {
    const Coordinates<2> normal = nodes.at[node];
    const int d = normal[0] > normal[1] ? 0 : 1;
    constraints.affine.push_back({2 * node + d, {{2 * node + 1 - d, -normal[1 - d] / normal[d]}}});
  }
  const LinearElasticity<2> physics{1, 1};

  EXPECT_LE(iterations(nodes.with(constraints), physics, many_levels),
            iterations(nodes.with({constraints.boundaries}), physics, many_levels) + 2);
}

TEST(SingleConstraints, LinesRunOnThroughAPeriodicSeam) {
  SKIP_WITHOUT_DEGREE(2);
  const Nodes<2> nodes(scaled(cube<2>(world()), {1e-2, 1}).refined(5), 2);
  Constraints periodic = dirichlet(nodes.space, {3});
  for (const GlobalIndex node : nodes.on_side(0, 1e-2))
    if (nodes.at[node][1] > 1e-9) periodic.affine.push_back({node, {{nodes.nearest({0, nodes.at[node][1]}), 1}}});

  EXPECT_LE(iterations(nodes.with(periodic), Laplace{}, many_levels), 8);
}

TEST(SingleConstraints, ABodyMayFloatBesideOneThatIsHeld) {
  SKIP_WITHOUT_DEGREE(2);
  CellList<2> list;
  if (world().rank() == 0)
    list = {.vertices = {0, 1, 2, 3, 4, 5, 6, 7},
            .nodes = {0, 0, 1, 0, 0, 1, 1, 1, 2, 0, 3, 0, 2, 1, 3, 1},
            .faces = {{{0, 2}, 1}}};
  const Nodes<2> nodes(Mesh<2>(world(), list).refined(5), 2);
  const auto cells = nodes.with(dirichlet(nodes.space, {1}));
  host::Numbers floating(nodes.at.size());
  for (const GlobalIndex node : nodes.where([](auto x) { return x[0] > 1.5; })) floating[node] = 1;

  EXPECT_LE(iterations(make_operator(cells, Laplace{}), make_multigrid(cells, Laplace{}),
                       {.null_space = {vector_of(cells.make_vector(), floating)}}),
            7);
}

}  // namespace hexfree::test
