#include <hexfree/fem/petsc/detail/vec_array.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/petsc/detail/calls.hpp>

namespace hexfree::detail {
namespace {

/// All ranks know both lists of ranges, so they agree without a message.
void require_ranges_of(const PetscCalls& check, const Partitioner& layout, Vec vec) {
  const PetscInt* starts = nullptr;
  PetscInt size = 0;
  check(VecGetSize(vec, &size));
  check(VecGetOwnershipRanges(vec, &starts));
  bool fits = size == layout.global_size();
  for (int rank = 0; fits && rank < layout.communicator().size(); ++rank)
    fits = starts[rank] == starts[rank + 1] ||
           (layout.owner(starts[rank]) == rank && layout.owner(starts[rank + 1] - 1) == rank);
  if (fits) return;
  const int rank = layout.communicator().rank();
  throw Error(check.function(), "the Vec has ", starts[rank + 1] - starts[rank], " entries on rank ", rank, " and ",
              size, " in all, but the Vector has ", layout.owned_size(), " and ", layout.global_size(),
              ". Give VecSetSizes the Vector's owned_size().");
}

template <class From, class To>
void convert_in_memory_space(const Context& context, const From* from, To* to, LocalIndex size) {
  for_each_index(
      context, "hexfree::petsc::copy", size, KOKKOS_LAMBDA(LocalIndex i) { to[i] = static_cast<To>(from[i]); });
}

}  // namespace

// A host backend asks for the entries on the host, even if PETSc holds them on a GPU.
VecArray::VecArray(const char* function, const Context& context, const Partitioner* layout, Vec vec, petsc::Use use)
    : context_(context), vec_(vec), use_(use) {
  const PetscCalls check(function);
  require_same_ranks(function, "the Vec", vec, context.communicator());
  require_ranges_of(check, *layout, vec);
  PetscMemType type = PETSC_MEMTYPE_HOST;
  if (use == petsc::Use::read) {
    const double* entries = nullptr;
    check(runs_on_host ? VecGetArrayRead(vec, &entries) : VecGetArrayReadAndMemType(vec, &entries, &type));
    data_ = const_cast<double*>(entries);
  } else if (use == petsc::Use::write) {
    check(runs_on_host ? VecGetArrayWrite(vec, &data_) : VecGetArrayWriteAndMemType(vec, &data_, &type));
  } else {
    check(runs_on_host ? VecGetArray(vec, &data_) : VecGetArrayAndMemType(vec, &data_, &type));
  }
  in_memory_space_ = runs_on_host || !PetscMemTypeHost(type);
  if (!runs_on_host && in_memory_space_) Kokkos::fence();
}

VecArray::~VecArray() {
  if (!petsc::is_running()) return;
  if (in_memory_space_ && !kokkos_has_ended()) context_.fence("hexfree::petsc: PETSc takes its entries back");
  const double* entries = data_;
  if (use_ == petsc::Use::read)
    static_cast<void>(runs_on_host ? VecRestoreArrayRead(vec_, &entries)
                                   : VecRestoreArrayReadAndMemType(vec_, &entries));
  else if (use_ == petsc::Use::write)
    static_cast<void>(runs_on_host ? VecRestoreArrayWrite(vec_, &data_) : VecRestoreArrayWriteAndMemType(vec_, &data_));
  else
    static_cast<void>(runs_on_host ? VecRestoreArray(vec_, &data_) : VecRestoreArrayAndMemType(vec_, &data_));
}

template <Real Number>
void VecArray::copy_to(Vector<Number>& vector) const {
  const LocalIndex size = vector.owned_size();
  if (in_memory_space_)
    convert_in_memory_space(context_, data_, vector.data(), size);
  else if constexpr (std::is_same_v<Number, double>)
    copy_to_device<double>(context_, {data_, static_cast<std::size_t>(size)}, vector.data());
  else
    copy_to_device<float>(context_, std::vector<float>(data_, data_ + size), vector.data());
}

template <Real Number>
void VecArray::copy_from(const Vector<Number>& vector) const {
  const LocalIndex size = vector.owned_size();
  if (in_memory_space_) {
    convert_in_memory_space(context_, vector.data(), data_, size);
  } else if constexpr (std::is_same_v<Number, double>) {
    Kokkos::deep_copy(context_.execution_space(), HostSpan<double>(data_, size), vector.owned_view());
    context_.fence("hexfree::petsc: PETSc reads the entries on the host");
  } else {
    std::copy_n(vector.to_host().begin(), size, data_);
  }
}

template void VecArray::copy_to(Vector<float>&) const;
template void VecArray::copy_to(Vector<double>&) const;
template void VecArray::copy_from(const Vector<float>&) const;
template void VecArray::copy_from(const Vector<double>&) const;

}  // namespace hexfree::detail
