#pragma once

// A View of per-point data knows neither its mesh nor its rule, and a function reads it at q.index(). Under another
// rule that index names a wrong entry, or one past the end. A function does not list its Views, but each View holds
// its address and its extent, and those can be found among the function's bytes. Where that shows a View of another
// rule, a pass is watched for a call of q.index().
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {

using FunctionBytes = std::span<const std::byte>;

template <class Function>
FunctionBytes bytes_of(const Function& function) {
  return std::as_bytes(std::span<const Function>(std::addressof(function), 1));
}

/// Notes the rule of a View that point_data has made.
void remember_view(const CellSet& cells, const void* address, const Quadrature& rule);

/// The rule of a View that the function holds, unless it also holds one that suits `wanted`. An array of the user's
/// counts as one of the rule `own` if it has an entry for each point of that rule. Collective.
std::optional<Quadrature> other_rule_of_views(const CellSet& cells, FunctionBytes function, const Quadrature& wanted,
                                              const Quadrature& own);

/// Tells whether a function has called q.index(), which gives 0 to it.
class IndexWatch {
 public:
  /// Collective. If it is not `active`, it does nothing.
  IndexWatch(std::string_view function, const Context& context, bool active);

  Samples watched(Samples samples) const {
    samples.asked_for_index = asked_.data();
    return samples;
  }
  /// On any rank. Collective.
  bool has_seen_index() const;

 private:
  const Context& context_;
  Buffer<int> asked_;
};

}  // namespace hexfree::detail
