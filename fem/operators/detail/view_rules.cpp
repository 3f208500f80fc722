#include <hexfree/fem/operators/detail/view_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace hexfree::detail {

void remember_view(const CellSet& cells, const void* address, const Quadrature& rule) {
  cells.rules_of_views[reinterpret_cast<std::uintptr_t>(address)] = rule;
}

std::optional<Quadrature> other_rule_of_views(const CellSet& cells, FunctionBytes function, const Quadrature& wanted,
                                              const Quadrature& own) {
  std::vector<std::uintptr_t> words(cells.size > 0 ? function.size() / sizeof(std::uintptr_t) : 0);
  if (!words.empty()) std::memcpy(words.data(), function.data(), words.size() * sizeof(std::uintptr_t));
  const auto has_extent = [&](const Quadrature& rule) {
    const auto points = static_cast<std::uintptr_t>(cells.size) * power(rule.size, cells.dim);
    return std::find(words.begin(), words.end(), points) != words.end();
  };

  Quadrature other;
  bool suits = false;
  for (const std::uintptr_t word : words) {
    // The extent tells a View from a later array at the same address.
    const auto view = cells.rules_of_views.find(word);
    if (view == cells.rules_of_views.end() || !has_extent(view->second)) continue;
    if (view->second == wanted)
      suits = true;
    else
      other = view->second;
  }
  if (other.size != wanted.size && has_extent(wanted)) suits = true;
  if (other.size == 0 && has_extent(own)) other = own;

  // A rank without cells sees nothing.
  constexpr int families = 2;
  constexpr int suited = 1 << 30;
  const int found =
      cells.context.communicator().max(suits ? suited : other.size * families + static_cast<int>(other.family));
  if (found == suited || found < families) return {};
  return Quadrature{static_cast<QuadratureFamily>(found % families), found / families};
}

IndexWatch::IndexWatch(std::string_view function, const Context& context, bool active) : context_(context) {
  if (active)
    context.communicator().fail_together(function,
                                         [&] { asked_ = filled<int>(context, "hexfree::index_watch", 1, 0); });
}

bool IndexWatch::has_seen_index() const {
  return !asked_.empty() && context_.communicator().max(to_host(context_, asked_).front()) != 0;
}

}  // namespace hexfree::detail
