#include <hexfree/fem/io/detail/checkpoint/stored_mesh.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/topology/periodicity.hpp>

namespace hexfree::detail::checkpoint {
namespace {

static_assert(sizeof(Cell) == 24 && offsetof(Cell, level) == 20 && sizeof(int) == 4, "files hold these as they are");

void write_names(ByteWriter& out, const MeshNames& names) {
  out.count(names.label_ids.size());
  for (const std::vector<int>& ids : names.label_ids) {
    out.count(ids.size());
    for (const int id : ids) out.number(id);
  }
  out.count(names.groups.size());
  for (const PhysicalGroup& group : names.groups) {
    out.number(group.dim);
    out.number(group.id);
    out.text(group.name);
  }
  out.count(names.notes.size());
  for (const std::string& note : names.notes) out.text(note);
  names.parts.write(out);
}

MeshNames read_names(ByteReader& in) {
  MeshNames names;
  names.label_ids.resize(in.count());
  for (std::vector<int>& ids : names.label_ids) {
    ids.resize(in.count());
    for (int& id : ids) id = in.number<int>();
  }
  names.groups.resize(in.count());
  for (PhysicalGroup& group : names.groups) group = {in.number<int>(), in.number<int>(), in.text()};
  names.notes.resize(in.count());
  for (std::string& note : names.notes) note = in.text();
  names.parts = MeshParts::read(in);
  return names;
}

void write_periodicity(ByteWriter& out, const Periodicity* table) {
  out.count(table != nullptr ? table->links().size() : 0);
  for (std::size_t k = 0; table != nullptr && k < table->links().size(); ++k) {
    const Periodicity::Link& link = table->links()[k];
    for (const GlobalIndex vertex : table->entities().keys()[k].vertices) out.number(vertex);
    out.number(link.parent);
    out.number(link.class_size);
    for (const GlobalIndex vertex : link.images) out.number(vertex);
  }
}

std::shared_ptr<const Periodicity> read_periodicity(ByteReader& in) {
  std::vector<EntityKey> keys(in.count());
  std::vector<Periodicity::Link> links(keys.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    for (GlobalIndex& vertex : keys[k].vertices) vertex = in.number();
    links[k].parent = in.number<LocalIndex>();
    links[k].class_size = in.number<LocalIndex>();
    for (GlobalIndex& vertex : links[k].images) vertex = in.number();
  }
  return keys.empty() ? nullptr : std::make_shared<const Periodicity>(keys, std::move(links));
}

const Section& section_of(const SectionReader& in, std::string_view name) {
  const Section* section = in.find(Kind::mesh, name);
  if (section == nullptr) in.fail("the mesh's section \"", name, "\" is missing.");
  return *section;
}

bool have_one_shape(const Trees& a, const Trees& b, GlobalIndex tree) {
  const double* x = a.nodes_of(tree);
  const double* y = b.nodes_of(tree);
  double size = 0;
  double largest = 0;
  double difference = 0;
  for (int k = 0; k < a.numbers_per_tree(); ++k) {
    size = std::max(size, std::abs(x[k] - x[k % a.dim]));
    largest = std::max(largest, std::abs(x[k]));
    difference = std::max(difference, std::abs(x[k] - y[k]));
  }
  return difference <= 1e-10 * size + 1e-14 * largest;
}

/// Both have the same run of cells.
std::string first_difference(const MeshData& stored, const MeshData& given) {
  const auto place = [&](const Cell& cell) {
    return point_text(given.dim, map_point(*given.trees, cell, {0.5, 0.5, 0.5}));
  };
  for (LocalIndex k = 0; k < given.size(); ++k)
    if (stored.cells[k] != given.cells[k]) return join("it is refined otherwise at ", place(given.cells[k]));
  const Trees& a = *stored.trees;
  const Trees& b = *given.trees;
  for (GlobalIndex tree = b.first; tree < b.range().end; ++tree) {
    if (!have_one_shape(a, b, tree))
      return join("the coarse cell at ", place({tree}), " has another shape, or comes elsewhere in the order");
    if (!std::equal(a.vertices_of(tree), a.vertices_of(tree) + a.vertices_per_tree(), b.vertices_of(tree)))
      return join("the coarse cell at ", place({tree}), " has other vertex numbers");
    for (int face = 0; face < a.faces_per_tree(); ++face)
      if ((a.face_label(tree, face) == interior_face) != (b.face_label(tree, face) == interior_face))
        return join("the coarse cell at ", place({tree}), " has other periodic faces");
  }
  return "";
}

}  // namespace

void write_mesh(SectionWriter& out, const MeshData& mesh) {
  const Trees& trees = *mesh.trees;
  ByteWriter names;
  if (mesh.comm.rank() == 0) {
    write_names(names, *mesh.names);
    write_periodicity(names, mesh.periodicity.get());
  }
  out.add({Kind::mesh, "names", {mesh.dim, trees.geometry_degree, mesh.global_cells, mesh.global_trees}},
          std::as_bytes(std::span(names.bytes())));
  out.add({Kind::mesh, "cells"}, mesh.cells);

  // A tree may lie on several ranks. The rank with its first cell writes it.
  const bool starts_in_tree = !mesh.cells.empty() && mesh.cells[0] != Cell{mesh.cells[0].tree, {}, mesh.cells[0].level};
  const auto add = [&](const char* name, const auto& list, std::size_t width) {
    out.add({Kind::mesh, name}, std::as_bytes(std::span(list).subspan(starts_in_tree && !list.empty() ? width : 0)));
  };
  add("vertices", trees.vertices, trees.vertices_per_tree());
  add("nodes", trees.nodes, trees.numbers_per_tree());
  add("materials", trees.material_ids, 1);
  add("face labels", trees.face_labels, trees.faces_per_tree());
  add("part labels", trees.part_labels, 1);
}

int stored_dimension(const SectionReader& in) { return static_cast<int>(section_of(in, "names").facts[0]); }

MeshPointer read_mesh(SectionReader& in) {
  const Communicator& comm = in.comm();
  const Section& head = section_of(in, "names");
  const std::vector<char> bytes = in.read<char>(head);
  ByteReader text("Checkpoint", {bytes.data(), bytes.size()});
  MeshNames names = read_names(text);
  const std::shared_ptr<const Periodicity> periodicity = read_periodicity(text);

  const IndexRange share = even_range(comm, head.facts[3]);
  Trees trees{static_cast<int>(head.facts[0]), static_cast<int>(head.facts[1]), share.begin};
  require_room_for_cells(comm, "Checkpoint", static_cast<double>(head.facts[2]), sizeof(Cell));
  trees.vertices = in.read<GlobalIndex>(section_of(in, "vertices"), share, trees.vertices_per_tree());
  trees.nodes = in.read<double>(section_of(in, "nodes"), share, trees.numbers_per_tree());
  trees.material_ids = in.read<int>(section_of(in, "materials"), share);
  trees.face_labels = in.read<int>(section_of(in, "face labels"), share, trees.faces_per_tree());
  if (!names.parts.list.empty()) trees.part_labels = in.read<int>(section_of(in, "part labels"), share);
  MeshData coarse = *mesh_of_trees(comm, std::move(trees), std::move(names));
  coarse.periodicity = periodicity;
  return with_cells(coarse, in.read<Cell>(section_of(in, "cells"), even_range(comm, head.facts[2])));
}

std::string difference_of_meshes(const MeshData& stored, const MeshData& given) {
  if (given.dim != stored.dim) return join("it has ", given.dim, " dimensions, and the stored one ", stored.dim);
  if (given.global_cells != stored.global_cells)
    return join("it has ", given.global_cells, " cells, and the stored one ", stored.global_cells);
  if (given.global_trees != stored.global_trees)
    return join("it has ", given.global_trees, " coarse cells, and the stored one ", stored.global_trees);
  if (given.trees->geometry_degree != stored.trees->geometry_degree)
    return join("its geometry has degree ", given.trees->geometry_degree, ", and that of the stored one ",
                stored.trees->geometry_degree);
  const MeshPointer alike = with_cells(stored, RangeFetch(given.comm, stored.range(), given.range())(stored.cells));
  return first_text(given.comm, first_difference(*alike, given));
}

}  // namespace hexfree::detail::checkpoint
