#pragma once

#include <vector>

#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>

namespace hexfree::detail {

/// The geometry that the cell kernel reads, in the order of a schedule. line_geometry.hpp has the layouts.
template <Real Number>
class CellGeometry {
 public:
  CellGeometry() = default;
  /// With `may_share`, the kernels can read geometry that cells share. Throws Error if a cell's size is past the range
  /// of Number.
  CellGeometry(const Restriction& restriction, const MatrixFreeOptions& options, bool may_share);

  /// Fills in the geometry of a batch's launch, whose dof_indices are set.
  void describe(const CellSchedule& schedule, const CellBatch& batch, Launch<Number>& launch) const;
  std::size_t bytes() const {
    return numbers_.bytes() + vertex_positions_.bytes() + coarse_maps_.bytes() + coarse_cells_.bytes();
  }

 private:
  void share_vertices(const Restriction& restriction);
  void share_coarse_maps(const CellSchedule& schedule);
  bool takes_vertices(GeometryKind kind) const {
    return kind == GeometryKind::multilinear && !vertex_positions_.empty();
  }
  bool takes_coarse_maps(GeometryKind kind) const { return kind == GeometryKind::quadratic && !coarse_maps_.empty(); }
  /// The numbers that a cell of that kind takes.
  int entries(GeometryKind kind) const;

  int dim_ = 0;
  int coordinates_entry_ = 0;  // Where a stored cell has its coordinates.
  int stored_entries_ = 0;
  Buffer<Number> numbers_;
  std::vector<std::size_t> starts_;  // [group]
  Buffer<Number> vertex_positions_;
  LocalIndex vertex_stride_ = 0;
  Buffer<Number> coarse_maps_;
  Buffer<LocalIndex> coarse_cells_;  // [place]
};

/// Determinants are kept as numbers, so in float that of a cell of this extent must lie well inside the range.
bool volume_fits_float(int dim, double size);

}  // namespace hexfree::detail
