#pragma once

#include <vector>

#include <hexfree/fem/kernel/detail/data/point_store.hpp>
#include <hexfree/fem/operators/boundary_point.hpp>

namespace hexfree::detail {

/// Some boundary faces, each once, ordered by their number in the cell and then by cell.
struct FaceList {
  FaceKeys keys;
  Buffer<LocalIndex> cells;
  Buffer<FaceLabel> labels;
  LocalIndex starts[7] = {};  // [number in the cell]: the first with that number or a higher one.
};

/// `ids` rise. A face that has several of them gets the least.
FaceList faces_with_ids(const CellSet& cells, const std::vector<int>& ids);

/// On a coarser mesh of a multigrid, a face names a finest cell that lies in it, so that data by cell can be read.
void name_finest_cells(const Context& context, const FinestPoints& finest, int dim, const FaceList& faces);

}  // namespace hexfree::detail
