#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/linalg/detail/lines/line_solver.hpp>

#include "linalg/matrices.hpp"

namespace hexfree::test {

/// Open and closed lines of many lengths, which every rank holds whole.
struct RandomLines {
  RandomLines(unsigned seed, bool shuffled, double excess_scale) {
    std::mt19937 random(seed);
    const std::vector<int> lengths{1, 2, 3, 3, 4, 9, 16, 17, 18, 40, 41, 700, 5000, 5001};
    std::vector<GlobalIndex> order(std::accumulate(lengths.begin(), lengths.end(), 0));
    std::iota(order.begin(), order.end(), 0);
    if (shuffled) std::shuffle(order.begin(), order.end(), random);
    partners.assign(order.size(), {-1, -1});
    weights.resize(order.size());
    for (std::size_t k = 0; k < order.size(); ++k)
      excess.push_back(excess_scale * static_cast<double>(1 + random() % 9));
    auto line = order.begin();
    for (const int length : lengths) {
      const bool closed = length > 2 && random() % 2 == 0;
      for (int k = 0; k < (closed ? length : length - 1); ++k) {
        const GlobalIndex a = line[k];
        const GlobalIndex b = line[(k + 1) % length];
        partners[a][1] = b;
        partners[b][0] = a;
        weights[a][1] = weights[b][0] = static_cast<double>(1 + random() % 100);
      }
      line += length;
    }
  }

  Values times(const Values& x) const {
    Values y(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      y[i] = excess[i] * x[i];
      for (const int k : {0, 1})
        if (partners[i][k] >= 0) y[i] += weights[i][k] * (x[i] - x[partners[i][k]]);
    }
    return y;
  }

  template <class Number>
  Values solve(const Values& b) const {
    const IndexRange owned = detail::even_range(world().communicator(), std::ssize(excess));
    detail::Couplings couplings{std::make_shared<Partitioner>(world().communicator(), owned.end - owned.begin)};
    std::vector<LocalIndex> own_partners;
    Values own_weights;
    for (GlobalIndex i = owned.begin; i < owned.end; ++i)
      for (const int k : {0, 1}) {
        const GlobalIndex partner = partners[i][k];
        const bool remote = partner >= 0 && !couplings.partitioner->owns(partner);
        const GlobalIndex extended = remote ? owned.end + std::ssize(couplings.remote) : partner;
        own_partners.push_back(partner < 0 ? detail::no_link : static_cast<LocalIndex>(extended - owned.begin));
        own_weights.push_back(weights[i][k]);
        if (remote) couplings.remote.push_back(partner);
      }
    couplings.partners = detail::to_device(world(), "test", own_partners);
    couplings.weights = detail::to_device(world(), "test", own_weights);
    couplings.excess =
        detail::to_device(world(), "test", Values(excess.begin() + owned.begin, excess.begin() + owned.end));
    Vector<Number> x(world(), couplings.partitioner);
    x.import_from(std::vector<Number>(b.begin() + owned.begin, b.begin() + owned.end));
    detail::LineSolver<Number>(world(), detail::link_lines(world(), couplings)).apply(x, x);
    return gathered(x);
  }

  std::vector<std::array<GlobalIndex, 2>> partners;
  std::vector<std::array<double, 2>> weights;
  Values excess;
};

TEST(LineSolver, InvertsOpenAndClosedLinesHoweverTheRanksCutThem) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    const RandomLines lines(seed, seed % 2 == 0, 1e-3);
    const Values x = noise(lines.excess.size(), seed);

    EXPECT_LT(distance(lines.solve<double>(lines.times(x)), x), 1e-12) << seed;
  }
}

TEST(LineSolver, KeepsAnExcessInFloatThatADiagonalWouldLose) {
  const RandomLines lines(1, false, 1e-12);
  const Values ones(lines.excess.size(), 1);

  EXPECT_LT(distance(lines.solve<float>(lines.times(ones)), ones), 1e-5);
}

}  // namespace hexfree::test
