#include <hexfree/core/detail/host_memory.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

/// The number after the word `key` in a kernel status file, or its first number if there is no key.
std::optional<double> read_number(const char* path, std::string_view key = {}) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

double available_host_bytes() {
  constexpr double kibibyte = 1024;
  double bytes = std::numeric_limits<double>::infinity();
  if (const auto free = read_number("/proc/meminfo", "MemAvailable:"))
    bytes = (*free + read_number("/proc/meminfo", "SwapFree:").value_or(0)) * kibibyte;
  if (const auto cap = read_number("/sys/fs/cgroup/memory.max"))
    bytes = std::min(bytes, *cap - read_number("/sys/fs/cgroup/memory.stat", "anon").value_or(0));
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = read_number("/proc/self/status", "VmSize:").value_or(0) * kibibyte;
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return std::max(bytes, 0.0);
}

void require_host_bytes(std::string_view function, std::string_view what, double bytes) {
  constexpr double worth_checking = 32e6;  // Reading the status files costs more than a small allocation.
  if (bytes < worth_checking) return;
  const double available = available_host_bytes();
  if (bytes > available)
    throw Error(function, what, " needs ", std::llround(bytes), " bytes of host memory, but ", std::llround(available),
                " are available. Use more nodes or a smaller problem.");
}

}  // namespace hexfree::detail
