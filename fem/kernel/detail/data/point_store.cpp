#include <hexfree/fem/kernel/detail/data/point_store.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* store_label = "hexfree::PointData";

/// Padding repeats the cell before it.
KOKKOS_FUNCTION bool is_padding(const LocalIndex* cell_ids, std::int64_t place) {
  return place > 0 && cell_ids[place] == cell_ids[place - 1];
}

}  // namespace

std::vector<int> nearest_points(int dim, const Quadrature& from, const Quadrature& to) {
  const std::vector<double> given = from.points();
  std::vector<int> nearest{0};
  for (int d = 0; d < dim; ++d) {
    std::vector<int> longer;
    for (const double x : to.points()) {
      const auto closer = [x](double a, double b) { return std::abs(a - x) < std::abs(b - x); };
      const auto along = static_cast<int>(std::min_element(given.begin(), given.end(), closer) - given.begin());
      for (const int earlier : nearest) longer.push_back(earlier + along * power(from.size, d));
    }
    nearest = std::move(longer);
  }
  return nearest;
}

PointStore::PointStore(std::shared_ptr<const CellSchedule> cell_schedule, const Quadrature& point_rule,
                       const PointFormat& value_format, std::optional<FaceKeys> on_faces)
    : schedule(std::move(cell_schedule)), rule(point_rule), format(value_format), faces(std::move(on_faces)) {
  const int points = power(rule.size, schedule->cells->dim - (faces ? 1 : 0));
  const std::size_t places = faces ? faces->size() : schedule->places();
  storage_ = {context(), store_label, (places * points * format.words * format.word_bytes + 7) / 8};
  array = {storage_.data(), points, faces ? 0 : std::countr_zero(static_cast<unsigned>(schedule->block))};
}

void PointStore::fill_padding() const {
  const LocalIndex* cell_ids = schedule->cell_ids.data();
  const PointFormat words = format;
  const PointArray values = array;
  if (schedule->block == 1) return;
  for_each_entry(
      context(), store_label, schedule->places(), values.points, KOKKOS_LAMBDA(LocalIndex place, int point) {
        LocalIndex last = place;
        while (is_padding(cell_ids, last)) --last;
        if (last < place) copy_value(words, values, last, point, values, place, point);
      });
}

Buffer<LocalIndex> places_of_cells(const CellSchedule& schedule) {
  Buffer<LocalIndex> places(schedule.context(), store_label, schedule.cells->size);
  LocalIndex* place_of = places.data();
  const LocalIndex* cell_ids = schedule.cell_ids.data();
  for_each_index(
      schedule.context(), store_label, schedule.places(), KOKKOS_LAMBDA(LocalIndex place) {
        if (!is_padding(cell_ids, place)) place_of[cell_ids[place]] = place;
      });
  return places;
}

SharedStore resampled(const SharedStore& given, const std::shared_ptr<const CellSchedule>& schedule,
                      const Quadrature& rule) {
  if (given->schedule == schedule && given->rule == rule) return given;
  const Context& context = given->context();
  auto result = std::make_shared<const PointStore>(schedule, rule, given->format);
  const Buffer<LocalIndex> places = places_of_cells(*given->schedule);
  const Buffer<int> points = to_device(context, store_label, nearest_points(schedule->cells->dim, given->rule, rule));
  const LocalIndex* place_of = places.data();
  const int* nearest = points.data();
  const LocalIndex* cell_ids = schedule->cell_ids.data();
  const PointFormat format = given->format;
  const PointArray from = given->array;
  const PointArray to = result->array;
  for_each_entry(
      context, store_label, schedule->places(), to.points, KOKKOS_LAMBDA(LocalIndex place, int point) {
        copy_value(format, from, place_of[cell_ids[place]], nearest[point], to, place, point);
      });
  return result;
}

SharedStore resampled_on_faces(const PointStore& given, const FaceKeys& faces, const Quadrature& rule) {
  const Context& context = given.context();
  const FaceKeys given_faces = given.faces.value_or(FaceKeys());
  const std::int64_t* held = given_faces.data();
  const auto held_count = static_cast<LocalIndex>(given_faces.size());
  const std::int64_t* wanted = faces.data();
  const auto count = static_cast<LocalIndex>(faces.size());
  const auto is_missing = KOKKOS_LAMBDA(std::int64_t f) {
    const LocalIndex place = first_not_below(held, held_count, wanted[f]);
    return place == held_count || held[place] != wanted[f];
  };
  if (first_where(context, store_label, count, is_missing) < count) return nullptr;

  auto result = std::make_shared<const PointStore>(given.schedule, rule, given.format, faces);
  const Buffer<int> points =
      to_device(context, store_label, nearest_points(given.schedule->cells->dim - 1, given.rule, rule));
  const int* nearest = points.data();
  const PointFormat format = given.format;
  const PointArray from = given.array;
  const PointArray to = result->array;
  for_each_entry(
      context, store_label, count, to.points, KOKKOS_LAMBDA(LocalIndex f, int point) {
        copy_value(format, from, first_not_below(held, held_count, wanted[f]), nearest[point], to, f, point);
      });
  return result;
}

SharedStore narrowed(const SharedStore& given) {
  if (!given->format.is_real || given->format.word_bytes == sizeof(float)) return given;
  auto result = std::make_shared<const PointStore>(given->schedule, given->rule,
                                                   PointFormat{given->format.words, sizeof(float), true}, given->faces);
  const auto* from = static_cast<const double*>(given->array.first);
  auto* to = static_cast<float*>(result->array.first);
  for_each_index(
      given->context(), store_label, given->bytes() / sizeof(double),
      KOKKOS_LAMBDA(std::int64_t k) { to[k] = static_cast<float>(from[k]); });
  return result;
}

}  // namespace hexfree::detail
