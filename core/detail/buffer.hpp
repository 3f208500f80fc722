#pragma once

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/core/detail/recycling.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// The View that hexfree's objects hold. Copies share it. If Kokkos has ended before the last copy, the memory is
/// left alone: freeing it then would abort.
template <class T, class Space = MemorySpace>
class Buffer {
 public:
  using View = Kokkos::View<T*, Space>;

  Buffer() = default;

  explicit Buffer(const View& view) : view_(shared(view)), data_(view.data()), size_(view.size()) {}

  /// Leaves the entries unset. Throws an Error with the bytes asked for if they cannot be had.
  Buffer(const Context& context, const std::string& label, std::size_t size) : size_(size) {
    if (size == 0) return;
    static const ArrayType type{typeid(View), sizeof(T), &allocate, &use_count};
    BufferPool* pool = Recycling::pool();
    view_ = pool != nullptr ? pool->take(context, type, label, size) : allocate(context, label, size);
    data_ = whole().data();
  }

  View view() const {
    if (!view_) return {};
    return whole().size() == size_ ? whole() : View(whole(), std::pair<std::size_t, std::size_t>(0, size_));
  }
  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  /// A View from a pool may be longer than the Buffer.
  const View& whole() const { return *static_cast<const View*>(view_.get()); }

  static int use_count(const void* view) { return static_cast<const View*>(view)->use_count(); }

  static std::shared_ptr<const void> shared(const View& view) {
    return {new View(view), [](const View* owned) {
              if (!kokkos_has_ended()) delete owned;
            }};
  }

  static std::shared_ptr<const void> allocate(const Context& context, const std::string& label, std::size_t size) {
    const View view = unset_view(context, label, size);
    if (runs_on_host) {
      advise_huge_pages(view.data(), size * sizeof(T));
      claim_host_pages(context.communicator(), label, view.data(), size * sizeof(T));
    }
    return shared(view);
  }

  static View unset_view([[maybe_unused]] const Context& context, const std::string& label, std::size_t size) {
    if (runs_on_host) require_host_bytes("allocate", label, static_cast<double>(size) * sizeof(T));
    try {
#if KOKKOS_VERSION >= 40000
      if constexpr (std::is_same_v<Space, MemorySpace>)
        return View(Kokkos::view_alloc(context.execution_space(), label, Kokkos::WithoutInitializing), size);
      else
#endif
        return View(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), size);
    } catch (const std::exception&) {
      throw Error("allocate", "out of memory: ", label, " asks for ", size * sizeof(T), " bytes in ", Space::name(),
                  " on rank ", context.rank(), ". Use more ranks or a smaller problem.");
    }
  }

  std::shared_ptr<const void> view_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Copies host values to device memory, and waits, so that the caller may drop them.
template <class T>
void copy_to_device(const Context& context, std::span<const T> values, T* device) {
  if (values.empty()) return;
  Kokkos::deep_copy(context.execution_space(), DeviceView<T>(device, values.size()),
                    HostSpan<const T>(values.data(), values.size()));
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
  Kokkos::deep_copy(context.execution_space(), HostSpan<T>(values.data(), size), DeviceView<const T>(device, size));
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
  if (runs_on_host) return Buffer<T>(DeviceView<T>(const_cast<T*>(values.data()), values.size()));
  return to_device(context, label, values);
}

}  // namespace hexfree::detail
