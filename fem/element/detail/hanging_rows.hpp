#pragma once

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/kernel/detail/cell/launch.hpp>
#include <hexfree/fem/space/detail/sparse_rows.hpp>

namespace hexfree::detail {

/// Writes the value at a cell's node as a sparse row over the DoFs that the cell lists, hanging or not.
class HangingRows {
 public:
  HangingRows(int dim, int degree) : dim_(dim), nodes_(degree + 1), halves_(half_cell_values(degree, degree)) {}

  /// `dofs` are those of one component.
  void append(HangingCode code, const LocalIndex* dofs, int node, HostRows& rows) const {
    const int index[3] = {node % nodes_, node / nodes_ % nodes_, node / nodes_ / nodes_};
    if (code == 0) {
      rows.add(dofs[node], 1);
      return rows.end_row();
    }
    // The weights are a product over the directions in which the node's line hangs.
    const double* weights[3] = {};
    for (int d = 0; d < 3; ++d)
      if (d < dim_ && line_hangs(code, dim_, nodes_ - 1, d, index[d == 0 ? 1 : 0], index[d == 2 ? 1 : 2]))
        weights[d] = &halves_[((code >> d & 1) * nodes_ + index[d]) * nodes_];
    const auto first = [&](int d) { return weights[d] != nullptr ? 0 : index[d]; };
    const auto end = [&](int d) { return weights[d] != nullptr ? nodes_ : index[d] + 1; };
    const auto factor = [&](int d, int j) { return weights[d] != nullptr ? weights[d][j] : 1; };
    for (int z = first(2); z < end(2); ++z)
      for (int y = first(1); y < end(1); ++y)
        for (int x = first(0); x < end(0); ++x)
          if (const double weight = factor(0, x) * factor(1, y) * factor(2, z); weight != 0)
            rows.add(dofs[x + nodes_ * (y + nodes_ * z)], weight);
    rows.end_row();
  }

 private:
  int dim_;
  int nodes_;
  std::vector<double> halves_;
};

}  // namespace hexfree::detail
