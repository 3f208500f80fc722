#pragma once

#include <memory>
#include <string>

#include <hexfree/core/communicator.hpp>
#include <hexfree/core/kokkos.hpp>

namespace hexfree {

/// @addtogroup start
/// @{

/// The ranks that work together, and the execution space instance that all their work is queued on.
/// Copies are cheap and share both.
class Context {
 public:
  /// Duplicates `comm`, and uses Kokkos's default execution space instance. Collective. Throws Error unless MPI and
  /// Kokkos are running.
  explicit Context(MPI_Comm comm);

  /// Duplicates `comm`, and uses the caller's execution space instance, such as one made from a CUDA stream.
  /// Collective. Throws Error unless MPI and Kokkos are running.
  Context(MPI_Comm comm, const ExecutionSpace& exec);

  /// A duplicate of the caller's communicator.
  const Communicator& communicator() const { return communicator_; }
  /// The execution space instance that runs hexfree's kernels and copies.
  const ExecutionSpace& execution_space() const { return *exec_; }
  /// This process's rank.
  int rank() const { return communicator_.rank(); }
  /// The number of ranks.
  int ranks() const { return communicator_.size(); }

  /// Waits for the work that is queued on the execution space instance. Kokkos Tools see `reason` as the fence's label.
  void fence(const std::string& reason = "hexfree::Context::fence") const { detail::fence(*exec_, reason); }

 private:
  Communicator communicator_;
  std::shared_ptr<const ExecutionSpace> exec_;
};

/// Starts MPI and Kokkos for a small program, where they are not yet running, and ends what it started.
/// Create it on every rank of MPI_COMM_WORLD, before every other hexfree object.
///
/// An exception may unwind past a guard that has started MPI on some ranks only. Those ranks wait three seconds for the
/// others, and then let the exception go on to its handler. When the program exits there, MPI_Abort ends the job with
/// status 1.
class ScopeGuard {
 public:
  /// Takes the arguments of `main`, and removes Kokkos's own flags from them. Collective if it starts MPI.
  ScopeGuard(int& argc, char**& argv);
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  /// Ends Kokkos and MPI, each only if this guard has started it.
  ~ScopeGuard();

 private:
  MPI_Comm world_ = MPI_COMM_NULL;  // A duplicate on which the ranks meet at the end, if the guard has started MPI.
  int exceptions_ = 0;              // Those that were already unwinding the stack when it was made.
  bool owns_kokkos_ = false;
};

/// @}

}  // namespace hexfree
