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
    finest->check_vectors({"Multigrid::apply", "b", "x"}, b, x);
    if constexpr (std::is_same_v<Level, Number>) {
      if (!finest->lacks_ghosts(b) && !finest->lacks_ghosts(x)) return descend(0, b, x);
      finest->with_ghosts(b, x, false, [this](const Vector<Number>& in, Vector<Number>& out) { descend(0, in, out); });
    } else {
      // A residual may lie outside the range of float. With b of the size of the diagonal's root, x has that of its
      // reciprocal, and both lie as far inside as they can. A power of two changes no digit.
      const double size = b.linfty_norm() / std::sqrt(mean_diagonal);
      const double scale = std::isnormal(size) ? std::exp2(std::ilogb(size)) : 1;
      convert_scaled(b, 1 / scale, workspace->low_b);
      descend(0, workspace->low_b, workspace->low_x);
      convert_scaled(workspace->low_x, scale, x);
    }
  }

  std::shared_ptr<const Engine<Number>> finest;
  std::vector<SmoothedLevel<Level>> smoothed;
  std::shared_ptr<CycleWorkspace<Level>> workspace;
  std::function<void(const Vector<Level>&, Vector<Level>&)> solve_coarsest;
  double mean_diagonal = 1;

 private:
  void descend(std::size_t depth, const Vector<Level>& b, Vector<Level>& x) const {
    if (depth == smoothed.size()) {
      const Region region("hexfree::Multigrid::coarse_solve");
      return solve_coarsest(b, x);
    }
    const SmoothedLevel<Level>& level = smoothed[depth];
    Descent<Level>& descent = workspace->descents[depth];
    level.smoother.apply(b, x);
    level.A.apply(x, descent.product);
    descent.transfer.restrict_difference(b, descent.product, descent.coarse_b);
    descend(depth + 1, descent.coarse_b, descent.coarse_x);
    descent.transfer.prolongate_add(descent.coarse_x, x);
    level.smoother.smooth(b, x);
  }
};

}  // namespace hexfree::detail
