#include <hexfree/fem/kernel/detail/engine/engine.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

/// Sets the entries that no cell overwrites: the constrained ones to those of `copied` if that is given, the rest to 0.
/// Zeroes the counters too, which saves a launch.
template <class Number>
void set_unmarked(const Restriction& field, const Number* copied, Number* dst, const Buffer<unsigned>& team_counters) {
  const LocalIndex range = field.unmarked_end;
  const LocalIndex entries = range + static_cast<LocalIndex>(field.unmarked.size());
  const LocalIndex* listed = field.unmarked.data();
  const std::uint32_t* bits = field.constraints->constrained_bits.data();
  const LocalIndex owned = field.constraints->partitioner->owned_size();
  unsigned* counters = team_counters.data();
  const bool copies = copied != nullptr && !field.constraints->constrained.empty();
  // The first cells then find their entries in the cache.
  const auto items = inputs(entries + static_cast<LocalIndex>(team_counters.size())).backward();
  stream(
      field.context(), "hexfree::cell_loop::start", items, KOKKOS_LAMBDA(LocalIndex k) {
        if (k >= entries) {
          counters[k - entries] = 0;
          return;
        }
        const LocalIndex dof = k < range ? k : listed[k - range];
        dst[dof] = copies && dof < owned && (bits[dof / 32] >> dof % 32 & 1) != 0 ? copied[dof] : Number(0);
      });
}

template <class Number>
void set_listed(const Context& context, const Buffer<LocalIndex>& list, const Number* src, Number value, Number* dst) {
  stream(
      context, "hexfree::set_constrained", inputs(static_cast<LocalIndex>(list.size()), list.data()),
      KOKKOS_LAMBDA(LocalIndex, LocalIndex dof) { dst[dof] = src != nullptr ? src[dof] : value; });
}

template <class Number>
void evaluate_formulas(const Context& context, const LocalConstraints& constraints, Number* x) {
  const RowPointers<double> formulas = constraints.formulas.pointers();
  const double* constants = constraints.constants.data();
  for_each_index(
      context, "hexfree::distribute_constraints", constraints.formulas.size(), KOKKOS_LAMBDA(LocalIndex row) {
        double sum = 0;
        for (LocalIndex k = formulas.starts[row]; k < formulas.starts[row + 1]; ++k)
          sum += formulas.weight(k) * x[formulas.columns[k]];
        x[formulas.target(row)] = static_cast<Number>(sum + constants[row]);
      });
}

void check_fields(std::string_view function, const std::vector<Element>& fields, const KernelSignature& kernel) {
  if (kernel.field_components.size() != fields.size())
    throw Error(function, "the functor has ", kernel.field_components.size(), " Fields, but the System has ",
                fields.size(), ".");
  for (std::size_t f = 0; f < fields.size(); ++f) {
    if (kernel.field_components[f] != fields[f].components)
      throw Error(function, "field ", f, " has ", kernel.field_components[f],
                  " components in the functor's Fields, but ", fields[f].components, " in the System.");
    if (kernel.field_degrees[f] != fields[f].degree)
      throw Error(function, "field ", f, " has degree ", kernel.field_degrees[f], " in the kernel, but ",
                  fields[f].degree, " in the System.");
  }
}

/// Holds back an exception until a pass has sent and received all its messages. So no neighbour waits for ever, and
/// the next pass finds no message of this one.
class PassFailure {
 public:
  /// Skips the step if an earlier one has failed.
  template <class Step>
  void attempt(const Step& step) {
    try {
      if (!failure_) step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  /// The neighbours of a rank that has failed must not take its incomplete sums for a result.
  template <class Number>
  void spoil_ghosts(const Vector<Number>& sums) const {
    if (!failure_) return;
    const Buffer<Number> ghosts(sums.data() + sums.owned_size(), sums.local_size() - sums.owned_size());
    fill(sums.context(), ghosts, std::numeric_limits<Number>::quiet_NaN());
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace

template <Real Number>
void Engine<Number>::check_vector(std::string_view function, std::string_view name, const Partitioner* given) const {
  if (given == partitioner().get() || (given != nullptr && given == block_layout_.get())) return;
  if (given != nullptr && given == layout_of_loads)
    throw Error(function,
                "the loads of a reaction must be added with the MatrixFree that add_loads is given. This one ",
                "leaves out the Dirichlet DoFs. For point sources, make Probes(that MatrixFree, probes).");
  if (given == nullptr || !given->same_ranges(*partitioner()))
    throw Error(function, name, " has ", given != nullptr ? given->global_size() : 0, " entries, ",
                given != nullptr ? given->owned_size() : 0, " of them on rank ", context().rank(), ", but needs ",
                partitioner()->global_size(), " and ", partitioner()->owned_size(), ". Create ", name,
                " with make_vector()", block_layout_ ? ", or pass this field's System::block." : ".");
  if (!same_layout_on_all_ranks(*given, *partitioner()))
    throw Error(function, name, " has other ghosts than the cells need. Create ", name, " with make_vector().");
}

template <Real Number>
void Engine<Number>::check_vectors(const CallNames& names, const Vector<Number>& src, const Vector<Number>& dst) const {
  check_vector(names.function, names.src, src.partitioner().get());
  check_vector(names.function, names.dst, dst.partitioner().get());
  if (&src == &dst || (src.local_size() > 0 && src.data() < dst.data() + dst.local_size() &&
                       dst.data() < src.data() + src.local_size()))
    throw Error(names.function, names.src, " and ", names.dst, " share their storage. Pass two vectors.");
}

template <Real Number>
void Engine<Number>::check_kernel(std::string_view function, const KernelSignature& kernel) const {
  check_fields(function, dofs().fields, kernel);
  if (kernel.degree != element().degree)
    throw Error(function, "the kernel has degree ", kernel.degree, ", but the MatrixFree has degree ", element().degree,
                ".");
  if (!takes_rule(kernel.quadrature)) {
    const Quadrature& own = options_.quadrature;
    const std::string rule = join(own.family == QuadratureFamily::gauss ? "Gauss<" : "GaussLobatto<", own.size, ">");
    throw Error(function, "the kernel has ", kernel.quadrature.name(), ", but the MatrixFree has ", own.name(),
                dofs().fields.empty()
                    ? join(". Name the rule after the degree, as in <", kernel.degree, ", ", rule, ">.")
                    : join(". Name the rule before the degrees, as in <", rule, ", 2, 1>."));
  }
  if (kernel.components != element().components)
    throw Error(function, "the functor's `components` is ", kernel.components, ", but the MatrixFree has ",
                element().components, ".");
  const unsigned held = options_.needs | ((options_.needs & gradients) != 0 ? values : nothing);
  if (const unsigned missing = kernel.needs & ~held; missing != 0)
    throw Error(function, "the functor uses ",
                (missing & gradients) != 0 ? "gradients"
                : (missing & values) != 0  ? "values"
                                           : "coordinates",
                ", which the MatrixFree's option `needs` leaves out.");
}

template <Real Number>
void Engine<Number>::run(const CallNames& names, const CellWork<Number>& work, const Vector<Number>& src,
                         Vector<Number>& dst, LoopMode mode) const {
  const Region region("hexfree::cell_loop");
  check_vectors(names, src, dst);
  if (lacks_ghosts(src) || lacks_ghosts(dst))
    return with_ghosts(src, dst, mode == LoopMode::add,
                       [&](const Vector<Number>& in, Vector<Number>& out) { run(names, work, in, out, mode); });
  if (constraints().has_dependents) return run_with_dependents(work, src, dst, mode);

  // Ghost sums are complete after the middle phase, unless more is added to them at the end.
  const bool sends_early = !work.has_boundary_terms() && options_.scatter != Scatter::two_pass;
  PassFailure failure;
  const auto send_sums = [&] {
    failure.spoil_ghosts(dst);
    exchange_.begin_add(dst.ghost_view());
  };
  exchange_.begin_update(src.owned_view());
  failure.attempt([&] {
    start_sums(mode == LoopMode::apply ? src.data() : nullptr, dst, mode);
    run_phase(Phase::during_update, work, src.data(), dst.data(), mode);
  });
  exchange_.end_update(src.ghost_view());
  failure.attempt([&] { run_phase(Phase::with_ghosts, work, src.data(), dst.data(), mode); });
  if (sends_early) send_sums();
  failure.attempt([&] {
    run_phase(Phase::during_add, work, src.data(), dst.data(), mode);
    finish_sums(work, src.data(), dst.data(), mode);
  });
  if (!sends_early) send_sums();
  exchange_.end_add(dst.owned_view());
  failure.rethrow();
}

template <Real Number>
void Engine<Number>::run_with_dependents(const CellWork<Number>& work, const Vector<Number>& src, Vector<Number>& dst,
                                         LoopMode mode) const {
  resolved_src_ = src;
  update_ghosts(resolved_src_);

  Vector<Number>& sums = mode == LoopMode::add ? added_dst_ : dst;
  PassFailure failure;
  failure.attempt([&] {
    if (mode != LoopMode::apply_plain) multiply(context(), to_dependents_, resolved_src_.data(), resolved_src_.data());
    if (mode == LoopMode::add) sums = 0;
    start_sums(nullptr, sums, mode);
    for (const Phase phase : {Phase::during_update, Phase::with_ghosts, Phase::during_add})
      run_phase(phase, work, resolved_src_.data(), sums.data(), mode);
    finish_sums(work, resolved_src_.data(), sums.data(), mode);
  });
  failure.spoil_ghosts(sums);
  compress(sums);
  failure.rethrow();
  set_constrained(mode == LoopMode::apply ? src.data() : nullptr, 0, sums.data());
  if (mode == LoopMode::add) dst += sums;
}

template <Real Number>
void Engine<Number>::start_sums(const Number* copied, Vector<Number>& dst, LoopMode mode) const {
  if (mode != LoopMode::add) return set_unmarked(*restriction_, copied, dst.data(), team_counters_);
  fill(context(), team_counters_, 0);
  dst.zero_out_ghosts();
  // A cell functor need not write.
  fill(context(), cell_results_, 0);
}

template <Real Number>
void Engine<Number>::run_phase(Phase phase, const CellWork<Number>& work, const Number* src, Number* dst,
                               LoopMode mode) const {
  for (const auto& planned : launches_) {
    if (planned.first != phase) continue;
    Launch<Number> launch = planned.second;
    if (mode != LoopMode::add) launch.overwrite = first_write_mark;
    if (mode == LoopMode::apply_plain) launch.read_marks = 0;
    work.run(context().execution_space(), launch, src, cell_results_.empty() ? dst : cell_results_.data());
  }
}

template <Real Number>
void Engine<Number>::finish_sums(const CellWork<Number>& work, const Number* src, Number* dst, LoopMode mode) const {
  multiply(context(), sum_of_results_, cell_results_.data(), dst, mode == LoopMode::add);
  work.add_boundary_terms(src, dst, mode == LoopMode::apply_plain);
}

template <Real Number>
void Engine<Number>::with_ghosts(const Vector<Number>& src, Vector<Number>& dst, bool reads_dst,
                                 const std::function<void(const Vector<Number>&, Vector<Number>&)>& work) const {
  const Vector<Number>& in = lacks_ghosts(src) ? staged_src_ = src : src;
  if (!lacks_ghosts(dst)) return work(in, dst);
  if (reads_dst) staged_dst_ = dst;
  work(in, staged_dst_);
  dst = staged_dst_;
}

template <Real Number>
const Vector<Number>& Engine<Number>::update_ghosts(const Vector<Number>& vector) const {
  const Vector<Number>& whole = lacks_ghosts(vector) ? staged_src_ = vector : vector;
  exchange_.begin_update(whole.owned_view());
  exchange_.end_update(whole.ghost_view());
  return whole;
}

template <Real Number>
void Engine<Number>::compress(Vector<Number>& sums) const {
  multiply(context(), from_dependents_, sums.data(), sums.data(), true);
  exchange_.begin_add(sums.ghost_view());
  exchange_.end_add(sums.owned_view());
}

template <Real Number>
void Engine<Number>::add_sums(std::string_view function, Vector<Number>& b,
                              const std::function<void(Number*)>& fill) const {
  check_vector(function, "b", b.partitioner().get());
  Vector<Number> sums(context(), partitioner());
  context().communicator().fail_together(function, [&] { fill(sums.data()); });
  compress(sums);
  set_constrained(nullptr, 0, sums.data());
  b += sums;
}

template <Real Number>
void Engine<Number>::set_constrained(const Number* src, Number value, Number* dst) const {
  set_listed(context(), constraints().constrained, src, value, dst);
}

template <Real Number>
void Engine<Number>::distribute(Vector<Number>& vector) const {
  if (!constraints().has_dependents) return;
  const Vector<Number>& whole = update_ghosts(vector);
  evaluate_formulas(context(), constraints(), whole.data());
  if (&whole != &vector) vector = whole;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HEXFREE_INSTANTIATE(Number)                                                                                    \
  template void Engine<Number>::check_vector(std::string_view, std::string_view, const Partitioner*) const;            \
  template void Engine<Number>::check_vectors(const CallNames&, const Vector<Number>&, const Vector<Number>&) const;   \
  template void Engine<Number>::check_kernel(std::string_view, const KernelSignature&) const;                          \
  template void Engine<Number>::run(const CallNames&, const CellWork<Number>&, const Vector<Number>&, Vector<Number>&, \
                                    LoopMode) const;                                                                   \
  template void Engine<Number>::with_ghosts(const Vector<Number>&, Vector<Number>&, bool,                              \
                                            const std::function<void(const Vector<Number>&, Vector<Number>&)>&) const; \
  template const Vector<Number>& Engine<Number>::update_ghosts(const Vector<Number>&) const;                           \
  template void Engine<Number>::compress(Vector<Number>&) const;                                                       \
  template void Engine<Number>::add_sums(std::string_view, Vector<Number>&, const std::function<void(Number*)>&)       \
      const;                                                                                                           \
  template void Engine<Number>::set_constrained(const Number*, Number, Number*) const;                                 \
  template void Engine<Number>::distribute(Vector<Number>&) const;
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
