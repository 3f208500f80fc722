#pragma once

#include <bit>
#include <cstdint>

#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

/// A position in the list that first_equal searches.
using Item = std::uint32_t;

/// A hash table of items, with open addressing. A slot keeps the least item so far of the key that first took it. So
/// the threads' order decides where a key lies, but not which item it ends with. The bits that no item needs hold a
/// part of the key's hash, which spares most comparisons with other keys.
template <class Keys>
struct EqualKeySearch {
  static constexpr Item vacant = ~Item{0};
  static constexpr unsigned nearby = 16;  // The slots of a cache line.

  Keys keys;
  Item* table;
  std::uint64_t slots;
  Item item_bits;  // A mask.
  Item* slot_of_item;

  KOKKOS_FUNCTION void operator()(Item item) const {
    const auto key = keys(item);
    const std::uint64_t hash = key.hash();
    const std::uint64_t home = (mix_bits(keys.neighbourhood(key)) >> 32) * (slots - nearby) >> 32;
    const Item tagged = (static_cast<Item>(hash >> 32) & ~item_bits) | item;
    for (std::uint64_t probe = 0;; ++probe) {
      const std::uint64_t slot = probe < nearby ? home + (hash + probe) % nearby : ((hash >> 8) + probe) % slots;
      const Item before = atomic_claim(table + slot, vacant, tagged);
      if (before != vacant && ((before ^ tagged) > item_bits || !(keys(before & item_bits) == key))) continue;
      if (before != vacant && tagged < before) atomic_lower(table + slot, tagged);
      slot_of_item[item] = static_cast<Item>(slot);
      return;
    }
  }
};

struct SlotsToItems {
  const Item* table;
  Item item_bits;
  Item* slots;

  KOKKOS_FUNCTION void operator()(Item item) const { slots[item] = table[slots[item]] & item_bits; }
};

/// For each of `count` items, the least item with an equal key.
///
/// keys(item) gives a key, which has == and hash(). Keys with the same keys.neighbourhood(key) are kept in one cache
/// line where they fit, so that should be a number that a few keys share which are asked for at about the same time.
template <class Keys>
Buffer<Item> first_equal(const Context& context, const char* label, std::int64_t count, const Keys& keys) {
  using Search = EqualKeySearch<Keys>;
  if (count == 0) return {};
  const std::int64_t slots = count + count / 8 + 2 * Search::nearby;
  if (slots > std::int64_t{Search::vacant})
    throw Error("allocate", label, " would have ", count, " entries on rank ", context.rank(),
                ", past the limit of local indices. Use more ranks.");
  const Buffer<Item> table = filled<Item>(context, label, slots, Search::vacant);
  Buffer<Item> firsts(context, label, count);
  // No item has all these bits, so a slot that is taken never looks vacant.
  const Item item_bits = Search::vacant >> std::countl_zero(static_cast<Item>(count));
  for_each_index(context, label, count, Search{keys, table.data(), std::uint64_t(slots), item_bits, firsts.data()});
  for_each_index(context, label, count, SlotsToItems{table.data(), item_bits, firsts.data()});
  return firsts;
}

template <class T>
struct IntegerKey {
  T value;

  KOKKOS_FUNCTION std::uint64_t hash() const { return mix_bits(static_cast<std::uint64_t>(value)); }
  KOKKOS_FUNCTION bool operator==(const IntegerKey& other) const { return value == other.value; }
};

}  // namespace hexfree::detail
