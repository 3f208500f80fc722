#include <hexfree/fem/io/detail/checkpoint/stored_order.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <hexfree/fem/space/detail/first_holders.hpp>

namespace hexfree::detail::checkpoint {
namespace {

constexpr const char* order_label = "hexfree::checkpoint";

struct HeldDofsOfCell {
  CellDofs dofs;
  FirstHolders::Test is_first;
  LocalIndex* order;

  KOKKOS_FUNCTION int operator()(std::int64_t cell) const {
    int count = 0;
    for (int e = 0; e < dofs.entries(); ++e)
      count += is_first(dofs(static_cast<LocalIndex>(cell), e), static_cast<LocalIndex>(cell), e) ? 1 : 0;
    return count;
  }
  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t before, std::int64_t /*count*/) const {
    for (int e = 0; e < dofs.entries(); ++e) {
      const LocalIndex dof = dofs(static_cast<LocalIndex>(cell), e);
      if (is_first(dof, static_cast<LocalIndex>(cell), e)) order[before++] = dof;
    }
  }
};

template <class From, class To>
void write_in_order(const Context& context, const Buffer<LocalIndex>& order, const From* values, To* entries) {
  const LocalIndex* dofs = order.data();
  for_each_index(
      context, order_label, order.size(),
      KOKKOS_LAMBDA(LocalIndex k) { entries[dofs[k]] = static_cast<To>(values[k]); });
  context.fence("hexfree::checkpoint: the values go away");
}

/// The stored number of each face of a store, in the store's order.
std::vector<std::int64_t> faces_in_store(const PointStore& store) {
  const CellSet& cells = *store.schedule->cells;
  std::vector<std::int64_t> faces = to_host(store.context(), store.faces.value_or(FaceKeys()));
  for (std::int64_t& face : faces) face = 6 * (cells.mesh->first_cell + face % cells.size) + face / cells.size;
  return faces;
}

/// [cell or face, in the stored order]: its place in the store.
Buffer<LocalIndex> places_in(const PointStore& store) {
  if (!store.faces) return places_of_cells(*store.schedule);
  const std::vector<std::int64_t> faces = faces_in_store(store);
  std::vector<LocalIndex> places(faces.size());
  std::iota(places.begin(), places.end(), 0);
  std::sort(places.begin(), places.end(), [&](LocalIndex a, LocalIndex b) { return faces[a] < faces[b]; });
  return to_device(store.context(), order_label, places);
}

void copy_points(const PointStore& store, const Buffer<LocalIndex>& places, void* plain_words, bool to_store) {
  const LocalIndex* place = places.data();
  const PointFormat format = store.format;
  const PointArray own = store.array;
  const PointArray plain{plain_words, own.points, 0};
  for_each_entry(
      store.context(), order_label, static_cast<LocalIndex>(places.size()), own.points,
      KOKKOS_LAMBDA(LocalIndex k, int point) {
        if (to_store)
          copy_value(format, plain, k, point, own, place[k], point);
        else
          copy_value(format, own, place[k], point, plain, k, point);
      });
}

}  // namespace

Buffer<LocalIndex> stored_order(const DofMap& dofs) {
  const FirstHolders holders(dofs);
  Buffer<LocalIndex> order(dofs.context(), order_label, dofs.partitioner->owned_size());
  const HeldDofsOfCell held{dofs.of_cells, holders.test(), order.data()};
  scan(dofs.context(), order_label, dofs.cells->size, held, held);
  return order;
}

template <Real Number>
std::vector<Number> gather(const Context& context, const Buffer<LocalIndex>& order, const Number* entries) {
  const LocalIndex* dofs = order.data();
  const auto entry = KOKKOS_LAMBDA(LocalIndex k) { return entries[dofs[k]]; };
  return to_host(context, tabulate<Number>(context, order_label, order.size(), entry));
}

template <Real Number>
void scatter(const Context& context, const Buffer<LocalIndex>& order, const std::vector<Number>& values,
             const VectorEntries& entries) {
  const Buffer<Number> given = readable_on_device(context, order_label, values);
  if (entries.in_float)
    write_in_order(context, order, given.data(), entries.floats.data());
  else
    write_in_order(context, order, given.data(), entries.doubles.data());
}

template std::vector<float> gather(const Context&, const Buffer<LocalIndex>&, const float*);
template std::vector<double> gather(const Context&, const Buffer<LocalIndex>&, const double*);
template void scatter(const Context&, const Buffer<LocalIndex>&, const std::vector<float>&, const VectorEntries&);
template void scatter(const Context&, const Buffer<LocalIndex>&, const std::vector<double>&, const VectorEntries&);

std::vector<std::int64_t> stored_faces(const PointStore& store) {
  std::vector<std::int64_t> faces = faces_in_store(store);
  std::sort(faces.begin(), faces.end());
  return faces;
}

FaceKeys keys_of_faces(const CellSet& cells, const std::vector<std::int64_t>& faces) {
  std::vector<std::int64_t> keys = faces;
  for (std::int64_t& key : keys) key = key % 6 * cells.size + key / 6 - cells.mesh->first_cell;
  std::sort(keys.begin(), keys.end());
  return to_device(cells.context, order_label, keys);
}

std::vector<unsigned char> gather(const PointStore& store) {
  const Buffer<LocalIndex> places = places_in(store);
  const std::size_t size = places.size() * store.array.points * store.format.words * store.format.word_bytes;
  const Buffer<unsigned char> plain(store.context(), order_label, size);
  copy_points(store, places, plain.data(), false);
  return to_host(store.context(), plain);
}

void scatter(const std::vector<unsigned char>& bytes, const PointStore& store) {
  const Buffer<unsigned char> plain = to_device(store.context(), order_label, bytes);
  copy_points(store, places_in(store), plain.data(), true);
  if (!store.faces) store.fill_padding();
}

}  // namespace hexfree::detail::checkpoint
