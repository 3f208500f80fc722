# Input that could give a wrong answer without a word, a launch that fails, or a hang.
hexfree_test(safety LINK hexfree::hexfree RANKS 1 2 3 KOKKOS launch_limits_test.cpp launches_test.cpp linearity_test.cpp
             point_data_test.cpp user_code_test.cpp)
