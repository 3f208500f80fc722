#include <hexfree/core/communicator.hpp>

#include <new>
#include <optional>
#include <string>

#include <hexfree/core/error.hpp>

namespace hexfree {
namespace {

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

std::string broadcast(std::string text, int root, MPI_Comm comm) {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm);
  return text;
}

}  // namespace

Communicator::Communicator(MPI_Comm comm) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0 || mpi_has_ended())
    throw Error("Communicator", "MPI is not running. Call MPI_Init first, or create a hexfree::ScopeGuard.");
  if (comm == MPI_COMM_NULL) throw Error("Communicator", "comm is MPI_COMM_NULL.");

  comm_.reset(new MPI_Comm(MPI_COMM_NULL), [](MPI_Comm* duplicate) {
    if (*duplicate != MPI_COMM_NULL && !mpi_has_ended()) MPI_Comm_free(duplicate);
    delete duplicate;
  });
  MPI_Comm_dup(comm, comm_.get());
  MPI_Comm_rank(*comm_, &rank_);
  MPI_Comm_size(*comm_, &size_);
}

void Communicator::fail_together(std::string_view function, const std::function<void()>& work) const {
  std::optional<Error> failure;
  try {
    work();
  } catch (const Error& error) {
    failure = error;
  } catch (const std::bad_alloc&) {
    failure.emplace(function, "rank ", rank_, " ran out of host memory. Use more nodes or a smaller problem.");
  } catch (const std::exception& error) {
    failure.emplace(function, error.what());
  }

  const int first = min(failure ? rank_ : size_);
  if (first == size_) return;
  const std::string failed_function = broadcast(failure ? std::string(failure->function()) : "", first, get());
  throw Error(failed_function, broadcast(failure ? std::string(failure->cause()) : "", first, get()));
}

}  // namespace hexfree
