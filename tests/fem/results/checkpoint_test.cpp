#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "fem/results/fields.hpp"

namespace hexfree::test {
namespace {

struct Grain {
  float size;
  int material;
  float height;
};

struct MakeGrain {
  template <class Point>
  KOKKOS_FUNCTION Grain operator()(const Point& q) const {
    return {static_cast<float>(q.coordinates()[0]), q.material_id(), static_cast<float>(q.coordinates()[1])};
  }
};

struct GrainError {
  PointData<Grain> data;

  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    const Grain found = data(q);
    const Grain wanted = MakeGrain()(q);
    return fabs(found.size - wanted.size) + fabs(1.0 * found.material - wanted.material) +
           fabs(found.height - wanted.height);
  }
};

template <int dim>
struct RampError {
  PointData<Tensor<double, 2>> data;

  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return norm(data(q) - Ramp<dim, 2>{1}(q.coordinates()));
  }
};

/// It is smooth, and periodic in x.
template <int dim>
struct Ripple {
  KOKKOS_FUNCTION Tensor<double, 2> operator()(const Tensor<double, dim>& x) const {
    return {{sin(6.283185307179586 * x[0]) + x[1], x[1] * x[dim - 1]}};
  }
};

/// An entry of each kind.
template <int dim>
void write_everything(const std::string& path, const Mesh<dim>& mesh) {
  const MatrixFree<dim, double> cells(Space(mesh, {.degree = 3, .components = 2}));
  const MatrixFree<dim, float> narrow(Space(mesh, {.degree = 1, .components = 2}));
  write_checkpoint(path, mesh,
                   {{"u", cells.space(), field_of(cells, Ripple<dim>{})},
                    {"\xC3\xA9 \"narrow\"", narrow.space(), field_of(narrow, Ripple<dim>{})},
                    {"grains", make_point_data(cells, MakeGrain{})},
                    {"ramp", make_point_data(cells, Ramp<dim, 2>{1})},
                    {"on faces", make_boundary_data(cells, {3, 4}, Ramp<dim, 2>{1})},
                    {"step", 7},
                    {"trace", std::vector{0.5, -2.0}},
                    {"nothing", std::vector<double>()}});
}

template <int dim>
void expect_everything(const Checkpoint& file, const Mesh<dim>& mesh) {
  const MatrixFree<dim, double> cells(Space(mesh, {.degree = 3, .components = 2}), {}, {.scatter = Scatter::atomic});
  const MatrixFree<dim, double> low(Space(mesh, {.degree = 1, .components = 2}));
  Vector<double> u = nans_like(cells.make_vector());
  Vector<double> widened = nans_like(low.make_vector());

  file.read("u", cells.space(), u);
  file.read("\xC3\xA9 \"narrow\"", low.space(), widened);

  EXPECT_LT((u -= field_of(cells, Ripple<dim>{})).linfty_norm(), 1e-14);
  EXPECT_LT((widened -= field_of(low, Ripple<dim>{})).linfty_norm(), 1e-6);
  EXPECT_LT(integral(cells, GrainError{file.point_data<Grain>("grains", cells)}), 1e-7);
  EXPECT_LT(integral(cells, RampError<dim>{file.point_data<Tensor<double, 2>>("ramp", cells)}), 1e-14);
  EXPECT_LT(boundary_integral(cells, {3, 4}, RampError<dim>{file.point_data<Tensor<double, 2>>("on faces", cells)}),
            1e-14);
  EXPECT_EQ(file.number("step"), 7);
  EXPECT_THAT(file.numbers("trace"), testing::ElementsAre(0.5, -2));
  EXPECT_TRUE(file.numbers("nothing").empty());
  EXPECT_EQ(file.names().size(), 8U);
}

/// Curved, periodic and adaptive, with a named part.
template <int dim>
Mesh<dim> everything_mesh(const Context& context) {
  CellList<dim> list = grid<dim>(2, 0, context);
  list.groups = {{dim - 1, 3, "floor"}, {dim - 1, 20, "fin"}, {dim, 1, "steel"}};
  if constexpr (dim == 2) list.faces.push_back({{1, 4}, 20});
  const auto arch = [](Coordinates<dim> x) {
    x[1] += 0.2 * x[0] * (1 - x[0]);
    return x;
  };
  const Mesh<dim> mesh = Mesh<dim>(context, list).transformed(arch, 2).periodic(1, 2);
  return has_p4est() ? randomly_adapted(mesh, 2, 4) : mesh.refined(1);
}

template <int dim>
void expect_round_trips() {
  const std::string of_all = scratch_file("all.checkpoint");
  const std::string of_one = scratch_file("one.checkpoint");
  write_everything(of_all, everything_mesh<dim>(world()));
  if (world().rank() == 0) write_everything(of_one, everything_mesh<dim>(self()));
  MPI_Barrier(MPI_COMM_WORLD);

  const Checkpoint on_one(self(), of_all);
  const Checkpoint on_all(world(), of_one);

  expect_everything(on_one, on_one.mesh<dim>());
  expect_everything(on_all, on_all.mesh<dim>());
  expect_everything(on_all, everything_mesh<dim>(world()));
}

TEST(Checkpoint, LoadsOnOtherRanksIntoItsOwnMeshOrOneBuiltAgain) {
  expect_round_trips<2>();
  expect_round_trips<3>();
}

TEST(Checkpoint, OfVersion1OpensWhole) {
  if (const char* path = std::getenv("HEXFREE_NEW_CHECKPOINT")) write_everything(path, everything_mesh<2>(world()));

  const Checkpoint file(world(), data_file("version_1.checkpoint"));
  const Mesh<2> mesh = file.mesh<2>();

  expect_everything(file, mesh);
  EXPECT_EQ(mesh.global_cells(), 10);
  EXPECT_THAT(mesh.boundary_ids(), testing::ElementsAre(3, 4));
  EXPECT_EQ(mesh.boundary_id("floor"), 3);
  EXPECT_EQ(mesh.material_id("steel"), 1);
  EXPECT_THAT(mesh.notes(), testing::ElementsAre(HasSubstr("(\"fin\") has inner faces")));
  const Space space(mesh, {.degree = 2});
  const MatrixFree<2, double> cells(space, dirichlet(space, {mesh.part_id("fin")}));
  Vector<double> held = cells.make_vector();
  cells.set_constrained_values(1, held);
  EXPECT_LT(relative_difference(Probes(cells, {{0.5, 0.1}, {0.5, 0.5}, {0.5, 1.05}}).values(held), {1, 1, 0}), 1e-13);
}

TEST(Checkpoint, LetsAForestGoOnAndFillsTheBlocksOfASystem) {
  SKIP_WITHOUT_P4EST();
  const Mesh<2> mesh = everything_mesh<2>(world());
  const System<2, double> system = held_system(mesh, {3});
  const Vector<double> x = vector_of_fields(system, random_numbers(system.partitioner()->global_size()));
  write_checkpoint(
      scratch_file("flow"), mesh,
      {{"u", system.field(0).space(), system.block(x, 0)}, {"p", system.field(1).space(), system.block(x, 1)}});
  const Checkpoint file(world(), scratch_file("flow"));
  const System<2, double> loaded = held_system(file.mesh<2>(), {3});
  Vector<double> y = loaded.make_vector();

  for (const int f : {0, 1}) file.read(f == 0 ? "u" : "p", loaded.field(f).space(), loaded.block(y, f));

  EXPECT_EQ(all_entries(y), all_entries(x));
  EXPECT_EQ(Space(randomly_adapted(file.mesh<2>(), 2, 9, true)).owned_node_coordinates(),
            Space(randomly_adapted(mesh, 2, 9, true)).owned_node_coordinates());
}

TEST(Checkpoint, RefusesFilesThatAreCutOffOrAltered) {
  const std::string whole = text_of_file(data_file("version_1.checkpoint"));
  const auto refusal = [](const std::string& bytes) {
    return error_of([&] { Checkpoint(world(), file_with("bad", bytes)); });
  };

  for (const std::size_t size : {std::size_t{0}, std::size_t{20}, std::size_t{48}, whole.size() / 2, whole.size() - 1})
    EXPECT_THAT(refusal(whole.substr(0, size)), HasSubstr("bad: the file is cut off"));
  for (std::size_t at = 8; at < whole.size(); at += at < 48 ? 3 : 97) {
    std::string bytes = whole;
    bytes[at] ^= 4;
    EXPECT_THAT(refusal(bytes), testing::AnyOf(HasSubstr("altered"), HasSubstr("cut off"))) << at;
  }
  EXPECT_THAT(refusal(whole + "\n"), HasSubstr("altered"));
  EXPECT_THAT(refusal(std::string(whole).replace(16, 1, "\2")), HasSubstr("its format has version 2"));
  EXPECT_THAT(refusal("$MeshFormat"), HasSubstr("not a checkpoint"));
  EXPECT_THAT(error_of([] { Checkpoint(world(), scratch_file("none")); }), HasSubstr("cannot be opened"));
}

TEST(Checkpoint, RefusesOtherMeshesSpacesAndTypesAndChangesNothing) {
  const Mesh<2> mesh = cube<2>(world(), 2).refined(1);
  const MatrixFree<2, double> cells{Space(mesh)};
  write_checkpoint(scratch_file("c"), mesh,
                   {{"u", cells.space(), field_of(cells, Ramp<2>{})}, {"k", make_point_data(cells, MaterialOf{})}});
  const Checkpoint file(world(), scratch_file("c"));
  const auto refusal = [&](const Space<2>& space, const char* name = "u") {
    Vector<double> u(world(), space.partitioner());
    std::string message = error_of([&] { file.read(name, space, u); });
    EXPECT_EQ(u.linfty_norm(), 0);
    return message;
  };

  EXPECT_THAT(refusal(Space(mesh.refined(1))), HasSubstr("another mesh: it has 64 cells, and the stored one 16"));
  EXPECT_THAT(refusal(Space(cube<2>(world(), 4))), HasSubstr("16 coarse cells"));
  EXPECT_THAT(refusal(Space(bent(mesh, 1))), HasSubstr("has another shape"));
  EXPECT_THAT(refusal(Space(mesh.periodic(1, 2))), HasSubstr("other periodic faces"));
  EXPECT_THAT(refusal(Space(mesh, {.degree = 2})), HasSubstr("but the space has degree 2"));
  EXPECT_THAT(refusal(Space(mesh), "v"), HasSubstr("no entry \"v\". The entries are \"u\", \"k\""));
  EXPECT_THAT(refusal(Space(mesh), "k"), HasSubstr("holds per-point data, not a vector"));
  EXPECT_THAT(error_of([&] { file.point_data<Grain>("k", cells); }),
              HasSubstr("1 double at each point, but the type has a struct of 12 bytes"));
  EXPECT_THAT(error_of([&] { file.point_data<double>("k", MatrixFree<2, double>(cells, {.quadrature = gauss(3)})); }),
              HasSubstr("lies at 2 Gauss points"));
  EXPECT_THAT(error_of([&] { file.mesh<3>(); }), HasSubstr("its mesh has dimension 2"));
}

TEST(Checkpoint, ThatIsRefusedLeavesTheEarlierOne) {
  const std::string path = scratch_file("kept");
  const MatrixFree<1, double> cells{Space(cube<1>(world(), 2))};
  const Mesh<1>& mesh = cells.space().mesh();
  write_checkpoint(path, mesh, {{"step", 1}});
  const Checkpoint open(world(), path);
  const auto refusal = [&](const std::vector<CheckpointEntry>& entries) {
    return error_of([&] { write_checkpoint(path, mesh, entries); });
  };
  const Space other(mesh.refined(1));

  EXPECT_THAT(refusal({{"a", 1}, {"a", 2}}), HasSubstr("two entries have the name"));
  EXPECT_THAT(refusal({{"u", other, cells.make_vector()}}), HasSubstr("lies on another mesh"));
  EXPECT_THAT(refusal({{"u", cells.space(), Vector<double>()}}), HasSubstr("has 0 entries"));
  EXPECT_THAT(refusal({{"k", PointData<double>()}}), HasSubstr("holds nothing"));
  if (world().ranks() > 1) {
    EXPECT_THAT(refusal({{"step", world().rank()}}), HasSubstr("the same numbers"));
  }
  EXPECT_THAT(error_of([&] { write_checkpoint(scratch_file("missing/c"), mesh); }), HasSubstr("cannot be written"));

  EXPECT_EQ(Checkpoint(world(), path).number("step"), 1);
  write_checkpoint(path, mesh, {{"step", 2}});
  EXPECT_EQ(open.number("step"), 1);
  EXPECT_EQ(Checkpoint(world(), path).number("step"), 2);
  for (const auto& entry : std::filesystem::directory_iterator(scratch_file("")))
    EXPECT_THAT(entry.path().string(), testing::Not(HasSubstr(".tmp")));
}

}  // namespace
}  // namespace hexfree::test
