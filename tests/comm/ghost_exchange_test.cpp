#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include <hexfree/comm/ghost_exchange.hpp>
#include <hexfree/core/detail/buffer.hpp>

#include "comm/layouts.hpp"
#include "core/recorder.hpp"
#include "support/testing.hpp"

namespace hexfree::test {

/// Sets every entry to `value`, after many dependent steps.
struct SlowFill {
  DeviceView<double> entries;
  double value;

  KOKKOS_FUNCTION void operator()(std::int64_t) const {
    double approach = 0;
    for (int step = 0; step < 2000000; ++step) approach = 0.5 * (approach + value);
    for (std::size_t i = 0; i < entries.size(); ++i) entries(i) = approach;
  }
};

namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

/// An exchange on the caller's own Views. The owned entries start as `scale` times their global index.
template <class Number>
struct Exchanged {
  explicit Exchanged(const Context& on, ExchangeOptions options = {}, Number factor = 1)
      : context(on), layout(all_to_all_layout(on.communicator())), exchange(on, layout, options), scale(factor) {
    for (LocalIndex i = 0; i < layout->owned_size(); ++i) start.push_back(scale * layout->local_to_global(i));
    owned = device(start);
    ghosts = device(std::vector<Number>(layout->ghost_size(), -1));
  }

  DeviceView<Number> device(const std::vector<Number>& values) const {
    return detail::to_device(context, "values", values).view();
  }
  std::vector<Number> host(const DeviceView<Number>& view) const {
    return detail::to_host(context, view.data(), view.size());
  }

  void expect_ghosts_are_current() const {
    std::vector<Number> expected;
    for (const GlobalIndex ghost : layout->ghosts()) expected.push_back(scale * ghost);
    EXPECT_EQ(host(ghosts), expected);
  }

  void expect_update_and_add_work() {
    exchange.begin_update(owned);
    exchange.end_update(ghosts);
    exchange.begin_add(ghosts);
    exchange.end_add(owned);

    std::vector<Number> expected = start;
    expected.front() *= context.ranks();
    expected.back() *= context.ranks();
    expect_ghosts_are_current();
    EXPECT_EQ(host(owned), expected);
  }

  Context context;
  std::shared_ptr<const Partitioner> layout;
  GhostExchange<Number> exchange;
  Number scale;
  std::vector<Number> start;
  DeviceView<Number> owned, ghosts;
};

TEST(GhostExchange, UpdatesAndAddsThroughEachKindOfBuffer) {
  for (const MpiBuffers buffers : {MpiBuffers::host, detail::runs_on_host ? MpiBuffers::device : mpi_buffers()}) {
    Exchanged<double> doubles(world(), {buffers});
    Exchanged<float> floats(world(), {buffers});

    doubles.expect_update_and_add_work();
    floats.expect_update_and_add_work();

    EXPECT_EQ(doubles.exchange.buffers(), buffers);
    EXPECT_EQ(doubles.exchange.memory_consumption() > 0, world().ranks() > 1);
  }
}

TEST(GhostExchange, WorksOnSubCommunicators) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, -world().rank(), &half);
  Exchanged<double> part(Context{half}, {}, 1 + world().rank() % 2);
  MPI_Comm_free(&half);

  part.expect_update_and_add_work();
}

TEST(GhostExchange, KeepsTwoExchangesInFlightApart) {
  Exchanged<double> a(world(), {}, 1);
  Exchanged<double> b(world(), {}, 100);
  auto& first = world().rank() % 2 == 0 ? a : b;  // Neighbours post their messages in opposite orders.
  auto& second = world().rank() % 2 == 0 ? b : a;

  first.exchange.begin_update(first.owned);
  second.exchange.begin_update(second.owned);
  second.exchange.end_update(second.ghosts);
  first.exchange.end_update(first.ghosts);

  a.expect_ghosts_are_current();
  b.expect_ghosts_are_current();
}

TEST(GhostExchange, WaitsForASlowKernelBeforeItSends) {
  SKIP_WITH_ONE_INSTANCE();
  Exchanged<double> data(Context(MPI_COMM_WORLD, new_instance()));
  const auto fill_slowly = [&](const DeviceView<double>& view, double value) {
    Kokkos::parallel_for("slow", detail::index_range(data.context.execution_space(), 1), SlowFill{view, value});
  };

  fill_slowly(data.owned, 8);
  data.exchange.begin_update(data.owned);
  data.exchange.end_update(data.ghosts);
  EXPECT_THAT(data.host(data.ghosts), Each(8));

  fill_slowly(data.ghosts, 2);
  data.exchange.begin_add(data.ghosts);
  data.exchange.end_add(data.owned);
  EXPECT_EQ(data.host(data.owned).front(), 8 + 2 * (world().ranks() - 1));
}

TEST(GhostExchange, SendsTheValuesOfTheMomentOfBegin) {
  Exchanged<double> data(world());

  data.exchange.begin_update(data.owned);
  Kokkos::deep_copy(world().execution_space(), data.owned, -5.0);
  data.exchange.end_update(data.ghosts);

  data.expect_ghosts_are_current();
}

TEST(GhostExchange, AddsInTheOrderOfTheRanksWhoeverSendsFirst) {
  const auto sent_by = [](int rank) { return rank % 3 == 0 ? 0.7 : rank % 3 == 1 ? 1e16 : -1e16; };
  Exchanged<double> data(world());
  data.ghosts = data.device(std::vector<double>(data.layout->ghost_size(), sent_by(world().rank())));
  double expected = data.start.back();
  for (int rank = 0; rank < world().ranks(); ++rank) expected += rank == world().rank() ? 0 : sent_by(rank);

  for (const bool rising : {true, false}) {
    data.owned = data.device(data.start);
    for (int turn = 0; turn < world().ranks(); ++turn) {
      if (world().rank() == (rising ? turn : world().ranks() - 1 - turn)) data.exchange.begin_add(data.ghosts);
      MPI_Barrier(MPI_COMM_WORLD);
    }
    data.exchange.end_add(data.owned);

    EXPECT_EQ(data.host(data.owned).back(), expected);
  }
}

TEST(GhostExchange, AllocatesNothingAndOnOneRankDoesNothing) {
  Exchanged<double> data(world());

  const Events events = record([&] {
    data.exchange.begin_update(data.owned);
    data.exchange.end_update(data.ghosts);
    data.exchange.begin_add(data.ghosts);
    data.exchange.end_add(data.owned);
  });

  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_EQ(events.kernels.size(), world().ranks() == 1 ? 0U : 4U);
  EXPECT_LE(events.fences.size(), world().ranks() == 1 ? 0U : 2U);
}

TEST(GhostExchange, RefusesWrongSizesAndCallsOutOfOrder) {
  Exchanged<double> data(world());
  const auto wrong = data.device(std::vector<double>(99));

  EXPECT_THAT(error_of([&] { data.exchange.end_update(data.ghosts); }), HasSubstr("no exchange is in flight"));
  EXPECT_THAT(error_of([&] { data.exchange.begin_update(wrong); }), HasSubstr("owned has 99 entries"));
  data.exchange.begin_update(data.owned);
  EXPECT_THAT(error_of([&] { data.exchange.begin_add(data.ghosts); }), HasSubstr("an update is in flight"));
  EXPECT_THAT(error_of([&] { data.exchange.end_update(wrong); }), HasSubstr("ghosts has 99 entries"));
  data.exchange.end_update(data.ghosts);

  data.expect_ghosts_are_current();
}

TEST(GhostExchange, RefusesAPartitionerOfOtherRanks) {
  const auto alone = all_to_all_layout(self().communicator());

  EXPECT_THAT(error_of([&] { return GhostExchange<double>(world(), nullptr); }), HasSubstr("partitioner is null"));
  EXPECT_THAT(error_of([&] { return GhostExchange<double>(world(), alone); }),
              HasSubstr(world().ranks() > 1 ? "are not the context's" : "no error"));
}

TEST(GhostExchange, RefusesPartitionersThatDifferBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank agrees with itself";
  const auto with_ghosts = all_to_all_layout(world().communicator());
  const auto without = std::make_shared<const Partitioner>(world().communicator(), with_ghosts->owned_size());

  EXPECT_THAT(error_of([&] { return GhostExchange<double>(world(), world().rank() == 0 ? with_ghosts : without); }),
              HasSubstr("the ranks give different partitioners"));
}

TEST(GhostExchange, ManyShareOneCommunicatorThatTheCallerCannotReach) {
  const Context context(MPI_COMM_WORLD);
  const MPI_Comm callers = context.communicator().get();
  int duplicates = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto count = [](MPI_Comm, int, void* counter, void*, void*, int* is_copied) {
    ++*static_cast<int*>(counter);
    *is_copied = 0;
    return MPI_SUCCESS;
  };
  MPI_Comm_create_keyval(count, MPI_COMM_NULL_DELETE_FN, &key, &duplicates);
  MPI_Comm_set_attr(callers, key, nullptr);
  double message = 0;
  MPI_Request any_message = MPI_REQUEST_NULL;
  // One rank sends no ghosts. There MPICH 4.2 would match this receive with a message of its own MPI_Alltoall.
  const int source = context.ranks() > 1 ? MPI_ANY_SOURCE : MPI_PROC_NULL;
  MPI_Irecv(&message, 1, MPI_DOUBLE, source, MPI_ANY_TAG, callers, &any_message);

  for (int k = 0; k < 5; ++k) Exchanged<double>(context).expect_update_and_add_work();

  MPI_Cancel(&any_message);
  MPI_Wait(&any_message, MPI_STATUS_IGNORE);
  MPI_Comm_delete_attr(callers, key);
  MPI_Comm_free_keyval(&key);
  EXPECT_EQ(duplicates, 1);
}

TEST(GhostExchange, TakesItsBuffersFromTheEnvironment) {
  const char* name = "HEXFREE_MPI_BUFFERS";
  const char* given = std::getenv(name);
  const std::string before = given != nullptr ? given : "";

  setenv(name, "device", 1);
  EXPECT_EQ(mpi_buffers(), MpiBuffers::device);
  setenv(name, "host", 1);
  EXPECT_EQ(mpi_buffers(), MpiBuffers::host);
  setenv(name, "gpu", 1);
  EXPECT_THAT(error_of([] { return Exchanged<double>(world()); }), HasSubstr("HEXFREE_MPI_BUFFERS is 'gpu'"));

  setenv(name, before.c_str(), 1);
}

}  // namespace
}  // namespace hexfree::test
