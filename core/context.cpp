#include <hexfree/core/context.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <thread>

#include <hexfree/core/detail/mpi.hpp>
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

/// Runs at exit, when the program has said what went wrong. Not every launcher ends a job because one rank has left.
void abort_job() {
  if (detail::mpi_has_ended()) return;
  std::cout.flush();
  std::clog.flush();
  std::fflush(nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // A launcher may drop output that it has not yet read.
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/// MPI_Finalize waits for all ranks. Those that have not failed may be waiting for this one in some other call.
void end_mpi(MPI_Comm world, bool has_failed) {
  MPI_Request all_are_here = MPI_REQUEST_NULL;
  MPI_Ibarrier(world, &all_are_here);
  if (has_failed && !detail::complete_within({&all_are_here, 1}, std::chrono::seconds(3))) {
    std::atexit(abort_job);
    return;
  }
  MPI_Wait(&all_are_here, MPI_STATUS_IGNORE);
  MPI_Comm_free(&world);
  MPI_Finalize();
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

ScopeGuard::ScopeGuard(int& argc, char**& argv) : exceptions_(std::uncaught_exceptions()) {
  int mpi_started = 0;
  MPI_Initialized(&mpi_started);
  if (mpi_started == 0) {
    int provided = 0;  // Kokkos may run threads, but only the calling one uses MPI.
    detail::check_mpi("ScopeGuard", "MPI_Init_thread", MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided));
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
  }
  owns_kokkos_ = !Kokkos::is_initialized();
  if (owns_kokkos_) Kokkos::initialize(argc, argv);
}

ScopeGuard::~ScopeGuard() {
  if (owns_kokkos_) Kokkos::finalize();
  if (world_ != MPI_COMM_NULL) end_mpi(world_, std::uncaught_exceptions() > exceptions_);
}

}  // namespace hexfree
