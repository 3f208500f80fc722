#pragma once

// The order in which a checkpoint holds values. It follows the cells, so it is the same on any number of ranks, and
// each rank's values are one run of it. Nothing here communicates.
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/fem/io/detail/vector_entries.hpp>
#include <hexfree/fem/kernel/detail/data/point_store.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail::checkpoint {

/// The owned DoFs, in the order of their FirstHolders. The first cell of all ranks that holds a DoF is its owner's.
Buffer<LocalIndex> stored_order(const DofMap& dofs);

template <Real Number>
std::vector<Number> gather(const Context& context, const Buffer<LocalIndex>& order, const Number* entries);
/// The inverse, which converts the precision.
template <Real Number>
void scatter(const Context& context, const Buffer<LocalIndex>& order, const std::vector<Number>& values,
             const VectorEntries& entries);

/// The faces of a store, each as 6 * (the cell among all ranks) + (its number in the cell), rising.
std::vector<std::int64_t> stored_faces(const PointStore& store);
/// The keys of such faces of this rank.
FaceKeys keys_of_faces(const CellSet& cells, const std::vector<std::int64_t>& faces);

/// A store's values as [cell or face][word][point], and the inverse.
std::vector<unsigned char> gather(const PointStore& store);
void scatter(const std::vector<unsigned char>& bytes, const PointStore& store);

}  // namespace hexfree::detail::checkpoint
