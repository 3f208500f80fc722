#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <initializer_list>
#include <iomanip>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/fem/element/quadrature.hpp>
#include <hexfree/fem/io/mesh_file.hpp>
#include <hexfree/fem/space/detail/local_constraints.hpp>
#include <hexfree/fem/space/space.hpp>

#include "fem/host_cells.hpp"
#include "support/testing.hpp"

namespace hexfree::test {

/// [0, 2] x [0, 1] in two cells. The lines count from 1, and the cells are on the lines 22 and 23.
inline const std::string strip_22 = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
2
1 5 "inlet"
2 8 "steel"
$EndPhysicalNames
$Nodes
6
1 0 0 0
2 1 0 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
$EndNodes
$Elements
4
39 1 2 5 1 1 4
40 1 2 6 2 3 6
41 3 2 8 1 1 2 5 4
42 3 2 9 2 2 3 6 5
$EndElements
)";

/// The same mesh.
inline const std::string strip_41 = R"($MeshFormat
4.1 0 8
$EndMeshFormat
$Entities
0 2 2 0
1 0 0 0 0 1 0 1 5 0
2 2 0 0 2 1 0 1 6 0
1 0 0 0 1 1 0 1 8 0
2 1 0 0 2 1 0 1 9 0
$EndEntities
$Nodes
2 6 1 6
2 1 0 4
1
2
4
5
0 0 0
1 0 0
0 1 0
1 1 0
2 2 0 2
3
6
2 0 0
2 1 0
$EndNodes
$Elements
4 4 39 42
1 1 1 1
39 1 4
1 2 1 1
40 3 6
2 1 3 1
41 1 2 5 4
2 2 3 1
42 2 3 6 5
$EndElements
)";

/// Replaces every occurrence of each edit's first text, which must be there, by its second.
inline std::string edited(std::string text, std::initializer_list<std::array<std::string, 2>> edits) {
  for (const auto& [from, to] : edits) {
    EXPECT_NE(text.find(from), std::string::npos) << from;
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  return text;
}

/// A file of format 2.2 with these lines of nodes and elements.
inline std::string file_22(const std::string& nodes, const std::string& elements) {
  const auto lines = [](const std::string& text) { return std::count(text.begin(), text.end(), '\n'); };
  return detail::join("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n", lines(nodes), "\n", nodes,
                      "$EndNodes\n$Elements\n", lines(elements), "\n", elements, "$EndElements\n");
}

inline std::string sample(const std::string& name) {
  std::ifstream file(data_file("gmsh/" + name), std::ios::binary);
  EXPECT_TRUE(file.good()) << name;
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Only rank 0 writes the file, and only rank 0 needs it.
inline GmshFile opened(const std::string& bytes, const std::string& name = "part.msh") {
  if (world().rank() == 0) std::ofstream(scratch_file(name), std::ios::binary) << bytes;
  return {world(), scratch_file(name)};
}

/// The same through read_mesh.
template <int dim>
Mesh<dim> mesh_of(const std::string& bytes, const MeshFileOptions& options = {}) {
  if (world().rank() == 0) std::ofstream(scratch_file("part"), std::ios::binary) << bytes;
  return read_mesh<dim>(world(), scratch_file("part"), options);
}

/// A map of degree 2 that keeps volumes, so every element of order 2 holds it exactly. `sign` -1 gives its inverse.
inline Coordinates<3> sheared(Coordinates<3> x, int sign = 1) {
  const auto shift_x = [&] { x[0] += sign * 0.1 * x[1] * (x[1] + x[2]); };
  if (sign > 0) shift_x();
  x[1] += sign * 0.15 * x[2] * x[2];
  if (sign < 0) shift_x();
  return x;
}

/// How far the cells of a sheared mesh are from multilinear, once the shear is undone.
template <int dim>
double bend_beside_the_shear(const Mesh<dim>& mesh) {
  const Coordinates<3> at{0.2, 0.65, 0.9};
  const auto undone = [&](LocalIndex cell, const Coordinates<3>& reference) {
    return sheared(detail::padded<dim>(mesh.map(cell, detail::truncated<dim>(reference))), -1);
  };
  double worst = 0;
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    Coordinates<3> miss = undone(cell, at);
    for (int v = 0; v < 1 << dim; ++v) {
      double weight = 1;
      for (int d = 0; d < dim; ++d) weight *= (v >> d & 1) != 0 ? at[d] : 1 - at[d];
      const Coordinates<3> corner = undone(cell, {1.0 * (v & 1), 1.0 * (v >> 1 & 1), 1.0 * (v >> 2)});
      for (int d = 0; d < dim; ++d) miss[d] -= weight * corner[d];
    }
    worst = std::max(worst, std::hypot(miss[0], miss[1], miss[2]));
  }
  return world().communicator().max(worst);
}

/// The positions of the nodes that an id holds, rounded and sorted.
template <int dim>
std::vector<Coordinates<dim>> held_nodes(const Mesh<dim>& mesh, int id, int degree = 1) {
  const Space space(mesh, {.degree = degree});
  const detail::LocalConstraints constraints(*detail::internals(space), dirichlet(space, {id}));
  const std::vector<Coordinates<dim>> all = space.owned_node_coordinates();
  std::vector<Coordinates<dim>> held;
  for (const LocalIndex dof : detail::to_host(world(), constraints.constrained)) held.push_back(all[dof]);
  for (Coordinates<dim>& x : held)
    for (double& coordinate : x) coordinate = std::round(coordinate * 0x1p30) / 0x1p30;
  held = detail::gather_lists(world().communicator(), held);
  std::sort(held.begin(), held.end());
  return held;
}

/// The same for the nodes that pass a test.
template <int dim, class Test>
std::vector<Coordinates<dim>> nodes_where(const Mesh<dim>& mesh, const Test& test, int degree = 1) {
  std::vector<Coordinates<dim>> nodes = Space(mesh, {.degree = degree}).owned_node_coordinates();
  for (Coordinates<dim>& x : nodes)
    for (double& coordinate : x) coordinate = std::round(coordinate * 0x1p30) / 0x1p30;
  std::erase_if(nodes, [&](const Coordinates<dim>& x) { return !test(x); });
  nodes = detail::gather_lists(world().communicator(), nodes);
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

/// The integral of the Jacobian determinant, with its sign.
inline double signed_volume(const detail::HostCells& cells) {
  const int dim = cells.dim;
  const Quadrature rule = gauss(2 * cells.geometry_degree);
  const std::vector<double> weights = rule.weights();
  const std::vector<double> nodes = detail::lagrange_nodes(cells.geometry_degree);
  const detail::Matrix1D values = detail::lagrange_values(nodes, rule.points());
  const detail::Matrix1D derivatives = detail::lagrange_derivatives(nodes, rule.points());
  std::array<double, 3> origin{};
  std::vector<double> offsets(detail::power(cells.geometry_degree + 1, dim) * dim);
  double volume = 0;
  for (LocalIndex cell = 0; cell < cells.size; ++cell) {
    cells.geometry(cell, origin.data(), offsets.data());
    std::array<std::vector<double>, 3> columns;
    for (int d = 0; d < dim; ++d) {
      std::array<const detail::Matrix1D*, 3> matrices{&values, &values, &values};
      matrices[d] = &derivatives;
      columns[d] = detail::contract(std::span(matrices.data(), dim), offsets, dim);
    }
    for (int q = 0; q < detail::power(rule.size, dim); ++q) {
      const auto j = [&](int d, int c) { return d < dim && c < dim ? columns[d][q * dim + c] : d == c ? 1.0 : 0.0; };
      const auto minor = [&](int a, int b) { return j(0, a) * j(1, b) - j(0, b) * j(1, a); };
      double term = minor(0, 1) * j(2, 2) + minor(1, 2) * j(2, 0) + minor(2, 0) * j(2, 1);
      for (int d = 0; d < dim; ++d) term *= weights[detail::node_indices(rule.size, q)[d]];
      volume += term;
    }
  }
  return world().communicator().sum(volume);
}

/// Such as "4 x2, 7 x1": each id, and how often all ranks have it.
inline std::string counted(const std::vector<int>& ids) {
  std::map<int, int> counts;
  for (const int id : detail::gather_lists(world().communicator(), ids)) ++counts[id];
  std::string text;
  for (const auto& [id, count] : counts) text += detail::join(text.empty() ? "" : ", ", id, " x", count);
  return text;
}

template <int dim>
std::string describe(const Mesh<dim>& mesh) {
  const Space space(mesh, {.degree = 2});
  std::vector<int> boundary_ids;
  for (const BoundaryFace& face : host_cells(space).boundary_faces) boundary_ids.push_back(face.id);
  return detail::join(space.global_size(), " DoFs; volume ", std::setprecision(12), signed_volume(host_cells(space)),
                      "; materials ", counted(host_cells(space).material_ids), "; boundary ", counted(boundary_ids));
}

/// What the file holds, with the DoFs at degree 2 and 12 digits of the volume; or the message that refuses it.
inline std::string outcome(const std::string& bytes, const GmshOptions& options = {}) {
  try {
    const GmshFile file = opened(bytes);
    return file.dim() == 1   ? describe(file.mesh<1>(options))
           : file.dim() == 2 ? describe(file.mesh<2>(options))
                             : describe(file.mesh<3>(options));
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace hexfree::test
