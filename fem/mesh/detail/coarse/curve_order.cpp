#include <hexfree/fem/mesh/detail/coarse/curve_order.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>

namespace hexfree::detail {
namespace {

/// A Morton code, and the tree's number.
using SortKey = std::array<GlobalIndex, 2>;

/// The middle of the diagonal would depend on how the cell is turned, so this takes the mean of all nodes.
std::vector<Point3> centres_of(const Trees& trees) {
  std::vector<Point3> centres(trees.size());
  const int count = trees.numbers_per_tree() / trees.dim;
  const double* node = trees.nodes.data();
  for (Point3& centre : centres)
    for (int i = 0; i < count; ++i)
      for (int d = 0; d < trees.dim; ++d) centre[d] += *node++ / count;
  return centres;
}

std::vector<SortKey> sort_keys(const Communicator& comm, const Trees& trees) {
  const int dim = trees.dim;
  Point3 lower{};
  double extent = std::numeric_limits<double>::min();
  for (int d = 0; d < dim; ++d) {
    double least = std::numeric_limits<double>::max();
    double most = -least;
    for (std::size_t i = d; i < trees.nodes.size(); i += dim) {
      least = std::min(least, trees.nodes[i]);
      most = std::max(most, trees.nodes[i]);
    }
    lower[d] = comm.min(least);
    extent = std::max(extent, comm.max(most) - lower[d]);
  }

  const int bits = 60 / std::max(dim, 2);
  const double steps = std::ldexp(1.0, bits);
  std::vector<SortKey> keys;
  std::vector<Point3> centres;
  comm.fail_together("Mesh", [&] {
    keys.reserve(trees.size());
    centres = centres_of(trees);
  });
  for (const Point3& centre : centres) {
    GlobalIndex code = 0;
    for (int d = 0; d < dim; ++d) {
      const auto step =
          static_cast<GlobalIndex>(std::fmin(std::fmax((centre[d] - lower[d]) / extent * steps, 0), steps - 1));
      for (int bit = 0; bit < bits; ++bit) code |= (step >> bit & 1) << (bit * dim + d);
    }
    keys.push_back({code, trees.first + static_cast<GlobalIndex>(keys.size())});
  }
  return keys;
}

/// Ranks that sort about equal shares, by a sample of the keys.
std::vector<int> sorting_ranks(const Communicator& comm, const std::vector<SortKey>& keys) {
  constexpr GlobalIndex samples_per_rank = 32;
  const GlobalIndex step = 1 + comm.sum(static_cast<GlobalIndex>(keys.size())) / (samples_per_rank * comm.size());
  std::vector<SortKey> samples;
  for (const SortKey& key : keys)
    if (key[1] % step == 0) samples.push_back(key);
  samples = sorted_distinct(gather_lists(comm, samples));
  std::vector<int> ranks;
  comm.fail_together("Mesh", [&] { ranks.resize(keys.size()); });
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::size_t below = std::lower_bound(samples.begin(), samples.end(), keys[i]) - samples.begin();
    ranks[i] = static_cast<int>(below * comm.size() / (samples.size() + 1));
  }
  return ranks;
}

}  // namespace

std::vector<GlobalIndex> places_on_curve(const Communicator& comm, const Trees& trees) {
  const std::vector<SortKey> keys = sort_keys(comm, trees);
  const Routing routing(comm, sorting_ranks(comm, keys));
  const std::vector<SortKey> arrived = routing.send(keys);
  std::vector<LocalIndex> order;
  std::vector<GlobalIndex> places;
  comm.fail_together("Mesh", [&] {
    order.resize(arrived.size());
    places.resize(arrived.size());
  });
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](LocalIndex a, LocalIndex b) { return arrived[a] < arrived[b]; });
  GlobalIndex place = consecutive_range(comm, static_cast<GlobalIndex>(arrived.size())).begin;
  for (const LocalIndex i : order) places[i] = place++;
  return routing.reply(places);
}

}  // namespace hexfree::detail
