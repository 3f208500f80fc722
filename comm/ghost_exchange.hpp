#pragma once

#include <cstddef>
#include <memory>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/context.hpp>

namespace hexfree {

/// Where the buffers that MPI sees live.
enum class MpiBuffers {
  detect,  ///< What mpi_buffers() returns.
  device,  ///< In device memory. The MPI library must accept that.
  host     ///< In pinned host memory, which the kernels read and write in place.
};

/// What MpiBuffers::detect resolves to: the variable HEXFREE_MPI_BUFFERS (`device` or `host`) if it is set, else
/// `device` if MPI reports at run time that it accepts CUDA memory and Kokkos does not use cudaMallocAsync, else
/// `host`. Throws Error for any other value.
MpiBuffers mpi_buffers();

/// The options of a GhostExchange.
struct ExchangeOptions {
  MpiBuffers buffers = MpiBuffers::detect;  ///< Where the messages are packed.
};

/// Moves values between the owners of entries and their ghosts, one exchange at a time.
///
/// A `begin` packs, waits for the context's instance and posts the messages. Kernels queued after it run while they
/// travel. An `end` waits for MPI and queues the unpacking. All four are collective and allocate nothing. On a rank
/// with no neighbour they do no work. They throw Error if a View has the wrong size or if the calls are out of order.
template <Real Number>
class GhostExchange {
 public:
  /// Its messages have tags of their own, on a duplicate of the partitioner's communicator that exchanges share.
  /// Collective.
  GhostExchange(const Context& context, std::shared_ptr<const Partitioner> partitioner, ExchangeOptions options = {});
  /// Takes over the buffers, and an exchange in flight.
  GhostExchange(GhostExchange&&) noexcept;
  /// Takes over the buffers, and an exchange in flight.
  GhostExchange& operator=(GhostExchange&&) noexcept;
  /// Waits for messages in flight. While an exception unwinds the stack, it gives up after a second.
  ~GhostExchange();

  /// Sends the owned values that other ranks hold. `owned` may change after the call.
  void begin_update(DeviceView<const Number> owned);
  /// Overwrites each ghost with its owner's value.
  void end_update(DeviceView<Number> ghosts);

  /// Sends the ghost values to their owners. `ghosts` may change after the call.
  void begin_add(DeviceView<const Number> ghosts);
  /// Adds them to the owned values, in the order of the sending ranks.
  void end_add(DeviceView<Number> owned);

  /// The buffers in use: `device` or `host`.
  MpiBuffers buffers() const;
  /// The layout of the exchanged values.
  const std::shared_ptr<const Partitioner>& partitioner() const;
  /// The bytes of this rank's buffers and index lists.
  std::size_t memory_consumption() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hexfree
