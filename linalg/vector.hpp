#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/comm/ghost_exchange.hpp>
#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/context.hpp>
#include <hexfree/core/detail/buffer.hpp>

namespace hexfree {

template <Real Number>
class VectorBlock;

/// @addtogroup vectors
/// @{

/// The initial contents of a new vector.
enum class Init {
  zero,  ///< Zeros, in the ghosts too.
  none   ///< Uninitialized entries, which the caller overwrites.
};

/// How Vector::import_from() and Vector::export_to() combine a value with its destination.
enum class Combine {
  insert,  ///< The value replaces the destination.
  add      ///< The value is added to the destination.
};

/// A vector in device memory, spread over ranks. Each rank holds its owned entries, then its ghosts. In the formulas of
/// the members, x is this vector.
///
/// Operations read and write owned entries only. Their operands need the same owned ranges; the ghosts may differ. Work
/// is queued on the context's execution space instance, and only a result that returns to the host waits for it.
/// Unequal sizes, a factor that is not finite and division by zero throw Error and leave the vector as it was. Whatever
/// allocates or returns a sum or a norm is collective.
template <Real Number>
class Vector {
 public:
  /// The type of an entry.
  using value_type = Number;
  /// The Vector type of the other precision: float for double, and double for float.
  using OtherPrecision = Vector<std::conditional_t<std::is_same_v<Number, double>, float, double>>;

  /// A vector with no context and no entries. Give it some with reinit or by assignment.
  Vector() = default;
  /// Makes a vector of which this rank owns `owned_size` entries, with no ghosts. Collective.
  Vector(const Context& context, GlobalIndex owned_size, Init init = Init::zero);
  /// Makes a vector with the partitioner's layout. Collective.
  Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner, Init init = Init::zero);
  /// Wraps the caller's View of owned entries and ghosts, without a copy. An apply may write its ghosts. Collective.
  Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner, const DeviceView<Number>& entries);
  /// Wraps the caller's View of owned entries, without a copy. Collective.
  Vector(const Context& context, const DeviceView<Number>& entries);
  /// Copies the layout and the owned entries into new memory. The ghosts are zero. Collective.
  Vector(const Vector& other);
  /// Copies the layout and the owned entries of a vector of the other precision, and converts the entries. Collective.
  explicit Vector(const OtherPrecision& other);
  /// Takes the other's memory, and leaves it as a default-constructed vector.
  Vector(Vector&& other) noexcept { swap(other); }
  ~Vector() = default;

  /// Copies the owned entries. If the owned ranges agree, this vector keeps its own ghost list and its memory, even if
  /// that is a wrapped View. If not, it takes the other's layout, which is collective.
  Vector& operator=(const Vector& other);
  /// Assigns as copy assignment does, from a vector of the other precision, and converts the entries.
  Vector& operator=(const OtherPrecision& other);
  /// Takes the other's memory. A wrapped View is released without being written.
  Vector& operator=(Vector&& other) noexcept;
  /// Copies the block's entries, so that this vector does not share memory with the vector that the block is part of.
  Vector& operator=(VectorBlock<Number>&& block);
  /// Sets every owned entry to `value`.
  Vector& operator=(Number value);
  /// Exchanges the context, the memory and the layout of the two vectors.
  void swap(Vector& other) noexcept;

  /// Discards the entries, and gives this rank `owned_size` new ones, with no ghosts. Collective.
  void reinit(const Context& context, GlobalIndex owned_size, Init init = Init::zero);
  /// Discards the entries, and takes the partitioner's layout. The memory is kept if the vector already has this
  /// partitioner. Collective.
  void reinit(const Context& context, std::shared_ptr<const Partitioner> partitioner, Init init = Init::zero);
  /// Discards the entries, and takes the context and the layout of another vector, but not its values. Collective.
  template <Real Other>
  void reinit(const Vector<Other>& other, Init init = Init::zero) {
    if (other.partitioner())
      reinit(other.context(), other.partitioner(), init);
    else
      *this = Vector();
  }

  /// The ranks and the execution space instance. Throws Error for a default-constructed vector.
  const Context& context() const;
  /// The layout. Null for a default-constructed vector.
  const std::shared_ptr<const Partitioner>& partitioner() const { return partitioner_; }
  /// The number of entries of all ranks.
  GlobalIndex size() const { return partitioner_ ? partitioner_->global_size() : 0; }
  /// The number of entries that this rank owns.
  LocalIndex owned_size() const { return partitioner_ ? partitioner_->owned_size() : 0; }
  /// The number of owned entries and ghosts on this rank.
  LocalIndex local_size() const { return static_cast<LocalIndex>(entries_.size()); }
  /// The global indices that this rank owns.
  IndexRange owned_range() const { return partitioner_ ? partitioner_->owned_range() : IndexRange{}; }
  /// The bytes of this rank's entries and exchange buffers.
  std::size_t memory_consumption() const {
    return entries_.bytes() + (exchange_ ? exchange_->memory_consumption() : 0);
  }

  /// A Kokkos View of the owned entries and then the ghosts. It is writable even for a const vector, because an apply
  /// writes the ghosts of its const input.
  DeviceView<Number> view() const { return entries_.view(); }
  /// The owned entries, in a View that does not keep them alive.
  DeviceView<Number> owned_view() const { return DeviceView<Number>(data(), owned_size()); }
  /// The ghosts, in a View that does not keep them alive.
  DeviceView<Number> ghost_view() const {
    return DeviceView<Number>(data() + owned_size(), local_size() - owned_size());
  }
  /// The device address of view().
  Number* data() const { return entries_.data(); }

  /// Sets x = a x.
  Vector& operator*=(double a);
  /// Sets x = x / a.
  Vector& operator/=(double a);
  /// Sets x = x + v.
  Vector& operator+=(const Vector& v);
  /// Sets x = x - v.
  Vector& operator-=(const Vector& v);
  /// Sets x_i = x_i + a, for each owned entry.
  void add(double a);
  /// Sets x = x + a v.
  void add(double a, const Vector& v);
  /// Sets x = x + a v + b w.
  void add(double a, const Vector& v, double b, const Vector& w);
  /// Sets x = s x + a v.
  void sadd(double s, double a, const Vector& v);
  /// Sets x_i = x_i v_i, for each owned entry.
  void scale(const Vector& v);
  /// Sets x = a v.
  void equ(double a, const Vector& v);

  /// The dot product, the sum of x_i v_i. All sums are taken in double, and repeat bit for bit on the same ranks and
  /// threads. Collective.
  double dot(const Vector& v) const;
  /// Sets x = x + a v, and returns the dot product of the new x with w, in one pass. Collective.
  double add_and_dot(double a, const Vector& v, const Vector& w);
  /// The sum of |x_i|. A NaN entry shows in every norm. Collective.
  double l1_norm() const;
  /// The Euclidean norm, also where the squares would overflow or underflow. Collective.
  double l2_norm() const;
  /// The largest |x_i|. Collective.
  double linfty_norm() const;
  /// The mean of the entries, or 0 if there are none. Collective.
  double mean() const;

  /// Sets each ghost to its owner's value. Collective. The first exchange allocates the buffers.
  void update_ghost_values() const;
  /// Adds each ghost to its owner's value, then zeroes the ghosts. Collective.
  void compress();
  /// Sets the ghosts to zero.
  void zero_out_ghosts() const;

  /// A copy of this rank's owned entries on the host.
  std::vector<Number> to_host() const;
  /// Writes or adds values[i], from the host, to owned entry i. Throws Error unless there are owned_size() values.
  void import_from(std::span<const Number> values, Combine combine = Combine::insert);
  /// Writes or adds values[k], from the host, to the entry with the global index indices[k], whichever rank owns it.
  /// Several values for one entry arrive in the order of the ranks, and then of k. Collective.
  void import_from(std::span<const Number> values, std::span<const GlobalIndex> indices,
                   Combine combine = Combine::insert);
  /// Writes or adds owned entry i to values[i], on the host. Throws Error unless there are owned_size() values.
  void export_to(std::span<Number> values, Combine combine = Combine::insert) const;
  /// Writes or adds the entry with the global index indices[k], whichever rank owns it, to values[k], on the host.
  /// Collective.
  void export_to(std::span<Number> values, std::span<const GlobalIndex> indices,
                 Combine combine = Combine::insert) const;
  /// Writes this rank's owned entries, one a line: the global index, then the value with all its digits.
  void print(std::ostream& out) const;

 private:
  friend struct detail::Access;

  /// Wraps entries that are known to fit, without a message.
  Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner, detail::Buffer<Number> entries)
      : context_(context), partitioner_(std::move(partitioner)), entries_(std::move(entries)) {}

  GhostExchange<Number>& exchange() const;

  std::optional<Context> context_;
  std::shared_ptr<const Partitioner> partitioner_;
  detail::Buffer<Number> entries_;
  mutable std::unique_ptr<GhostExchange<Number>> exchange_;
};

/// @}

namespace detail {

/// Throws an Error of `function`, on all ranks and with no message, unless the vector `name` has the owned ranges of
/// `expected`, which is the layout of `owner`.
void check_ranges(std::string_view function, std::string_view name, const Partitioner* given, std::string_view owner,
                  const Partitioner* expected);

}  // namespace detail
}  // namespace hexfree
