#pragma once

#include <string_view>

namespace hexfree::detail {

/// The bytes that this process can still get: the least that the machine, its control group and its limits allow.
double available_host_bytes();

/// Throws an Error of `function` if `what` needs more than is available. Linux would grant the memory, and kill the
/// process when it touches it.
void require_host_bytes(std::string_view function, std::string_view what, double bytes);

}  // namespace hexfree::detail
