#pragma once

#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// Picks one node for each owned DoF, to take its value from: the first, by cell and then by entry, that holds the DoF
/// and does not hang. Other nodes differ from it by rounding or, across a periodic boundary, by position.
class FirstHolders {
 public:
  /// As a kernel sees them.
  struct Test {
    const std::uint64_t* firsts;
    LocalIndex owned;

    KOKKOS_FUNCTION static std::uint64_t key(LocalIndex cell, int entry) {
      return std::uint64_t(cell) << 32 | unsigned(entry);
    }
    /// Whether that entry, which holds `dof`, is the one.
    KOKKOS_FUNCTION bool operator()(LocalIndex dof, LocalIndex cell, int entry) const {
      return dof < owned && firsts[dof] == key(cell, entry);
    }
  };

  explicit FirstHolders(const DofMap& dofs);

  Test test() const { return {firsts_.data(), static_cast<LocalIndex>(firsts_.size())}; }

 private:
  Buffer<std::uint64_t> firsts_;  // [owned DoF]
};

}  // namespace hexfree::detail
