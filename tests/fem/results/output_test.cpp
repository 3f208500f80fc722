#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "fem/results/fields.hpp"

namespace hexfree::test {
namespace {

/// This rank's file of what write_vtu has written for `<stem>.vtu`.
std::string own_piece(const std::string& stem) {
  return text_of_file(
      scratch_file(world().ranks() == 1 ? stem + ".vtu" : detail::join(stem, "_", world().rank(), ".vtu")));
}

TEST(OutputFields, GiveTheFileOfTheirValuesOnTheHost) {
  const Mesh<2> mesh = patchwork<2>();
  const System<2, float> system = held_system<float>(mesh, {1});
  const Space<2>& space = system.field(0).space();
  Vector<float> x = system.make_vector();
  system.block(x, 0) = field_of(system.field(0), Ramp<2, 2>{1});
  const host::Numbers values = [](const std::vector<float>& own) {
    return host::Numbers(own.begin(), own.end());
  }(system.block(x, 0).to_host());

  const auto released = &write_vtu<2>;
  released(scratch_file("host.vtu"), space, {{"u", values}}, {});
  write_vtu(scratch_file("device.vtu"), space, {{"u", system.block(x, 0)}});
  write_vtu(scratch_file("own.vtu"), mesh, std::vector<OutputField>{{"u", space, system.block(x, 0)}});

  const std::string expected = own_piece("host");
  EXPECT_THAT(expected, HasSubstr("Name=\"u\" NumberOfComponents=\"3\""));
  EXPECT_EQ(own_piece("device"), expected);
  EXPECT_EQ(own_piece("own"), expected);
  EXPECT_THAT(error_of([&] {
                write_vtu(scratch_file("bad.vtu"), space, {{"x", x}});
              }),
              HasSubstr("pass each System::block"));
  EXPECT_THAT(error_of([&] { write_vtu(scratch_file("bad.vtu"), mesh, {{"x", x}}); }), HasSubstr("has no space"));
  EXPECT_THAT(error_of([&] {
                write_vtu(scratch_file("bad.vtu"), mesh.refined(1), {{"u", space, system.block(x, 0)}});
              }),
              HasSubstr("another mesh"));
}

/// read_fields.py reads this file with VTK.
TEST(OutputFields, SampleHasSeveralSpacesAndMaterialsApart) {
  const char* folder = std::getenv("HEXFREE_VTU_SAMPLES");
  const Mesh<2> mesh = patchwork<2>();
  const MatrixFree<2, double> high(Space(mesh, {.degree = 3, .components = 2}));
  const MatrixFree<2, double> low{Space(mesh)};
  const Vector<double> p = field_of(low, Ramp<2>{});

  const std::string file =
      write_vtu(folder != nullptr ? std::string(folder) + "/fields.pvtu" : scratch_file("fields.pvtu"), mesh,
                {{"p", low.space(), p},
                 {"u", high.space(), field_of(high, Ramp<2, 2>{1})},
                 {"material", derive(low, p, MaterialOf{}, {.by_material = true})}});

  EXPECT_THAT(text_of_file(file), AllOf(HasSubstr("Name=\"p\""), HasSubstr("Name=\"material\"")));
}

TEST(VtuSeries, ListsItsStepsAndResumesFromAnyOfThem) {
  const MatrixFree<1, double> cells{Space(cube<1>(world(), 4))};
  const Vector<double> u = cells.make_vector();
  const std::string path = scratch_file("R&D.pvd");
  const std::string ending = world().ranks() > 1 ? ".pvtu" : ".vtu";
  VtuSeries first(world(), path, {.resume = true});
  for (const double time : {-1.0, 0.1, 0.2, 1e21}) first.write(time, cells.space(), {{"u", u}});

  VtuSeries second(world(), path, {.resume = true});
  EXPECT_THAT(second.times(), testing::ElementsAre(-1, 0.1, 0.2, 1e21));
  second.write(0.2, cells.space().mesh().refined(1), {});

  EXPECT_THAT(text_of_file(path),
              HasSubstr("<DataSet timestep=\"0.1\" file=\"R&#38;D_00001" + ending + "\"/>\n" +
                        "<DataSet timestep=\"0.2\" file=\"R&#38;D_00002" + ending + "\"/>\n</Collection>"));
  VtuSeries anew(world(), path);
  EXPECT_THAT(text_of_file(path), HasSubstr("00002"));
  anew.write(5, cells.space(), {{"u", u.to_host()}});
  EXPECT_THAT(VtuSeries(world(), path, {.resume = true}).times(), testing::ElementsAre(5));
}

TEST(VtuSeries, StaysValidWhenAStepIsRefused) {
  const MatrixFree<1, double> cells{Space(cube<1>(world(), 4))};
  const Vector<double> u = cells.make_vector();
  VtuSeries series(world(), scratch_file("steps"));
  series.write(1, cells.space(), {{"u", u}});
  const std::string before = text_of_file(scratch_file("steps.pvd"));

  EXPECT_THAT(error_of([&] { series.write(1, cells.space(), {{"u", u}}); }), HasSubstr("later than the last, 1"));
  EXPECT_THAT(error_of([&] { series.write(std::nan(""), cells.space(), {{"u", u}}); }), HasSubstr("time is nan"));
  EXPECT_THAT(error_of([&] { series.write(2, cells.space(), {{"", u}}); }), HasSubstr("needs a name"));

  EXPECT_EQ(text_of_file(scratch_file("steps.pvd")), before);
  EXPECT_THAT(error_of([] { VtuSeries(world(), file_with("other.pvd", "<VTKFile/>"), {.resume = true}); }),
              HasSubstr("cannot be resumed"));
  EXPECT_THAT(error_of([] { VtuSeries(world(), scratch_file("missing/steps.pvd")); }), HasSubstr("cannot be written"));
}

}  // namespace
}  // namespace hexfree::test
