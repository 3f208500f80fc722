#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/fem/space/space.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree {
namespace detail {

/// A field that may jump between materials. Each layer holds some materials that do not touch, and is zero elsewhere.
struct LayeredField {
  std::shared_ptr<const DofMap> dofs;
  std::map<int, int> layer_of_material{};  // Empty for a continuous field, which has one layer.
  std::vector<Vector<double>> layers{};    // Their ghosts are up to date.
};

}  // namespace detail

/// @addtogroup results
/// @{

/// Values at the nodes, such as a stress, as derive() makes them. Probes and write_vtu() accept a DerivedField. It
/// never changes, and copies share their data.
template <int dim>
class DerivedField {
 public:
  /// The space of the values. It has the mesh and the degree of the field that derive() was given, and a component for
  /// each number of the function's result, row by row.
  const Space<dim>& space() const { return space_; }
  /// Whether each material has values of its own.
  bool by_material() const { return !field_->layer_of_material.empty(); }

  /// The values, as a vector on space(). Throws Error if by_material().
  const Vector<double>& values() const {
    if (by_material()) throw Error("DerivedField::values", "each material has its own values. Pass a material id.");
    return field_->layers.front();
  }
  /// A vector on space() that has one material's values at the nodes of that material's cells. Its other entries mean
  /// nothing. Throws Error if by_material() and no cell has this material id.
  const Vector<double>& values(int material_id) const {
    if (!by_material()) return values();
    const auto layer = field_->layer_of_material.find(material_id);
    if (layer == field_->layer_of_material.end())
      throw Error("DerivedField::values", "no cell has the material id ", material_id, ".");
    return field_->layers[layer->second];
  }

 private:
  friend struct detail::Access;

  DerivedField(const Space<dim>& space, std::shared_ptr<const detail::LayeredField> field)
      : space_(space), field_(std::move(field)) {}

  const std::shared_ptr<const detail::LayeredField>& internals() const { return field_; }

  Space<dim> space_;
  std::shared_ptr<const detail::LayeredField> field_;
};

/// @}

}  // namespace hexfree
