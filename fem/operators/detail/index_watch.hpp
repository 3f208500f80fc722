#pragma once

// The View of point_data knows neither its mesh nor its rule, and a function reads it at q.index(). Under another rule
// that index names a wrong entry, or one past the end. So where the rules differ, a pass is watched for such a read.
#include <algorithm>
#include <string_view>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {

inline bool has_view_with(const CellSet& cells, const Quadrature& rule) {
  return std::find(cells.rules_of_views.begin(), cells.rules_of_views.end(), rule) != cells.rules_of_views.end();
}

/// Whether point_data has made Views for these cells, and none of them with this rule.
inline bool views_have_other_rules(const CellSet& cells, const Quadrature& rule) {
  return !cells.rules_of_views.empty() && !has_view_with(cells, rule);
}

/// Tells whether a function has called q.index(), which gives 0 to it.
class IndexWatch {
 public:
  /// Collective. If it is not `active`, it does nothing.
  IndexWatch(std::string_view function, const Context& context, bool active) : context_(context) {
    if (active)
      context.communicator().fail_together(function,
                                           [&] { asked_ = filled<int>(context, "hexfree::index_watch", 1, 0); });
  }

  Samples watched(Samples samples) const {
    samples.asked_for_index = asked_.data();
    return samples;
  }
  /// On any rank. Collective.
  bool has_seen_index() const {
    return !asked_.empty() && context_.communicator().max(to_host(context_, asked_).front()) != 0;
  }

 private:
  const Context& context_;
  Buffer<int> asked_;
};

}  // namespace hexfree::detail
