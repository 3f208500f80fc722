#include <hexfree/core/detail/host_memory.hpp>

#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>

#include <hexfree/core/detail/mpi.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

constexpr double kibibyte = 1024;
constexpr double worth_checking = 32e6;  // Reading the status files costs more than a small allocation.
constexpr const char* remedy = "Use more nodes or a smaller problem.";

/// The number after the word `key` in a kernel status file, or its first number if there is no key.
std::optional<double> read_number(const std::string& path, std::string_view key = {}) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

bool lists_memory(const std::string& controllers) {
  return ("," + controllers + ",").find(",memory,") != std::string::npos;
}

/// The path of this process's group in the hierarchy of version 2, or in the memory hierarchy of version 1.
std::optional<std::string> own_group(const std::string& root, bool version_2) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(file, number, ':') && std::getline(file, controllers, ':') && std::getline(file, path);)
    if (version_2 ? controllers.empty() : lists_memory(controllers)) return path;
  return std::nullopt;
}

/// The cache of files does not count as used, since the kernel drops it before it kills.
void add_group(const std::string& folder, bool version_2, std::vector<MemoryPool>& pools) {
  constexpr double no_limit = 1e18;  // Version 1 writes a number near 2^63 for none, and version 2 a word.
  const double limit = read_number(folder + (version_2 ? "/memory.max" : "/memory.limit_in_bytes")).value_or(no_limit);
  struct stat status {};
  if (limit >= no_limit || stat(folder.c_str(), &status) != 0) return;
  const std::string usage = folder + "/memory.stat";
  const double used = read_number(usage, version_2 ? "anon" : "total_rss").value_or(0) +
                      read_number(usage, version_2 ? "shmem" : "total_shmem").value_or(0);
  // A group has one inode, though each container may see it under another path.
  pools.push_back({status.st_ino, std::max(limit - used, 0.0)});
}

/// Adds the groups with a limit that a line of /proc/self/mountinfo shows, from this process's own outwards.
void add_mounted_groups(const std::string& root, const std::string& mount, std::vector<MemoryPool>& pools) {
  std::istringstream words(mount);
  std::string word, top, folder, type, options;
  words >> word >> word >> word >> top >> folder;
  while (words >> word && word != "-") {
  }
  words >> type >> word >> options;
  const bool version_2 = type == "cgroup2";
  if (!version_2 && !(type == "cgroup" && lists_memory(options))) return;
  const std::optional<std::string> group = own_group(root, version_2);
  if (top == "/") top.clear();  // A container may have only a part of the hierarchy mounted.
  if (!group || !(*group + "/").starts_with(top + "/")) return;
  const std::string mounted = root + folder;
  for (std::string below = *group == "/" ? "" : group->substr(top.size());; below.resize(below.rfind('/'))) {
    add_group(mounted + below, version_2, pools);
    if (below.empty()) return;
  }
}

double least_of(const std::vector<MemoryPool>& pools) {
  double bytes = std::numeric_limits<double>::infinity();
  for (const MemoryPool& pool : pools) bytes = std::min(bytes, pool.available);
  return bytes;
}

/// What a rank tells the others.
struct Demand {
  int node = 0;
  double bytes = 0;
  std::array<std::uint64_t, 8> pools{};  // The rest are zero, which is the machine's id.
};

}  // namespace

std::vector<MemoryPool> memory_pools_under(const std::string& root) {
  std::vector<MemoryPool> pools;
  const std::string machine = root + "/proc/meminfo";
  if (const auto free = read_number(machine, "MemAvailable:"))
    pools.push_back({0, (*free + read_number(machine, "SwapFree:").value_or(0)) * kibibyte});
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string mount; std::getline(mounts, mount);) add_mounted_groups(root, mount, pools);
  return pools;
}

std::vector<MemoryPool> memory_pools() { return memory_pools_under(""); }

double available_host_bytes() {
  double bytes = least_of(memory_pools());
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = read_number("/proc/self/status", "VmSize:").value_or(0) * kibibyte;
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return std::max(bytes, 0.0);
}

void require_host_bytes(std::string_view function, std::string_view what, double bytes) {
  if (bytes < worth_checking) return;
  const double available = available_host_bytes();
  if (bytes > available)
    throw Error(function, what, " needs ", std::llround(bytes), " bytes of host memory, but ", std::llround(available),
                " are available. ", remedy);
}

void require_host_bytes(const Communicator& communicator, std::string_view function, std::string_view what,
                        double bytes, const PoolReader& pools) {
  const Ranks& ranks = *internals(communicator);
  if (communicator.max(bytes * ranks.ranks_on_node) < worth_checking) return;
  const std::vector<MemoryPool> own_pools = pools();
  Demand own{ranks.node, bytes};
  for (std::size_t k = 0; k < std::min(own_pools.size(), own.pools.size()); ++k) own.pools[k] = own_pools[k].id;
  const std::vector<Demand> demands = communicator.all_gather(own);

  communicator.fail_together(function, [&] {
    require_host_bytes(function, what, bytes);
    for (const MemoryPool& pool : own_pools) {
      double total = 0;
      int sharers = 0;
      for (const Demand& demand : demands) {
        if (demand.node != own.node ||
            std::find(demand.pools.begin(), demand.pools.end(), pool.id) == demand.pools.end())
          continue;
        total += demand.bytes;
        ++sharers;
      }
      if (total > pool.available)
        throw Error(function, what, " needs ", std::llround(bytes), " bytes of host memory on rank ",
                    communicator.rank(), " and ", std::llround(total), " on the ", sharers,
                    " ranks that share that memory, but ", std::llround(pool.available), " are available. ", remedy);
    }
  });
}

void claim_host_pages(const Communicator& communicator, std::string_view what, void* array, std::size_t bytes,
                      const PoolReader& pools) {
  const int sharers = internals(communicator)->ranks_on_node;
  const double for_all = static_cast<double>(bytes) * sharers;
  if (sharers == 1 || for_all < worth_checking || for_all <= least_of(pools())) return;
  constexpr std::size_t page = 4096;
  constexpr std::size_t step = 1024 * page;
  for (std::size_t touched = 0; touched < bytes;) {
    // Each other rank may take a step before this one looks again.
    const double available = least_of(pools()) - static_cast<double>(step) * (sharers - 1);
    if (static_cast<double>(bytes - touched) > available)
      throw Error("allocate", what, " needs ", bytes, " bytes of host memory on rank ", communicator.rank(),
                  ", but the ", sharers, " ranks of its node leave it ",
                  std::llround(std::max(available, 0.0)) + touched, ". ", remedy);
    for (const std::size_t end = std::min(touched + step, bytes); touched < end; touched += page)
      static_cast<volatile char*>(array)[touched] = 0;
  }
}

}  // namespace hexfree::detail
