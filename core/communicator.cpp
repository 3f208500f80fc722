#include <hexfree/core/communicator.hpp>

#include <exception>
#include <new>
#include <optional>
#include <string>

#include <hexfree/core/detail/mpi.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree {
namespace {

std::shared_ptr<const MPI_Comm> duplicate(MPI_Comm original) {
  int size = 1;
  detail::check_mpi("Communicator", "MPI_Comm_size", MPI_Comm_size(original, &size));
  MPI_Comm comm = MPI_COMM_NULL;
  detail::check_mpi("Communicator", "MPI_Comm_dup", MPI_Comm_dup(original, &comm));
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  return std::shared_ptr<MPI_Comm>(new MPI_Comm(comm),
                                   [size, exceptions = std::uncaught_exceptions()](MPI_Comm* owned) {
                                     // Freeing is collective, and a rank that an exception unwinds may be the only one
                                     // to get here.
                                     const bool may_be_alone = size > 1 && std::uncaught_exceptions() > exceptions;
                                     if (!may_be_alone && !detail::mpi_has_ended()) MPI_Comm_free(owned);
                                     delete owned;
                                   });
}

void find_node(detail::Ranks& ranks, int rank) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(*ranks.comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks.ranks_on_node);
  MPI_Allreduce(&rank, &ranks.node, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
}

std::string broadcast(std::string text, int root, MPI_Comm comm) {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm);
  return text;
}

}  // namespace

void detail::check_mpi(std::string_view function, std::string_view call, int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  throw Error(function, call, " failed: ", text);
}

detail::Channel detail::open_channel(const Communicator& communicator) {
  constexpr int tags = 32768;  // Every MPI has so many.
  Ranks& ranks = *internals(communicator);
  // A tag is never given out again, since the ranks need not agree on when its channel has gone.
  if (!ranks.channel_comm || ranks.channel_tags == tags) {
    ranks.channel_comm = duplicate(communicator.get());
    ranks.channel_tags = 0;
  }
  ranks.channel_tags += 2;
  return {ranks.channel_comm, ranks.channel_tags - 2};
}

Communicator::Communicator(MPI_Comm comm) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0 || detail::mpi_has_ended())
    throw Error("Communicator", "MPI is not running. Call MPI_Init first, or create a hexfree::ScopeGuard.");
  if (comm == MPI_COMM_NULL) throw Error("Communicator", "comm is MPI_COMM_NULL.");

  ranks_ = std::make_shared<detail::Ranks>();
  ranks_->comm = duplicate(comm);
  comm_ = *ranks_->comm;
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  if (size_ > 1) find_node(*ranks_, rank_);
}

void Communicator::fail_together(std::string_view function, const std::function<void()>& work) const {
  std::optional<Error> failure;
  std::exception_ptr foreign;
  try {
    work();
  } catch (const Error& error) {
    failure = error;
  } catch (const std::bad_alloc&) {
    failure.emplace(function, "rank ", rank_, " ran out of host memory. Use more nodes or a smaller problem.");
  } catch (const std::exception& error) {
    failure.emplace(function, error.what());
  } catch (...) {
    foreign = std::current_exception();
    failure.emplace(function, "rank ", rank_, " threw an exception that is no std::exception.");
  }

  const int first = min(failure ? rank_ : size_);
  if (first == size_) return;
  const std::string failed_function = broadcast(failure ? std::string(failure->function()) : "", first, get());
  const std::string cause = broadcast(failure ? std::string(failure->cause()) : "", first, get());
  if (foreign) std::rethrow_exception(foreign);
  throw Error(failed_function, cause);
}

}  // namespace hexfree
