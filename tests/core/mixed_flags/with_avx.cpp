#include <hexfree/core/detail/lanes.hpp>

double twice_with_avx(double x) {
  using Pack = hexfree::detail::Pack<double>;
  const Pack pack{Pack::Register{x, x, x, x}};
  return get_lane(pack + pack, 3);
}
