#include <hexfree/fem/multigrid/detail/data/coarser_faces.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* coarser_faces_label = "hexfree::Multigrid::boundary_data";

/// Where the values of one fine face go.
struct ParentFace {
  GlobalIndex cell;  // Global in a message, and else local. Negative if another rank holds it.
  int face;          // The number in the cell, which the fine face shares.
  int part;          // Which part of that face the fine one is, or -1 for the whole.
};

/// Fine faces with their values, in the order [face][word][point].
struct FineFaces {
  Buffer<ParentFace> parents;
  PointArray values;
};

Buffer<ParentFace> parents_of_faces(const CellSet& cells, const FaceKeys& faces, const CoarseCells& found) {
  const std::int64_t* key = faces.data();
  const std::int64_t size = cells.size;
  const LocalIndex* source = found.sources.data();
  const std::int8_t* child = found.child.data();
  return tabulate<ParentFace>(
      cells.context, coarser_faces_label, faces.size(), KOKKOS_LAMBDA(LocalIndex f) {
        const std::int64_t cell = key[f] % size;
        const auto face = static_cast<int>(key[f] / size);
        // The child's bits, without that of the direction across the face.
        const int across = 1 << face / 2;
        const int part = child[cell] < 0 ? -1 : child[cell] % across + child[cell] / (2 * across) * across;
        return ParentFace{source[cell], face, part};
      });
}

/// Sends the faces whose parents other ranks hold, which are few. `storage` gets the values that arrive. Collective.
FineFaces exchange_faces(const PointStore& fine, const Buffer<ParentFace>& parents, const CoarseCells& found,
                         const CellSet& coarse, Buffer<unsigned char>& storage) {
  const Context& context = fine.context();
  const std::size_t bytes_per_face = std::size_t(fine.array.points) * fine.format.words * fine.format.word_bytes;
  std::vector<ParentFace> leaving;
  std::vector<int> ranks;
  std::vector<unsigned char> values;
  const ParentFace* parent = parents.data();
  const auto leaves = KOKKOS_LAMBDA(std::int64_t f) { return parent[f].cell < 0; };
  context.communicator().fail_together("make_multigrid", [&] {
    const std::vector<LocalIndex> list = to_host(context, select(context, coarser_faces_label, parents.size(), leaves));
    leaving = entries_at(context, parent, list);
    for (std::size_t k = 0; k < list.size(); ++k) {
      ranks.push_back(found.holders[-1 - leaving[k].cell]);
      leaving[k].cell = found.remote[-1 - leaving[k].cell];
      const auto* first = static_cast<const unsigned char*>(fine.array.first) + list[k] * bytes_per_face;
      const std::vector<unsigned char> of_face = to_host(context, first, bytes_per_face);
      values.insert(values.end(), of_face.begin(), of_face.end());
    }
  });

  const Routing routing(context.communicator(), ranks);
  std::vector<ParentFace> arrived = routing.send(leaving);
  values = routing.send(values, bytes_per_face);
  FineFaces result;
  context.communicator().fail_together("make_multigrid", [&] {
    for (ParentFace& face : arrived) face.cell -= coarse.mesh->first_cell;
    storage = to_device(context, coarser_faces_label, values);
    result = {to_device(context, coarser_faces_label, arrived), {storage.data(), fine.array.points, 0}};
  });
  return result;
}

/// Each coarse face has one part 0, or is one whole fine face. That one lies on the coarse cell's rank or has arrived.
FaceKeys keys_of_parents(const CellSet& coarse, const std::vector<FineFaces>& lists) {
  const std::int64_t size = coarse.size;
  const Buffer<bool> table = filled<bool>(coarse.context, coarser_faces_label, 2 * coarse.dim * size, false);
  bool* has_values = table.data();
  for (const FineFaces& list : lists) {
    const ParentFace* parent = list.parents.data();
    for_each_index(
        coarse.context, coarser_faces_label, list.parents.size(), KOKKOS_LAMBDA(LocalIndex f) {
          if (parent[f].cell >= 0 && parent[f].part <= 0) has_values[parent[f].face * size + parent[f].cell] = true;
        });
  }
  return select<std::int64_t>(
      coarse.context, coarser_faces_label, table.size(), KOKKOS_LAMBDA(std::int64_t k) { return has_values[k]; });
}

void copy_to_parent_faces(const FineFaces& fine, const FaceKeys& faces, const PointStore& coarse) {
  const ParentFace* parent = fine.parents.data();
  const std::int64_t* keys = faces.data();
  const auto count = static_cast<LocalIndex>(faces.size());
  const std::int64_t size = coarse.schedule->cells->size;
  const PointFormat format = coarse.format;
  const PointArray from = fine.values;
  const PointArray to = coarse.array;
  for_each_entry(
      coarse.context(), coarser_faces_label, static_cast<LocalIndex>(fine.parents.size()), to.points,
      KOKKOS_LAMBDA(LocalIndex f, int point) {
        if (parent[f].cell < 0 || (parent[f].part >= 0 && parent[f].part != point)) return;
        copy_value(format, from, f, point, to, first_not_below(keys, count, parent[f].face * size + parent[f].cell),
                   point);
      });
}

}  // namespace

SharedStore on_coarser_faces(const PointStore& fine, const std::shared_ptr<const CellSchedule>& schedule) {
  const Communicator& comm = fine.context().communicator();
  const CellSet& cells = *fine.schedule->cells;
  const CoarseCells found = find_coarse_cells(cells, *schedule->cells);
  Buffer<ParentFace> parents;
  comm.fail_together("make_multigrid",
                     [&] { parents = parents_of_faces(cells, fine.faces.value_or(FaceKeys()), found); });
  Buffer<unsigned char> arrived;
  const std::vector<FineFaces> lists{{parents, fine.array},
                                     exchange_faces(fine, parents, found, *schedule->cells, arrived)};
  SharedStore coarse;
  comm.fail_together("make_multigrid", [&] {
    const FaceKeys faces = keys_of_parents(*schedule->cells, lists);
    coarse = std::make_shared<const PointStore>(schedule, fine.rule, fine.format, faces);
    for (const FineFaces& list : lists) copy_to_parent_faces(list, faces, *coarse);
  });
  return coarse;
}

}  // namespace hexfree::detail
