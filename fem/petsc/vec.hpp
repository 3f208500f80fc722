#pragma once

#include <petscvec.h>

#include <memory>

#include <hexfree/fem/petsc/handle.hpp>
#include <hexfree/fem/petsc/use.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree {
namespace detail {

class VecArray;

/// The layout that a Vec is to take as a Vector, with room for its entries where they cannot stay in place.
template <Real Number>
struct VecStaging {
  /// Collective.
  explicit VecStaging(const Vector<Number>& like);

  Context context;
  std::shared_ptr<const Partitioner> layout;
  bool has_ghosts;      // On any rank.
  Vector<Number> room;  // Made when it is first needed.
};

}  // namespace detail

namespace petsc {

/// Copies the owned entries. It does not communicate. Throws Error on all ranks unless the owned ranges agree.
template <Real Number>
void copy(const Vector<Number>& from, Vec to);

/// The same the other way.
template <Real Number>
void copy(Vec from, Vector<Number>& to);

/// Lends a Vector's owned entries to PETSc as a Vec, for as long as it lives. Leave the Vector alone meanwhile.
///
///     KSPSolve(ksp, AsVec(b), AsVec(x));
///
/// The Vec uses the Vector's memory if that holds doubles and PETSc can reach it. If not, the entries are copied, and
/// back at the end.
template <Real Number>
class AsVec {
 public:
  /// For reading only. Collective. Throws Error on all ranks if the indices do not fit PETSc's integers.
  explicit AsVec(const Vector<Number>& vector) : AsVec(const_cast<Vector<Number>&>(vector), Use::read) {}
  /// The same for any use.
  explicit AsVec(Vector<Number>& vector, Use use = Use::read_write);
  /// A temporary would be gone before the Vec.
  explicit AsVec(const Vector<Number>&& vector) = delete;
  AsVec(const AsVec&) = delete;
  AsVec& operator=(const AsVec&) = delete;
  ~AsVec();

  /// The Vec.
  operator Vec() const { return vec_; }
  /// Whether the Vec uses the Vector's memory.
  static bool shares_memory();

 private:
  Vector<Number>& vector_;
  Use use_;
  Handle<Vec> vec_;
};

/// Lends a Vec's entries to hexfree as a Vector, for as long as it lives. Leave the Vec alone meanwhile.
///
///     A.apply(*AsVector(x, like, Use::read), *AsVector(y, like, Use::write));
///
/// The Vector uses the Vec's memory if it holds doubles, has no ghosts on any rank, and hexfree's kernels can reach
/// that memory. If not, the entries are copied, and back at the end.
template <Real Number>
class AsVector {
 public:
  /// The Vector takes the context and the layout of `like`. Collective.
  /// Throws Error on all ranks unless the Vec has the same owned ranges.
  AsVector(Vec vec, const Vector<Number>& like, Use use = Use::read_write)
      : AsVector(vec, std::make_shared<detail::VecStaging<Number>>(like), use) {}
  AsVector(const AsVector&) = delete;
  AsVector& operator=(const AsVector&) = delete;
  ~AsVector();

  /// The Vector. Copy into it as you like, but do not move into it or swap it.
  Vector<Number>& operator*() const { return *vector_; }
  /// The same.
  Vector<Number>* operator->() const { return vector_; }
  /// Whether the Vector uses the Vec's memory.
  bool shares_memory() const { return vector_ == &in_place_; }

 private:
  friend struct detail::Access;

  AsVector(Vec vec, std::shared_ptr<detail::VecStaging<Number>> staging, Use use);

  std::shared_ptr<detail::VecStaging<Number>> staging_;
  Use use_;
  std::shared_ptr<const detail::VecArray> array_;
  Vector<Number> in_place_;
  Vector<Number>* vector_ = &in_place_;
};

}  // namespace petsc
}  // namespace hexfree
