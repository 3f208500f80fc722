#pragma once

#include <functional>

#include <hexfree/core/context.hpp>

namespace hexfree::detail {

/// Calls code of the user that may communicate. If it throws on some ranks, these pass their exception on, and the
/// others throw an Error with its message. Collective.
void call_user_code(const Context& context, const std::function<void()>& code, const char* function = "make_multigrid");

/// The same without making a communicator. The code must not use `aside`, so that the barrier on it cannot be taken
/// for a collective call of the code.
void call_beside(const Communicator& aside, const std::function<void()>& code, const char* function);

/// Waits until all ranks have come here. A rank that has failed gives up after three seconds and returns false, since
/// the others may be in a collective call that it will never join.
bool meet_all_ranks(const Communicator& aside, bool has_failed);

}  // namespace hexfree::detail
