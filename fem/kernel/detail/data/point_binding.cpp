#include <hexfree/fem/kernel/detail/data/point_binding.hpp>

#include <utility>

namespace hexfree::detail {
namespace {

thread_local const StoreVisitor* open_visitor = nullptr;

bool has_precision(const PointStore& store, bool in_float) {
  return !in_float || !store.format.is_real || store.format.word_bytes == sizeof(float);
}

}  // namespace

StoreVisit::StoreVisit(const StoreVisitor& visitor) : outer_(std::exchange(open_visitor, &visitor)) {}

StoreVisit::~StoreVisit() { open_visitor = outer_; }

SharedStore StoreVisit::show(const SharedStore& store) {
  return open_visitor != nullptr ? (*open_visitor)(store) : nullptr;
}

SharedStore KernelPoints::operator()(const SharedStore& given) const {
  if (given->faces && faces == nullptr)
    throw Error(function, "the functor of the cells holds a PointData of a boundary. Call make_point_data for it.");
  if (!given->faces && faces != nullptr)
    throw Error(function, "a boundary functor holds a PointData of the cells. Call make_boundary_data for it.");
  if (given->schedule->cells != schedule->cells)
    throw Error(function, "the functor holds a PointData of another mesh. Call make_point_data with this MatrixFree.");
  if (given->rule != rule)
    throw Error(function, "the functor holds a PointData at ", given->rule.name(), ", but the rule here has ",
                rule.name(), ". Make the data with a MatrixFree of this rule, or compute the value at the point.");

  SharedStore result = given;
  const auto arrange = [&] {
    if (faces != nullptr) {
      result = resampled_on_faces(*given, *faces, rule);
      if (!result)
        throw Error(function, "a boundary functor holds a PointData that lacks some of the term's faces. Give ",
                    "make_boundary_data all the ids of the term.");
      if (in_float) result = narrowed(result);
      return;
    }
    if (given->schedule == schedule && has_precision(*given, in_float)) return;
    const int word_bytes = has_precision(*given, in_float) ? given->format.word_bytes : int{sizeof(float)};
    SharedStore& copy = given->last_copy;
    if (!copy || copy->schedule != schedule || copy->format.word_bytes != word_bytes)
      copy = resampled(in_float ? narrowed(given) : given, schedule, rule);
    result = copy;
  };
  if (collective)
    schedule->context().communicator().fail_together(function, arrange);
  else
    arrange();
  return result;
}

}  // namespace hexfree::detail
