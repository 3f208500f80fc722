#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hexfree::solve {

/// What a run found.
struct Report {
  std::string backend;
  std::string mpi_buffers;
  int ranks = 1;
  std::int64_t cells = 0;
  std::int64_t dofs = 0;
  int colors = 0;
  double volume = 0;
  double integral = 0;
  double l2_norm = 0;
  std::optional<double> l2_error;
  std::string smoother;  // Of a multigrid's finest level.
  int iterations = 0;
  double residual = 0;
  double true_residual = 0;
  std::string stop_reason;
  double setup_seconds = 0;
  double solve_seconds = 0;
  std::int64_t operator_bytes = 0;
  std::string output;

  std::string json() const;
  std::string table() const;
};

/// One line on standard error that says what is going on. It shows only on a terminal.
class Progress {
 public:
  explicit Progress(bool speaks);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { step(""); }

  bool shows() const { return shows_; }
  void step(const std::string& text) const;
  /// At most ten times a second.
  void iteration(int number, double residual);
  /// A line that stays, on a terminal or not.
  void note(const std::string& text) const;
  /// Prints the notes that an object of the library keeps, each on a line that stays.
  void notes(const std::vector<std::string>& texts) const;

 private:
  bool speaks_;
  bool shows_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace hexfree::solve
