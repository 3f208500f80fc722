#include <hexfree/comm/ghost_exchange.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/mpi.hpp>
#include <hexfree/core/detail/sparse_rows.hpp>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace hexfree {
namespace detail {

template <class Number>
void pack_message(const Context& context, const Buffer<LocalIndex>& entries, const Number* values, Number* message) {
  if (entries.empty()) return;
  const LocalIndex* entry = entries.data();
  Kokkos::parallel_for(
      "hexfree::GhostExchange::pack", index_range(context.execution_space(), entries.size()),
      KOKKOS_LAMBDA(std::int64_t i) { message[i] = values[entry[i]]; });
}

template <class Number>
void unpack_message(const Context& context, const Buffer<LocalIndex>& entries, const Number* message, Number* values) {
  if (entries.empty()) return;
  const LocalIndex* entry = entries.data();
  Kokkos::parallel_for(
      "hexfree::GhostExchange::unpack", index_range(context.execution_space(), entries.size()),
      KOKKOS_LAMBDA(std::int64_t i) { values[entry[i]] = message[i]; });
}

/// The sum that adds a message to the owned entries: a row for each of them, with its places in the message.
template <class Number>
SparseRows<Number> rows_that_add(const Context& context, const Buffer<LocalIndex>& shared, LocalIndex owned_size) {
  const LocalIndex* entry = shared.data();
  const SparseRows<Number> by_place = build_rows<Number>(
      context, "hexfree::GhostExchange::add_rows", shared.size(), false,
      KOKKOS_LAMBDA(LocalIndex place, RowWriter<Number> & add) { add(entry[place]); });
  return transposed(context, by_place, owned_size, EmptyRows::drop);
}

/// One end of the exchange: the owned entries that others hold, or the ghosts. It sends in one direction and receives
/// in the other.
template <class Number>
struct ExchangeSide {
  ExchangeSide() = default;

  ExchangeSide(const Context& context, const std::string& label, MpiBuffers buffers,
               std::span<const Partitioner::Neighbour> ranks, std::span<const LocalIndex> indices)
      : neighbours(ranks), entries(context, label + "_entries", indices.size()) {
    copy_to_device(context, indices, entries.data());
    if (buffers == MpiBuffers::device)
      device = Buffer<Number>(context, label + "_message", indices.size());
    else
      pinned = Buffer<Number, PinnedSpace>(context, label + "_message", indices.size());
  }

  Number* message() const { return device.empty() ? pinned.data() : device.data(); }
  std::size_t bytes() const { return entries.bytes() + device.bytes() + pinned.bytes(); }

  std::span<const Partitioner::Neighbour> neighbours;
  Buffer<LocalIndex> entries;
  Buffer<Number> device;
  Buffer<Number, PinnedSpace> pinned;
};

}  // namespace detail

namespace {

enum class InFlight { nothing, update, add };

bool mpi_accepts_device_memory() {
#if !defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)
  // Cray MPICH and older UCX report that they accept CUDA memory, but fail on that from cudaMallocAsync.
  return false;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  // MPIX_Query_cuda_support fails an assertion in MPICH 3.4.
  int supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported == 1;
#elif defined(OMPI_HAVE_MPI_EXT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace

MpiBuffers mpi_buffers() {
  const char* variable = std::getenv("HEXFREE_MPI_BUFFERS");
  const std::string_view choice = variable != nullptr ? variable : "";
  if (choice == "device") return MpiBuffers::device;
  if (choice == "host") return MpiBuffers::host;
  if (!choice.empty())
    throw Error("mpi_buffers", "HEXFREE_MPI_BUFFERS is '", choice, "'. Set it to device or host, or unset it.");
  return mpi_accepts_device_memory() ? MpiBuffers::device : MpiBuffers::host;
}

template <Real Number>
struct GhostExchange<Number>::State {
  using Side = detail::ExchangeSide<Number>;

  State(const Context& on, std::shared_ptr<const Partitioner> layout)
      : context(on), partitioner(std::move(layout)), channel(detail::open_channel(partitioner->communicator())) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (requests.empty() || detail::mpi_has_ended()) return;
    if (std::uncaught_exceptions() <= exceptions_at_begin)
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    else if (!detail::complete_within(requests, std::chrono::seconds(1)))
      abandon();
  }

  /// For a rank whose neighbours may never answer. Should they answer later, MPI still needs the buffers.
  void abandon() {
    for (MPI_Request& request : requests)
      if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
    static_cast<void>(new (std::nothrow) std::pair(std::move(shared), std::move(ghosts)));
  }

  void check(const char* function, InFlight expected, const char* name, std::size_t size, LocalIndex needed) const {
    if (in_flight != expected && in_flight == InFlight::nothing)
      throw Error(function, "no exchange is in flight. Call its begin first.");
    if (in_flight != expected)
      throw Error(function, in_flight == InFlight::update ? "an update" : "an add",
                  " is in flight. End it first, or use a second GhostExchange.");
    if (size != static_cast<std::size_t>(needed))
      throw Error(function, name, " has ", size, " entries on rank ", context.rank(), ", but the partitioner has ",
                  needed, ".");
  }

  void begin(InFlight direction, const Side& from, const Number* values, const Side& to) {
    if (!from.neighbours.empty() || !to.neighbours.empty()) post(direction, from, values, to);
    in_flight = direction;
  }

  void post(InFlight direction, const Side& from, const Number* values, const Side& to) {
    detail::pack_message(context, from.entries, values, from.message());
    // Receives are posted after the fence too: the last exchange may not yet have unpacked their buffer.
    context.fence("hexfree::GhostExchange: MPI reads the packed values");
    const MPI_Datatype type = std::is_same_v<Number, double> ? MPI_DOUBLE : MPI_FLOAT;
    const int tag = channel.first_tag + (direction == InFlight::add ? 1 : 0);
    exceptions_at_begin = std::uncaught_exceptions();
    for (const auto& other : to.neighbours)
      MPI_Irecv(to.message() + other.begin, other.end - other.begin, type, other.rank, tag, *channel.comm,
                &requests.emplace_back());
    for (const auto& other : from.neighbours)
      MPI_Isend(from.message() + other.begin, other.end - other.begin, type, other.rank, tag, *channel.comm,
                &requests.emplace_back());
  }

  void wait() {
    in_flight = InFlight::nothing;
    if (requests.empty()) return;
    const int code = MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
    detail::check_mpi("GhostExchange", "MPI_Waitall", code);
  }

  Context context;
  std::shared_ptr<const Partitioner> partitioner;
  detail::Channel channel;
  MpiBuffers buffers = MpiBuffers::host;
  Side shared, ghosts;
  detail::SparseRows<Number> add_rows;
  std::vector<MPI_Request> requests;
  InFlight in_flight = InFlight::nothing;
  int exceptions_at_begin = 0;
};

template <Real Number>
GhostExchange<Number>::GhostExchange(const Context& context, std::shared_ptr<const Partitioner> partitioner,
                                     ExchangeOptions options) {
  context.communicator().fail_together(
      "GhostExchange", [&] { detail::check_partitioner("GhostExchange", context.communicator(), partitioner.get()); });
  detail::require_one_partitioner("GhostExchange", context.communicator(), *partitioner);
  state_ = std::make_unique<State>(context, std::move(partitioner));
  State& state = *state_;
  const Partitioner& layout = *state.partitioner;
  context.communicator().fail_together("GhostExchange", [&] {
    state.buffers = options.buffers == MpiBuffers::detect ? mpi_buffers() : options.buffers;
    const std::size_t messages = layout.ghost_holders().size() + layout.ghost_owners().size();
    if (messages == 0) return;
    state.requests.reserve(messages);
    state.shared = {context, "hexfree::GhostExchange::shared", state.buffers, layout.ghost_holders(),
                    layout.shared_entries()};
    state.ghosts = {context, "hexfree::GhostExchange::ghost", state.buffers, layout.ghost_owners(),
                    layout.ghost_order()};
    state.add_rows = detail::rows_that_add<Number>(context, state.shared.entries, layout.owned_size());
  });
}

template <Real Number>
GhostExchange<Number>::GhostExchange(GhostExchange&&) noexcept = default;

template <Real Number>
GhostExchange<Number>& GhostExchange<Number>::operator=(GhostExchange&&) noexcept = default;

template <Real Number>
GhostExchange<Number>::~GhostExchange() = default;

template <Real Number>
void GhostExchange<Number>::begin_update(DeviceView<const Number> owned) {
  state_->check("GhostExchange::begin_update", InFlight::nothing, "owned", owned.size(), partitioner()->owned_size());
  state_->begin(InFlight::update, state_->shared, owned.data(), state_->ghosts);
}

template <Real Number>
void GhostExchange<Number>::end_update(DeviceView<Number> ghosts) {
  state_->check("GhostExchange::end_update", InFlight::update, "ghosts", ghosts.size(), partitioner()->ghost_size());
  state_->wait();
  detail::unpack_message(state_->context, state_->ghosts.entries, state_->ghosts.message(), ghosts.data());
}

template <Real Number>
void GhostExchange<Number>::begin_add(DeviceView<const Number> ghosts) {
  state_->check("GhostExchange::begin_add", InFlight::nothing, "ghosts", ghosts.size(), partitioner()->ghost_size());
  state_->begin(InFlight::add, state_->ghosts, ghosts.data(), state_->shared);
}

template <Real Number>
void GhostExchange<Number>::end_add(DeviceView<Number> owned) {
  state_->check("GhostExchange::end_add", InFlight::add, "owned", owned.size(), partitioner()->owned_size());
  state_->wait();
  detail::multiply(state_->context, state_->add_rows, state_->shared.message(), owned.data(), true);
}

template <Real Number>
MpiBuffers GhostExchange<Number>::buffers() const {
  return state_->buffers;
}

template <Real Number>
const std::shared_ptr<const Partitioner>& GhostExchange<Number>::partitioner() const {
  return state_->partitioner;
}

template <Real Number>
std::size_t GhostExchange<Number>::memory_consumption() const {
  return state_->shared.bytes() + state_->ghosts.bytes() + state_->add_rows.bytes();
}

template class GhostExchange<float>;
template class GhostExchange<double>;

}  // namespace hexfree
