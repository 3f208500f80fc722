#include "twice.hpp"

double twice_with_avx(double x) { return get_lane(Twice<>::get(x), 3); }
