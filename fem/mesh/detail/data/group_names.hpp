#pragma once

#include <string_view>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// The id of the group of that dimension and name. Throws an Error of `function` that lists the known names.
int group_id(std::string_view function, const MeshNames& names, int dim, std::string_view name);

/// See Mesh::part_id.
int part_id(const MeshData& mesh, std::string_view name);
int part_id(const MeshData& mesh, int dim, int id);

}  // namespace hexfree::detail
