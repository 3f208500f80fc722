#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/fem/io/detail/vector_entries.hpp>
#include <hexfree/fem/io/vtu/field.hpp>
#include <hexfree/fem/results/derived_field.hpp>

namespace hexfree {
namespace detail::vtu {

struct FieldOnDevice {
  std::string name;
  VtuKind kind;
  std::shared_ptr<const DofMap> dofs;  // Null for the space that write_vtu is given.
  std::vector<VectorEntries> layers;   // See LayeredField.
  std::map<int, int> layer_of_material{};
};

}  // namespace detail::vtu

/// @addtogroup files
/// @{

/// A named field on the device, for write_vtu(). It refers to its vector's memory, so create it in the argument list of
/// that call.
class OutputField {
 public:
  /// A vector, or a block of one, on the space that write_vtu is given.
  template <Real Number>
  OutputField(std::string name, const Vector<Number>& values, VtuKind kind = VtuKind::automatic)
      : field_{std::move(name), kind, nullptr, {detail::VectorEntries(values)}} {}

  /// A vector, or a block of one, on a space of its own, which must be on the mesh that is written.
  template <int dim, Real Number>
  OutputField(std::string name, const Space<dim>& space, const Vector<Number>& values,
              VtuKind kind = VtuKind::automatic)
      : field_{std::move(name), kind, detail::internals(space), {detail::VectorEntries(values)}} {}

  /// A field from derive(). If each material has its own values, each material gets points of its own in the file.
  template <int dim>
  OutputField(std::string name, const DerivedField<dim>& field, VtuKind kind = VtuKind::automatic)
      : field_{std::move(name), kind, detail::internals(field)->dofs, {}, detail::internals(field)->layer_of_material} {
    for (const Vector<double>& layer : detail::internals(field)->layers) field_.layers.emplace_back(layer);
  }

 private:
  friend struct detail::Access;

  const detail::vtu::FieldOnDevice& internals() const { return field_; }

  detail::vtu::FieldOnDevice field_;
};

/// @}

}  // namespace hexfree
