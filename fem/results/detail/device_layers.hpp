#pragma once

#include <vector>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/results/derived_field.hpp>

namespace hexfree::detail {

/// The layers of a LayeredField on the device.
class DeviceLayers {
 public:
  struct Address {
    double* entries;
  };

  /// As a kernel sees them.
  struct Lookup {
    const int* material_ids;  // [cell]
    const int* materials;     // Rising.
    int count;                // 0 for a continuous field.
    const Address* vectors;   // [place in `materials`]

    /// The entries of the cell's layer.
    KOKKOS_FUNCTION double* operator()(LocalIndex cell) const {
      return vectors[count == 0 ? 0 : first_not_below(materials, count, material_ids[cell])].entries;
    }
  };

  /// `layers` stand in for those of the field.
  DeviceLayers(const LayeredField& field, const std::vector<Vector<double>>& layers) {
    std::vector<int> materials;
    std::vector<Address> vectors;
    for (const auto& [material, layer] : field.layer_of_material) {
      materials.push_back(material);
      vectors.push_back({layers[layer].data()});
    }
    if (vectors.empty()) vectors.push_back({layers.front().data()});
    materials_ = to_device(field.dofs->context(), "hexfree::derive::layers", materials);
    addresses_ = to_device(field.dofs->context(), "hexfree::derive::layers", vectors);
    lookup = {field.dofs->cells->material_ids.data(), materials_.data(), static_cast<int>(materials.size()),
              addresses_.data()};
  }

  Lookup lookup{};

 private:
  Buffer<int> materials_;
  Buffer<Address> addresses_;
};

}  // namespace hexfree::detail
