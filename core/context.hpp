#pragma once

#include <memory>

#include <hexfree/core/communicator.hpp>
#include <hexfree/core/kokkos.hpp>

namespace hexfree {

/// The ranks that work together, and the execution space instance that all their work is queued on.
/// Copies are cheap and share both.
class Context {
 public:
  /// Uses Kokkos's default instance. Collective. Throws Error unless MPI and Kokkos are running.
  explicit Context(MPI_Comm comm);

  /// Uses the caller's instance, such as one made from a CUDA stream. Collective.
  Context(MPI_Comm comm, const ExecutionSpace& exec);

  /// A duplicate of the caller's communicator.
  const Communicator& communicator() const { return communicator_; }
  /// The instance that runs hexfree's kernels and copies.
  const ExecutionSpace& execution_space() const { return *exec_; }
  /// This process's rank.
  int rank() const { return communicator_.rank(); }
  /// The number of ranks.
  int ranks() const { return communicator_.size(); }

  /// Waits for the work queued on the instance.
  void fence(const std::string& reason = "hexfree::Context::fence") const { detail::fence(*exec_, reason); }

 private:
  Communicator communicator_;
  std::shared_ptr<const ExecutionSpace> exec_;
};

/// Starts MPI and Kokkos for a small program, where they are not yet running, and ends what it started.
/// Kokkos gives each rank on a node its own GPU. Create it before every other hexfree object.
class ScopeGuard {
 public:
  /// Removes Kokkos's own flags from the arguments.
  ScopeGuard(int& argc, char**& argv);
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  ~ScopeGuard();

 private:
  bool owns_mpi_ = false;
  bool owns_kokkos_ = false;
};

}  // namespace hexfree
