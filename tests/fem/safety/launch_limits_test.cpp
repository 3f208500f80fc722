// Kokkos refuses a launch whose resident teams do not fit a multiprocessor. This repeats its arithmetic for each model.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/functors.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

/// From the table of compute capabilities in CUDA's programming guide.
struct Architecture {
  int capability;
  int shared_kilobytes;
  int threads;
  int blocks;
};

constexpr Architecture architectures[] = {
    {70, 96, 2048, 32},  {72, 96, 2048, 32},  {75, 64, 1024, 16},  {80, 164, 2048, 32},  {86, 100, 1536, 16},
    {87, 164, 1536, 16}, {89, 100, 1536, 24}, {90, 228, 2048, 32}, {100, 228, 2048, 32}, {120, 100, 1536, 24}};

/// What one kernel asks for.
struct Request {
  std::string name;
  int team_size;
  int shared_bytes;
  int wanted_teams;
  int (*resident_teams_on)(const detail::Multiprocessor&);

  /// Kokkos adds a double for each thread and two more. From capability 8.0 on, the driver takes 1 KB of each block.
  int bytes_on(const Architecture& card) const {
    const int bytes = shared_bytes + 8 * (team_size + 2) + (card.capability >= 80 ? 1024 : 0);
    const int unit = card.capability >= 80 ? 128 : 256;
    return (bytes + unit - 1) / unit * unit;
  }
  int fitting_teams_on(const Architecture& card) const {
    return std::min(
        {card.blocks, card.threads / ((team_size + 31) / 32 * 32), card.shared_kilobytes * 1024 / bytes_on(card)});
  }
};

template <int dim, int degree, int points, class Number, int components, Flags flags>
void add_shape(std::vector<Request>& requests) {
  using Shape = detail::CellShape<dim, degree, Gauss<points>, Number, detail::FieldTraits<components, flags, flags>, 1,
                                  Threads::automatic, detail::KernelForm::gpu>;
  requests.push_back({detail::join(dim, "D, degree ", degree, ", ", points, " points, ", sizeof(Number), " bytes, ",
                                   components, " components, flags ", unsigned{flags}),
                      Shape::team_size, Shape::shared_bytes, Shape::team.resident, Shape::resident_teams_on});
}

template <int dim, int degree, int... components>
void add_fields(std::vector<Request>& requests) {
  (add_shape<dim, degree, degree + 1, double, components, values>(requests), ...);
  (add_shape<dim, degree, degree + 1, double, components, gradients>(requests), ...);
  (add_shape<dim, degree, degree + 2, double, components, values | gradients>(requests), ...);
  (add_shape<dim, degree, degree + 1, double, components, values | gradients>(requests), ...);
  (add_shape<dim, degree, degree + 1, float, components, values | gradients>(requests), ...);
}

template <int... below>
std::vector<Request> all_requests(std::integer_sequence<int, below...> /*degrees*/) {
  std::vector<Request> requests;
  (add_fields<1, below + 1, 1, 30>(requests), ...);
  (add_fields<2, below + 1, 1, 2, 10, 30>(requests), ...);
  (add_fields<3, below + 1, 1, 3, 10, 12, 30>(requests), ...);
  return requests;
}

TEST(LaunchLimits, EveryShapeFitsEveryArchitecture) {
  int lowered = 0;
  for (const Request& request : all_requests(std::make_integer_sequence<int, max_degree>())) {
    for (const Architecture& card : architectures) {
      const int asked = request.resident_teams_on(detail::multiprocessor_of(card.capability));

      EXPECT_GE(asked, 1) << request.name << " on " << card.capability;
      EXPECT_LE(asked, request.fitting_teams_on(card)) << request.name << " on " << card.capability;
      EXPECT_LE(request.shared_bytes + 8 * (request.team_size + 2), 48 * 1024) << request.name;
      if (asked < request.wanted_teams) ++lowered;
    }
  }
  EXPECT_GT(lowered, 0);
}

TEST(LaunchLimits, AnUnknownGpuGetsWhatTheSmallestCanHold) {
  const detail::Multiprocessor unknown = detail::multiprocessor_of(0);

  for (const Architecture& card : architectures) {
    EXPECT_LE(unknown.shared_bytes, card.shared_kilobytes * 1024);
    EXPECT_LE(unknown.threads, card.threads);
  }
}

}  // namespace
}  // namespace hexfree::test
