#include "runner.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string_view>
#include <vector>

namespace hexfree::bench {
namespace {

bool any_case_failed = false;

/// Other ranks do the work and say nothing.
class Silence : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

constexpr int chains = 8;
constexpr int chain_steps = 2048;

/// Independent chains of multiply-adds keep the arithmetic units full.
void queue_multiply_adds(const Context& context, std::int64_t items, double* out) {
  using Value = detail::Lanes<double>;
  Kokkos::parallel_for(
      "hexfree::bench::fp64", detail::index_range(context.execution_space(), items), KOKKOS_LAMBDA(std::int64_t item) {
        const Value step = detail::from_lanes<Value>([&](int lane) { return 1e-9 * (item + lane); });
        Value sums[chains];
        for (int k = 0; k < chains; ++k) sums[k] = (1.0 + k) * step;
        for (int n = 0; n < chain_steps; ++n) {
          HEXFREE_UNROLL
          for (Value& sum : sums) sum = 0.999 * sum + step;
        }
        for (int k = 1; k < chains; ++k) sums[0] += sums[k];
        out[item] = 0;
        for (int lane = 0; lane < detail::lane_count<double>; ++lane) out[item] += detail::get_lane(sums[0], lane);
      });
}

/// Removes `--name=value` from the arguments, and returns the value.
std::string take_flag(int& argc, char** argv, const std::string& name, std::string value) {
  const auto is_flag = [&](std::string_view argument) {
    if (argument.starts_with(name + "=")) value = argument.substr(name.size() + 1);
    return argument.starts_with(name + "=");
  };
  argc = static_cast<int>(std::remove_if(argv + 1, argv + argc, is_flag) - argv);
  return value;
}

void print_help() {
  std::cout << "hexfree-bench [--dofs=N] [--unstructured=FILE.msh] [Google Benchmark's flags]\n"
               "  --dofs          about how many DoFs each case has. Default: 1e7 on a GPU, 1e6 on a CPU\n"
               "  --unstructured  the coarse cells of the mesh `unstructured`\n";
  benchmark::PrintDefaultHelp();
}

int run(const Context& context, int argc, char** argv) {
  const std::string text = take_flag(argc, argv, "--dofs", detail::runs_on_host ? "1e6" : "1e7");
  double dofs = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), dofs).ptr != text.data() + text.size() ||
      !(dofs >= 1 && dofs < 1e18)) {
    if (context.rank() == 0)
      std::cerr << "hexfree-bench: --dofs is '" << text << "', but must be a number from 1 on.\n";
    return 2;
  }
  Suite suite(context, dofs, take_flag(argc, argv, "--unstructured", HEXFREE_UNSTRUCTURED_MESH));
  if (context.rank() != 0) take_flag(argc, argv, "--benchmark_out", "");
  benchmark::Initialize(&argc, argv, print_help);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("backend", ExecutionSpace::name());
  benchmark::AddCustomContext("ranks", std::to_string(context.ranks()));
  benchmark::AddCustomContext("mpi_buffers", mpi_buffers() == MpiBuffers::device ? "device" : "host");
  add_apply_cases(suite);
  add_solver_cases(suite);
  add_nonlinear_cases(suite);
  add_system_cases(suite);
  add_result_cases(suite);
  add_vector_cases(suite);
  Silence silence;
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(context.rank() == 0 ? nullptr : &silence);
  benchmark::Shutdown();
  return matched == 0 ? 2 : any_case_failed ? 1 : 0;
}

}  // namespace

void Suite::add(const std::string& name, const std::function<Prepared()>& prepare) {
  auto* registered = benchmark::RegisterBenchmark(name.c_str(), [this, name, prepare](benchmark::State& state) {
    try {
      if (prepared_name_ != name) {
        prepared_ = {};
        prepared_name_.clear();
        prepared_ = prepare();
        prepared_name_ = name;
      }
      context.fence();
      MPI_Barrier(context.communicator().get());
      const Kokkos::Timer clock;
      while (state.KeepRunningBatch(prepared_.calls_per_fence)) {
        for (int call = 0; call < prepared_.calls_per_fence; ++call) prepared_.work();
        context.fence();
      }
      const double seconds = context.communicator().max(clock.seconds()) / state.iterations();
      for (const auto& counter : prepared_.counters(seconds)) state.counters[counter.first] = counter.second;
    } catch (const Error& error) {
      any_case_failed = true;
      state.SkipWithError(error.what());
    }
  });
  registered->Unit(benchmark::kMicrosecond);
  // Ranks that chose their own counts would wait for each other forever.
  if (context.ranks() > 1) registered->Iterations(50);
}

double Suite::seconds_per_call(const std::function<void()>& work, int calls) const {
  std::vector<double> times;
  for (int batch = 0; batch <= 5; ++batch) {
    context.fence();
    const Kokkos::Timer clock;
    for (int call = 0; call < calls; ++call) work();
    context.fence();
    if (batch > 0) times.push_back(context.communicator().max(clock.seconds()) / calls);
  }
  std::sort(times.begin(), times.end());
  return times[2];
}

double Suite::copy_bandwidth() {
  if (copy_bandwidth_ == 0) {
    const Vector<double> from(context, detail::runs_on_host ? 1 << 24 : 100'000'000);
    const Vector<double> to(from);
    const auto copy = [&] { Kokkos::deep_copy(context.execution_space(), to.view(), from.view()); };
    copy_bandwidth_ = 16.0 * from.size() / seconds_per_call(copy, 3);
  }
  return copy_bandwidth_;
}

double Suite::fp64_rate() {
  if (fp64_rate_ == 0) {
    const Vector<double> out(context, detail::runs_on_host ? 1 << 10 : 1 << 21);
    const double count = 1.0 * out.size() * chains * chain_steps * detail::lane_count<double>;
    fp64_rate_ = count / seconds_per_call([&] { queue_multiply_adds(context, out.owned_size(), out.data()); }, 3);
  }
  return fp64_rate_;
}

void require_close(const std::string& what, double result, double expected, double tolerance) {
  if (!(std::abs(result - expected) <= tolerance * std::abs(expected)))
    throw Error("bench", what, " is ", result, ", but should be ", expected, ": they differ by ", result - expected,
                ".");
}

}  // namespace hexfree::bench

int main(int argc, char** argv) {
  try {
    const hexfree::ScopeGuard guard(argc, argv);
    return hexfree::bench::run(hexfree::Context(MPI_COMM_WORLD), argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "hexfree-bench: " << error.what() << '\n';
    return 1;
  }
}
