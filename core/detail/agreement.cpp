#include <hexfree/core/detail/agreement.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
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

}  // namespace

void require_same_on_all_ranks(const Communicator& communicator, std::string_view function,
                               std::initializer_list<std::pair<std::string_view, double>> arguments) {
  if (communicator.size() == 1) return;
  // The greatest complement is the complement of the least value, so one reduction finds both ends.
  std::vector<std::int64_t> greatest;
  for (const auto& argument : arguments)
    greatest.insert(greatest.end(), {comparable_bits(argument.second), ~comparable_bits(argument.second)});
  MPI_Allreduce(MPI_IN_PLACE, greatest.data(), static_cast<int>(greatest.size()), MPI_INT64_T, MPI_MAX,
                communicator.get());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& [name, value] = arguments.begin()[i];
    if (greatest[2 * i] != ~greatest[2 * i + 1]) refuse(function, name, communicator.all_gather(value));
  }
}

}  // namespace hexfree::detail
