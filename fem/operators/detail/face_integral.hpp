#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/contraction.hpp>
#include <hexfree/fem/operators/boundary_term.hpp>
#include <hexfree/fem/operators/detail/element_matrices.hpp>

namespace hexfree::detail {

/// Some boundary faces, each once, ordered by their number in the cell and then by cell.
struct FaceList {
  Buffer<LocalIndex> cells;
  Buffer<FaceLabel> labels;
  LocalIndex starts[7] = {};  // [number in the cell]: the first with that number or a higher one.
};

/// One boundary term on this rank's faces. It gathers the faces' nodes, interpolates to the points, runs the functor
/// and goes back the same way. The engine must outlive it.
template <Real Number>
class FaceIntegral {
 public:
  /// Collective. Throws an Error of `function` on all ranks for an unknown id or the wrong number of components.
  FaceIntegral(std::string_view function, const Engine<Number>& engine, const FacePhysics& physics);

  /// Adds to all but the Dirichlet entries of dst. `plain` reads the Dirichlet entries of src too.
  void add(const Number* src, Number* dst, bool plain) const;
  ElementMatrices<Number> matrices() const;
  /// Raises `worst` to the Linearity of each point.
  void try_linearity(int* worst) const;
  std::size_t bytes() const;

 private:
  void set_up(const FaceList& faces);
  void fill_geometry(const FaceList& faces);
  void multiply(const Number* in, Number* out) const;

  const Engine<Number>& engine_;
  FaceKernel<Number> kernel_;
  int nodes_per_face_;
  int points_per_face_;
  SparseRows<double> nodes_;  // [face][component][node], as sums over DoFs.
  SparseRows<Number> gather_plain_;
  SparseRows<Number> gather_;
  SparseRows<Number> scatter_;
  std::shared_ptr<const DeviceMatrix<Number>> to_points_;
  std::shared_ptr<const DeviceMatrix<Number>> to_nodes_;
  std::vector<const DeviceMatrix<Number>*> there_;
  std::vector<const DeviceMatrix<Number>*> back_;
  Contraction<Number> contraction_;
  Buffer<FaceLabel> labels_;
  Buffer<Number> geometry_;
  Buffer<Number> at_nodes_;
  Buffer<Number> at_points_;
};

}  // namespace hexfree::detail
