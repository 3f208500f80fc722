#pragma once

// Host threads that play the teams of a GPU. They order their memory accesses only where the kernel asks for it, so
// ThreadSanitizer reports a barrier or a wait that the kernel lacks, however the threads happen to run.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

namespace hexfree::test {

/// std::barrier will not do. Its waiting threads share a few global counters, and ThreadSanitizer takes each use of
/// those for an ordering, even between two teams.
class Barrier {
 public:
  explicit Barrier(unsigned threads) : threads_(threads) {}

  void arrive_and_wait() {
    const unsigned arrivals = arrivals_.fetch_add(1, std::memory_order_acq_rel);
    const unsigned round = arrivals / threads_;
    if ((arrivals + 1) % threads_ == 0) finished_rounds_.store(round + 1, std::memory_order_release);
    while (finished_rounds_.load(std::memory_order_acquire) == round) std::this_thread::yield();
  }

 private:
  unsigned threads_;
  std::atomic<unsigned> arrivals_ = 0;
  std::atomic<unsigned> finished_rounds_ = 0;
};

/// What the threads of a running team share.
struct TeamPlace {
  TeamPlace(int threads, int scratch_bytes) : barrier(threads), scratch(scratch_bytes) {}

  Barrier barrier;
  std::vector<std::byte> scratch;
};

/// Stands in for detail::TeamMember, which explains each function.
class EmulatedMember {
 public:
  EmulatedMember(TeamPlace& place, unsigned team, int rank) : place_(place), team_(team), rank_(rank) {}

  int rank() const { return rank_; }
  unsigned team() const { return team_; }
  unsigned starting_place(unsigned* /*started*/) const { return team_; }
  void barrier() const { place_.barrier.arrive_and_wait(); }
  void* scratch(int /*level*/, int /*bytes*/) const { return place_.scratch.data(); }

  /// The plain addition lets ThreadSanitizer see two additions whose order is not fixed.
  template <class Number>
  static void add_if(bool wanted, Number* entry, Number value, bool shared) {
    if (wanted && shared) std::atomic_ref(*entry).fetch_add(value, std::memory_order_relaxed);
    if (wanted && !shared) *entry += value;
  }

  static void release_count(unsigned* counter) { std::atomic_ref(*counter).fetch_add(1, std::memory_order_release); }

  static bool await_count(unsigned* counter, unsigned count) {
    while (std::atomic_ref(*counter).load(std::memory_order_relaxed) < count) std::this_thread::yield();
    return std::atomic_ref(*counter).load(std::memory_order_acquire) >= count;
  }

  void end_waits(bool /*in_vain*/) const { barrier(); }

 private:
  TeamPlace& place_;
  unsigned team_;
  int rank_;
};

/// The size of a launch.
struct Grid {
  int teams;
  int team_size;
  int scratch_bytes;
  int at_once;  // The teams that run at the same time.
};

/// Calls work(EmulatedMember) for each thread of each team. Place p runs the teams p, p + at_once and so on.
template <class Work>
void run_teams(const Grid& grid, const Work& work) {
  const auto play = [&](TeamPlace& place, int first_team, int rank) {
    for (int team = first_team; team < grid.teams; team += grid.at_once) {
      // These bytes are NaN in float and in double, which exposes a read before the first write.
      if (rank == 0) std::fill(place.scratch.begin(), place.scratch.end(), std::byte{0xff});
      place.barrier.arrive_and_wait();
      work(EmulatedMember(place, team, rank));
      place.barrier.arrive_and_wait();
    }
  };
  std::deque<TeamPlace> places;
  std::vector<std::thread> threads;
  // The last place starts first, so that its teams overtake the earlier ones unless they wait for them.
  for (int first_team = std::min(grid.at_once, grid.teams) - 1; first_team >= 0; --first_team) {
    TeamPlace& place = places.emplace_back(grid.team_size, grid.scratch_bytes);
    for (int rank = 0; rank < grid.team_size; ++rank) threads.emplace_back(play, std::ref(place), first_team, rank);
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace hexfree::test
