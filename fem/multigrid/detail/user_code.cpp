#include <hexfree/fem/multigrid/multigrid.hpp>

#include <chrono>
#include <exception>
#include <functional>
#include <thread>

namespace hexfree::detail {
namespace {

/// How long a rank whose code has thrown waits for the others. They may be in a collective call of that code, which it
/// will never join.
constexpr std::chrono::seconds patience_after_failure(5);

bool others_arrive(MPI_Request& arrival) {
  const auto deadline = std::chrono::steady_clock::now() + patience_after_failure;
  int arrived = 0;
  while (arrived == 0 && std::chrono::steady_clock::now() < deadline) {
    MPI_Test(&arrival, &arrived, MPI_STATUS_IGNORE);
    std::this_thread::yield();
  }
  return arrived != 0;
}

}  // namespace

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
