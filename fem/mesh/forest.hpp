#pragma once

#include <memory>
#include <span>

#include <hexfree/fem/mesh/adaptation.hpp>
#include <hexfree/fem/mesh/mark.hpp>
#include <hexfree/fem/mesh/mesh.hpp>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// Refines and coarsens a 2D or 3D mesh cell by cell, with p4est. Every rank stores the connectivity of all coarse
/// cells.
template <int dim>
class Forest {
 public:
  /// Starts from any mesh. Collective. Throws Error in 1D, and if hexfree was built without p4est.
  explicit Forest(const Mesh<dim>& mesh) : mesh_(mesh), neighbours_(detail::connect_trees(*detail::internals(mesh))) {}

  /// Takes a mark for each local cell of mesh(). Refines and coarsens by one level, refines further until cells that
  /// touch differ by at most one level, and splits the cells evenly over the ranks. Collective.
  void adapt(std::span<const Mark> marks) {
    mesh_ = detail::Access::make<Mesh<dim>>(mesh_.context(),
                                            detail::adapt_mesh(*detail::internals(mesh_), *neighbours_, marks));
  }

  /// The current mesh. A later adapt() changes neither the returned mesh nor the spaces on it.
  Mesh<dim> mesh() const { return mesh_; }

 private:
  Mesh<dim> mesh_;
  std::shared_ptr<const detail::TreeNeighbours> neighbours_;
};

/// @}

}  // namespace hexfree
