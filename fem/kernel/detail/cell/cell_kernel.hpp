#pragma once

#include <hexfree/fem/kernel/detail/cell/cell_team.hpp>
#include <hexfree/fem/kernel/detail/engine/engine.hpp>

namespace hexfree::detail {

/// The Kokkos kernel that runs a cell functor on one Launch.
template <class Shape, class Functor>
class CellKernel {
  using Team = CellTeam<Shape>;
  using Number = typename Shape::Number;
  using Value = typename Shape::Value;

 public:
  CellKernel(const BasisMatrices& matrices, const Functor& functor) : basis_(matrices), functor_(functor) {}

  void run(const ExecutionSpace& exec, const Launch<Number>& launch, const Number* src, Number* dst) const {
    static const std::string label = "hexfree::cell_loop";
    using Bounds = Kokkos::LaunchBounds<Shape::team_size, Shape::resident_teams>;
    const int teams = TeamTurn<Shape>::teams(launch);
    Kokkos::TeamPolicy<ExecutionSpace, Bounds> policy(exec, teams, Shape::team_size, 1);
    policy.set_scratch_size(Shape::scratch_level, Kokkos::PerTeam(Shape::scratch_bytes));
    CellKernel kernel = *this;
    kernel.launch_ = launch;
    kernel.src_ = src;
    kernel.dst_ = dst;
    Kokkos::parallel_for(
        label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight), kernel);
  }

  HEXFREE_FLATTEN KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamMember& member) const {
    TeamTurn<Shape> turn(member, launch_);
    if constexpr (Shape::cooperative && Shape::block == 1) prefetch_geometry(turn, member.team_rank());
    if constexpr (Shape::per_cell) {
      // A thread without a cell would miss the wait in the functor.
      if (!turn.has_cell(Shape::team_size - 1)) turn.wait();
      Value registers[Shape::scratch_values];
      const auto scratch = scratch_array(registers, Shape::scratch_values);
      if (turn.has_cell(member.team_rank())) functor_(Team(member, launch_, basis_, scratch, turn), src_, dst_);
    } else if (turn.has_cell(0)) {
      functor_(Team(member, launch_, basis_, team_scratch(member), turn), src_, dst_);
    }
    turn.finish();
    if constexpr (Shape::scratch_level == 0) end_team(member);
  }

 private:
  /// A team would otherwise wait for memory three times in a row: for indices, for DoFs and for geometry.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_geometry(const TeamTurn<Shape>& turn, int thread) const {
    const int offset = thread * static_cast<int>(128 / sizeof(Number));  // A cache line each.
    if (turn.has_cell(Shape::slots - 1) && offset < Shape::slots * launch_.geometry_entries)
      prefetch(launch_.geometry + static_cast<std::size_t>(turn.first_cell()) * launch_.geometry_entries + offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION static typename Shape::Scratch team_scratch(const TeamMember& member) {
    char* bytes =
        static_cast<char*>(member.team_scratch(int{Shape::scratch_level}).get_shmem(int{Shape::scratch_bytes}));
    if constexpr (runs_on_host) bytes += -reinterpret_cast<std::uintptr_t>(bytes) % simd_bytes;
    return scratch_array(reinterpret_cast<Value*>(bytes), Shape::scratch_values);
  }

  typename Team::Tables basis_;
  Launch<Number> launch_;
  const Number* src_ = nullptr;
  Number* dst_ = nullptr;
  Functor functor_;
};

/// That kernel behind the engine's interface.
template <class Shape, class Functor, class Interface = CellWork<typename Shape::Number>>
class KernelWork : public Interface {
  using Number = typename Shape::Number;

 public:
  /// Throws an Error of `function` if the kernel does not suit the engine.
  KernelWork(std::string_view function, const Engine<Number>& engine, const Functor& functor)
      : kernel_(checked_basis(function, engine), functor) {}

  void run(const ExecutionSpace& exec, const Launch<Number>& launch, const Number* src, Number* dst) const override {
    kernel_.run(exec, launch, src, dst);
  }

 private:
  static const BasisMatrices& checked_basis(std::string_view function, const Engine<Number>& engine) {
    engine.check_kernel(function, {Shape::degree, Shape::quadrature, Shape::components, Shape::Traits::needs});
    return engine.basis();
  }

  CellKernel<Shape, Functor> kernel_;
};

}  // namespace hexfree::detail
