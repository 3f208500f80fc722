#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

/// The entries of a Vector of either precision. It shares their memory.
struct VectorEntries {
  VectorEntries() = default;
  template <Real Number>
  explicit VectorEntries(const Vector<Number>& vector)
      : layout(vector.partitioner()), in_float(std::is_same_v<Number, float>) {
    if constexpr (std::is_same_v<Number, float>)
      floats = Buffer<float>(vector.view());
    else
      doubles = Buffer<double>(vector.view());
  }

  std::shared_ptr<const Partitioner> layout;
  bool in_float = false;
  Buffer<float> floats;
  Buffer<double> doubles;

  /// The owned ones.
  std::vector<double> on_host(const Context& context) const {
    if (!in_float) return to_host(context, doubles.data(), layout->owned_size());
    const std::vector<float> narrow = to_host(context, floats.data(), layout->owned_size());
    return {narrow.begin(), narrow.end()};
  }
};

}  // namespace hexfree::detail
