#include <hexfree/core/detail/user_code.hpp>

#include <chrono>
#include <exception>

#include <hexfree/core/detail/mpi.hpp>
#include <hexfree/core/detail/recycling.hpp>

namespace hexfree::detail {

bool meet_all_ranks(const Communicator& aside, bool has_failed) {
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(aside.get(), &arrival);
  if (has_failed && !complete_within({&arrival, 1}, std::chrono::seconds(3))) return false;
  MPI_Wait(&arrival, MPI_STATUS_IGNORE);
  return true;
}

void call_beside(const Communicator& aside, const std::function<void()>& code, const char* function) {
  const Recycling none(nullptr);  // The user's objects may live long, or work on another instance.
  if (aside.size() == 1) return code();
  std::exception_ptr failure;
  try {
    code();
  } catch (...) {
    failure = std::current_exception();
  }
  if (!meet_all_ranks(aside, failure != nullptr)) std::rethrow_exception(failure);

  try {
    aside.fail_together(function, [&] {
      if (failure) std::rethrow_exception(failure);
    });
  } catch (const Error&) {
    if (failure) std::rethrow_exception(failure);
    throw;
  }
}

void call_user_code(const Context& context, const std::function<void()>& code, const char* function) {
  const Communicator& own = context.communicator();
  call_beside(context.ranks() == 1 ? own : Communicator(own.get()), code, function);
}

}  // namespace hexfree::detail
