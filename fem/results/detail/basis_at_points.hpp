#pragma once

#include <memory>

#include <hexfree/fem/results/detail/device_layers.hpp>
#include <hexfree/fem/results/detail/locate.hpp>
#include <hexfree/fem/space/detail/system_dofs.hpp>

namespace hexfree::detail {

/// The basis of a DofMap at this rank's located points. Nothing here communicates.
class BasisAtPoints {
 public:
  BasisAtPoints(std::shared_ptr<const Locations> locations, std::shared_ptr<const DofMap> dofs);

  /// Returns the field of `src` at the points, as Samples::field holds it. That holds until the next call.
  template <Real Number>
  const double* evaluate(const Number* src) const;
  const double* evaluate(const DeviceLayers::Lookup& layers) const;

  /// The values as a matrix, with a row for each [point of the user's list][component] of this rank.
  SparseRows<double> rows() const;

 private:
  template <class Source>
  const double* sum_planes(const Source& source) const;

  std::shared_ptr<const Locations> locations_;
  std::shared_ptr<const DofMap> dofs_;
  NodalValues nodal_values_;
  Buffer<double> tables_;      // [point][direction][values, slopes][node of the line]
  Buffer<double> plane_sums_;  // [point][component][node in the last direction][part]
  Buffer<double> field_;
};

}  // namespace hexfree::detail
