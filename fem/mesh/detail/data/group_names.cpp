#include <hexfree/fem/mesh/detail/data/group_names.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* part_function = "Mesh::part_id";

std::string describe(const MeshPart& part) {
  return join(part.name.empty() ? "" : join('"', part.name, "\" "), "(dimension ", part.dim, ", id ", part.id, ")");
}

std::string known_parts(const MeshNames& names) {
  std::string known;
  for (const MeshPart& part : names.parts.list) known += join(known.empty() ? "" : ", ", describe(part));
  return known.empty() ? "The mesh has no curves, points, node sets or inner faces in groups."
                       : join("The parts are ", known, ".");
}

int usable_id(const MeshNames& names, std::size_t number) {
  const MeshPart& part = names.parts.list[number];
  if (!part.fault.empty()) throw Error(part_function, "the part ", describe(part), " cannot be fixed: ", part.fault);
  return MeshParts::id_of(number);
}

}  // namespace

int group_id(std::string_view function, const MeshNames& names, int dim, std::string_view name) {
  std::string known;
  for (const PhysicalGroup& group : names.groups) {
    if (group.dim != dim || group.name.empty()) continue;
    if (group.name == name) return group.id;
    known += join(known.empty() ? "" : ", ", '"', group.name, '"');
  }
  const bool is_part = std::any_of(names.parts.list.begin(), names.parts.list.end(),
                                   [&](const MeshPart& part) { return !name.empty() && part.name == name; });
  throw Error(function, "name is \"", name, "\", but ",
              known.empty() ? "the mesh has no such names" : "the known names are " + known, ".",
              is_part ? " That is the name of a curve, a point or a node set: call Mesh::part_id." : "");
}

int part_id(const MeshData& mesh, std::string_view name) {
  const MeshNames& names = *mesh.names;
  std::vector<std::size_t> found;
  for (std::size_t k = 0; k < names.parts.list.size(); ++k)
    if (!name.empty() && names.parts.list[k].name == name) found.push_back(k);
  if (found.size() > 1)
    throw Error(part_function, "several parts have the name \"", name, "\". Pass the dimension and the id of one. ",
                known_parts(names));
  if (found.size() == 1) return usable_id(names, found.front());
  for (const PhysicalGroup& group : names.groups)
    if (group.dim == mesh.dim - 1 && !name.empty() && group.name == name) return group.id;
  throw Error(part_function, "no part and no boundary has the name \"", name, "\". ", known_parts(names));
}

int part_id(const MeshData& mesh, int dim, int id) {
  const MeshNames& names = *mesh.names;
  for (std::size_t k = 0; k < names.parts.list.size(); ++k)
    if (names.parts.list[k].dim == dim && names.parts.list[k].id == id) return usable_id(names, k);
  if (dim == mesh.dim - 1 && std::binary_search(names.boundary_ids.begin(), names.boundary_ids.end(), id)) return id;
  throw Error(part_function, "no part and no boundary has the dimension ", dim, " and the id ", id, ". ",
              known_parts(names));
}

}  // namespace hexfree::detail
