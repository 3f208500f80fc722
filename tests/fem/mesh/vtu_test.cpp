#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include <hexfree/fem/io/vtu.hpp>

#include "fem/mesh/test_functions.hpp"
#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Runs `change` on rank 0 while the others wait.
template <class Change>
void change_files(const Change& change) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (world().rank() == 0) change();
  MPI_Barrier(MPI_COMM_WORLD);
}

fs::path new_folder(const std::string& name) {
  change_files([&] { fs::create_directory(scratch_file(name)); });
  return scratch_file(name);
}

std::map<std::string, std::string> files_in(const fs::path& folder) {
  std::map<std::string, std::string> files;
  MPI_Barrier(MPI_COMM_WORLD);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::ifstream file(entry.path(), std::ios::binary);
    files[entry.path().filename()].assign(std::istreambuf_iterator<char>(file), {});
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return files;
}

TEST(Vtu, WritesOneFileOnOneRankAndAnIndexOtherwise) {
  const fs::path folder = new_folder("names");
  const Space space(cube<2>(world()));

  check_writable(world(), folder / "a.vtu");
  EXPECT_THAT(files_in(folder), testing::IsEmpty());
  EXPECT_EQ(write_vtu(folder / "a.vtu", space), folder / (world().ranks() == 1 ? "a.vtu" : "a.pvtu"));
  EXPECT_EQ(files_in(folder).size(), world().ranks() == 1 ? 1U : world().ranks() + 1U);
  EXPECT_EQ(write_vtu(folder / "b.1.pvtu", space), folder / "b.1.pvtu");
  EXPECT_THAT(files_in(folder)["b.1.pvtu"], HasSubstr(R"(<Piece Source="b.1_0.vtu"/>)"));
}

TEST(Vtu, KeepsTheEarlierResultWhenAWriteFails) {
  const fs::path folder = new_folder("full");
  const Space space(cube<2>(world(), 8), {.degree = 4});
  write_vtu(folder / "u.vtu", space);
  const auto before = files_in(folder);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{world().rank() == world().ranks() - 1 ? 1000 : usual.rlim_cur, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);

  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = error_of([&] {
    write_vtu(folder / "u.vtu", space, {{"u", interpolated(space, polynomial(3))}});
  });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(message, HasSubstr(".vtu cannot be written: File too large"));
  EXPECT_TRUE(files_in(folder) == before);
}

TEST(Vtu, WritesThroughALink) {
  const fs::path folder = new_folder("link");
  change_files([&] {
    std::ofstream(folder / "target") << "old";
    fs::create_symlink("target", folder / "u.pvtu");
  });

  write_vtu(folder / "u.pvtu", Space(cube<1>(world())));

  EXPECT_THAT(files_in(folder)["target"], HasSubstr("PUnstructuredGrid"));
}

TEST(Vtu, RefusesPathsThatCannotBeWritten) {
  const fs::path folder = new_folder("paths");
  change_files([&] { mkfifo((folder / "pipe.pvtu").c_str(), S_IRWXU); });
  const auto refusal = [](const std::string& path) { return error_of([&] { check_writable(world(), path); }); };

  EXPECT_THAT(refusal(folder / "absent/u.pvtu"), HasSubstr("absent/u.pvtu cannot be written: No such file"));
  EXPECT_THAT(refusal(folder), HasSubstr("it is a directory"));
  EXPECT_THAT(refusal(folder / "pipe.pvtu"), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal(folder / std::string(300, 'u')), HasSubstr("too long"));
  EXPECT_THAT(refusal(folder / "caf\xE9.pvtu"), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(""), HasSubstr("names no file"));
}

TEST(Vtu, RefusesAPathThatDiffersBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  const fs::path folder = new_folder("ranks");
  const fs::path path = folder / (world().rank() == 1 ? "v.vtu" : "u.vtu");
  const Space space(cube<2>(world(), 2));

  EXPECT_THAT(error_of([&] { write_vtu(path, space); }), HasSubstr("write_vtu: path is not the same on all ranks"));
  EXPECT_THAT(error_of([&] { check_writable(world(), path); }), HasSubstr("path is not the same on all ranks"));
  EXPECT_THAT(files_in(folder), testing::IsEmpty());
}

TEST(Vtu, RefusesFieldsThatDoNotFit) {
  const fs::path folder = new_folder("fields");
  const Space space(cube<2>(world(), 3));
  const std::vector<double> u(space.partitioner()->owned_size());
  const std::vector<double> per_cell(space.mesh().local_cells());
  const auto refusal = [&](const std::vector<VtuField>& fields, const std::vector<VtuField>& cell_fields = {}) {
    return error_of([&] { write_vtu(folder / "u.vtu", space, fields, cell_fields); });
  };

  EXPECT_THAT(refusal({{"u", per_cell}}), HasSubstr("owned nodes"));
  EXPECT_THAT(refusal({{"u", {}}}), HasSubstr("\"u\" has 0 values"));
  EXPECT_THAT(refusal({}, {{"u", u}}), HasSubstr("cells"));
  EXPECT_THAT(refusal({{"u", u}, {"u", u}}), HasSubstr("already in use"));
  EXPECT_THAT(refusal({}, {{"rank", per_cell}}), HasSubstr("already in use"));
  for (const char* name : {"", "a\nb", "caf\xE9", "\xC0\xAF", "\xED\xA0\x80", "\x80"})
    EXPECT_THAT(refusal({{name, u}}), HasSubstr("fields[0] needs a name"));
  if (world().ranks() > 1) {
    EXPECT_THAT(refusal({{std::to_string(world().rank()), u}}), HasSubstr("the same names"));
  }
  EXPECT_THAT(files_in(folder), testing::IsEmpty());
}

TEST(Vtu, GivesVectorsThreeComponents) {
  const fs::path folder = new_folder("vectors");
  const Space space(cube<2>(world(), 3));
  const std::vector<double> pairs(2 * space.partitioner()->owned_size());
  const std::vector<double> triples(3 * space.partitioner()->owned_size());
  const Space line(cube<1>(world(), 4));

  write_vtu(folder / "u.pvtu", space, {{"u", pairs}, {"species", pairs, VtuKind::plain}},
            {{"flux", std::vector<double>(2 * space.mesh().local_cells())}});
  write_vtu(folder / "line.pvtu", line,
            {{"u", std::vector<double>(line.partitioner()->owned_size()), VtuKind::vector}});

  auto files = files_in(folder);
  EXPECT_THAT(files["u_0.vtu"], HasSubstr(R"("u" NumberOfComponents="3")"));
  EXPECT_THAT(files["u.pvtu"], HasSubstr(R"("flux" NumberOfComponents="3")"));
  EXPECT_THAT(files["u.pvtu"], HasSubstr(R"("species" NumberOfComponents="2")"));
  EXPECT_THAT(files["line.pvtu"], HasSubstr(R"("u" NumberOfComponents="3")"));
  EXPECT_THAT(error_of([&] {
                write_vtu(folder / "u.pvtu", space, {{"u", triples, VtuKind::vector}});
              }),
              HasSubstr("a vector in 2D has 2"));
}

TEST(Vtu, StatesTheVersionThatMeshioReadsUnlessTheNodeOrderNeedsALaterOne) {
  const fs::path folder = new_folder("versions");

  for (const int degree : {1, 2}) write_vtu(folder / detail::join(degree, ".pvtu"), Space(cube<3>(world()), {degree}));

  EXPECT_THAT(files_in(folder)["1_0.vtu"], HasSubstr(R"(Grid" version="1.0")"));
  EXPECT_THAT(files_in(folder)["2_0.vtu"], HasSubstr(R"(Grid" version="2.2")"));
}

/// The map that probe_vtu.py undoes. Its degree is 2.
template <int dim>
Coordinates<dim> bent(const Coordinates<dim>& x) {
  Coordinates<dim> y = x;
  for (int d = 0; d < dim; ++d) y[d] += 0.2 * std::pow(x[std::max(d - 1, 0)], 2);
  return y;
}

/// Writes a polynomial of the coordinates before bending, which the space holds exactly.
template <int dim>
void write_sample(const std::string& path, const Mesh<dim>& mesh, int degree, int geometry_degree) {
  const Space space(geometry_degree == 1 ? mesh : mesh.transformed(bent<dim>, geometry_degree), {degree});
  VtuField centres{"centre", {}};
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell)
    for (const double x : mesh.midpoint(cell)) centres.values.push_back(x);
  write_vtu(path, space,
            {{"u", interpolated(Space(mesh, {degree}), polynomial(degree))},
             {"<\"v\" & 'é'>", interpolated(Space(mesh, {degree, 3}), polynomial(degree))},
             {"pair", interpolated(Space(mesh, {degree, 2}), polynomial(degree))}},
            {centres});
}

// probe_vtu.py names the folder, and checks the files with VTK's reader.
TEST(Vtu, AFieldGivesItsNameAndValuesToAStructuredBinding) {
  VtuField field{"u", {1, 2}};

  auto& [name, numbers] = field;
  numbers.push_back(3);

  EXPECT_EQ(name, "u");
  EXPECT_EQ(field.values.size(), 3);
}

TEST(VtuSamples, AreWritten) {
  const char* given = std::getenv("HEXFREE_VTU_SAMPLES");
  const fs::path folder = given != nullptr ? given : new_folder("samples");

  write_sample(folder / "line.vtu", Mesh(world(), grid<1>(2, 1)), 5, 2);
  write_sample(folder / "square.vtu", Mesh(world(), grid<2>(3, 1)), 4, 2);
  write_sample(folder / "R&D <cube>.vtu", Mesh(world(), grid<3>(2, 1)), 4, 2);
  write_sample(folder / "low_degree.vtu", Mesh(world(), grid<3>(2, 2)), 1, 3);
  write_sample(folder / "straight.vtu", cube<3>(world(), 24), 1, 1);
  write_sample(folder / "straight_square.vtu", cube<2>(world(), 3), 1, 1);
  if (has_p4est()) {
    write_sample(folder / "hanging_square.vtu", randomly_adapted(Mesh(world(), grid<2>(2, 3)), 4, 1), 1, 1);
    write_sample(folder / "hanging_cube.vtu", randomly_adapted(Mesh(world(), grid<3>(2, 3)), 2, 1), 3, 2);
  }
  const Space ring(periodic_in(cube<2>(world()), 1), {.degree = 2});
  const auto arch = [](const Coordinates<2>& x, int) { return x[0] * (1 - x[0]) + x[1]; };
  const std::string last = write_vtu(folder / "periodic.vtu", ring, {{"u", interpolated(ring, arch)}});

  EXPECT_THAT(files_in(folder)[fs::path(last).filename()], HasSubstr("Scalars=\"u\""));
}

}  // namespace
}  // namespace hexfree::test
