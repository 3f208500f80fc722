#include <hexfree/fem/io/vtu/series.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iomanip>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/io/detail/output_file.hpp>
#include <hexfree/fem/io/detail/vtu/xml.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree {
namespace {

constexpr std::string_view list_start =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
constexpr std::string_view list_end = "</Collection>\n</VTKFile>\n";
constexpr std::string_view step_start = "<DataSet timestep=\"";

/// The lines of the steps.
std::string read_steps(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  std::string text = bytes.str();
  std::erase(text, '\r');
  if (!text.starts_with(list_start) || !text.ends_with(list_end))
    throw Error("VtuSeries", path, " cannot be resumed: it is not a list that a VtuSeries has written.");
  return text.substr(list_start.size(), text.size() - list_start.size() - list_end.size());
}

}  // namespace

VtuSeries::VtuSeries(const Context& context, const std::string& path, const VtuSeriesOptions& options)
    : context_(context), path_(path.ends_with(".pvd") ? path : path + ".pvd") {
  const Communicator& comm = context.communicator();
  if (!detail::is_same_on_all_ranks(comm, detail::join(path, options.resume)))
    throw Error("VtuSeries", "path and options are not the same on all ranks.");
  const std::string name = std::filesystem::path(path_).filename();
  if (name == ".pvd" || !detail::vtu::is_xml_text(name))
    throw Error("VtuSeries", "path is \"", path,
                "\", but it needs a file's name in UTF-8, without control characters.");
  std::string steps;
  comm.fail_together("VtuSeries", [&] {
    const detail::OutputFile trial("VtuSeries", path_);
    if (context.rank() == 0 && options.resume && std::filesystem::exists(path_)) steps = read_steps(path_);
  });
  std::istringstream lines(detail::first_text(comm, steps));
  for (std::string line; std::getline(lines, line);) {
    double time = 0;
    if (!line.starts_with(step_start) ||
        std::from_chars(line.data() + step_start.size(), line.data() + line.size(), time).ec != std::errc() ||
        (!times_.empty() && !(time > times_.back())))
      throw Error("VtuSeries", path_, " cannot be resumed: its step ", times_.size(),
                  " is not as a VtuSeries writes it.");
    times_.push_back(time);
    lines_.push_back(line);
  }
}

void VtuSeries::replace_list(const std::vector<std::string>& lines) const {
  context_.communicator().fail_together("VtuSeries::write", [&] {
    if (context_.rank() > 0) return;
    detail::OutputFile file("VtuSeries::write", path_);
    file.write(list_start);
    for (const std::string& line : lines) file.write(line + "\n");
    file.write(list_end);
    file.close();
    file.commit();
  });
}

std::string VtuSeries::add(double time, const std::function<std::string(const std::string&)>& write_step) {
  constexpr const char* function = "VtuSeries::write";
  detail::require_same_on_all_ranks(context_.communicator(), function, {{"time", time}});
  if (!std::isfinite(time)) throw Error(function, "time is ", time, ".");
  if (has_written_ && time <= times_.back())
    throw Error(function, "time is ", time, ", but it must be later than the last, ", times_.back(), ".");

  const auto kept = std::lower_bound(times_.begin(), times_.end(), time) - times_.begin();
  std::vector<std::string> lines(lines_.begin(), lines_.begin() + kept);
  // The step may replace files of an earlier run, which its list must no longer name by then.
  if (!has_written_) replace_list(lines);
  times_.resize(kept);
  lines_ = lines;

  const std::string stem = path_.substr(0, path_.size() - std::string_view(".pvd").size());
  std::string file = write_step(detail::join(stem, "_", std::setfill('0'), std::setw(5), kept, ".vtu"));
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), digits.data() + digits.size(), time);
  lines.push_back(detail::join(step_start, digits.data(), "\" file=\"",
                               detail::vtu::escaped(std::filesystem::path(file).filename().string()), "\"/>"));
  replace_list(lines);
  times_.push_back(time);
  lines_ = std::move(lines);
  has_written_ = true;
  return file;
}

}  // namespace hexfree
