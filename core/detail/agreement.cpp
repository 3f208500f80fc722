#include <hexfree/core/detail/agreement.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <limits>
#include <string>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

/// Equal for equal numbers, and for any two NaNs, which MPI_MAX would not order.
std::int64_t comparable_bits(double value) {
  if (value == 0) return 0;
  return std::bit_cast<std::int64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value);
}

[[noreturn]] void refuse(std::string_view function, std::string_view name, const std::vector<double>& values) {
  const auto other = std::find_if(values.begin(), values.end(),
                                  [&](double value) { return comparable_bits(value) != comparable_bits(values[0]); });
  const int digits = join(std::setprecision(15), values[0]) == join(std::setprecision(15), *other) ? 17 : 15;
  throw Error(function, std::setprecision(digits), name, " is ", values[0], " on rank 0, but ", *other, " on rank ",
              other - values.begin(), ". Pass the same value on all ranks.");
}

/// The position of the first value that differs between the ranks, or the number of values. Collective.
std::size_t first_difference(const Communicator& communicator, const std::vector<double>& values) {
  // The greatest complement is the complement of the least value, so one reduction finds both ends.
  std::vector<std::int64_t> greatest;
  for (const double value : values) greatest.insert(greatest.end(), {comparable_bits(value), ~comparable_bits(value)});
  MPI_Allreduce(MPI_IN_PLACE, greatest.data(), static_cast<int>(greatest.size()), MPI_INT64_T, MPI_MAX,
                communicator.get());
  std::size_t i = 0;
  while (i < values.size() && greatest[2 * i] == ~greatest[2 * i + 1]) ++i;
  return i;
}

}  // namespace

void require_same_on_all_ranks(const Communicator& communicator, std::string_view function,
                               std::initializer_list<std::pair<std::string_view, double>> arguments) {
  if (communicator.size() == 1) return;
  std::vector<double> values;
  for (const auto& argument : arguments) values.push_back(argument.second);
  const std::size_t i = first_difference(communicator, values);
  if (i < values.size()) refuse(function, arguments.begin()[i].first, communicator.all_gather(values[i]));
}

void require_same_on_all_ranks(const Communicator& communicator, std::string_view function, std::string_view name,
                               std::span<const int> list) {
  if (communicator.size() == 1) return;
  require_same_on_all_ranks(communicator, function, {{join("the number of ", name), list.size()}});
  const std::vector<double> values(list.begin(), list.end());
  const std::size_t i = first_difference(communicator, values);
  if (i < values.size()) refuse(function, join("one of the ", name), communicator.all_gather(values[i]));
}

bool is_same_on_all_ranks(const Communicator& communicator, std::uint64_t hash) {
  const GlobalIndex lowest = communicator.min(static_cast<GlobalIndex>(hash));
  return communicator.max(static_cast<GlobalIndex>(hash)) == lowest;
}

bool is_same_on_all_ranks(const Communicator& communicator, std::string_view text) {
  return is_same_on_all_ranks(communicator, std::hash<std::string_view>()(text));
}

}  // namespace hexfree::detail
