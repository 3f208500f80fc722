#include <hexfree/core/context.hpp>

#include <hexfree/core/error.hpp>

namespace hexfree {
namespace {

void require_kokkos() {
  if (!Kokkos::is_initialized())
    throw Error("Context", "Kokkos is not running. Call Kokkos::initialize first, or create a hexfree::ScopeGuard.");
}

ExecutionSpace default_instance() {
  require_kokkos();
  return {};
}

struct Nothing {
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<ExecutionSpace>::member_type& /*team*/) const {}
};

/// Until an instance has some level-1 scratch, Kokkos calls the device's allocator at every launch of teams.
void reserve_team_scratch(const ExecutionSpace& exec) {
  if (detail::runs_on_host) return;
  Kokkos::parallel_for("hexfree::Context::reserve_team_scratch",
                       Kokkos::TeamPolicy<ExecutionSpace>(exec, 1, 1).set_scratch_size(1, Kokkos::PerTeam(8)),
                       Nothing{});
}

}  // namespace

Context::Context(MPI_Comm comm) : Context(comm, default_instance()) {}

Context::Context(MPI_Comm comm, const ExecutionSpace& exec) : communicator_(comm) {
  require_kokkos();
  // Kokkos aborts when an instance is destroyed after it has ended.
  exec_.reset(new ExecutionSpace(exec), [](const ExecutionSpace* instance) {
    if (!detail::kokkos_has_ended()) delete instance;
  });
  reserve_team_scratch(exec);
}

ScopeGuard::ScopeGuard(int& argc, char**& argv) {
  int mpi_started = 0;
  MPI_Initialized(&mpi_started);
  owns_mpi_ = mpi_started == 0;
  if (owns_mpi_) MPI_Init(&argc, &argv);
  owns_kokkos_ = !Kokkos::is_initialized();
  if (owns_kokkos_) Kokkos::initialize(argc, argv);
}

ScopeGuard::~ScopeGuard() {
  if (owns_kokkos_) Kokkos::finalize();
  if (owns_mpi_) MPI_Finalize();
}

}  // namespace hexfree
