#include <hexfree/fem/petsc/assembled_mat.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/petsc/detail/calls.hpp>
#include <hexfree/fem/petsc/vec.hpp>

namespace hexfree {
namespace detail {
namespace {

/// Of this rank's part.
template <Real Number>
std::uint64_t hash_of_pattern(const SparseMatrix<Number>& matrix) {
  const std::int64_t* starts = matrix.row_starts().data();
  const LocalIndex* columns = matrix.columns().data();
  return sum_of<std::uint64_t>(
      matrix.context(), "hexfree::petsc::pattern", matrix.partitioner()->local_size(), KOKKOS_LAMBDA(std::int64_t row) {
        std::uint64_t hash = mix_bits(row + 1);
        for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k) hash = mix_bits(hash + columns[k] + 1);
        return hash;
      });
}

/// PETSc takes the global row and column of each entry, and sums those that several ranks give.
template <Real Number>
void set_pattern(const PetscCalls& check, const SparseMatrix<Number>& matrix, Mat mat) {
  const Context& context = matrix.context();
  const Partitioner& layout = *matrix.partitioner();
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  context.communicator().fail_together(check.function(), [&] {
    if (matrix.nonzeros() > std::int64_t{std::numeric_limits<PetscInt>::max()})
      throw Error(check.function(), "rank ", context.rank(), " has ", matrix.nonzeros(), " entries, which this PETSc ",
                  "cannot count. Use more ranks, or a PETSc that was configured --with-64-bit-indices.");
    const auto starts = to_host(context, matrix.row_starts().data(), matrix.row_starts().size());
    const auto local_columns = to_host(context, matrix.columns().data(), matrix.columns().size());
    std::vector<PetscInt> global(layout.local_size());
    for (LocalIndex i = 0; i < layout.local_size(); ++i) global[i] = static_cast<PetscInt>(layout.local_to_global(i));
    rows.resize(local_columns.size());
    columns.resize(local_columns.size());
    for (LocalIndex row = 0; row < layout.local_size(); ++row)
      for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k) {
        rows[k] = global[row];
        columns[k] = global[local_columns[k]];
      }
  });
  check(MatSetPreallocationCOO(mat, matrix.nonzeros(), rows.data(), columns.data()));
}

template <Real Number>
void set_values(const PetscCalls& check, const SparseMatrix<Number>& matrix, Mat mat) {
  const Context& context = matrix.context();
  std::vector<double> values;
  context.communicator().fail_together(check.function(), [&] {
    std::vector<Number> given = to_host(context, matrix.values().data(), matrix.values().size());
    if constexpr (std::is_same_v<Number, double>)
      values = std::move(given);
    else
      values.assign(given.begin(), given.end());
  });
  check(MatSetValuesCOO(mat, values.data(), INSERT_VALUES));
}

/// PETSc wants the vectors orthonormal. On a mesh of very few nodes, some depend on those before them.
petsc::Handle<MatNullSpace> near_null_space(const PetscCalls& check, MPI_Comm comm, std::vector<Vector<double>> modes) {
  std::vector<const Vector<double>*> kept;
  std::vector<petsc::Handle<Vec>> vecs;
  for (Vector<double>& mode : modes) {
    const double given_norm = mode.l2_norm();
    for (int pass = 0; pass < 2; ++pass)
      for (const Vector<double>* earlier : kept) mode.add(-mode.dot(*earlier), *earlier);
    const double norm = mode.l2_norm();
    if (!(norm > 1e-12 * given_norm)) continue;
    kept.push_back(&(mode /= norm));
    check(VecCreate(comm, vecs.emplace_back().receive()));
    check(VecSetSizes(vecs.back(), mode.owned_size(), mode.size()));
    check(VecSetType(vecs.back(), VECSTANDARD));
    petsc::copy(mode, vecs.back());
  }
  const std::vector<Vec> plain(vecs.begin(), vecs.end());
  petsc::Handle<MatNullSpace> space;
  check(MatNullSpaceCreate(comm, PETSC_FALSE, static_cast<PetscInt>(plain.size()), plain.data(), space.receive()));
  return space;
}

}  // namespace
}  // namespace detail

namespace petsc {

struct AssembledMat::State {
  /// The Mat's block size must be set before its pattern.
  void create(const detail::PetscCalls& check, std::vector<detail::MatrixField> of_fields, const std::string& prefix) {
    const bool is_system = of_fields.size() > 1;
    check(MatCreate(ranks.comm(), mat.receive()));
    check(MatSetSizes(mat, layout->owned_size(), layout->owned_size(), layout->global_size(), layout->global_size()));
    check(MatSetBlockSize(mat, is_system ? 1 : of_fields.front().block_size));
    check(MatSetType(mat, MATAIJ));
    if (!prefix.empty()) check(MatSetOptionsPrefix(mat, prefix.c_str()));
    check(MatSetFromOptions(mat));

    auto first = static_cast<PetscInt>(layout->owned_range().begin);
    for (detail::MatrixField& field : of_fields) {
      Handle<IS>& rows = fields.emplace_back();
      check(ISCreateStride(ranks.comm(), field.owned_size, first, 1, rows.receive()));
      check(ISSetBlockSize(rows, field.block_size));
      first += field.owned_size;
      if (field.rigid_body_modes.empty()) continue;
      const Handle<MatNullSpace> modes =
          detail::near_null_space(check, ranks.comm(), std::move(field.rigid_body_modes));
      if (!is_system) check(MatSetNearNullSpace(mat, modes));
      // PCFIELDSPLIT looks for this name.
      check(PetscObjectCompose(reinterpret_cast<PetscObject>(IS{rows}), "nearnullspace",
                               reinterpret_cast<PetscObject>(MatNullSpace{modes})));
    }
  }

  detail::PetscRanks ranks;
  std::shared_ptr<const Partitioner> layout;
  std::uint64_t pattern = 0;
  Handle<Mat> mat{};
  std::vector<Handle<IS>> fields{};
};

template <Real Number>
AssembledMat::AssembledMat(const SparseMatrix<Number>& matrix, const std::string& prefix)
    : state_(std::make_shared<State>(State{detail::PetscRanks(matrix.context()), matrix.partitioner()})) {
  const detail::Region region("hexfree::petsc::AssembledMat");
  state_->ranks.together("petsc::AssembledMat", [&](const detail::PetscCalls& check) {
    detail::require_petsc_indices(check.function(), *state_->layout);
    const detail::MatrixFields& find_fields = detail::internals(matrix);
    state_->create(check,
                   find_fields ? find_fields() : std::vector{detail::MatrixField{state_->layout->owned_size(), 1, {}}},
                   prefix);
    state_->pattern = detail::hash_of_pattern(matrix);
    detail::set_pattern(check, matrix, state_->mat);
    detail::set_values(check, matrix, state_->mat);
  });
}

template <Real Number>
bool AssembledMat::has_pattern_of(const SparseMatrix<Number>& matrix) const {
  if (!detail::same_layout_on_all_ranks(*matrix.partitioner(), *state_->layout)) return false;
  return matrix.context().communicator().min(int{detail::hash_of_pattern(matrix) == state_->pattern}) == 1;
}

template <Real Number>
void AssembledMat::update(const SparseMatrix<Number>& matrix) {
  const detail::Region region("hexfree::petsc::AssembledMat::update");
  state_->ranks.together("petsc::AssembledMat::update", [&](const detail::PetscCalls& check) {
    if (!has_pattern_of(matrix))
      throw Error(check.function(), "the matrix has another pattern than the first one. After the mesh, the space or ",
                  "the constraints have changed, make a new AssembledMat or Solver.");
    detail::set_values(check, matrix, state_->mat);
  });
}

AssembledMat::operator Mat() const { return state_->mat; }

int AssembledMat::fields() const { return static_cast<int>(state_->fields.size()); }

IS AssembledMat::field(int number) const {
  if (number < 0 || number >= fields())
    throw Error("petsc::AssembledMat::field", "number is ", number, ", but the matrix has ", fields(), " fields.");
  return state_->fields[number];
}

template AssembledMat::AssembledMat(const SparseMatrix<float>&, const std::string&);
template AssembledMat::AssembledMat(const SparseMatrix<double>&, const std::string&);
template bool AssembledMat::has_pattern_of(const SparseMatrix<float>&) const;
template bool AssembledMat::has_pattern_of(const SparseMatrix<double>&) const;
template void AssembledMat::update(const SparseMatrix<float>&);
template void AssembledMat::update(const SparseMatrix<double>&);

}  // namespace petsc
}  // namespace hexfree
