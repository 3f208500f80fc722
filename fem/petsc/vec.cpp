#include <hexfree/fem/petsc/vec.hpp>

#include <type_traits>
#include <utility>

#include <hexfree/fem/petsc/detail/calls.hpp>
#include <hexfree/fem/petsc/detail/vec_array.hpp>

namespace hexfree {
namespace detail {
namespace {

template <Real Number>
const Context& context_of(const char* function, const Vector<Number>& vector) {
  if (!vector.partitioner()) throw Error(function, "the Vector has no size yet. Give it one with reinit.");
  return vector.context();
}

/// PETSc's own vectors on one rank have the sequential type, and some of its functions want like types.
PetscErrorCode create_vec_on(const Partitioner& layout, const double* entries, Vec* vec) {
  MPI_Comm comm = petsc_comm(layout.communicator());
  const bool is_serial = layout.communicator().size() == 1;
#if defined(KOKKOS_ENABLE_CUDA) && defined(PETSC_HAVE_CUDA)
  return is_serial ? VecCreateSeqCUDAWithArray(comm, 1, layout.owned_size(), entries, vec)
                   : VecCreateMPICUDAWithArray(comm, 1, layout.owned_size(), layout.global_size(), entries, vec);
#else
  return is_serial ? VecCreateSeqWithArray(comm, 1, layout.owned_size(), entries, vec)
                   : VecCreateMPIWithArray(comm, 1, layout.owned_size(), layout.global_size(), entries, vec);
#endif
}

/// For a copy. A Mat on a GPU gives no result in a Vec of the host.
void create_own_vec(const PetscCalls& check, const Partitioner& layout, Vec* vec) {
  check(VecCreate(petsc_comm(layout.communicator()), vec));
  check(VecSetSizes(*vec, layout.owned_size(), layout.global_size()));
  check(VecSetType(*vec, petsc_shares_device ? VECCUDA : VECSTANDARD));
}

}  // namespace

template <Real Number>
VecStaging<Number>::VecStaging(const Vector<Number>& like)
    : context(context_of("petsc::AsVector", like)),
      layout(like.partitioner()),
      has_ghosts(context.communicator().max(layout->ghost_size()) > 0) {}

template struct VecStaging<float>;
template struct VecStaging<double>;

}  // namespace detail

namespace petsc {

template <Real Number>
void copy(const Vector<Number>& from, Vec to) {
  const Context& context = detail::context_of("petsc::copy", from);
  detail::VecArray("petsc::copy", context, from.partitioner().get(), to, Use::write).copy_from(from);
}

template <Real Number>
void copy(Vec from, Vector<Number>& to) {
  const Context& context = detail::context_of("petsc::copy", to);
  detail::VecArray("petsc::copy", context, to.partitioner().get(), from, Use::read).copy_to(to);
}

template <Real Number>
bool AsVec<Number>::shares_memory() {
  return std::is_same_v<Number, double> && (detail::runs_on_host || detail::petsc_shares_device);
}

template <Real Number>
AsVec<Number>::AsVec(Vector<Number>& vector, Use use) : vector_(vector), use_(use) {
  const detail::PetscCalls check("petsc::AsVec");
  const Context& context = detail::context_of(check.function(), vector);
  const Partitioner& layout = *vector.partitioner();
  detail::require_petsc_indices(check.function(), layout);
  if (!shares_memory()) {
    detail::create_own_vec(check, layout, vec_.receive());
    if (use != Use::write) copy(vector, vec_);
  } else if constexpr (std::is_same_v<Number, double>) {
    context.fence("hexfree::petsc::AsVec: PETSc takes the entries");
    check(detail::create_vec_on(layout, vector.data(), vec_.receive()));
  }
}

// Asking for the entries also brings those of a Vec on a GPU back from the host, if PETSc last wrote them there.
template <Real Number>
AsVec<Number>::~AsVec() {
  if (!is_running() || detail::kokkos_has_ended()) return;
  static_cast<void>(detail::as_petsc_error([this] {
    const detail::VecArray array("petsc::AsVec", vector_.context(), vector_.partitioner().get(), vec_, Use::read);
    if (use_ != Use::read && !shares_memory()) array.copy_to(vector_);
  }));
}

template <Real Number>
AsVector<Number>::AsVector(Vec vec, std::shared_ptr<detail::VecStaging<Number>> staging, Use use)
    : staging_(std::move(staging)), use_(use) {
  auto& [context, layout, has_ghosts, room] = *staging_;
  array_ = std::make_shared<const detail::VecArray>("petsc::AsVector", context, layout.get(), vec, use);
  if constexpr (std::is_same_v<Number, double>) {
    if (array_->in_memory_space() && !has_ghosts) {
      const detail::Buffer<double> entries(DeviceView<double>(array_->data(), layout->owned_size()));
      in_place_ = detail::Access::make<Vector<double>>(context, layout, entries);
      return;
    }
  }
  if (!room.partitioner()) room.reinit(context, layout);
  vector_ = &room;
  if (use != Use::write) array_->copy_to(room);
}

template <Real Number>
AsVector<Number>::~AsVector() {
  if (use_ != Use::read && !shares_memory() && is_running() && !detail::kokkos_has_ended())
    static_cast<void>(detail::as_petsc_error([this] { array_->copy_from(*vector_); }));
}

template void copy(const Vector<float>&, Vec);
template void copy(const Vector<double>&, Vec);
template void copy(Vec, Vector<float>&);
template void copy(Vec, Vector<double>&);
template class AsVec<float>;
template class AsVec<double>;
template class AsVector<float>;
template class AsVector<double>;

}  // namespace petsc
}  // namespace hexfree
