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
    LocalIndex size;

    KOKKOS_FUNCTION static std::uint64_t key(LocalIndex cell, int entry) {
      return std::uint64_t(cell) << 32 | unsigned(entry);
    }
    /// Whether that entry, which holds `dof`, is the one.
    KOKKOS_FUNCTION bool operator()(LocalIndex dof, LocalIndex cell, int entry) const {
      return dof < size && firsts[dof] == key(cell, entry);
    }
  };

  /// The key of a DoF that has no such node.
  static constexpr std::uint64_t none = ~std::uint64_t{0};
  KOKKOS_FUNCTION static LocalIndex cell_of(std::uint64_t key) { return static_cast<LocalIndex>(key >> 32); }
  KOKKOS_FUNCTION static int entry_of(std::uint64_t key) { return static_cast<int>(key & 0xFFFFFFFF); }

  FirstHolders() = default;
  /// `with_ghosts` picks one for each ghost too.
  explicit FirstHolders(const DofMap& dofs, bool with_ghosts = false);

  /// [DoF], on the device.
  std::uint64_t* keys() const { return firsts_.data(); }
  Test test() const { return {firsts_.data(), static_cast<LocalIndex>(firsts_.size())}; }

 private:
  Buffer<std::uint64_t> firsts_;
};

}  // namespace hexfree::detail
