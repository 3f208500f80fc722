#include <hexfree/core/detail/buffer.hpp>

#include <exception>
#include <typeinfo>

#include <hexfree/core/detail/huge_pages.hpp>

namespace hexfree::detail {
namespace {

template <class T, class Space>
struct ArraysOf {
  using View = Kokkos::View<T*, Space>;

  static void* data(const void* view) { return static_cast<const View*>(view)->data(); }

  static int use_count(const void* view) { return static_cast<const View*>(view)->use_count(); }

  static std::shared_ptr<const void> allocate(const Context& context, const std::string& label, std::size_t size) {
    const View view = unset_view(context, label, size);
    if (runs_on_host) {
      advise_huge_pages(view.data(), size * sizeof(T));
      claim_host_pages(context.communicator(), label, view.data(), size * sizeof(T));
    }
    return shared_view(view);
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
};

}  // namespace

template <class Stored, bool pinned>
const ArrayType& array_type() {
  using Arrays = ArraysOf<Stored, std::conditional_t<pinned, PinnedSpace, MemorySpace>>;
  static const ArrayType type{typeid(typename Arrays::View), sizeof(Stored), &Arrays::allocate, &Arrays::use_count,
                              &Arrays::data};
  return type;
}

template const ArrayType& array_type<char, false>();
template const ArrayType& array_type<LocalIndex, false>();
template const ArrayType& array_type<std::int64_t, false>();
template const ArrayType& array_type<float, false>();
template const ArrayType& array_type<double, false>();
template const ArrayType& array_type<float, true>();
template const ArrayType& array_type<double, true>();

void queue_copy_to_device(const Context& context, const void* host, void* device, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(context.execution_space(), DeviceView<char>(static_cast<char*>(device), bytes),
                    HostSpan<const char>(static_cast<const char*>(host), bytes));
}

void queue_copy_to_host(const Context& context, const void* device, void* host, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(context.execution_space(), HostSpan<char>(static_cast<char*>(host), bytes),
                    DeviceView<const char>(static_cast<const char*>(device), bytes));
}

}  // namespace hexfree::detail
