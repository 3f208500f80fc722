#pragma once

// Uses only what commit 92b0806 offers, so that the same cases can be run against it.
#include <cstdint>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/fem/io/gmsh.hpp>
#include <hexfree/fem/mesh/forest.hpp>
#include <hexfree/fem/mesh/generators.hpp>
#include <hexfree/fem/space/space.hpp>

namespace hexfree::test {

/// A hash of every rank's owned size, ghosts and cell DoFs, at several degrees.
template <int dim>
std::uint64_t numbering_hash(const Mesh<dim>& mesh) {
  std::uint64_t hash = 0;
  const auto add = [&](std::uint64_t value) { hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + value; };
  for (const SpaceOptions options : {SpaceOptions{1, 1}, {2, 2}, {3, 1}, {4, 3}}) {
    const Space<dim> space(mesh, options);
    add(space.partitioner()->owned_size());
    for (const GlobalIndex ghost : space.partitioner()->ghosts()) add(ghost);
    for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell)
      for (const LocalIndex dof : space.cell_dofs(cell)) add(dof);
  }
  const std::vector<std::uint64_t> of_ranks = mesh.context().communicator().all_gather(std::exchange(hash, 0));
  for (const std::uint64_t value : of_ranks) add(value);
  return hash;
}

/// Refines every `step`-th cell, twice.
template <int dim>
Mesh<dim> speckled(const Mesh<dim>& mesh, int step) {
  Forest<dim> forest(mesh);
  for (int round = 0; round < 2; ++round) {
    std::vector<Mark> marks(forest.mesh().local_cells(), Mark::keep);
    for (std::size_t cell = round; cell < marks.size(); cell += step) marks[cell] = Mark::refine;
    forest.adapt(marks);
  }
  return forest.mesh();
}

/// A line "<ranks> <case> <hash>" for each case. `folder` holds the tests' meshes.
inline std::vector<std::string> numbering_lines(const Context& context, const std::string& folder) {
  std::vector<std::string> lines;
  const auto add = [&](const char* name, const auto& mesh) {
    std::ostringstream line;
    line << context.ranks() << ' ' << name << ' ' << std::hex << numbering_hash(mesh);
    lines.push_back(line.str());
  };
  const Mesh<2> plate = read_gmsh<2>(context, folder + "/plate_hole_o1.msh");
  const Mesh<3> turned = read_gmsh<3>(context, folder + "/tet_hexes_rotated.msh");
  const auto torus = [](const Mesh<3>& mesh) { return mesh.periodic(1, 2).periodic(3, 4).periodic(5, 6); };
  add("line", cube<1>(context, 75).refined(2));
  add("ring", cube<1>(context, 2).periodic(1, 2));
  add("plate", plate);
  add("plate-refined", plate.refined(2));
  add("cube", cube<3>(context, 7));
  add("cube-refined", cube<3>(context, 3).refined(2));
  add("shell", shell<3>(context, 2).refined());
  add("turned", turned);
  add("turned-refined", turned.refined());
  add("one-periodic-cell", torus(cube<3>(context)));
  add("periodic", torus(cube<3>(context, 2)).refined());
  if (!has_p4est()) return lines;
  add("plate-adapted", speckled(plate, 7));
  add("turned-adapted", speckled(turned, 23));
  add("periodic-adapted", speckled(torus(cube<3>(context, 3)), 11));
  add("periodic-2d-adapted", speckled(cube<2>(context).periodic(1, 2).refined(), 3));
  return lines;
}

}  // namespace hexfree::test
