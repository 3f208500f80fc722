// An application that uses p4est itself. p4est's state is global, so this is a program of its own.
#include <p4est_extended.h>

#include <vector>

#include <hexfree/fem/mesh/forest.hpp>
#include <hexfree/fem/mesh/generators.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

template <int dim>
GlobalIndex cells_after_adapting() {
  Forest forest(cube<dim>(world(), 2));
  forest.adapt(std::vector<Mark>(forest.mesh().local_cells(), Mark::refine));
  return forest.mesh().global_cells();
}

void expect_adapting_leaves_no_trace() {
  const int sc_id = sc_package_id;
  const int p4est_id = p4est_package_id;

  testing::internal::CaptureStdout();
  EXPECT_EQ(cells_after_adapting<2>(), 16);
  EXPECT_EQ(cells_after_adapting<3>(), 64);

  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(sc_package_id, sc_id);
  EXPECT_EQ(p4est_package_id, p4est_id);
}

TEST(Forest, WorksBeforeWhileAndAfterTheApplicationUsesP4est) {
  expect_adapting_leaves_no_trace();
  for (int round = 0; round < 2; ++round) {
    sc_init(MPI_COMM_WORLD, 0, 0, nullptr, SC_LP_SILENT);
    p4est_init(nullptr, SC_LP_SILENT);
    p4est_connectivity_t* square = p4est_connectivity_new_unitsquare();
    p4est_t* own = p4est_new_ext(MPI_COMM_WORLD, square, 0, 2, 1, 0, nullptr, nullptr);

    expect_adapting_leaves_no_trace();

    EXPECT_NE(sc_package_is_registered(p4est_package_id), 0);
    p4est_destroy(own);
    p4est_connectivity_destroy(square);
    sc_finalize();  // It aborts if memory is left.
    expect_adapting_leaves_no_trace();
  }
}

}  // namespace
}  // namespace hexfree::test
