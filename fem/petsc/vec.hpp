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

/// @addtogroup petsc
/// @{

/// Copies a Vector's owned entries into a Vec, without communication. Throws Error on all ranks unless the owned ranges
/// agree.
template <Real Number>
void copy(const Vector<Number>& from, Vec to);

/// Copies a Vec into a Vector's owned entries, without communication. Throws Error on all ranks unless the owned ranges
/// agree.
template <Real Number>
void copy(Vec from, Vector<Number>& to);

/// Lends a Vector's owned entries to PETSc as a Vec, for the lifetime of this object. Do not use the Vector meanwhile.
///
///     KSPSolve(ksp, AsVec(b), AsVec(x));
///
/// The Vec uses the Vector's memory if that holds doubles and PETSc can reach it. If not, the entries are copied, and
/// the destructor copies them back.
template <Real Number>
class AsVec {
 public:
  /// Lends the vector for reading only. Collective. Throws Error on all ranks if the indices do not fit PETSc's
  /// integers.
  explicit AsVec(const Vector<Number>& vector) : AsVec(const_cast<Vector<Number>&>(vector), Use::read) {}
  /// Lends the vector for the given use. Collective. Throws Error on all ranks if the indices do not fit PETSc's
  /// integers.
  explicit AsVec(Vector<Number>& vector, Use use = Use::read_write);
  /// A temporary Vector cannot be lent, since it would be destroyed before the Vec.
  explicit AsVec(const Vector<Number>&& vector) = delete;
  AsVec(const AsVec&) = delete;
  AsVec& operator=(const AsVec&) = delete;
  /// Ends the loan. Entries that were copied go back to the Vector, unless the use was Use::read.
  ~AsVec();

  /// The Vec that stands for the Vector's owned entries.
  operator Vec() const { return vec_; }
  /// Whether the Vec uses the Vector's memory.
  static bool shares_memory();

 private:
  Vector<Number>& vector_;
  Use use_;
  Handle<Vec> vec_;
};

/// Lends a Vec's entries to hexfree as a Vector, for the lifetime of this object. Do not use the Vec meanwhile.
///
///     A.apply(*AsVector(x, like, Use::read), *AsVector(y, like, Use::write));
///
/// The Vector uses the Vec's memory if Number is double, no rank has ghosts, and hexfree's kernels can reach that
/// memory. If not, the entries are copied, and the destructor copies them back.
template <Real Number>
class AsVector {
 public:
  /// Lends `vec` as a Vector with the context and the layout of `like`. Collective. Throws Error on all ranks unless
  /// the Vec has the same owned ranges.
  AsVector(Vec vec, const Vector<Number>& like, Use use = Use::read_write)
      : AsVector(vec, std::make_shared<detail::VecStaging<Number>>(like), use) {}
  AsVector(const AsVector&) = delete;
  AsVector& operator=(const AsVector&) = delete;
  /// Ends the loan. Entries that were copied go back to the Vec, unless the use was Use::read.
  ~AsVector();

  /// The Vector that stands for the Vec. You may copy into it, but do not move into it or swap it.
  Vector<Number>& operator*() const { return *vector_; }
  /// Gives access to the members of the Vector that stands for the Vec.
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

/// @}

}  // namespace petsc
}  // namespace hexfree
