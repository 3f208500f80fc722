#include <span>

#include <hexfree/config.hpp>
#include <hexfree/fem/operators/builtin.hpp>

namespace hexfree {

std::span<const int> builtin_degrees() {
  static constexpr int degrees[] = {HEXFREE_BUILT_DEGREES};
  return degrees;
}

}  // namespace hexfree
