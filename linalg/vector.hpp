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

/// What a new vector holds.
enum class Init {
  zero,  ///< Zeros, in the ghosts too.
  none   ///< Anything: the caller overwrites it.
};

/// What happens to the entry that a value arrives at.
enum class Combine {
  insert,  ///< The value replaces it.
  add      ///< The value is added to it.
};

/// A vector in device memory, spread over ranks. Each rank holds its owned entries, then its ghosts.
///
/// Operations read and write owned entries only. Their operands need the same owned ranges; the ghosts may differ.
/// Work is queued on the context's instance, and only a result that returns to the host waits for it. Unequal sizes,
/// a factor that is not finite and division by zero throw Error and leave the vector as it was.
/// Whatever allocates or returns a sum or a norm is collective.
template <Real Number>
class Vector {
 public:
  /// The type of an entry.
  using value_type = Number;
  /// The vector of the other precision.
  using OtherPrecision = Vector<std::conditional_t<std::is_same_v<Number, double>, float, double>>;

  /// A vector with no context and no entries. Give it some with reinit or by assignment.
  Vector() = default;
  /// This rank owns `owned_size` entries and has no ghosts.
  Vector(const Context& context, GlobalIndex owned_size, Init init = Init::zero);
  /// A vector with the partitioner's layout.
  Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner, Init init = Init::zero);
  /// Wraps the caller's View of owned entries and ghosts, without a copy. An apply may write its ghosts. Collective.
  Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner, const DeviceView<Number>& entries);
  /// Wraps the caller's View of owned entries, without a copy. Collective.
  Vector(const Context& context, const DeviceView<Number>& entries);
  /// Copies the layout and the owned entries into new memory. The ghosts are zero.
  Vector(const Vector& other);
  /// As the copy constructor, and converts the entries.
  explicit Vector(const OtherPrecision& other);
  /// Takes the other's memory, and leaves it as a default-constructed vector.
  Vector(Vector&& other) noexcept { swap(other); }
  ~Vector() = default;

  /// Copies the owned entries. If the owned ranges agree, this vector keeps its memory, be it a wrapped View, and its
  /// own ghost list. If not, it takes the other's layout.
  Vector& operator=(const Vector& other);
  /// As copy assignment, and converts the entries.
  Vector& operator=(const OtherPrecision& other);
  /// Takes the other's memory. A wrapped View is let go, not written.
  Vector& operator=(Vector&& other) noexcept;
  /// Copies the entries, so that this vector does not become a second name of the block.
  Vector& operator=(VectorBlock<Number>&& block);
  /// Sets every owned entry.
  Vector& operator=(Number value);
  /// Exchanges memory and layout.
  void swap(Vector& other) noexcept;

  /// Takes a new size, with no ghosts.
  void reinit(const Context& context, GlobalIndex owned_size, Init init = Init::zero);
  /// Takes a layout. The memory is kept if the vector already has this partitioner.
  void reinit(const Context& context, std::shared_ptr<const Partitioner> partitioner, Init init = Init::zero);
  /// Takes the context and the layout of another vector.
  template <Real Other>
  void reinit(const Vector<Other>& other, Init init = Init::zero) {
    if (other.partitioner())
      reinit(other.context(), other.partitioner(), init);
    else
      *this = Vector();
  }

  /// Throws Error for a default-constructed vector.
  const Context& context() const;
  /// The layout. Null for a default-constructed vector.
  const std::shared_ptr<const Partitioner>& partitioner() const { return partitioner_; }
  /// The number of entries of all ranks.
  GlobalIndex size() const { return partitioner_ ? partitioner_->global_size() : 0; }
  /// The number of entries that this rank owns.
  LocalIndex owned_size() const { return partitioner_ ? partitioner_->owned_size() : 0; }
  /// Owned entries and ghosts.
  LocalIndex local_size() const { return static_cast<LocalIndex>(entries_.size()); }
  /// The global indices that this rank owns.
  IndexRange owned_range() const { return partitioner_ ? partitioner_->owned_range() : IndexRange{}; }
  /// The bytes of this rank's entries and exchange buffers.
  std::size_t memory_consumption() const {
    return entries_.bytes() + (exchange_ ? exchange_->memory_consumption() : 0);
  }

  /// The owned entries, then the ghosts. It is writable because an apply writes the ghosts of its const input.
  DeviceView<Number> view() const { return entries_.view(); }
  /// The owned entries, in a View that does not keep them alive.
  DeviceView<Number> owned_view() const { return DeviceView<Number>(data(), owned_size()); }
  /// The ghosts, in a View that does not keep them alive.
  DeviceView<Number> ghost_view() const {
    return DeviceView<Number>(data() + owned_size(), local_size() - owned_size());
  }
  /// The device address of view().
  Number* data() const { return entries_.data(); }

  /// x = a x.
  Vector& operator*=(double a);
  /// x = x / a.
  Vector& operator/=(double a);
  /// x = x + v.
  Vector& operator+=(const Vector& v);
  /// x = x - v.
  Vector& operator-=(const Vector& v);
  /// x_i = x_i + a.
  void add(double a);
  /// x = x + a v.
  void add(double a, const Vector& v);
  /// x = x + a v + b w.
  void add(double a, const Vector& v, double b, const Vector& w);
  /// x = s x + a v.
  void sadd(double s, double a, const Vector& v);
  /// x_i = x_i v_i.
  void scale(const Vector& v);
  /// x = a v.
  void equ(double a, const Vector& v);

  /// The sum of x_i v_i. All sums are taken in double, and repeat bit for bit on the same ranks and threads.
  double dot(const Vector& v) const;
  /// x = x + a v, and returns the dot product of the new x with w, in one pass.
  double add_and_dot(double a, const Vector& v, const Vector& w);
  /// The sum of |x_i|. A NaN entry shows in every norm.
  double l1_norm() const;
  /// The Euclidean norm, also where the squares would overflow or underflow.
  double l2_norm() const;
  /// The largest |x_i|.
  double linfty_norm() const;
  /// The mean of the entries, or 0 if there are none.
  double mean() const;

  /// Sets each ghost to its owner's value. Collective. The first exchange allocates the buffers.
  void update_ghost_values() const;
  /// Adds each ghost to its owner's value, then zeroes the ghosts. Collective.
  void compress();
  /// Zeroes the ghosts.
  void zero_out_ghosts() const;

  /// This rank's owned entries.
  std::vector<Number> to_host() const;
  /// Takes a host value for each owned entry.
  void import_from(std::span<const Number> values, Combine combine = Combine::insert);
  /// Takes values[k] to the entry with the global index indices[k], whichever rank owns it. Values for one entry
  /// arrive by rank and then by k. Collective.
  void import_from(std::span<const Number> values, std::span<const GlobalIndex> indices,
                   Combine combine = Combine::insert);
  /// Gives each owned entry to a host value.
  void export_to(std::span<Number> values, Combine combine = Combine::insert) const;
  /// Gives the entry with the global index indices[k], whichever rank owns it, to values[k]. Collective.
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

namespace detail {

/// Throws an Error of `function`, on all ranks and with no message, unless the vector `name` has the owned ranges of
/// `expected`, which is the layout of `owner`.
void check_ranges(std::string_view function, std::string_view name, const Partitioner* given, std::string_view owner,
                  const Partitioner* expected);

}  // namespace detail
}  // namespace hexfree
