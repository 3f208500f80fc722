#include "twice.hpp"

int main() {
  if (!__builtin_cpu_supports("avx")) return 77;
  return get_lane(Twice<>::get(3), 3) == 6 && twice_with_avx(4) == 8 ? 0 : 1;
}
