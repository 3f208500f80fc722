#pragma once

#include <utility>

#include <hexfree/linalg/vector.hpp>

namespace hexfree {

/// @addtogroup vectors
/// @{

/// A Vector that shares its entries with a part of a larger one, as System::block returns it. An assignment to or from
/// a block always copies the entries. A copy of a block has entries of its own.
template <Real Number>
class VectorBlock : public Vector<Number> {
 public:
  /// Makes a copy with entries of its own.
  VectorBlock(const VectorBlock& other) = default;
  /// Takes over the entries of `other`, which stay shared with the larger vector.
  VectorBlock(VectorBlock&& other) noexcept = default;
  ~VectorBlock() = default;

  /// Copies a vector's owned entries into the block. Throws Error unless the owned ranges agree.
  template <Real Other>
  VectorBlock& operator=(const Vector<Other>& other) {
    detail::check_ranges("VectorBlock::operator=", "the right side", other.partitioner().get(), "the block",
                         this->partitioner().get());
    Vector<Number>::operator=(other);
    return *this;
  }
  /// Copies another block's owned entries into this one. Throws Error unless the owned ranges agree.
  VectorBlock& operator=(const VectorBlock& other) {
    if (this != &other) *this = static_cast<const Vector<Number>&>(other);
    return *this;
  }
  /// Sets every owned entry to `value`.
  VectorBlock& operator=(Number value) {
    Vector<Number>::operator=(value);
    return *this;
  }

 private:
  friend struct detail::Access;

  explicit VectorBlock(Vector<Number>* view) : Vector<Number>(std::move(*view)) {}
};

/// @}

}  // namespace hexfree
