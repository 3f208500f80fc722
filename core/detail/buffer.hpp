#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/detail/recycling.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Each type of View takes a compiler about a second in each file that allocates or copies it. So buffer.cpp does both
/// for all files, and keeps as bytes whatever users never get as a View.
template <class T>
using StoredAs =
    std::conditional_t<Real<T> || std::is_same_v<T, LocalIndex> || std::is_same_v<T, std::int64_t>, T, char>;

template <class Stored, bool pinned>
const ArrayType& array_type();

/// Each queues a copy on the context's instance.
void queue_copy_to_device(const Context& context, const void* host, void* device, std::size_t bytes);
void queue_copy_to_host(const Context& context, const void* device, void* host, std::size_t bytes);

/// A copy of the View that frees nothing if Kokkos has ended by then.
template <class View>
std::shared_ptr<const void> shared_view(const View& view) {
  return {new View(view), [](const View* owned) {
            if (!kokkos_has_ended()) delete owned;
          }};
}

/// The View that hexfree's objects hold. Copies share it. If Kokkos has ended before the last copy, the memory is
/// left alone: freeing it then would abort.
template <class T, class Space = MemorySpace>
class Buffer {
 public:
  using View = Kokkos::View<T*, Space>;

  Buffer() = default;

  explicit Buffer(const View& view) : view_(shared_view(view)), data_(view.data()), size_(view.size()) {}

  /// Borrows memory, which must outlive all copies.
  Buffer(T* data, std::size_t size) : data_(data), size_(size) {}

  /// Leaves the entries unset. Throws an Error with the bytes asked for if they cannot be had.
  Buffer(const Context& context, const std::string& label, std::size_t size) : size_(size) {
    if (size == 0) return;
    const ArrayType& type = array_type<StoredAs<T>, !std::is_same_v<Space, MemorySpace>>();
    const std::size_t stored = bytes() / type.entry_bytes;
    BufferPool* pool = Recycling::pool();
    view_ = pool != nullptr ? pool->take(context, type, label, stored) : type.allocate(context, label, stored);
    data_ = static_cast<T*>(type.data(view_.get()));
  }

  /// A View that keeps the memory alive. It is empty if the Buffer owns none: if it borrows, or was moved from.
  View view() const {
    static_assert(std::is_same_v<StoredAs<T>, T>, "no View of this type owns the memory");
    if (!view_) return {};
    const View& whole = *static_cast<const View*>(view_.get());  // One from a pool may be longer than the Buffer.
    return whole.size() == size_ ? whole : View(whole, std::pair<std::size_t, std::size_t>(0, size_));
  }
  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  std::shared_ptr<const void> view_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Copies host values to device memory, and waits, so that the caller may drop them.
template <class T>
void copy_to_device(const Context& context, std::span<const T> values, T* device) {
  if (values.empty()) return;
  queue_copy_to_device(context, values.data(), device, values.size_bytes());
  context.fence("hexfree::copy_to_device: the host array may go away");
}

template <class T>
Buffer<T> to_device(const Context& context, const std::string& label, const std::vector<T>& values) {
  Buffer<T> buffer(context, label, values.size());
  copy_to_device<T>(context, values, buffer.data());
  return buffer;
}

template <class T>
std::vector<T> to_host(const Context& context, const T* device, std::size_t size) {
  std::vector<T> values(size);
  if (size == 0) return values;
  queue_copy_to_host(context, device, values.data(), size * sizeof(T));
  context.fence("hexfree::to_host: the host reads the values");
  return values;
}

template <class T>
std::vector<T> to_host(const Context& context, const Buffer<T>& buffer) {
  return to_host(context, buffer.data(), buffer.size());
}

/// to_host for the queries of a finished object. Users may make those inside a parallel loop of the host, or after
/// Kokkos has ended, so a host backend copies without Kokkos. Throws an Error of `function` if the device is gone.
template <class T>
std::vector<T> host_copy(std::string_view function, const Context& context, const T* values, std::size_t size) {
  if (values == nullptr) return {};
  if (runs_on_host) return {values, values + size};
  if (kokkos_has_ended())
    throw Error(function, "Kokkos has ended, and the answer was still on the device. Ask before it ends.");
  return to_host(context, values, size);
}

template <class T>
std::vector<T> host_copy(std::string_view function, const Context& context, const Buffer<T>& buffer) {
  return host_copy(function, context, buffer.data(), buffer.size());
}

/// Host values where kernels can read them. A host backend reads them in place, so they must outlive the result.
template <class T>
Buffer<T> readable_on_device(const Context& context, const std::string& label, const std::vector<T>& values) {
  if (runs_on_host) return Buffer<T>(const_cast<T*>(values.data()), values.size());
  return to_device(context, label, values);
}

}  // namespace hexfree::detail
