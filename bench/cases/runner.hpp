#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <hexfree/hexfree.hpp>

namespace hexfree::bench {

using Counters = std::map<std::string, double>;

/// A case that is set up, and whose result has been checked.
struct Prepared {
  std::function<void()> work;
  /// From the seconds that one call of `work` takes.
  std::function<Counters(double seconds)> counters;
  int calls_per_fence = 10;
};

/// What the cases share: the flags, and the limits of the machine.
class Suite {
 public:
  Suite(const Context& ranks, double dof_count, std::string mesh_file)
      : context(ranks), dofs(dof_count), unstructured_file(std::move(mesh_file)) {}

  /// Registers a case. It is prepared only if it runs, and dropped when the next one is.
  void add(const std::string& name, const std::function<Prepared()>& prepare);

  /// The median of five batches of calls, after a first one.
  double seconds_per_call(const std::function<void()>& work, int calls = 10) const;
  /// The bytes that a large copy reads and writes in a second.
  double copy_bandwidth();
  /// The multiply-adds in double that the device does in a second.
  double fp64_rate();

  const Context context;
  const double dofs;
  const std::string unstructured_file;
  /// Holds the space of the last case, which the next may need too.
  std::pair<std::string, std::shared_ptr<const void>> last_space;

 private:
  std::string prepared_name_;
  Prepared prepared_;
  double copy_bandwidth_ = 0;
  double fp64_rate_ = 0;
};

/// Throws Error unless the two agree to that relative tolerance.
void require_close(const std::string& what, double result, double expected, double tolerance);

void add_apply_cases(Suite& suite);
void add_nonlinear_cases(Suite& suite);
void add_result_cases(Suite& suite);
void add_solver_cases(Suite& suite);
void add_system_cases(Suite& suite);
void add_vector_cases(Suite& suite);

}  // namespace hexfree::bench
