#pragma once

// What a preconditioner makes of the FieldCoefficients at all points. The MatrixFree is that of the field, and all
// calls are collective.
#include <optional>

#include <hexfree/fem/kernel/matrix_free.hpp>
#include <hexfree/fem/system/detail/block_functors.hpp>

namespace hexfree::detail {

/// The coefficients of a pressure's LongWaveInverse.
template <int dim>
struct LongWaves {
  bool has_mass;
  PointData<double> weight;              // Of the Laplacian.
  PointData<Tensor<double, dim>> drift;  // Empty without convection.
};

template <int dim, Real Number>
class CoefficientField {
 public:
  CoefficientField(const MatrixFree<dim, Number>& field, const PointData<FieldCoefficients>& data)
      : field_(field), data_(data) {}

  /// The mass term of a BlockStandIn.
  PointData<double> eliminated_mass() const;
  /// The sign of a field's own terms, with that mass term if it is `with_eliminated_mass`.
  double sign(bool with_eliminated_mass) const;
  PointData<Tensor<double, 2>> speed_and_diffusion(double sign) const;
  /// There is none unless the mass term or the convection of field 0 counts beside its stiffness, at the size of the
  /// whole mesh.
  std::optional<LongWaves<dim>> long_waves(double sign, bool may_convect) const;

 private:
  MatrixFree<dim, Number> field_;
  PointData<FieldCoefficients> data_;
};

}  // namespace hexfree::detail
