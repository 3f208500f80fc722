#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// The vertices of a vertex, edge or face of a tree, x fastest. The first is repeated in the unused places.
/// It is no std::array, since kernels cannot use those.
struct Corners {
  GlobalIndex at[4] = {};

  HEXFREE_PORTABLE GlobalIndex& operator[](int k) { return at[k]; }
  HEXFREE_PORTABLE const GlobalIndex& operator[](int k) const { return at[k]; }
  GlobalIndex* begin() { return at; }
  GlobalIndex* end() { return at + 4; }
  const GlobalIndex* begin() const { return at; }
  const GlobalIndex* end() const { return at + 4; }
};

/// The name of a vertex, edge or face, the same from every cell and rank.
struct EntityKey {
  Corners vertices{};          // Those of the coarse entity that it lies in, sorted.
  std::uint64_t position = 0;  // Its dimension, and its midpoint in that entity.

  /// The key of a coarse entity with `count` corners, whatever their order.
  HEXFREE_PORTABLE static EntityKey of_corners(Corners corners, int count) {
    const auto order = [&corners](int a, int b) {
      const GlobalIndex first = corners[a];
      const GlobalIndex second = corners[b];
      corners[a] = first < second ? first : second;
      corners[b] = first < second ? second : first;
    };
    if (count > 1) order(0, 1);
    if (count > 2) {
      order(2, 3);
      order(0, 2);
      order(1, 3);
      order(1, 2);
    }
    for (int i = 1; i < 4; ++i) corners[i] = i < count ? corners[i] : corners[0];
    return {corners, 0};
  }

  int dimension() const { return static_cast<int>(position & 3); }

  HEXFREE_PORTABLE std::uint64_t hash() const {
    std::uint64_t mixed = position;
    for (int i = 0; i < 4; ++i) mixed = (mixed ^ mixed >> 31) * golden_ratio + vertices[i];
    return mix_bits(mixed);
  }

  HEXFREE_PORTABLE friend bool operator==(const EntityKey& a, const EntityKey& b) {
    GlobalIndex difference = 0;
    for (int i = 0; i < 4; ++i) difference |= a.vertices[i] ^ b.vertices[i];
    return difference == 0 && a.position == b.position;
  }
};

/// Numbers distinct keys in the order of their insertion. Open addressing with linear probing.
class KeyTable {
 public:
  struct Slot {
    LocalIndex number = -1;
    std::uint32_t hash = 0;
  };

  /// The table's arrays, or copies of them on the device.
  struct Lookup {
    const Slot* slots = nullptr;
    std::size_t mask = 0;  // The number of slots less one.
    const EntityKey* keys = nullptr;

    /// Where the key is, or would go.
    HEXFREE_PORTABLE std::size_t slot_of(const EntityKey& key, std::uint64_t hash) const {
      for (std::size_t i = hash & mask;; i = (i + 1) & mask) {
        const Slot& slot = slots[i];
        if (slot.number < 0 || (slot.hash == static_cast<std::uint32_t>(hash) && keys[slot.number] == key)) return i;
      }
    }
    HEXFREE_PORTABLE LocalIndex find(const EntityKey& key) const { return slots[slot_of(key, key.hash())].number; }
  };

  explicit KeyTable(std::size_t expected_size = 0) {
    std::size_t slots = 16;
    while (slots < 2 * expected_size) slots *= 2;
    slots_ = huge_vector<Slot>(slots);
    reserve_huge(keys_, expected_size);
  }

  LocalIndex size() const { return static_cast<LocalIndex>(keys_.size()); }
  const std::vector<EntityKey>& keys() const { return keys_; }
  const std::vector<Slot>& slots() const { return slots_; }
  Lookup lookup() const { return {slots_.data(), slots_.size() - 1, keys_.data()}; }

  /// The key's number, or -1.
  LocalIndex find(const EntityKey& key) const { return lookup().find(key); }

  /// The key's number, which is the former size() if the key is new.
  LocalIndex insert(const EntityKey& key) {
    const std::uint64_t hash = key.hash();
    Slot& slot = slots_[lookup().slot_of(key, hash)];
    if (slot.number >= 0) return slot.number;
    slot = {size(), static_cast<std::uint32_t>(hash)};
    keys_.push_back(key);
    if (3 * keys_.size() > 2 * slots_.size()) grow();
    return size() - 1;
  }

 private:
  void grow() {
    if (size() > max_local_size)
      throw Error("Mesh", "a rank has over ", max_local_size,
                  " vertices, edges and faces, the limit of local indices. Use more ranks.");
    const std::vector<Slot> old = std::exchange(slots_, huge_vector<Slot>(2 * slots_.size()));
    const std::size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.number < 0) continue;
      std::size_t i = slot.hash & mask;
      while (slots_[i].number >= 0) i = (i + 1) & mask;
      slots_[i] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::vector<EntityKey> keys_;
};

}  // namespace hexfree::detail
