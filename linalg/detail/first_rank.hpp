#pragma once

#include <cstddef>
#include <numeric>
#include <type_traits>
#include <vector>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// Lets rank 0 solve a small system whose vectors are spread over the ranks, in rank order.
template <Real Number>
class FirstRank {
 public:
  /// This rank has `size` entries. Collective. Throws an Error of `function` on all ranks if memory runs out.
  FirstRank(const char* function, const Context& context, LocalIndex size)
      : context_(context), size_(size), counts_(context.communicator().all_gather(size)), starts_(counts_.size()) {
    if (context.ranks() == 1) return;
    std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
    const std::size_t whole = context.rank() == 0 ? std::size_t(starts_.back()) + counts_.back() : 0;
    context.communicator().fail_together(function, [&] {
      message_ = {context, "hexfree::first_rank::message", context.rank() == 0 ? whole : size};
      whole_b_ = {context, "hexfree::first_rank::b", whole};
      whole_x_ = {context, "hexfree::first_rank::x", whole};
    });
  }

  /// Gathers b, calls solver(whole b, whole x) on rank 0, and scatters x. All arrays are on the device. Collective.
  template <class Solver>
  void solve(const Number* b, Number* x, const Solver& solver) const {
    if (context_.ranks() == 1) return solver(b, x);
    const MPI_Datatype type = std::is_same_v<Number, double> ? MPI_DOUBLE : MPI_FLOAT;
    const MPI_Comm comm = context_.communicator().get();
    void* own_part = context_.rank() == 0 ? MPI_IN_PLACE : message_.data();
    to_message(b, size_);
    MPI_Gatherv(own_part, size_, type, message_.data(), counts_.data(), starts_.data(), type, 0, comm);
    if (context_.rank() == 0) {
      from_message(whole_b_.data(), whole_b_.size());
      solver(whole_b_.data(), whole_x_.data());
      to_message(whole_x_.data(), whole_x_.size());
    }
    MPI_Scatterv(message_.data(), counts_.data(), starts_.data(), type, own_part, size_, type, 0, comm);
    from_message(x, size_);
  }

  std::size_t bytes() const { return message_.bytes() + whole_b_.bytes() + whole_x_.bytes(); }

 private:
  void to_message(const Number* values, std::size_t size) const {
    queue_copy_to_host(context_, values, message_.data(), size * sizeof(Number));
    context_.fence("hexfree::first_rank: MPI uses the message");
  }

  void from_message(Number* values, std::size_t size) const {
    queue_copy_to_device(context_, message_.data(), values, size * sizeof(Number));
  }

  Context context_;
  LocalIndex size_;
  std::vector<int> counts_;
  std::vector<int> starts_;
  Buffer<Number, PinnedSpace> message_;
  Buffer<Number> whole_b_;
  Buffer<Number> whole_x_;
};

}  // namespace hexfree::detail
