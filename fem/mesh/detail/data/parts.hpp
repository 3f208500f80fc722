#pragma once

// A part is a named set of coarse vertices, edges and faces that can carry Dirichlet data, though it is no boundary:
// a point, a curve, a node set, or a group with inner faces. Each tree has a label, and a table that all ranks hold
// says which entities of a tree with that label lie in which part. So the parts follow the trees to any rank.
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <hexfree/core/detail/bytes.hpp>

namespace hexfree::detail {

struct MeshPart {
  int dim;  // A node set has 0.
  int id;   // That of its group in the file.
  std::string name;
  std::string fault{};  // Why it cannot be held, or empty.
};

/// Bit e is set if entity e of a tree lies in the part. See reference_cell.hpp.
struct PartMask {
  int label;  // Labels 0 and 1 have no mask, and label ^ 1 is that of the mirrored tree.
  int part;
  std::uint32_t entities;
};

struct MeshParts {
  std::vector<MeshPart> list{};
  std::vector<PartMask> masks{};  // By rising label.

  /// What users pass for a part, where they may pass a boundary id.
  static int id_of(std::size_t part) { return std::numeric_limits<int>::min() + static_cast<int>(part); }
  bool has_id(int id) const { return id < id_of(list.size()); }

  void write(ByteWriter& out) const {
    out.count(list.size());
    for (const MeshPart& part : list) {
      out.number(part.dim);
      out.number(part.id);
      out.text(part.name);
      out.text(part.fault);
    }
    out.count(masks.size());
    for (const PartMask& mask : masks) {
      out.number(mask.label);
      out.number(mask.part);
      out.number(mask.entities);
    }
  }

  static MeshParts read(ByteReader& in) {
    MeshParts parts;
    for (std::size_t left = in.count(); left > 0; --left)
      parts.list.push_back({in.number<int>(), in.number<int>(), in.text(), in.text()});
    for (std::size_t left = in.count(); left > 0; --left)
      parts.masks.push_back({in.number<int>(), in.number<int>(), in.number<std::uint32_t>()});
    return parts;
  }
};

}  // namespace hexfree::detail
