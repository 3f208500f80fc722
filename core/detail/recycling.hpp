#pragma once

// Work that is done again and again, such as the update of a tangent's multigrid, asks for the same arrays each time.
// While a Recycling is open, each new Buffer comes from a BufferPool, which keeps the arrays that are no longer in use.
// So the repeats allocate nothing, and the set-up code needs no second form that works in place.
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <utility>

#include <hexfree/core/context.hpp>

namespace hexfree::detail {

/// How to handle the Views of one type.
struct ArrayType {
  std::type_index id;
  std::size_t entry_bytes;
  std::shared_ptr<const void> (*allocate)(const Context& context, const std::string& label, std::size_t size);
  int (*use_count)(const void* view);
  void* (*data)(const void* view);
};

/// Arrays for the work of one context. Kernels that still use an array are queued before those of its next user.
class BufferPool {
 public:
  /// A View of at least `size` entries that nothing else uses.
  std::shared_ptr<const void> take(const Context& context, const ArrayType& type, const std::string& label,
                                   std::size_t size);
  /// Allocates a spare for each array in use, for work whose old result lives until the new one is complete.
  /// Collective. Throws Error on all ranks if memory runs out.
  void add_spares(const Context& context);
  /// Of the arrays that are not in use.
  std::size_t idle_bytes() const;

 private:
  struct Array {
    const ArrayType* type;
    std::string label;
    std::shared_ptr<const void> view;

    bool in_use() const { return view.use_count() > 1 || type->use_count(view.get()) > 1; }
  };

  std::multimap<std::pair<std::type_index, std::size_t>, Array> arrays_;  // By type and size.
};

/// Directs the Buffers that this thread makes during its lifetime to a pool, or to none if that is null.
class Recycling {
 public:
  explicit Recycling(BufferPool* pool);
  ~Recycling();
  Recycling(const Recycling&) = delete;
  Recycling& operator=(const Recycling&) = delete;

  /// That of the innermost Recycling, or null.
  static BufferPool* pool();

 private:
  BufferPool* outer_;
};

}  // namespace hexfree::detail
