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

}  // namespace

Context::Context(MPI_Comm comm) : Context(comm, default_instance()) {}

Context::Context(MPI_Comm comm, const ExecutionSpace& exec) : communicator_(comm) {
  require_kokkos();
  // Kokkos aborts when an instance is destroyed after it has ended.
  exec_.reset(new ExecutionSpace(exec), [](const ExecutionSpace* instance) {
    if (!detail::kokkos_has_ended()) delete instance;
  });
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
