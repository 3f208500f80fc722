#include <hexfree/fem/kernel/detail/schedule/chunk_graph.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

struct OrderOnHost {
  std::vector<detail::CellChunk> chunks;
  int width;
  std::vector<LocalIndex> predecessors;
};

/// A grid of quadrilaterals in chunks of three. A cell's color is its parity, or at random one of four more.
struct GridInRuns {
  explicit GridInRuns(int side, unsigned seed) : vertices((side + 1) * (side + 1)), cell_at(side * side) {
    std::mt19937 random(seed);
    std::vector<int> colors;
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < side; ++x) {
        for (const int corner : {0, 1, side + 1, side + 2}) corners.push_back(x + y * (side + 1) + corner);
        colors.push_back(x % 2 + y % 2 * 2 + (random() % 16 == 0 ? 4 : 0));
      }
    std::iota(cell_at.begin(), cell_at.end(), 0);
    std::stable_sort(cell_at.begin(), cell_at.end(), [&](int a, int b) { return colors[a] < colors[b]; });
    for (int place = 0; place < side * side; ++place) {
      const int color = colors[cell_at[place]];
      if (chunks.empty() || chunks.back().size == 3 || chunks.back().color != color)
        chunks.push_back({place, 0, 3, color});
      ++chunks.back().size;
    }
  }

  OrderOnHost ordered(int lag) const {
    const auto cell_ids = detail::to_device(self(), "cell_ids", cell_at);
    const detail::Contacts contacts{detail::to_device(self(), "corners", corners), vertices, {2, 1, 1}};
    const detail::ChunkOrder order =
        detail::plan_chunks(self(), chunks, cell_ids.data(), contacts, {1, 3, {lag, lag / 2}, true});
    return {detail::to_host(self(), order.chunks), order.width, detail::to_host(self(), order.predecessors)};
  }

  int vertices;
  std::vector<LocalIndex> cell_at;
  std::vector<LocalIndex> corners;
  std::vector<detail::CellChunk> chunks;
};

/// [chunk]: all that it waits for, directly or through others.
std::vector<std::set<int>> ancestors_of(const OrderOnHost& order) {
  std::vector<std::set<int>> ancestors(order.chunks.size());
  for (int chunk = 0; chunk < std::ssize(ancestors); ++chunk)
    for (int k = 0; k < order.width; ++k) {
      const int before = order.predecessors[chunk * order.width + k];
      EXPECT_LT(before, chunk) << "A wait for a later chunk may never end.";
      if (before < 0) continue;
      ancestors[chunk].insert(before);
      ancestors[chunk].insert(ancestors[before].begin(), ancestors[before].end());
    }
  return ancestors;
}

}  // namespace

TEST(ChunkOrder, TakesEachCellOnceAndAfterAllEarlierOnesThatItMeets) {
  for (const int lag : {1, 3, 10, 1000}) {
    const GridInRuns grid(24, lag);

    const OrderOnHost order = grid.ordered(lag);

    const std::vector<std::set<int>> ancestors = ancestors_of(order);
    std::vector<std::vector<int>> writers(grid.vertices);
    std::vector<int> visits(grid.cell_at.size());
    for (int chunk = 0; chunk < std::ssize(ancestors); ++chunk)
      for (const LocalIndex cell :
           std::span(grid.cell_at).subspan(order.chunks[chunk].first, order.chunks[chunk].size)) {
        ++visits[cell];
        for (const LocalIndex vertex : std::span(grid.corners).subspan(4 * std::size_t(cell), 4)) {
          for (const int earlier : writers[vertex]) EXPECT_TRUE(ancestors[chunk].contains(earlier));
          writers[vertex].push_back(chunk);
        }
      }
    EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
  }
}

TEST(ChunkOrder, WaitsForEachOfVeryManyPredecessors) {
  // Cell k has the contact k. The last cell, in a color of its own, has them all.
  constexpr int count = 700;
  std::vector<LocalIndex> contacts;
  std::vector<LocalIndex> cells(count + 1);
  std::vector<detail::CellChunk> chunks;
  std::iota(cells.begin(), cells.end(), 0);
  for (const LocalIndex cell : cells) {
    for (int k = 0; k < count; ++k) contacts.push_back(cell < count ? cell : k);
    chunks.push_back({cell, 1, 1, cell / count});
  }
  const auto cell_ids = detail::to_device(self(), "cell_ids", cells);

  const detail::ChunkOrder order = detail::plan_chunks(
      self(), chunks, cell_ids.data(), {detail::to_device(self(), "contacts", contacts), count, {1, 1, count / 2}},
      {1, 1, {count, count}, true});

  ASSERT_EQ(order.width, count);
  EXPECT_EQ(detail::to_host(self(), order.predecessors.data() + count * count, count),
            std::vector<LocalIndex>(cells.rbegin() + 1, cells.rend()));
}

TEST(ChunkOrder, MostPredecessorsAreNeitherJustBeforeNorFarBack) {
  constexpr int lag = 20;

  const OrderOnHost order = GridInRuns(96, 1).ordered(lag);

  int all = 0;
  int close = 0;
  int far = 0;
  for (int k = 0; k < std::ssize(order.predecessors); ++k) {
    if (order.predecessors[k] < 0) continue;
    const int distance = k / order.width - order.predecessors[k];
    ++all;
    close += distance < lag / 2 ? 1 : 0;
    far += distance > 16 * lag ? 1 : 0;
  }
  EXPECT_LT(close, all / 100);
  EXPECT_LT(far, all / 10);
}

}  // namespace hexfree::test
