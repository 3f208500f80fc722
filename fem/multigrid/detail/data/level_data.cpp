#include <hexfree/fem/multigrid/detail/data/level_data.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/multigrid/detail/data/coarser_faces.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* level_data_function = "make_multigrid";
constexpr const char* level_data_label = "hexfree::Multigrid::point_data";

/// Where the values of one fine cell go.
struct Parent {
  GlobalIndex cell;  // Global in a message, and else local. Negative if another rank holds it.
  int child;         // As in CoarseCover.
};

/// With two Gauss points in each direction, point j of a parent lies in child j, and is nearest to its point j.
/// Fine cell k has its values at from_places[k], or at k if that is null.
void copy_to_parents(const PointArray& from, const LocalIndex* from_places, const Buffer<Parent>& parents,
                     const PointStore& coarse, const Buffer<LocalIndex>& coarse_places) {
  const Parent* parent = parents.data();
  const LocalIndex* place_of = coarse_places.data();
  const PointFormat format = coarse.format;
  const PointArray to = coarse.array;
  for_each_entry(
      coarse.context(), level_data_label, static_cast<LocalIndex>(parents.size()), to.points,
      KOKKOS_LAMBDA(LocalIndex k, int point) {
        if (parent[k].cell < 0 || (parent[k].child >= 0 && parent[k].child != point)) return;
        copy_value(format, from, from_places != nullptr ? from_places[k] : k, point, to, place_of[parent[k].cell],
                   point);
      });
}

Buffer<Parent> parents_of(const Context& context, const CoarseCells& found) {
  const LocalIndex* source = found.sources.data();
  const std::int8_t* child = found.child.data();
  return tabulate<Parent>(
      context, level_data_label, found.sources.size(), KOKKOS_LAMBDA(LocalIndex cell) {
        return Parent{source[cell], child[cell]};
      });
}

/// The fine cells whose parents other ranks hold. They lie at the ends of this rank's run of cells, and are few.
struct LeavingCells {
  std::vector<Parent> parents;
  std::vector<int> ranks;
  std::vector<unsigned char> values;  // [cell][word][point]
};

LeavingCells leaving_cells(const PointStore& fine, const Buffer<LocalIndex>& fine_places, const Buffer<Parent>& parents,
                           const CoarseCells& found, std::size_t bytes_per_cell) {
  const Context& context = fine.context();
  const Parent* parent = parents.data();
  const Buffer<LocalIndex> list = select(
      context, level_data_label, parents.size(), KOKKOS_LAMBDA(std::int64_t cell) { return parent[cell].cell < 0; });
  const Buffer<unsigned char> values(context, level_data_label, list.size() * bytes_per_cell);
  const LocalIndex* listed = list.data();
  const LocalIndex* place_of = fine_places.data();
  const PointFormat format = fine.format;
  const PointArray from = fine.array;
  const PointArray to{values.data(), from.points, 0};
  for_each_entry(
      context, level_data_label, static_cast<LocalIndex>(list.size()), to.points,
      KOKKOS_LAMBDA(LocalIndex k, int point) { copy_value(format, from, place_of[listed[k]], point, to, k, point); });

  LeavingCells leaving{entries_at(context, parent, to_host(context, list)), {}, to_host(context, values)};
  for (Parent& far : leaving.parents) {
    leaving.ranks.push_back(found.holders[-1 - far.cell]);
    far.cell = found.remote[-1 - far.cell];
  }
  return leaving;
}

/// Both levels have two Gauss points in each direction. Collective.
SharedStore on_coarser_mesh(const PointStore& fine, const std::shared_ptr<const CellSchedule>& schedule) {
  const Context& context = fine.context();
  const Communicator& comm = context.communicator();
  const CoarseCells found = find_coarse_cells(*fine.schedule->cells, *schedule->cells);
  const std::size_t bytes_per_cell = std::size_t(fine.array.points) * fine.format.words * fine.format.word_bytes;
  SharedStore coarse;
  Buffer<LocalIndex> coarse_places;
  LeavingCells leaving;
  comm.fail_together(level_data_function, [&] {
    coarse = std::make_shared<const PointStore>(schedule, fine.rule, fine.format);
    coarse_places = places_of_cells(*schedule);
    const Buffer<LocalIndex> fine_places = places_of_cells(*fine.schedule);
    const Buffer<Parent> parents = parents_of(context, found);
    copy_to_parents(fine.array, fine_places.data(), parents, *coarse, coarse_places);
    leaving = leaving_cells(fine, fine_places, parents, found, bytes_per_cell);
  });

  const Routing routing(comm, leaving.ranks);
  std::vector<Parent> parents = routing.send(leaving.parents);
  const std::vector<unsigned char> arrived = routing.send(leaving.values, bytes_per_cell);
  comm.fail_together(level_data_function, [&] {
    for (Parent& parent : parents) parent.cell -= schedule->cells->mesh->first_cell;
    const Buffer<unsigned char> values = to_device(context, level_data_label, arrived);
    copy_to_parents({values.data(), fine.array.points, 0}, nullptr, to_device(context, level_data_label, parents),
                    *coarse, coarse_places);
    coarse->fill_padding();
  });
  return coarse;
}

}  // namespace

SharedStore LevelData::on_level(const SharedStore& given, const std::shared_ptr<const CellSchedule>& schedule,
                                const Quadrature& rule) {
  if (given->schedule->cells.get() != finest_cells_) return given;
  const Communicator& comm = given->context().communicator();
  SharedStore& latest = latest_[given];
  if (schedule->cells.get() == finest_cells_) {
    comm.fail_together(level_data_function, [&] {
      latest = given->faces ? resampled_on_faces(*given, *given->faces, rule) : resampled(given, schedule, rule);
    });
  } else if (!latest) {
    return given;
  } else if (latest->schedule->cells != schedule->cells) {
    latest = latest->faces ? on_coarser_faces(*latest, schedule) : on_coarser_mesh(*latest, schedule);
  }
  return latest;
}

}  // namespace hexfree::detail
