#pragma once

// This folder keeps the values of a PointData, and hands them to the kernels whose functors hold it.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include <hexfree/fem/element/quadrature.hpp>
#include <hexfree/fem/kernel/detail/schedule/cell_schedule.hpp>

namespace hexfree::detail {

/// The value at one point, as a row of words.
struct PointFormat {
  int words = 0;
  int word_bytes = 0;    // 1, 4 or 8.
  bool is_real = false;  // The words are floats or doubles. Otherwise they are pieces of a struct.
};

/// Values at the points of some cells, as a kernel sees them: [cell][word][point]. Like the geometry, they interleave a
/// block of cells, so that neighbouring threads read neighbouring words.
struct PointArray {
  void* first = nullptr;
  int points = 0;       // Of one cell.
  int block_shift = 0;  // A block has 2^block_shift cells.

  /// The position of a word among all words. Each value has `words` of them.
  KOKKOS_FORCEINLINE_FUNCTION std::size_t position(unsigned cell, int words, int word, int point) const {
    const unsigned block = cell >> block_shift;
    return ((std::size_t{block} * (words * points) + (word * points + point)) << block_shift) + cell -
           (block << block_shift);
  }
};

/// Some faces of a rank's cells, each as (its number in the cell) * (the rank's cells) + (the cell), rising.
using FaceKeys = Buffer<std::int64_t>;

/// The values at one rank's quadrature points, with the cells in the order of their launches, or on some faces in the
/// order of their keys. Once filled, it does not change.
class PointStore {
 public:
  /// Leaves the values unset. Throws Error, on this rank alone, if they do not fit the memory.
  PointStore(std::shared_ptr<const CellSchedule> cell_schedule, const Quadrature& point_rule,
             const PointFormat& value_format, std::optional<FaceKeys> on_faces = {});

  std::shared_ptr<const CellSchedule> schedule;
  Quadrature rule;
  PointFormat format;
  std::optional<FaceKeys> faces;
  PointArray array;

  const Context& context() const { return schedule->context(); }
  std::size_t bytes() const { return storage_.bytes(); }
  /// Copies each group's last cell to the places that pad its block.
  void fill_padding() const;

  /// The last copy that was made for a kernel of another order or precision. It spares a cell_loop a copy in each call.
  mutable std::shared_ptr<const PointStore> last_copy;

 private:
  Buffer<std::uint64_t> storage_;
};

using SharedStore = std::shared_ptr<const PointStore>;

/// [cell id]: the cell's place in the schedule.
Buffer<LocalIndex> places_of_cells(const CellSchedule& schedule);

/// Copies the value at one point between arrays of the same format.
KOKKOS_FORCEINLINE_FUNCTION void copy_value(const PointFormat& format, const PointArray& from, unsigned from_cell,
                                            int from_point, const PointArray& to, unsigned to_cell, int to_point) {
  for (int word = 0; word < format.words; ++word) {
    const std::size_t source = from.position(from_cell, format.words, word, from_point);
    const std::size_t target = to.position(to_cell, format.words, word, to_point);
    if (format.word_bytes == 8)
      memcpy(static_cast<std::uint64_t*>(to.first) + target, static_cast<std::uint64_t*>(from.first) + source, 8);
    else if (format.word_bytes == 4)
      memcpy(static_cast<std::uint32_t*>(to.first) + target, static_cast<std::uint32_t*>(from.first) + source, 4);
    else
      static_cast<unsigned char*>(to.first)[target] = static_cast<unsigned char*>(from.first)[source];
  }
}

/// [point of the rule `to`]: the nearest point of the rule `from`, on the reference cell.
std::vector<int> nearest_points(int dim, const Quadrature& from, const Quadrature& to);

/// The values on another schedule of the same cells, and with another rule. Each point takes the value of the nearest
/// given one. Returns `given` itself if that suits. Does not communicate.
SharedStore resampled(const SharedStore& given, const std::shared_ptr<const CellSchedule>& schedule,
                      const Quadrature& rule);

/// The same for a store on faces, which gives the values on some of them. Returns null if it lacks one.
SharedStore resampled_on_faces(const PointStore& given, const FaceKeys& faces, const Quadrature& rule);

/// A copy of doubles as floats. Any other store is returned as it is.
SharedStore narrowed(const SharedStore& given);

}  // namespace hexfree::detail
