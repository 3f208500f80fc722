// Kokkos Kernels' parallel colorings differ from run to run, and colors fix the order of sums. So these are our own.
#include <hexfree/fem/mesh/detail/cells/coloring.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hexfree/core/detail/first_equal.hpp>

namespace hexfree::detail {
namespace {

/// Pairs each contact with its cell.
struct ContactsOfCells {
  const LocalIndex* numbers;
  unsigned per_cell;

  KOKKOS_FUNCTION IntegerKey<std::uint64_t> operator()(Item item) const {
    return {std::uint64_t{item / per_cell} << 32 | static_cast<std::uint32_t>(numbers[item])};
  }
  KOKKOS_FUNCTION std::uint64_t neighbourhood(const IntegerKey<std::uint64_t>& key) const { return key.value >> 3; }
};

/// An edge of a union-find forest: a lower contact times 8, plus the bits in which its parities differ from ours.
using ParityLink = std::uint64_t;

/// The contacts at the corners of the cells whose class is unknown.
struct CellCorners {
  const LocalIndex* numbers;
  int per_cell;
  int steps[3];  // From a corner's entry to that of the next in each direction.
  int corners;
  std::uint8_t* classes;

  KOKKOS_FUNCTION LocalIndex at(LocalIndex cell, int k) const {
    return numbers[std::int64_t{cell} * per_cell + (k & 1) * steps[0] + (k >> 1 & 1) * steps[1] + (k >> 2) * steps[2]];
  }
};

/// Links each root to the least root that a cell joins it with. `links` all end at roots. Returns whether any was.
bool join_trees(const Context& context, LocalIndex cells, const CellCorners& corners, const Buffer<ParityLink>& links,
                const Buffer<ParityLink>& joined) {
  const ParityLink* link = links.data();
  ParityLink* next = joined.data();
  for_each_index(
      context, "hexfree::coloring::copy", links.size(), KOKKOS_LAMBDA(std::int64_t i) { next[i] = link[i]; });
  return 0 < sum_of(
                 context, "hexfree::coloring::join", cells, KOKKOS_LAMBDA(LocalIndex cell) {
                   if (corners.classes[cell] != unknown_class) return 0;
                   int joins = 0;
                   const ParityLink first = link[corners.at(cell, 0)];
                   for (int k = 1; k < corners.corners; ++k) {
                     const ParityLink other = link[corners.at(cell, k)];
                     if (first >> 3 == other >> 3) continue;
                     const ParityLink lower = first < other ? first : other;
                     const ParityLink higher = first < other ? other : first;
                     atomic_lower(next + (higher >> 3), lower ^ (higher & 7) ^ k);
                     ++joins;
                   }
                   return joins;
                 });
}

/// Shortens the paths to the roots. Returns whether some link does not end at a root yet.
bool shorten_paths(const Context& context, const Buffer<ParityLink>& links, const Buffer<ParityLink>& shortened) {
  constexpr int most_hops = 8;
  const ParityLink* link = links.data();
  ParityLink* next = shortened.data();
  return 0 < sum_of(
                 context, "hexfree::coloring::shorten", links.size(), KOKKOS_LAMBDA(std::int64_t contact) {
                   ParityLink path = link[contact];
                   int hops = 0;
                   for (; hops < most_hops && link[path >> 3] >> 3 != path >> 3; ++hops)
                     path = link[path >> 3] ^ (path & 7);
                   next[contact] = path;
                   return hops == most_hops ? 1 : 0;
                 });
}

/// Greedy coloring in the order of a fixed priority, by the method of Jones and Plassmann: in each round the waiting
/// cells bid for their contacts, and a cell that wins all takes the first color that none of them has seen.
/// A mask holds 64 colors. Cells that find them all taken wait for the next 64.
struct ColoringRound {
  static constexpr int waiting = -1;
  static constexpr int deferred = -2;

  const LocalIndex* numbers;
  int per_cell;
  const std::uint8_t* classes;
  std::uint64_t* bids;  // [contact]
  std::uint64_t* seen;  // [contact]: a bit for each color from first_color on.
  int* colors;
  int first_color = 0;
  std::uint64_t round = 0;

  /// Later rounds outbid earlier ones, so that the bids need no clearing. Within a class the order is scrambled,
  /// since cells that wait for their neighbours along a curve would take as many rounds as the curve is long.
  KOKKOS_FUNCTION std::uint64_t bid_of(LocalIndex cell) const {
    auto scrambled = static_cast<std::uint32_t>(cell);
    for (int step = 0; step < 2; ++step)
      scrambled = (scrambled ^ scrambled >> 16) * static_cast<std::uint32_t>(golden_ratio);
    return (round << 3 | (7U - classes[cell])) << 32 | scrambled;
  }

  KOKKOS_FUNCTION std::uint64_t seen_by(const LocalIndex* contacts) const {
    std::uint64_t mask = 0;
    for (int k = 0; k < per_cell; ++k) mask |= seen[contacts[k]];
    return mask;
  }

  KOKKOS_FUNCTION void bid(LocalIndex cell) const {
    const LocalIndex* contacts = numbers + std::int64_t{cell} * per_cell;
    // A color is taken only after all lower ones, so no mask is full before 64 rounds have passed.
    if (round > 64 && ~seen_by(contacts) == 0) {
      colors[cell] = deferred;
      return;
    }
    const std::uint64_t own = bid_of(cell);
    for (int k = 0; k < per_cell; ++k) atomic_raise(bids + contacts[k], own);
  }

  KOKKOS_FUNCTION void take(LocalIndex cell) const {
    const LocalIndex* contacts = numbers + std::int64_t{cell} * per_cell;
    const std::uint64_t own = bid_of(cell);
    for (int k = 0; k < per_cell; ++k)
      if (bids[contacts[k]] != own) return;
    const std::uint64_t mask = seen_by(contacts);
    int color = 0;
    while ((mask >> color & 1) != 0) ++color;
    colors[cell] = first_color + color;
    for (int k = 0; k < per_cell; ++k) seen[contacts[k]] |= std::uint64_t{1} << color;
  }
};

/// Runs rounds until no listed cell waits any more.
void color_listed(const Context& context, ColoringRound& state, Buffer<LocalIndex> list) {
  constexpr const char* label = "hexfree::coloring::round";
  constexpr int rounds_between_lists = 8;  // A grid is done after one round for each class.
  while (!list.empty()) {
    const LocalIndex* cells = list.data();
    const int* colors = state.colors;
    for (int k = 0; k < rounds_between_lists; ++k) {
      ++state.round;
      const ColoringRound round = state;
      for_each_index(
          context, label, list.size(), KOKKOS_LAMBDA(std::int64_t i) {
            if (colors[cells[i]] == ColoringRound::waiting) round.bid(cells[i]);
          });
      for_each_index(
          context, label, list.size(), KOKKOS_LAMBDA(std::int64_t i) {
            if (colors[cells[i]] == ColoringRound::waiting) round.take(cells[i]);
          });
    }
    const Buffer<LocalIndex> left = select(
        context, label, list.size(),
        KOKKOS_LAMBDA(std::int64_t i) { return colors[cells[i]] == ColoringRound::waiting; });
    LocalIndex* entry = left.data();
    for_each_index(
        context, label, left.size(), KOKKOS_LAMBDA(std::int64_t i) { entry[i] = cells[entry[i]]; });
    list = left;
  }
}

}  // namespace

Buffer<bool> find_repeated_contacts(const Context& context, const Contacts& contacts) {
  constexpr const char* label = "hexfree::cells::repeats_contacts";
  constexpr int most_to_compare_in_pairs = 32;
  const int per_cell = contacts.per_cell();
  const LocalIndex* numbers = contacts.numbers.data();
  if (per_cell <= most_to_compare_in_pairs)
    return tabulate<bool>(
        context, label, contacts.cells(), KOKKOS_LAMBDA(std::int64_t cell) {
          const LocalIndex* own = numbers + cell * per_cell;
          int equal_pairs = 0;
          for (int a = 1; a < per_cell; ++a)
            for (int b = 0; b < a; ++b) equal_pairs += int{own[a] == own[b]};
          return equal_pairs > 0;
        });

  Buffer<bool> flags = filled<bool>(context, label, contacts.cells(), false);
  const LocalIndex cells_at_once = 1 + (runs_on_host ? 1 << 16 : 1 << 24) / per_cell;
  for (LocalIndex begin = 0; begin < contacts.cells(); begin += cells_at_once) {
    const std::int64_t items = std::int64_t{std::min(cells_at_once, contacts.cells() - begin)} * per_cell;
    const Buffer<Item> firsts = first_equal(
        context, label, items, ContactsOfCells{numbers + std::int64_t{begin} * per_cell, unsigned(per_cell)});
    const Item* first = firsts.data();
    bool* repeats = flags.data() + begin;
    for_each_index(
        context, label, items, KOKKOS_LAMBDA(Item item) {
          if (first[item] != item) repeats[item / per_cell] = true;
        });
  }
  return flags;
}

void classify_by_parity(const Context& context, const Contacts& contacts, const Buffer<std::uint8_t>& classes) {
  if (classes.empty()) return;
  constexpr const char* label = "hexfree::coloring::parities";
  const int degree = contacts.element.degree;
  const CellCorners corners{contacts.numbers.data(),
                            contacts.per_cell(),
                            {degree, degree * (degree + 1), degree * (degree + 1) * (degree + 1)},
                            1 << contacts.element.dim,
                            classes.data()};
  Buffer<ParityLink> links = tabulate<ParityLink>(
      context, label, contacts.count, KOKKOS_LAMBDA(std::int64_t contact) { return ParityLink(contact) << 3; });
  Buffer<ParityLink> spare(context, label, links.size());
  while (join_trees(context, contacts.cells(), corners, links, spare))
    while (shorten_paths(context, spare, links)) std::swap(links, spare);

  const ParityLink* link = links.data();
  for_each_index(
      context, label, contacts.cells(), KOKKOS_LAMBDA(LocalIndex cell) {
        if (corners.classes[cell] == unknown_class) corners.classes[cell] = link[corners.at(cell, 0)] & 7;
      });
}

Coloring color_cells(const Context& context, const Contacts& contacts, const Buffer<std::uint8_t>& classes) {
  constexpr const char* label = "hexfree::cells::colors";
  const LocalIndex cells = contacts.cells();
  Coloring result{filled<int>(context, label, cells, ColoringRound::deferred)};
  int* colors = result.colors.data();
  const Buffer<std::uint64_t> by_contact(context, "hexfree::coloring::contacts", 2 * std::size_t(contacts.count));
  for (int first_color = 0;; first_color += 64) {
    const Buffer<LocalIndex> list = select(
        context, label, cells, KOKKOS_LAMBDA(std::int64_t cell) { return colors[cell] == ColoringRound::deferred; });
    if (list.empty()) break;
    const LocalIndex* listed = list.data();
    for_each_index(
        context, label, list.size(), KOKKOS_LAMBDA(std::int64_t i) { colors[listed[i]] = ColoringRound::waiting; });
    fill(context, by_contact, 0);
    ColoringRound state{contacts.numbers.data(),
                        contacts.per_cell(),
                        classes.data(),
                        by_contact.data(),
                        by_contact.data() + contacts.count,
                        colors,
                        first_color};
    color_listed(context, state, list);
  }
  if (cells > 0)
    result.count = 1 + greatest<int>(
                           context, label, cells, KOKKOS_LAMBDA(std::int64_t cell) { return colors[cell]; });
  return result;
}

}  // namespace hexfree::detail
