#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include <hexfree/core/communicator.hpp>

namespace hexfree::detail {

/// Throws an Error of `function` on all ranks unless each named argument has one value on all of them. Ranks that
/// went on with different values would wait for each other for ever, or build parts that do not fit.
/// Collective: one reduction, and none on one rank. Every rank must list the same names. NaN equals NaN.
void require_same_on_all_ranks(const Communicator& communicator, std::string_view function,
                               std::initializer_list<std::pair<std::string_view, double>> arguments);

/// The same for a list, in its order. Two reductions.
void require_same_on_all_ranks(const Communicator& communicator, std::string_view function, std::string_view name,
                               std::span<const int> list);

/// Whether all ranks give the same hash. Collective.
bool is_same_on_all_ranks(const Communicator& communicator, std::uint64_t hash);

/// The same for a text, as a hash of it tells.
bool is_same_on_all_ranks(const Communicator& communicator, std::string_view text);

}  // namespace hexfree::detail
