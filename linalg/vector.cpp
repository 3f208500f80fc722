// A vector's memory, its ghosts, and its way to and from the host. The arithmetic is in vector_operations.cpp.
#include <hexfree/linalg/vector.hpp>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <ostream>
#include <string>
#include <utility>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/linalg/detail/stream.hpp>
#include <hexfree/linalg/vector_block.hpp>

namespace hexfree {
namespace detail {

void check_ranges(std::string_view function, std::string_view name, const Partitioner* given, std::string_view owner,
                  const Partitioner* expected) {
  if (given == nullptr || expected == nullptr)
    throw Error(function, given == nullptr ? name : owner, " has no size yet. Give it one with reinit.");
  if (given->same_ranges(*expected)) return;
  throw Error(function, name, " has ", given->owned_size(), " owned entries on rank ", given->communicator().rank(),
              " and ", given->global_size(), " in all, but ", owner, " has ", expected->owned_size(), " and ",
              expected->global_size(), ". Every rank must own the same range of both.");
}

template <class Number>
void fill_entries(const Context& context, Number* x, LocalIndex size, Number value) {
  stream(
      context, "hexfree::Vector::fill", inputs(size), KOKKOS_LAMBDA(LocalIndex i) { x[i] = value; });
}

template <class To, class From>
void copy_entries(const Context& context, To* x, const From* v, LocalIndex size) {
  stream(
      context, "hexfree::Vector::copy", inputs(size, v),
      KOKKOS_LAMBDA(LocalIndex i, From vi) { x[i] = static_cast<To>(vi); });
}

/// x[entries[k]] takes values[k]. The entries are distinct.
template <class Number>
void put_entries(const Context& context, Number* x, const std::vector<LocalIndex>& entries,
                 const std::vector<Number>& values, Combine combine) {
  const auto entry_buffer = to_device(context, "hexfree::Vector::import_entries", entries);
  const auto value_buffer = to_device(context, "hexfree::Vector::import_values", values);
  const Number* value = value_buffer.data();
  stream(
      context, "hexfree::Vector::import_from", inputs(static_cast<LocalIndex>(entries.size()), entry_buffer.data()),
      KOKKOS_LAMBDA(LocalIndex k, LocalIndex i) { x[i] = combine == Combine::add ? x[i] + value[k] : value[k]; });
  context.fence("hexfree::Vector::import_from: the staged values go away");
}

/// The way to the owners of a list of entries, and the local indices that arrive at this rank.
struct Route {
  Routing routing;
  std::vector<LocalIndex> entries;
};

}  // namespace detail

namespace {

template <class To, class From>
void assign(Vector<To>& x, const Vector<From>& v) {
  if (!x.partitioner() || !v.partitioner() || !x.partitioner()->same_ranges(*v.partitioner())) {
    x.reinit(v, Init::none);
    if (!v.partitioner()) return;
    x.zero_out_ghosts();
  }
  detail::copy_entries(x.context(), x.data(), v.data(), x.owned_size());
}

void check_value_count(const char* function, const Context& context, std::size_t values, std::size_t needed,
                       const char* what) {
  if (values != needed)
    throw Error(function, "values has ", values, " entries on rank ", context.rank(), ", but there are ", needed, " ",
                what, ".");
}

detail::Route route_to_owners(const char* function, const Context& context, const Partitioner& partitioner,
                              std::size_t values, std::span<const GlobalIndex> indices) {
  std::vector<int> owners;
  std::vector<GlobalIndex> wanted;
  context.communicator().fail_together(function, [&] {
    check_value_count(function, context, values, indices.size(), "indices");
    for (std::size_t k = 0; k < indices.size(); ++k) {
      if (indices[k] < 0 || indices[k] >= partitioner.global_size())
        throw Error(function, "indices[", k, "] is ", indices[k], " on rank ", context.rank(), ", but the size is ",
                    partitioner.global_size(), ".");
      owners.push_back(partitioner.owner(indices[k]));
    }
    wanted.assign(indices.begin(), indices.end());
  });
  detail::Route route{detail::Routing(context.communicator(), owners), {}};
  const std::vector<GlobalIndex> arrived = route.routing.send(wanted);
  context.communicator().fail_together(function, [&] {
    for (const GlobalIndex global : arrived) route.entries.push_back(partitioner.global_to_local(global));
  });
  return route;
}

template <class Number>
void combine_on_host(std::span<Number> values, const std::vector<Number>& arriving, Combine combine) {
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = combine == Combine::add ? values[k] + arriving[k] : arriving[k];
}

}  // namespace

template <Real Number>
Vector<Number>::Vector(const Context& context, GlobalIndex owned_size, Init init) {
  reinit(context, owned_size, init);
}

template <Real Number>
Vector<Number>::Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner, Init init) {
  reinit(context, std::move(partitioner), init);
}

template <Real Number>
Vector<Number>::Vector(const Context& context, std::shared_ptr<const Partitioner> partitioner,
                       const DeviceView<Number>& entries)
    : context_(context), partitioner_(std::move(partitioner)), entries_(entries) {
  context.communicator().fail_together("Vector", [&] {
    detail::check_partitioner("Vector", context.communicator(), partitioner_.get());
    if (entries.size() != static_cast<std::size_t>(partitioner_->local_size()))
      throw Error("Vector", "the View has ", entries.size(), " entries on rank ", context.rank(),
                  ", but the partitioner has ", partitioner_->owned_size(), " owned entries and ",
                  partitioner_->ghost_size(), " ghosts.");
  });
}

template <Real Number>
Vector<Number>::Vector(const Context& context, const DeviceView<Number>& entries)
    : Vector(context,
             std::make_shared<const Partitioner>(context.communicator(), static_cast<GlobalIndex>(entries.size())),
             entries) {}

template <Real Number>
Vector<Number>::Vector(const Vector& other) {
  assign(*this, other);
}

template <Real Number>
Vector<Number>::Vector(const OtherPrecision& other) {
  assign(*this, other);
}

template <Real Number>
Vector<Number>& Vector<Number>::operator=(const Vector& other) {
  if (this != &other) assign(*this, other);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator=(const OtherPrecision& other) {
  assign(*this, other);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator=(Vector&& other) noexcept {
  Vector(std::move(other)).swap(*this);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator=(VectorBlock<Number>&& block) {
  *this = static_cast<const Vector&>(block);
  return *this;
}

template <Real Number>
Vector<Number>& Vector<Number>::operator=(Number value) {
  detail::fill_entries(context(), data(), owned_size(), value);
  return *this;
}

template <Real Number>
void Vector<Number>::swap(Vector& other) noexcept {
  std::swap(context_, other.context_);
  std::swap(partitioner_, other.partitioner_);
  std::swap(entries_, other.entries_);
  std::swap(exchange_, other.exchange_);
}

template <Real Number>
void Vector<Number>::reinit(const Context& context, GlobalIndex owned_size, Init init) {
  reinit(context, std::make_shared<const Partitioner>(context.communicator(), owned_size), init);
}

template <Real Number>
void Vector<Number>::reinit(const Context& context, std::shared_ptr<const Partitioner> partitioner, Init init) {
  if (!partitioner || partitioner != partitioner_) {
    detail::Buffer<Number> entries;
    context.communicator().fail_together("Vector", [&] {
      detail::check_partitioner("Vector", context.communicator(), partitioner.get());
      entries = detail::Buffer<Number>(context, "hexfree::Vector::entries", partitioner->local_size());
    });
    entries_ = entries;
    partitioner_ = std::move(partitioner);
    exchange_.reset();
  } else if (&context.execution_space() != &this->context().execution_space()) {
    this->context().fence("hexfree::Vector::reinit: the memory moves to another instance");
    exchange_.reset();
  }
  context_ = context;
  if (init == Init::zero) detail::fill_entries(context, data(), local_size(), Number(0));
}

template <Real Number>
const Context& Vector<Number>::context() const {
  if (!context_) throw Error("Vector", "the vector has no size yet. Give it one with reinit.");
  return *context_;
}

template <Real Number>
GhostExchange<Number>& Vector<Number>::exchange() const {
  if (!exchange_) exchange_ = std::make_unique<GhostExchange<Number>>(context(), partitioner_);
  return *exchange_;
}

template <Real Number>
void Vector<Number>::update_ghost_values() const {
  if (context().ranks() == 1) return;
  exchange().begin_update(owned_view());
  exchange().end_update(ghost_view());
}

template <Real Number>
void Vector<Number>::compress() {
  if (context().ranks() == 1) return;
  exchange().begin_add(ghost_view());
  zero_out_ghosts();
  exchange().end_add(owned_view());
}

template <Real Number>
void Vector<Number>::zero_out_ghosts() const {
  detail::fill_entries(context(), data() + owned_size(), local_size() - owned_size(), Number(0));
}

template <Real Number>
std::vector<Number> Vector<Number>::to_host() const {
  return context_ ? detail::to_host<Number>(*context_, data(), owned_size()) : std::vector<Number>();
}

template <Real Number>
void Vector<Number>::import_from(std::span<const Number> values, Combine combine) {
  check_value_count("Vector::import_from", context(), values.size(), owned_size(), "owned entries");
  if (combine == Combine::insert) return detail::copy_to_device(context(), values, data());
  std::vector<Number> sums = to_host();
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i];
  detail::copy_to_device<Number>(context(), sums, data());
}

template <Real Number>
void Vector<Number>::import_from(std::span<const Number> values, std::span<const GlobalIndex> indices,
                                 Combine combine) {
  const Context& on = context();
  const auto route = route_to_owners("Vector::import_from", on, *partitioner_, values.size(), indices);
  std::vector<Number> given;
  on.communicator().fail_together("Vector::import_from", [&] { given.assign(values.begin(), values.end()); });
  const std::vector<Number> arrived = route.routing.send(given);
  on.communicator().fail_together("Vector::import_from", [&] {
    std::vector<std::size_t> order(arrived.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return route.entries[a] < route.entries[b]; });
    std::vector<LocalIndex> entries;
    std::vector<Number> merged;
    for (const std::size_t k : order) {
      if (entries.empty() || entries.back() != route.entries[k]) {
        entries.push_back(route.entries[k]);
        merged.push_back(arrived[k]);
      } else {
        merged.back() = combine == Combine::add ? merged.back() + arrived[k] : arrived[k];
      }
    }
    detail::put_entries(on, data(), entries, merged, combine);
  });
}

template <Real Number>
void Vector<Number>::export_to(std::span<Number> values, Combine combine) const {
  check_value_count("Vector::export_to", context(), values.size(), owned_size(), "owned entries");
  combine_on_host(values, to_host(), combine);
}

template <Real Number>
void Vector<Number>::export_to(std::span<Number> values, std::span<const GlobalIndex> indices, Combine combine) const {
  const Context& on = context();
  const auto route = route_to_owners("Vector::export_to", on, *partitioner_, values.size(), indices);
  std::vector<Number> answers;
  on.communicator().fail_together("Vector::export_to",
                                  [&] { answers = detail::entries_at<Number>(on, data(), route.entries); });
  combine_on_host(values, route.routing.reply(answers), combine);
}

template <Real Number>
void Vector<Number>::print(std::ostream& out) const {
  GlobalIndex index = owned_range().begin;
  for (const Number value : to_host()) {
    char digits[32];
    const char* end = std::to_chars(digits, digits + sizeof(digits), value).ptr;
    out << std::to_string(index++) << ' ' << std::string_view(digits, end - digits) << '\n';
  }
}

template class Vector<float>;
template class Vector<double>;

}  // namespace hexfree
