#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/io/detail/vector_entries.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>
#include <hexfree/linalg/vector_block.hpp>

namespace hexfree {
namespace detail::checkpoint {

class Reader;

/// One of a vector on its DoFs, a store of per-point data, and some numbers.
struct Entry {
  std::string name;
  std::shared_ptr<const DofMap> dofs{};
  VectorEntries vector{};
  bool is_point_data = false;
  SharedStore store{};
  std::vector<double> numbers{};
};

void write(const std::string& path, const Context& context, const MeshPointer& mesh, const std::vector<Entry>& entries);

}  // namespace detail::checkpoint

/// @addtogroup files
/// @{

/// A named vector, PointData or list of numbers for write_checkpoint(). An entry refers to its vector's memory, so
/// create it in the argument list of that call.
class CheckpointEntry {
 public:
  /// An entry for a vector on a space of the mesh. For the vector of a System, make an entry for each block.
  template <int dim, Real Number>
  CheckpointEntry(std::string name, const Space<dim>& space, const Vector<Number>& values)
      : entry_{std::move(name), detail::internals(space), detail::VectorEntries(values)} {}
  /// An entry for per-point data on the cells or the boundary of the mesh, such as the history of a NonlinearOperator.
  template <class T>
  CheckpointEntry(std::string name, const PointData<T>& data)
      : entry_{.name = std::move(name), .is_point_data = true, .store = detail::internals(data)} {}
  /// An entry for a list of numbers that are the same on all ranks.
  CheckpointEntry(std::string name, std::vector<double> numbers)
      : entry_{.name = std::move(name), .numbers = std::move(numbers)} {}
  /// An entry for one number that is the same on all ranks, such as the time or the step. It is stored as a double.
  template <class T>
  requires std::is_arithmetic_v<T> CheckpointEntry(std::string name, T number)
      : entry_{.name = std::move(name), .numbers = {static_cast<double>(number)}} {}

 private:
  friend struct detail::Access;

  const detail::checkpoint::Entry& internals() const { return entry_; }

  detail::checkpoint::Entry entry_;
};

/// Writes the mesh and the entries to one file, in a form that depends on neither the ranks nor the backend. Each rank
/// writes its own part. An earlier file at `path` is replaced in one step, once the new one is complete on the disk.
/// For a Forest, pass its mesh(). Collective. Throws Error on all ranks if an entry does not belong to the mesh, if the
/// ranks list different names, or if the file cannot be written.
template <int dim>
void write_checkpoint(const std::string& path, const Mesh<dim>& mesh,
                      const std::vector<CheckpointEntry>& entries = {}) {
  std::vector<detail::checkpoint::Entry> contents;
  contents.reserve(entries.size());
  for (const CheckpointEntry& entry : entries) contents.push_back(detail::internals(entry));
  detail::checkpoint::write(path, mesh.context(), detail::internals(mesh), contents);
}

/// A file that write_checkpoint() wrote, opened on any number of ranks. Copies share the open file. Every function but
/// dim() and names() is collective, and throws its errors on all ranks. A function that throws changes nothing.
class Checkpoint {
 public:
  /// Opens the file, and reads all of it to check it. Collective. Throws an Error with the cause if the file is
  /// truncated, altered or not a checkpoint.
  Checkpoint(const Context& context, const std::string& path);

  /// The dimension of the stored mesh.
  int dim() const;
  /// The names of the entries, in the order in which they were written.
  std::vector<std::string> names() const;

  /// The stored mesh, split evenly over the ranks, with its ids, names, parts and periodic faces. A Forest can start
  /// from it. Collective. Throws Error unless `dimension` is dim().
  template <int dimension>
  Mesh<dimension> mesh() const {
    return detail::Access::make<Mesh<dimension>>(context_, mesh_data(dimension));
  }

  /// Reads the entry `name`, stored in either precision, into the owned entries of a vector or a block. The space must
  /// be on the result of mesh(), or on a mesh that was built again in the same way. Collective. Throws Error for
  /// another mesh, degree or number of components.
  template <int dimension, Real Number>
  void read(std::string_view name, const Space<dimension>& space, Vector<Number>& values) const {
    read_vector(name, *detail::internals(space), detail::VectorEntries(values));
  }
  /// Reads the entry `name` into a temporary block, as in `read("p", space, system.block(x, 1))`. Collective.
  template <int dimension, Real Number>
  void read(std::string_view name, const Space<dimension>& space, VectorBlock<Number>&& block) const {
    read(name, space, static_cast<Vector<Number>&>(block));
  }

  /// Reads the per-point data `name`. T must be the type that was written. Collective. Throws Error if the MatrixFree
  /// has another mesh or quadrature rule than the data, or if T has another size or precision.
  template <class T, int dimension, Real Number>
  PointData<T> point_data(std::string_view name, const MatrixFree<dimension, Number>& matrix_free) const {
    return detail::Access::make<PointData<T>>(read_store(name, detail::internals(matrix_free)->restriction().schedule,
                                                         matrix_free.quadrature(), detail::format_of<T>()));
  }

  /// Reads the list of numbers `name`. Collective.
  std::vector<double> numbers(std::string_view name) const;
  /// Reads the single number `name`. Collective. Throws Error unless the entry has exactly one number.
  double number(std::string_view name) const;

 private:
  detail::MeshPointer mesh_data(int dimension) const;
  void read_vector(std::string_view name, const detail::DofMap& dofs, const detail::VectorEntries& values) const;
  detail::SharedStore read_store(std::string_view name, const std::shared_ptr<const detail::CellSchedule>& schedule,
                                 const Quadrature& rule, const detail::PointFormat& format) const;

  Context context_;
  std::shared_ptr<detail::checkpoint::Reader> reader_;
};

/// @}

}  // namespace hexfree
