#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/fem/element/hanging_code.hpp>

namespace hexfree {

/// A face of a cell that lies on the boundary.
struct BoundaryFace {
  LocalIndex cell;  ///< The cell's number on its rank.
  int face;         ///< 2 d for the lower face in direction d, 2 d + 1 for the upper one.
  int id;           ///< The boundary id, 0 where none was given.
};

namespace detail {

/// Writes a cell's geometry: its map at the (geometry_degree + 1)^dim Gauss-Lobatto nodes, x fastest, as an origin
/// (dim numbers) and offsets from it ([node][dim]). Offsets keep their digits in a small cell far from zero.
using CellGeometry = std::function<void(LocalIndex cell, double* origin, double* offsets)>;

/// One rank's cells as the engine takes them, on the host. A Space fills it, or an application's own Views do.
struct LocalCells {
  int dim = 0;
  int degree = 0;
  int components = 1;
  int geometry_degree = 1;
  LocalIndex size = 0;
  std::shared_ptr<const Partitioner> partitioner;
  std::vector<LocalIndex> dof_indices;     // [cell][component][node], nodes with x fastest
  std::vector<HangingCode> hanging_codes;  // [cell], or empty where nothing hangs on this rank
  std::vector<int> material_ids;           // [cell]
  std::vector<BoundaryFace> boundary_faces;
  CellGeometry geometry;  // Owns what it reads.
};

}  // namespace detail
}  // namespace hexfree
