#pragma once

// CG's scalars live on the device, where each reduction ends with the step that uses its sums. Once they say stop,
// the kernels that are already queued do nothing, so the host may look as seldom as it likes.

#include <cfloat>
#include <cmath>
#include <cstdint>

#include <hexfree/linalg/detail/stream.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree::detail {

/// The factors of x += alpha p, r -= alpha q and p = z + beta p, with q = A p and z the preconditioned residual.
template <class Number>
struct CgFactors {
  Number alpha;
  Number beta;
  Number earlier_alpha;  // Of the iteration before.
};

/// What the sums of a reduction are.
enum class CgStep {
  first_direction,        ///< r . z
  direction,              ///< r . z, and q . z
  length,                 ///< p . q
  residual,               ///< r . r
  residual_and_direction  ///< r . r, and r . z
};

struct CgScalars {
  Sums<2> sums;  // Kokkos needs a place for the result.
  double first_norm = 0;
  double tolerance = 0;
  bool flexible = false;

  double rz = 0;
  double alpha = 0;
  double beta = 0;
  double earlier_alpha = 0;
  double residual = 1;
  int iterations = 0;
  bool running = true;   // Whether another iteration may begin.
  bool updating = true;  // Whether the one that has begun may change vectors. The last one must still update x.
  bool failed = false;
  bool failed_in_operator = false;  // In p . A p, and not in r . z.
  StopReason failure = StopReason::breakdown;

  KOKKOS_FUNCTION void take(CgStep step, const Sums<2>& sum) {
    if (step == CgStep::length) {
      const bool was_running = running;
      updating = running && require_positive(sum.value[0]);
      failed_in_operator = failed_in_operator || (was_running && !updating);
      if (!updating) return;
      earlier_alpha = alpha;
      alpha = rz / sum.value[0];
    } else if (running && (step == CgStep::first_direction || step == CgStep::direction)) {
      if (step == CgStep::direction) beta = (flexible ? -alpha * sum.value[1] : sum.value[0]) / rz;
      rz = sum.value[0];
      require_positive(rz);
    } else if (running) {
      ++iterations;
      residual = std::sqrt(sum.value[0]) / first_norm;
      running = residual > tolerance && is_finite(residual);
      if (!running || step == CgStep::residual) return;
      beta = sum.value[1] / rz;
      rz = sum.value[1];
      require_positive(rz);
    }
  }

  template <class Number>
  KOKKOS_FUNCTION CgFactors<Number> factors() const {
    return {static_cast<Number>(alpha), static_cast<Number>(beta), static_cast<Number>(earlier_alpha)};
  }

  KOKKOS_FUNCTION static bool is_finite(double value) { return value >= -DBL_MAX && value <= DBL_MAX; }

  KOKKOS_FUNCTION bool require_positive(double value) {
    if (value > 0 && is_finite(value)) return true;
    failure = !is_finite(value) ? StopReason::not_finite : value < 0 ? StopReason::indefinite : StopReason::breakdown;
    failed = true;
    running = false;
    return false;
  }
};

template <class Number, class Inputs, class Body>
struct CgKernel {
  const CgScalars* scalars;
  Inputs inputs;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    if (!scalars->updating) return;
    const CgFactors<Number> factors = scalars->factors<Number>();
    inputs.visit(item, [&](LocalIndex i, auto... values) { body(factors, i, values...); });
  }
};

template <class Number, class Inputs, class Body>
struct CgReduction : Reduction<Sums<2>> {
  CgScalars* scalars;
  Inputs inputs;
  Body body;
  CgStep step;
  bool sums_are_global;
  std::int64_t workers;

  KOKKOS_FUNCTION void operator()(std::int64_t worker, Sums<2>& total) const {
    if (!scalars->running) return;
    const CgFactors<Number> factors = scalars->factors<Number>();
    Sums<2> part;
    inputs.visit_share(worker, workers, [&](LocalIndex i, auto... values) { part.join(body(factors, i, values...)); });
    total.join(part);
  }

  KOKKOS_FUNCTION void final(Sums<2>& total) const {
    if (sums_are_global) scalars->take(step, total);
  }
};

struct CgTakeSums {
  CgScalars* scalars;
  CgStep step;
  Sums<2> sums;

  KOKKOS_FUNCTION void operator()(std::int64_t) const { scalars->take(step, sums); }
};

struct CgReset {
  CgScalars* scalars;
  CgScalars start;

  KOKKOS_FUNCTION void operator()(std::int64_t) const { *scalars = start; }
};

/// Queues CG's kernels. Their bodies are called as body(factors, i, values...).
template <class Number>
struct CgQueue {
  const Context& context;
  CgScalars* scalars;

  void reset(const CgScalars& start) const {
    Kokkos::parallel_for("hexfree::ConjugateGradient::reset", range(1), CgReset{scalars, start});
  }

  template <class Inputs, class Body>
  void update(const char* label, const Inputs& inputs, const Body& body) const {
    if (inputs.size == 0) return;
    Kokkos::parallel_for(label, range(inputs.items()), CgKernel<Number, Inputs, Body>{scalars, inputs, body});
  }

  /// Sums the bodies over all ranks, and takes the step. On one rank the host does not wait.
  template <class Inputs, class Body>
  void reduce(const char* label, CgStep step, const Inputs& inputs, const Body& body) const {
    const bool alone = context.ranks() == 1;
    const CgReduction<Number, Inputs, Body> reduction{
        {}, scalars, inputs, body, step, alone, reduction_workers(context, inputs)};
    if (alone) {
      Kokkos::parallel_reduce(label, range(reduction.workers), reduction,
                              Kokkos::View<Sums<2>, MemorySpace, Kokkos::MemoryUnmanaged>(&scalars->sums));
      return;
    }
    Sums<2> sums;
    if (inputs.size > 0) Kokkos::parallel_reduce(label, range(reduction.workers), reduction, sums);
    MPI_Allreduce(MPI_IN_PLACE, sums.value, 2, MPI_DOUBLE, MPI_SUM, context.communicator().get());
    Kokkos::parallel_for("hexfree::ConjugateGradient::take_sums", range(1), CgTakeSums{scalars, step, sums});
  }

  /// Waits for the queued kernels.
  CgScalars look() const {
    CgScalars seen;
    queue_copy_to_host(context, scalars, &seen, sizeof(seen));
    context.fence("hexfree::ConjugateGradient: the host checks for convergence");
    return seen;
  }

  auto range(std::int64_t count) const { return index_range(context.execution_space(), count); }
};

}  // namespace hexfree::detail
