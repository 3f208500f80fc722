#include <hexfree/fem/operators/detail/faces/face_list.hpp>

#include <algorithm>
#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

FaceList faces_with_ids(const CellSet& cells, const std::vector<int>& ids) {
  constexpr const char* label = "hexfree::boundary_term::faces";
  const Context& context = cells.context;
  const Buffer<int> id_buffer = readable_on_device(context, label, ids);
  const int* wanted = id_buffer.data();
  const auto none = static_cast<int>(ids.size());
  const std::int64_t size = cells.size;
  const Buffer<int> table = filled<int>(context, label, 2 * cells.dim * size, none);
  int* least = table.data();  // [number in the cell][cell]: a position in `ids`.
  const BoundaryFace* all = cells.boundary_faces.data();
  for_each_index(
      context, label, cells.boundary_faces.size(), KOKKOS_LAMBDA(std::int64_t k) {
        const int position = first_not_below(wanted, none, all[k].id);
        if (position < none && wanted[position] == all[k].id)
          atomic_lower(least + all[k].face * size + all[k].cell, position);
      });
  const Buffer<std::int64_t> list = select<std::int64_t>(
      context, label, table.size(), KOKKOS_LAMBDA(std::int64_t k) { return least[k] < none; });

  const std::int64_t* listed = list.data();
  const auto count = static_cast<LocalIndex>(list.size());
  const int* materials = cells.material_ids.data();
  FaceList faces;
  faces.keys = list;
  faces.cells = tabulate<LocalIndex>(
      context, label, count, KOKKOS_LAMBDA(LocalIndex f) { return static_cast<LocalIndex>(listed[f] % size); });
  const LocalIndex* cell = faces.cells.data();
  faces.labels = tabulate<FaceLabel>(
      context, label, count, KOKKOS_LAMBDA(LocalIndex f) {
        return FaceLabel{cell[f], wanted[least[listed[f]]], materials[cell[f]]};
      });
  const auto start = KOKKOS_LAMBDA(int face) { return first_not_below(listed, count, face * size); };
  const std::vector<LocalIndex> starts =
      to_host(context, tabulate<LocalIndex>(context, label, std::size(faces.starts), start));
  std::copy(starts.begin(), starts.end(), faces.starts);
  return faces;
}

void name_finest_cells(const Context& context, const FinestPoints& finest, int dim, const FaceList& faces) {
  if (finest.cells == nullptr) return;
  for (int face = 0; face < 2 * dim; ++face) {
    FaceLabel* labels = faces.labels.data() + faces.starts[face];
    const int corner = face % 2 << face / 2;
    for_each_index(
        context, "hexfree::boundary_term::finest_cells", faces.starts[face + 1] - faces.starts[face],
        KOKKOS_LAMBDA(LocalIndex k) { labels[k].cell = finest.cells[(std::int64_t{labels[k].cell} << dim) + corner]; });
  }
}

}  // namespace hexfree::detail
