#pragma once

// A functor does not list the PointData that it holds. To find them, hexfree copies the functor: while a StoreVisit is
// open, the copy constructor of each PointData shows its store to the visitor, and takes the one that it gets back.
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

#include <hexfree/fem/kernel/detail/data/point_store.hpp>

namespace hexfree::detail {

using StoreVisitor = std::function<SharedStore(const SharedStore&)>;

/// Directs the copies that this thread makes during its lifetime to a visitor.
class StoreVisit {
 public:
  explicit StoreVisit(const StoreVisitor& visitor);
  ~StoreVisit();
  StoreVisit(const StoreVisit&) = delete;
  StoreVisit& operator=(const StoreVisit&) = delete;

  /// The visitor's answer, or null if no visit is open.
  static SharedStore show(const SharedStore& store);

 private:
  const StoreVisitor* outer_;
};

/// What a PointData holds. On the host it shares a store. A copy in device code has only the addresses.
class StoreHandle {
 public:
  KOKKOS_FUNCTION StoreHandle() { share(nullptr); }
  explicit StoreHandle(SharedStore store) : store_(std::move(store)) {}

  KOKKOS_FUNCTION StoreHandle(const StoreHandle& other) : array(other.array), cell_ids(other.cell_ids) {
    share(&other);
  }
  KOKKOS_FUNCTION StoreHandle& operator=(const StoreHandle& other) {
    if (this == &other) return *this;
    array = other.array;
    cell_ids = other.cell_ids;
#ifndef HEXFREE_ON_DEVICE
    store_ = visited(other.store_);
#endif
    return *this;
  }
  // NOLINTNEXTLINE(modernize-use-equals-default): it is empty only in device code.
  KOKKOS_FUNCTION ~StoreHandle() {
#ifndef HEXFREE_ON_DEVICE
    std::destroy_at(&store_);
#endif
  }

  const SharedStore& store() const { return store_; }

  // Both are null until a visit has checked the store against a kernel.
  PointArray array;
  const LocalIndex* cell_ids = nullptr;  // Those of the schedule. A point's own entry in them tells its place.

 private:
  KOKKOS_FUNCTION void share([[maybe_unused]] const StoreHandle* other) {
#ifndef HEXFREE_ON_DEVICE
    SharedStore store = other != nullptr ? visited(other->store_) : nullptr;
    new (&store_) SharedStore(std::move(store));
#endif
  }

  SharedStore visited(const SharedStore& given) {
    SharedStore answer = given ? StoreVisit::show(given) : nullptr;
    if (!answer) return given;
    array = answer->array;
    cell_ids = answer->schedule->cell_ids.data();
    return answer;
  }

  // Device code cannot construct or destroy a shared_ptr, and in a union it need not.
  union {
    SharedStore store_;
  };
};

/// A copy of the functor, in which each PointData holds what the visitor has returned for its store.
template <class Functor>
Functor with_stores(const Functor& functor, const StoreVisitor& visitor) {
  const StoreVisit visit(visitor);
  return functor;
}

/// The rule of the first PointData that the functor holds, if any.
template <class Functor>
std::optional<Quadrature> rule_of_data(const Functor& functor) {
  std::optional<Quadrature> rule;
  with_stores(functor, [&](const SharedStore& store) {
    if (!rule) rule = store->rule;
    return store;
  });
  return rule;
}

/// The points that a kernel runs on.
struct KernelPoints {
  std::string_view function;  // For messages.
  const std::shared_ptr<const CellSchedule>& schedule;
  Quadrature rule;
  bool in_float = false;
  bool collective = true;           // Whether the ranks tell each other of a lack of memory.
  const FaceKeys* faces = nullptr;  // Those of a boundary term, or null for the cells.

  /// The store as the kernel reads it. Throws an Error of `function` if it was made for other cells or another rule.
  SharedStore operator()(const SharedStore& given) const;
};

/// A copy of the functor whose PointData a kernel on these points can read.
template <class Functor>
Functor bound_to(const KernelPoints& points, const Functor& functor) {
  return with_stores(functor, std::cref(points));
}

}  // namespace hexfree::detail
