#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <hexfree/fem/kernel/detail/engine/engine.hpp>

namespace hexfree::detail {

/// A System without its dimension.
template <Real Number>
struct SystemParts {
  /// Collective. Throws Error on all ranks unless there is a field, and all lie on the same cells.
  SystemParts(const std::vector<ConstrainedDofs>& of_fields, const MatrixFreeOptions& options);
  /// Shares what it can with the other. Collective.
  template <Real Other>
  SystemParts(const SystemParts<Other>& other, const MatrixFreeOptions& options);

  /// Throws an Error of `function` unless there is such a field.
  void check_field(std::string_view function, int field) const;
  /// A view of the field's owned entries. It checks nothing, and does not communicate.
  Vector<Number> block(const Vector<Number>& x, int field) const;
  int size() const { return static_cast<int>(fields.size()); }

  std::shared_ptr<const Engine<Number>> joined;
  std::vector<std::shared_ptr<const Engine<Number>>> fields;
  std::vector<std::shared_ptr<const Partitioner>> block_layouts;  // [field]: its owned ranges, without ghosts.
  std::vector<LocalIndex> starts;  // [field]: its first owned entry in a vector of the system. The end follows.

 private:
  void add_field(const ConstrainedDofs& field, const std::shared_ptr<const Restriction>& reusable);
};

}  // namespace hexfree::detail
