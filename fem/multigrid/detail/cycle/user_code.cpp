#include <hexfree/fem/multigrid/detail/cycle/rebind.hpp>

#include <chrono>
#include <exception>
#include <functional>

#include <hexfree/core/detail/mpi.hpp>

namespace hexfree::detail {

void call_user_code(const Context& context, const std::function<void()>& code, const char* function) {
  const Recycling none(nullptr);  // The user's objects may live long, or work on another instance.
  if (context.ranks() == 1) return code();
  // On a communicator of its own, the barrier cannot be taken for a collective call of the code.
  const Communicator aside(context.communicator().get());
  std::exception_ptr failure;
  try {
    code();
  } catch (...) {
    failure = std::current_exception();
  }
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(aside.get(), &arrival);
  // The other ranks may be in a collective call of the code, which a rank that has failed will never join.
  if (failure && !complete_within({&arrival, 1}, std::chrono::seconds(3))) std::rethrow_exception(failure);
  MPI_Wait(&arrival, MPI_STATUS_IGNORE);

  try {
    aside.fail_together(function, [&] {
      if (failure) std::rethrow_exception(failure);
    });
  } catch (const Error&) {
    if (failure) std::rethrow_exception(failure);
    throw;
  }
}

}  // namespace hexfree::detail
