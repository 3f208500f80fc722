#pragma once

#include <string>

#include <hexfree/fem/io/detail/checkpoint/sections.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail::checkpoint {

/// Collective.
void write_mesh(SectionWriter& out, const MeshData& mesh);

int stored_dimension(const SectionReader& in);

/// With the cells split evenly. Collective.
MeshPointer read_mesh(SectionReader& in);

/// How the given mesh differs from the stored one, or nothing. Rounding in the coordinates is no difference.
/// Collective.
std::string difference_of_meshes(const MeshData& stored, const MeshData& given);

}  // namespace hexfree::detail::checkpoint
