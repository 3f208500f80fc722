#pragma once

#include <memory>
#include <vector>

#include <hexfree/fem/petsc/eigenpairs.hpp>
#include <hexfree/linalg/cg.hpp>

namespace hexfree::detail {

inline constexpr const char* eigen_function = "petsc::lowest_eigenpairs";

/// The pair (K, M) as SLEPc sees it: on "packed" vectors, which hold the free DoFs alone, and scaled to entries near 1.
/// Its inverse of K leaves out the modes that are known already. All functions are collective.
class FreePencil {
 public:
  /// Takes the declared null vectors as its first modes. Throws Error on all ranks if the operators do not suit.
  FreePencil(const Operator<double>& K, const Operator<double>& M, OperatorRef<double> preconditioner,
             const SolverOptions& linear);

  Vector<double> make_packed() const { return {context(), packed_layout_}; }
  const Context& context() const { return in_.context(); }
  GlobalIndex free_dofs() const { return packed_layout_->global_size(); }

  void stiffness(const Vector<double>& x, Vector<double>& y);
  void mass(const Vector<double>& x, Vector<double>& y);
  /// y = P K^-1 P^T x, with P = 1 - V V^T M and the known modes V.
  void inverse(const Vector<double>& x, Vector<double>& y);

  /// Takes a pair of the scaled problem.
  void add_mode(double scaled_value, const Vector<double>& packed);
  /// The values of the scaled problem so far, rising.
  std::vector<double> scaled_values() const;
  /// The lowest known pairs of the given problem.
  petsc::Eigenpairs lowest(int count) const;

 private:
  struct Mode {
    double value;
    Vector<double> x;  // With x . M x = 1.
    Vector<double> mass_x;
  };

  void unpack(const Vector<double>& packed, Vector<double>& whole) const;
  void pack(const Vector<double>& whole, double factor, Vector<double>& packed) const;
  /// The mean of the operator's free diagonal, as a product with noise tells it.
  double typical_entry(const char* name, const Operator<double>& A);
  /// Makes in_ orthogonal to the known modes, and adds it to them.
  void add_mode_in_work(double value);

  Operator<double> K_;
  Operator<double> M_;
  OperatorRef<double> preconditioner_;
  const SolverOptions& linear_;
  ConjugateGradient<double> solver_;
  Vector<double> in_;
  Vector<double> out_;
  Buffer<LocalIndex> free_;
  std::shared_ptr<const Partitioner> packed_layout_;
  double stiffness_scale_ = 1;
  double mass_scale_ = 1;
  std::vector<Mode> modes_;  // By rising value.
  int solves_ = 0;
  int linear_iterations_ = 0;
};

}  // namespace hexfree::detail
