#include <hexfree/fem/multigrid/detail/levels/transfer_kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include <hexfree/core/detail/scratch_pointer.hpp>
#include <hexfree/core/detail/team_sync.hpp>
#include <hexfree/fem/element/detail/basis_matrices.hpp>

namespace hexfree::detail {
namespace {

using Member = Kokkos::TeamPolicy<ExecutionSpace>::member_type;
constexpr int team_size = runs_on_host ? 1 : 128;

constexpr int coarse_nodes(int degree) { return std::max(1, degree / 2) + 1; }
constexpr int arrays_of_team(int dim, int degree) { return std::max(1, 128 / power(degree + 1, dim - 1)); }

/// Sum factorization between the nodes of a coarse and a fine cell. Sweep d has fine nodes in the directions before d
/// and coarse ones in those after it. The coarse side of the first sweep and the fine side of the last lie in vectors,
/// and all between them in scratch.
template <class Number, int dim, int degree, bool transposed>
class TransferSweeps {
  using Scratch = ScratchPointer<Number>;
  static constexpr int fine = degree + 1;
  static constexpr int coarse = coarse_nodes(degree);
  static constexpr int arrays_per_team = arrays_of_team(dim, degree);
  static constexpr int first_scratch = arrays_per_team * fine * power(coarse, dim - 1);
  static constexpr int second_scratch = dim == 3 ? arrays_per_team * fine * fine * coarse : 0;
  template <int d>
  static constexpr unsigned inner_size = power(fine, d);
  template <int d>
  static constexpr unsigned outer_size = power(coarse, dim - 1 - d);

 public:
  static constexpr int scratch_bytes = (first_scratch + second_scratch) * sizeof(Number);

  /// `matrices` is that of the same cell, and at degree 1 also those of its two halves.
  KOKKOS_FORCEINLINE_FUNCTION TransferSweeps(const Number* matrices, const TransferArguments<Number>& arguments)
      : matrices_(matrices), arguments_(arguments) {}

  KOKKOS_FORCEINLINE_FUNCTION void run(const Member& member) const {
    auto* scratch = static_cast<Number*>(member.team_scratch(0).get_shmem(int{scratch_bytes}));
    sweep<(transposed ? dim - 1 : 0)>(member, scratch_array(scratch, first_scratch + second_scratch));
  }

 private:
  template <int d>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(const Member& member, Scratch scratch) const {
    const int first = member.league_rank() * arrays_per_team;
    HEXFREE_UNROLL_IF(false)
    for (unsigned line = member.team_rank(); line < arrays_per_team * outer_size<d> * inner_size<d>;
         line += team_size) {
      const int outer = line / inner_size<d>;
      const int array = first + outer / outer_size<d>;
      if (array >= arguments_.arrays) break;
      const Number* matrix = matrices_;
      if constexpr (degree == 1) {
        const std::int8_t child = arguments_.child[array / arguments_.components];
        matrix += (child < 0 ? 0 : 1 + (child >> d & 1)) * fine * coarse;
      }
      // The start of the line's coarse and fine side, in scratch or in the arrays of the whole launch.
      const std::size_t before = std::size_t(first) * outer_size<d>;
      const std::size_t at_coarse = ((d == 0 ? before : 0) + outer) * coarse * inner_size<d> + line % inner_size<d>;
      const std::size_t at_fine = ((d == dim - 1 ? before : 0) + outer) * fine * inner_size<d> + line % inner_size<d>;
      const Scratch one = scratch_part(scratch, 0, first_scratch);
      const Scratch two = scratch_part(scratch, first_scratch, second_scratch);
      const Scratch coarse_side = d == 2 ? two : one;
      const Scratch fine_side = d == 1 ? two : one;
      if constexpr (transposed)
        restrict_line<d>(matrix, fine_side, at_fine, coarse_side, at_coarse);
      else
        prolongate_line<d>(matrix, coarse_side, at_coarse, fine_side, at_fine);
    }
    if constexpr (transposed ? d > 0 : d + 1 < dim) {
      team_barrier(member);
      sweep<(transposed ? d - 1 : d + 1)>(member, scratch);
    }
  }

  template <int d>
  KOKKOS_FORCEINLINE_FUNCTION void prolongate_line(const Number* matrix, Scratch from, std::size_t at_coarse,
                                                   Scratch to, std::size_t at_fine) const {
    Number in[coarse];
    HEXFREE_UNROLL_IF(true)
    for (int c = 0; c < coarse; ++c)
      in[c] = d == 0 ? arguments_.gather.times(static_cast<LocalIndex>(at_coarse + c), arguments_.coarse)
                     : from[at_coarse + c * inner_size<d>];
    LocalIndex dofs[fine];
    HEXFREE_UNROLL_IF(true)
    for (int f = 0; f < fine; ++f) dofs[f] = d == dim - 1 ? arguments_.fine_dofs[at_fine + f * inner_size<d>] : -1;
    HEXFREE_UNROLL_IF(true)
    for (int f = 0; f < fine; ++f) {
      Number sum = 0;
      HEXFREE_UNROLL
      for (int c = 0; c < coarse; ++c) sum += matrix[f * coarse + c] * in[c];
      if constexpr (d < dim - 1)
        to[at_fine + f * inner_size<d>] = sum;
      else  // One node serves each DoF, so the sum is the same in every run.
        add_if(dofs[f] >= 0, arguments_.fine + (dofs[f] >= 0 ? dofs[f] : 0), sum, false);
    }
  }

  template <int d>
  KOKKOS_FORCEINLINE_FUNCTION void restrict_line(const Number* matrix, Scratch from, std::size_t at_fine, Scratch to,
                                                 std::size_t at_coarse) const {
    Number in[fine];
    HEXFREE_UNROLL_IF(true)
    for (int f = 0; f < fine; ++f) {
      if constexpr (d == dim - 1) {
        const LocalIndex dof = arguments_.fine_dofs[at_fine + f * inner_size<d>];
        in[f] = dof >= 0 ? arguments_.b[dof] - arguments_.product[dof] : Number(0);
      } else {
        in[f] = from[at_fine + f * inner_size<d>];
      }
    }
    HEXFREE_UNROLL_IF(true)
    for (int c = 0; c < coarse; ++c) {
      Number sum = 0;
      HEXFREE_UNROLL
      for (int f = 0; f < fine; ++f) sum += matrix[f * coarse + c] * in[f];
      const std::size_t at = at_coarse + c * inner_size<d>;
      (d == 0 ? arguments_.coarse_nodes[at] : to[at]) = sum;
    }
  }

  const Number* matrices_;
  const TransferArguments<Number>& arguments_;
};

/// One kernel for the degrees from `lowest` to `highest`, since a kernel takes longer to compile than its sweeps do.
template <class Number, int dim, int lowest, int highest, bool transposed>
class TransferOfDegrees {
 public:
  explicit TransferOfDegrees(int degree) : degree_(degree) {
    const std::vector<double> entries = prolongation_matrices(coarse_nodes(degree) - 1, degree);
    std::copy_n(entries.begin(), (degree == 1 ? 3 : 1) * (degree + 1) * coarse_nodes(degree), matrices_);
  }

  void queue(const ExecutionSpace& exec, const TransferArguments<Number>& arguments) const {
    if (arguments.arrays == 0) return;
    TransferOfDegrees kernel = *this;
    kernel.arguments_ = arguments;
    const int arrays = arrays_of_team(dim, degree_);
    Kokkos::TeamPolicy<ExecutionSpace> policy(exec, (arguments.arrays + arrays - 1) / arrays, team_size, 1);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<lowest>()));
    Kokkos::parallel_for(transposed ? "hexfree::restrict" : "hexfree::prolongate",
                         Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                         kernel);
  }

  KOKKOS_FUNCTION void operator()(const Member& member) const { run<lowest>(member); }

 private:
  template <int degree>
  int scratch_bytes() const {
    if constexpr (degree < highest)
      if (degree_ > degree) return scratch_bytes<degree + 1>();
    return TransferSweeps<Number, dim, degree, transposed>::scratch_bytes;
  }

  template <int degree>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Member& member) const {
    if constexpr (degree < highest)
      if (degree_ > degree) return run<degree + 1>(member);
    TransferSweeps<Number, dim, degree, transposed>(matrices_, arguments_).run(member);
  }

  int degree_;
  Number matrices_[std::max(3 * 2 * 2, (highest + 1) * coarse_nodes(highest))] = {};
  TransferArguments<Number> arguments_{};
};

template <class Number, int dim, int lowest, int highest>
TransferKernel<Number> kernel_of_degrees(int degree, bool transposed) {
  const auto erased = [](const auto& kernel) -> TransferKernel<Number> {
    return [kernel](const ExecutionSpace& exec, const TransferArguments<Number>& arguments) {
      kernel.queue(exec, arguments);
    };
  };
  return transposed ? erased(TransferOfDegrees<Number, dim, lowest, highest, true>(degree))
                    : erased(TransferOfDegrees<Number, dim, lowest, highest, false>(degree));
}

/// In 3D the low degrees have a kernel to themselves, which takes fewer registers.
template <class Number, int dim>
TransferKernel<Number> kernel_for_degree(int degree, bool transposed) {
  constexpr int lowest = dim == 3 ? 5 : 1;
  if constexpr (lowest > 1)
    if (degree < lowest) return kernel_of_degrees<Number, dim, 1, lowest - 1>(degree, transposed);
  return kernel_of_degrees<Number, dim, lowest, max_degree>(degree, transposed);
}

}  // namespace

template <Real Number>
TransferKernel<Number> transfer_kernel(int dim, int fine_degree, bool transposed) {
  if (dim == 1) return kernel_for_degree<Number, 1>(fine_degree, transposed);
  if (dim == 2) return kernel_for_degree<Number, 2>(fine_degree, transposed);
  return kernel_for_degree<Number, 3>(fine_degree, transposed);
}

template TransferKernel<float> transfer_kernel(int, int, bool);
template TransferKernel<double> transfer_kernel(int, int, bool);

}  // namespace hexfree::detail
