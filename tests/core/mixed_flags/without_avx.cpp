#include <hexfree/core/detail/lanes.hpp>

double twice_with_avx(double x);

double twice_without_avx(double x) {
  using Pack = hexfree::detail::Pack<double>;
  const Pack pack{Pack::Register{x, x, x, x}};
  return get_lane(pack + pack, 3);
}

int main() {
  if (!__builtin_cpu_supports("avx")) return 77;
  return twice_without_avx(3) == 6 && twice_with_avx(4) == 8 ? 0 : 1;
}
