#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/contraction.hpp>
#include <hexfree/fem/operators/boundary_term.hpp>
#include <hexfree/fem/operators/detail/element_matrices.hpp>
#include <hexfree/fem/operators/detail/faces/face_list.hpp>

namespace hexfree::detail {

/// One boundary term on this rank's faces. It gathers the faces' nodes, interpolates to the points, runs the functor
/// and goes back the same way. For gradients it takes all nodes of each face's cell. The engine must outlive it.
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

  /// The points with the field of src, whose ghosts and constrained entries count as they are, or with zeros if it is
  /// null. They hold until the next call of any kind.
  FacePoints<Number> evaluate(const Number* src) const;
  const FaceKeys& keys() const { return keys_; }
  bool with_gradients() const { return with_gradients_; }
  int functor_components() const { return functor_components_; }
  /// Of the field. See FacePoints.
  int parts() const { return static_cast<int>(parts_.size()); }
  /// The numbers of FacePoints::geometry at one point.
  int geometry_entries() const { return 1 + engine_.element().dim * (with_gradients_ ? 2 + engine_.element().dim : 2); }

 private:
  /// The value or one derivative, as a matrix for each direction.
  struct Part {
    std::vector<const DeviceMatrix<Number>*> to_points;
    std::vector<const DeviceMatrix<Number>*> to_nodes;
  };

  void set_up(const FaceList& faces);
  void fill_geometry(const FaceList& faces);
  FacePoints<Number> points() const;
  void interpolate(const Number* at_nodes) const;
  void multiply(const Number* in, Number* out) const;

  const Engine<Number>& engine_;
  std::shared_ptr<const FaceKernel> kernel_;
  bool with_gradients_;
  bool is_known_linear_;
  int layers_;  // Of nodes that are gathered, parallel to the face.
  int functor_components_;
  int first_component_;
  Number factor_;
  int points_per_face_;
  SparseRows<double> nodes_;  // [face][component][node], as sums over DoFs.
  SparseRows<Number> gather_plain_;
  SparseRows<Number> gather_;
  SparseRows<Number> scatter_;
  std::vector<std::shared_ptr<const DeviceMatrix<Number>>> matrices_;
  std::vector<Part> parts_;
  Contraction<Number> contraction_;
  FaceKeys keys_;
  Buffer<FaceLabel> labels_;
  Buffer<Number> geometry_;
  Buffer<Number> at_nodes_;
  Buffer<Number> at_points_;
};

}  // namespace hexfree::detail
