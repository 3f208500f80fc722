#include <hexfree/fem/multigrid/multigrid.hpp>

#include <chrono>
#include <exception>
#include <functional>
#include <thread>

namespace hexfree::detail {

void call_user_code(const Context& context, const std::function<void()>& code) {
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
  if (!failure)
    MPI_Wait(&arrival, MPI_STATUS_IGNORE);
  else if (!others_arrive(arrival))
    std::rethrow_exception(failure);

  try {
    aside.fail_together("make_multigrid", [&] {
      if (failure) std::rethrow_exception(failure);
    });
  } catch (const Error&) {
    if (failure) std::rethrow_exception(failure);
    throw;
  }
}

}  // namespace hexfree::detail
