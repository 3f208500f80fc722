#include <algorithm>
#include <locale>
#include <memory>
#include <new>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/core/detail/mpi.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;

TEST(Error, NamesTheFunctionAndTheCause) {
  const Error error("Space::refine", "degree is ", 11, ", but the limit is ", 10.5, ".");

  EXPECT_STREQ(error.what(), "hexfree::Space::refine: degree is 11, but the limit is 10.5.");
  EXPECT_EQ(error.function(), "Space::refine");
  EXPECT_EQ(error.cause(), "degree is 11, but the limit is 10.5.");
}

TEST(Error, IgnoresTheProgramsLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));

  const Error error("f", 2.5);

  std::locale::global(before);
  EXPECT_EQ(error.cause(), "2.5");
}

TEST(Communicator, ReducesAndGathersOverAllRanks) {
  const Communicator& comm = world().communicator();
  const GlobalIndex large = GlobalIndex{1} << 40;
  std::vector<int> ranks(comm.size());
  std::iota(ranks.begin(), ranks.end(), 0);

  EXPECT_EQ(comm.sum(large), large * comm.size());
  EXPECT_EQ(comm.min(comm.rank() + 0.5), 0.5);
  EXPECT_EQ(comm.max(comm.rank()), comm.size() - 1);
  EXPECT_EQ(comm.all_gather(comm.rank()), ranks);
}

TEST(Communicator, RaisesTheErrorOfTheLowestFailingRankOnAll) {
  const Communicator& comm = world().communicator();
  const int first = comm.size() / 2;

  const std::string message = error_of([&] {
    comm.fail_together("outer", [&] {
      if (comm.rank() >= first) throw Error("inner", "rank ", comm.rank(), " failed.");
    });
  });

  EXPECT_EQ(message, "hexfree::inner: rank " + std::to_string(first) + " failed.");
}

TEST(Communicator, TurnsOtherExceptionsIntoErrors) {
  const Communicator& comm = world().communicator();
  const auto raised = [&](const auto& exception) {
    return error_of([&] {
      comm.fail_together("outer", [&] {
        if (comm.rank() == comm.size() - 1) throw exception;
      });
    });
  };

  EXPECT_EQ(raised(std::length_error("too long")), "hexfree::outer: too long");
  EXPECT_THAT(raised(std::bad_alloc()), HasSubstr("ran out of host memory"));
}

TEST(Communicator, LetsAnExceptionOfAnyTypeFailAllRanks) {
  const Communicator& comm = world().communicator();
  const auto fail = [&] {
    comm.fail_together("outer", [&] {
      if (comm.rank() == 0) throw 7;
    });
  };

  if (comm.rank() == 0)
    EXPECT_THROW(fail(), int);
  else
    EXPECT_THAT(error_of(fail), HasSubstr("rank 0 threw"));
}

TEST(Communicator, DoesNotInheritAnErrorHandlerThatReturns) {
  MPI_Comm lenient = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
  MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);

  const Communicator comm(lenient);

  MPI_Comm_free(&lenient);
  for (const MPI_Comm duplicate : {comm.get(), *detail::open_channel(comm).comm}) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(duplicate, &handler);
    EXPECT_EQ(handler, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
  }
  EXPECT_THAT(error_of([] { detail::check_mpi("f", "MPI_Call", MPI_ERR_TAG); }), HasSubstr("MPI_Call failed"));
}

TEST(Communicator, GivesOutMoreChannelsThanItHasTags) {
  const Communicator comm(MPI_COMM_WORLD);
  std::set<std::shared_ptr<const MPI_Comm>> duplicates;
  std::set<std::pair<const MPI_Comm*, int>> tags;
  int greatest = 0;

  for (int k = 0; k < 20000; ++k) {
    const detail::Channel channel = detail::open_channel(comm);
    duplicates.insert(channel.comm);
    tags.insert({{channel.comm.get(), channel.first_tag}, {channel.comm.get(), channel.first_tag + 1}});
    greatest = std::max(greatest, channel.first_tag + 1);
  }

  EXPECT_EQ(tags.size(), 40000U);
  EXPECT_EQ(duplicates.size(), 2U);
  EXPECT_LE(greatest, 32767);
}

TEST(Communicator, RefusesTheNullCommunicator) {
  EXPECT_THAT(error_of([] { return Communicator(MPI_COMM_NULL); }), HasSubstr("MPI_COMM_NULL"));
}

TEST(Buffer, GivesNoViewOfMemoryThatMovedAway) {
  std::vector<detail::Buffer<double>> buffers{{world(), "hexfree::moved", 5}};
  const detail::Buffer<double> owner = std::move(buffers[0]);

  EXPECT_EQ(owner.view().size(), 5U);
  EXPECT_EQ(buffers[0].view().data(), nullptr);
}

TEST(Buffer, SaysHowManyBytesItCouldNotGet) {
  const std::string message =
      error_of([] { return detail::Buffer<double>(world(), "hexfree::huge", 125000000000000); });

  EXPECT_THAT(message, HasSubstr("hexfree::huge"));
  EXPECT_THAT(message, HasSubstr("1000000000000000 bytes"));
}

}  // namespace
}  // namespace hexfree::test
