#pragma once

#include <cstddef>
#include <memory>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/context.hpp>

namespace hexfree {

/// @addtogroup parallel
/// @{

/// Which memory holds the message buffers that are passed to MPI.
enum class MpiBuffers {
  detect,  ///< Whichever of the other two mpi_buffers() returns.
  device,  ///< In device memory. The MPI library must accept that.
  host     ///< In pinned host memory, which the kernels read and write in place.
};

/// What MpiBuffers::detect resolves to: the environment variable HEXFREE_MPI_BUFFERS (`device` or `host`) if it is set,
/// else `device` if MPI reports at run time that it accepts CUDA memory and Kokkos does not use cudaMallocAsync, else
/// `host`. Throws Error for any other value of the variable.
MpiBuffers mpi_buffers();

/// The options of a GhostExchange.
struct ExchangeOptions {
  MpiBuffers buffers = MpiBuffers::detect;  ///< Where the messages are packed.
};

/// Moves values between the owners of entries and their ghosts, one exchange at a time.
///
/// A `begin` function packs the values, waits for the context's execution space instance and posts the messages.
/// Kernels that are queued after it run while the messages travel. An `end` function waits for MPI and queues the
/// unpacking. All four are collective and allocate nothing. On a rank with no neighbour they do no work. They throw
/// Error if a View has the wrong size or if the calls are out of order.
template <Real Number>
class GhostExchange {
 public:
  /// Prepares exchanges for the partitioner's layout. The messages have tags of their own, on a duplicate of the
  /// partitioner's communicator that all exchanges share. Collective.
  GhostExchange(const Context& context, std::shared_ptr<const Partitioner> partitioner, ExchangeOptions options = {});
  /// Takes over the buffers, and an exchange in flight.
  GhostExchange(GhostExchange&&) noexcept;
  /// Takes over the buffers, and an exchange in flight.
  GhostExchange& operator=(GhostExchange&&) noexcept;
  /// Waits for messages in flight. While an exception unwinds the stack, it gives up after a second.
  ~GhostExchange();

  /// Starts to send the owned values that other ranks have as ghosts. `owned` may change after the call. Collective.
  void begin_update(DeviceView<const Number> owned);
  /// Completes begin_update(): overwrites each ghost with its owner's value. Collective.
  void end_update(DeviceView<Number> ghosts);

  /// Starts to send the ghost values to their owners. `ghosts` may change after the call. Collective.
  void begin_add(DeviceView<const Number> ghosts);
  /// Completes begin_add(): adds the received ghost values to `owned`, in the order of the sending ranks. Collective.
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

/// @}

}  // namespace hexfree
