#include <locale>
#include <new>
#include <numeric>

#include <hexfree/core/detail/buffer.hpp>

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

TEST(Communicator, RefusesTheNullCommunicator) {
  EXPECT_THAT(error_of([] { return Communicator(MPI_COMM_NULL); }), HasSubstr("MPI_COMM_NULL"));
}

TEST(Buffer, SaysHowManyBytesItCouldNotGet) {
  const std::string message =
      error_of([] { return detail::Buffer<double>(world(), "hexfree::huge", 125000000000000); });

  EXPECT_THAT(message, HasSubstr("hexfree::huge"));
  EXPECT_THAT(message, HasSubstr("1000000000000000 bytes"));
}

}  // namespace
}  // namespace hexfree::test
