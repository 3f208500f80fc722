#include <hexfree/core/detail/recycling.hpp>

#include <bit>
#include <vector>

namespace hexfree::detail {
namespace {

thread_local BufferPool* open_pool = nullptr;

/// The sizes of an algebraic multigrid follow the matrix's values, so an array gets some room to grow.
std::size_t with_room(std::size_t size, std::size_t entry_bytes) {
  constexpr std::size_t small_bytes = std::size_t{1} << 22;
  return size * entry_bytes <= small_bytes ? std::bit_ceil(size) : size + size / 32;
}

}  // namespace

Recycling::Recycling(BufferPool* pool) : outer_(std::exchange(open_pool, pool)) {}

Recycling::~Recycling() { open_pool = outer_; }

BufferPool* Recycling::pool() { return open_pool; }

std::shared_ptr<const void> BufferPool::take(const Context& context, const ArrayType& type, const std::string& label,
                                             std::size_t size) {
  const std::size_t roomy = with_room(size, type.entry_bytes);
  const auto end = arrays_.upper_bound({type.id, roomy});
  for (auto entry = arrays_.lower_bound({type.id, size}); entry != end; ++entry) {
    if (entry->second.in_use()) continue;
    if (context.ranks() > 1) context.fence("hexfree::BufferPool: MPI may write to the array");
    return entry->second.view;
  }
  const Array array{&type, label, type.allocate(context, label, roomy)};
  arrays_.insert({{type.id, roomy}, array});
  return array.view;
}

void BufferPool::add_spares(const Context& context) {
  context.communicator().fail_together("allocate", [&] {
    std::vector<decltype(arrays_)::value_type> spares;
    for (const auto& [key, array] : arrays_)
      if (array.in_use())
        spares.emplace_back(key,
                            Array{array.type, array.label, array.type->allocate(context, array.label, key.second)});
    arrays_.insert(spares.begin(), spares.end());
  });
}

std::size_t BufferPool::idle_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [key, array] : arrays_) bytes += array.in_use() ? 0 : key.second * array.type->entry_bytes;
  return bytes;
}

}  // namespace hexfree::detail
