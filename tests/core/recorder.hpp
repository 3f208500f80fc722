#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/kokkos.hpp>

namespace hexfree::test {

/// What Kokkos Tools saw, by label.
struct Events {
  std::vector<std::string> kernels, allocations, fences, regions;
  std::vector<std::uint32_t> instances;  ///< Of each kernel.
  int open_regions = 0;
};

/// The events during `work`.
template <class Work>
Events record(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static Events events;
  events = {};
  const auto kernel = [](const char* label, const std::uint32_t instance, std::uint64_t*) {
    events.kernels.emplace_back(label);
    events.instances.push_back(instance);
  };
  struct Restore {
    tools::EventSet before = tools::get_callbacks();
    ~Restore() { tools::set_callbacks(before); }
  } const restore;
  tools::set_begin_parallel_for_callback(kernel);
  tools::set_begin_parallel_reduce_callback(kernel);
  tools::set_allocate_data_callback([](const Kokkos::Tools::SpaceHandle, const char* label, const void*,
                                       const std::uint64_t) { events.allocations.emplace_back(label); });
  tools::set_begin_fence_callback([](const char* label, const std::uint32_t, std::uint64_t*) {
    // Kokkos itself fences around the calls into a tool.
    if (std::string_view(label).find("Tool") == std::string_view::npos) events.fences.emplace_back(label);
  });
  tools::set_push_region_callback([](const char* label) {
    events.regions.emplace_back(label);
    ++events.open_regions;
  });
  tools::set_pop_region_callback([] { --events.open_regions; });
  work();
  return events;
}

/// Whether new_instance() differs from the default instance.
inline constexpr bool has_second_instance = KOKKOS_VERSION >= 40000 && !detail::runs_on_host;

#define SKIP_WITH_ONE_INSTANCE() \
  if (!has_second_instance) GTEST_SKIP() << "this build of Kokkos has only its default instance"

/// An instance with a stream of its own on a GPU, and the default one on the host.
inline ExecutionSpace new_instance() {
#if KOKKOS_VERSION >= 40000
  if (has_second_instance) return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector{1, 1})[1];
#endif
  return {};
}

}  // namespace hexfree::test
