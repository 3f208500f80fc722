#include "report.hpp"

#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::solve {
namespace {

nlohmann::ordered_json fields(const Report& report) {
  nlohmann::ordered_json object{{"backend", report.backend}, {"ranks", report.ranks}};
  if (report.ranks > 1) object["mpi_buffers"] = report.mpi_buffers;
  object.update({{"cells", report.cells},
                 {"dofs", report.dofs},
                 {"colors", report.colors},
                 {"volume", report.volume},
                 {"integral", report.integral},
                 {"l2_norm", report.l2_norm}});
  if (report.l2_error) object["l2_error"] = *report.l2_error;
  if (!report.smoother.empty()) object["smoother"] = report.smoother;
  object.update({{"iterations", report.iterations},
                 {"residual", report.residual},
                 {"true_residual", report.true_residual},
                 {"stop_reason", report.stop_reason},
                 {"setup_seconds", report.setup_seconds},
                 {"solve_seconds", report.solve_seconds},
                 {"operator_bytes", report.operator_bytes}});
  if (!report.output.empty()) object["output"] = report.output;
  return object;
}

}  // namespace

std::string Report::json() const {
  return fields(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string Report::table() const {
  std::ostringstream text;
  const nlohmann::ordered_json object = fields(*this);
  for (const auto& field : object.items()) {
    text << std::left << std::setw(16) << field.key() << std::setprecision(field.key().ends_with("seconds") ? 4 : 12);
    if (field.value().is_string())
      text << field.value().get<std::string>() << '\n';
    else
      text << field.value().get<double>() << '\n';
  }
  return text.str();
}

Progress::Progress(bool speaks) : speaks_(speaks), shows_(speaks && isatty(STDERR_FILENO) != 0) {}

void Progress::step(const std::string& text) const {
  if (shows_) std::cerr << "\r\033[K" << text << std::flush;
}

void Progress::iteration(int number, double residual) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_ < std::chrono::milliseconds(100)) return;
  last_ = now;
  step(detail::join("Solving: iteration ", number, ", residual ", std::setprecision(2), residual));
}

void Progress::note(const std::string& text) const {
  step("");
  if (speaks_) std::cerr << "hexfree-solve: " << text << '\n';
}

void Progress::notes(const std::vector<std::string>& texts) const {
  for (const std::string& text : texts) note("note: " + text);
}

}  // namespace hexfree::solve
