#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/fem/multigrid/detail/cycle/coarse_solve.hpp>
#include <hexfree/fem/multigrid/detail/levels/levels.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {

template <class From, class To>
void convert_scaled(const Vector<From>& from, double factor, Vector<To>& to) {
  To* out = to.data();
  stream(
      from.context(), "hexfree::Multigrid::convert", inputs(from.owned_size(), from.data()),
      KOKKOS_LAMBDA(LocalIndex i, From value) { out[i] = static_cast<To>(factor * value); });
}

template <Real Level>
struct SmoothedLevel {
  Operator<Level> A;
  LevelSmoother<Level> smoother;
};

template <Real Level, Real Number>
class VCycle final : public Cycle<Number> {
 public:
  void apply(const Vector<Number>& b, Vector<Number>& x) const override {
    const Region region("hexfree::Multigrid::apply");
    on_finest_level(b, x, [this](const Vector<Level>& in, Vector<Level>& out) {
      descend(0, in, out, true);
      return true;
    });
  }

  /// Full multigrid on all levels but the finest. For a smooth b it saves CG more than it costs.
  bool guess_solution(const Vector<Number>& b, Vector<Number>& x) const override {
    const Region region("hexfree::Multigrid::guess_solution");
    return guesses && on_finest_level(b, x, [this](const Vector<Level>& in, Vector<Level>& out) {
             Descent<Level>& descent = restrict_whole(0, in);
             // The entries of a smooth b add up in a restriction, so its norm grows by the root of the ratio of the
             // sizes.
             const double growth =
                 std::sqrt(static_cast<double>(in.size()) / static_cast<double>(descent.coarse_b.size()));
             if (!(descent.coarse_b.l2_norm() > 0.9 * growth * in.l2_norm())) return false;
             prolongate_coarse_solution(0, out);
             return true;
           });
  }

  std::shared_ptr<const Engine<Number>> finest;
  std::vector<SmoothedLevel<Level>> smoothed;
  std::shared_ptr<CycleWorkspace<Level>> workspace;
  std::function<void(const Vector<Level>&, Vector<Level>&)> solve_coarsest;
  double mean_diagonal = 1;
  bool guesses = false;

 private:
  /// Calls work(b, x) with vectors of the finest level. Unless it returns false, x gets the result.
  template <class Work>
  bool on_finest_level(const Vector<Number>& b, Vector<Number>& x, const Work& work) const {
    finest->check_vectors({"Multigrid::apply", "b", "x"}, b, x);
    if constexpr (std::is_same_v<Level, Number>) {
      if (!finest->lacks_ghosts(b) && !finest->lacks_ghosts(x)) return work(b, x);
      bool has_result = false;
      finest->with_ghosts(b, x, false,
                          [&](const Vector<Number>& in, Vector<Number>& out) { has_result = work(in, out); });
      return has_result;
    } else {
      // A residual may lie outside the range of float. With b of the size of the diagonal's root, x has that of its
      // reciprocal, and both lie as far inside as they can. A power of two changes no digit.
      const double size = b.linfty_norm() / std::sqrt(mean_diagonal);
      const double scale = std::isnormal(size) ? std::exp2(std::ilogb(size)) : 1;
      convert_scaled(b, 1 / scale, workspace->low_b);
      if (!work(workspace->low_b, workspace->low_x)) return false;
      convert_scaled(workspace->low_x, scale, x);
      return true;
    }
  }

  Descent<Level>& restrict_whole(std::size_t depth, const Vector<Level>& b) const {
    Descent<Level>& descent = workspace->descents[depth];
    descent.product = 0;
    descent.transfer.restrict_difference(b, descent.product, descent.coarse_b);
    return descent;
  }

  /// Solves the next level for its right-hand side, by a cycle from the solution of the level after that. The last
  /// such level takes two, since the finest would take longer to remove what one leaves.
  void prolongate_coarse_solution(std::size_t depth, Vector<Level>& x) const {
    Descent<Level>& descent = workspace->descents[depth];
    const bool has_start = depth + 1 < smoothed.size();
    if (has_start) {
      restrict_whole(depth + 1, descent.coarse_b);
      prolongate_coarse_solution(depth + 1, descent.coarse_x);
    }
    descend(depth + 1, descent.coarse_b, descent.coarse_x, !has_start);
    if (depth == 0 && has_start) descend(1, descent.coarse_b, descent.coarse_x, false);
    x = 0;
    descent.transfer.prolongate_add(descent.coarse_x, x);
  }

  void descend(std::size_t depth, const Vector<Level>& b, Vector<Level>& x, bool from_zero) const {
    if (depth == smoothed.size()) {
      const Region region("hexfree::Multigrid::coarse_solve");
      return solve_coarsest(b, x);
    }
    const SmoothedLevel<Level>& level = smoothed[depth];
    Descent<Level>& descent = workspace->descents[depth];
    (from_zero ? level.smoother.apply : level.smoother.smooth)(b, x);
    level.A.apply(x, descent.product);
    descent.transfer.restrict_difference(b, descent.product, descent.coarse_b);
    descend(depth + 1, descent.coarse_b, descent.coarse_x, true);
    descent.transfer.prolongate_add(descent.coarse_x, x);
    level.smoother.smooth(b, x);
  }
};

}  // namespace hexfree::detail
