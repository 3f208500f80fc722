hexfree_test(results LINK hexfree::hexfree RANKS 1 3
             KOKKOS checkpoint_test.cpp derive_test.cpp forces_test.cpp output_test.cpp probes_test.cpp)
