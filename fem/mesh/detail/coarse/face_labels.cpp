#include <hexfree/fem/mesh/detail/coarse/face_labels.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>
#include <hexfree/fem/mesh/detail/topology/rendezvous.hpp>

namespace hexfree::detail {
namespace {

/// `face` counts the faces of all local trees.
Corners face_corners(const Trees& trees, std::size_t face) {
  const auto tree = static_cast<GlobalIndex>(face / trees.faces_per_tree());
  return corners_of(trees.vertices_of(trees.first + tree),
                    face_entity(trees.dim, static_cast<int>(face % trees.faces_per_tree())));
}

/// The cells at a face.
struct FaceUse {
  int cells = 0;
  int sides = 0;  // The sum of +1 for each cell on one side and -1 for each on the other.
  std::array<GlobalIndex, 3> tags{};
};

FaceUse merged(FaceUse a, const FaceUse& b) {
  for (int i = 0; i < b.cells && a.cells + i < 3; ++i) a.tags[a.cells + i] = b.tags[i];
  return {a.cells + b.cells, a.sides + b.sides, a.tags};
}

void check_count(const FaceUse& use, const std::string& prefix) {
  if (use.cells <= 2) return;
  std::array<GlobalIndex, 3> tags = use.tags;
  std::sort(tags.begin(), tags.end());
  throw Error("Mesh", prefix, "the cells ", tags[0], ", ", tags[1], " and ", tags[2],
              " share one face, but a face can have only two. Remove repeated or overlapping cells.");
}

void check_sides(const FaceUse& use, const std::string& prefix) {
  if (use.cells == 2 && use.sides != 0)
    throw Error("Mesh", prefix, "the cells ", std::min(use.tags[0], use.tags[1]), " and ",
                std::max(use.tags[0], use.tags[1]),
                " overlap: they lie on the same side of the face that they share. One is repeated or folded over.");
}

/// A tag's claim to be the next id of its face. The tag that was listed first wins.
struct Claim {
  GlobalIndex position = std::numeric_limits<GlobalIndex>::max();
  int id = 0;

  bool exists() const { return position != Claim{}.position; }
  friend bool operator<(const Claim& a, const Claim& b) { return a.position < b.position; }
};

}  // namespace

std::vector<int> find_boundary(const Communicator& comm, Trees& trees, const std::vector<GlobalIndex>& tags,
                               const std::vector<FaceTag>& face_tags, int untagged_id, const std::string& prefix) {
  const int faces = trees.faces_per_tree();
  const int corner_count = trees.vertices_per_tree() / 2;
  KeyTable table;
  std::vector<FaceUse> uses;
  std::vector<int>& labels = trees.face_labels;  // Holds the faces' numbers in the table at first.
  comm.fail_together("Mesh", [&] {
    labels.resize(trees.size() * faces);
    const std::size_t expected_faces = labels.size() * 9 / 16;
    table = KeyTable(expected_faces);
    reserve_huge(uses, expected_faces);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const Corners corners = face_corners(trees, i);
      labels[i] = table.insert(EntityKey::of_corners(corners, corner_count));
      uses.resize(table.size());
      const int side = side_of_cell(static_cast<int>(i % faces), orientation_of(corners, corner_count));
      uses[labels[i]] = merged(uses[labels[i]], {1, side, {tags[i / faces]}});
    }
    for (const FaceTag& tag : face_tags) table.insert(tag.key);
    uses.resize(table.size());
  });
  Rendezvous(comm, table.keys()).combine(uses, merged);
  for (const auto check : {check_count, check_sides})
    comm.fail_together("Mesh", [&] {
      for (const FaceUse& use : uses) check(use, prefix);
    });
  for (int& label : labels) label = uses[label].cells == 1 ? 0 : interior_face;

  std::set<int> inner_ids;
  for (const FaceTag& tag : face_tags)
    if (tag.id != untagged_id && uses[table.find(tag.key)].cells == 2) inner_ids.insert(tag.id);
  return sorted_distinct(gather_lists(comm, std::vector<int>(inner_ids.begin(), inner_ids.end())));
}

std::vector<std::vector<int>> label_boundary(const Communicator& comm, Trees& trees, const std::vector<FaceTag>& tags,
                                             int untagged_id) {
  KeyTable table;
  std::vector<int*> labels;  // Of the boundary faces, which come first in the table.
  std::vector<std::pair<LocalIndex, Claim>> pending;
  std::vector<Claim> winners;
  GlobalIndex position = consecutive_range(comm, static_cast<GlobalIndex>(tags.size())).begin;
  comm.fail_together("Mesh", [&] {
    for (std::size_t i = 0; i < trees.face_labels.size(); ++i) {
      if (trees.face_labels[i] == interior_face) continue;
      table.insert(EntityKey::of_corners(face_corners(trees, i), trees.vertices_per_tree() / 2));
      labels.push_back(&trees.face_labels[i]);
    }
    pending.reserve(tags.size());
    for (const FaceTag& tag : tags) pending.emplace_back(table.insert(tag.key), Claim{position++, tag.id});
    winners.resize(table.size());
  });
  const Rendezvous rendezvous(comm, table.keys());

  // Each round appends one id to every face that has more. Label 0 has none.
  std::vector<std::vector<int>> label_ids(1);
  while (comm.max(static_cast<GlobalIndex>(pending.size())) > 0) {
    std::fill(winners.begin(), winners.end(), Claim{});
    for (const auto& [face, claim] : pending) winners[face] = std::min(winners[face], claim);
    rendezvous.min(winners);
    std::erase_if(pending, [&](const auto& entry) { return entry.second.id == winners[entry.first].id; });

    using Extension = std::array<int, 2>;  // A label, and the id to append to it.
    std::vector<Extension> extensions;
    comm.fail_together("Mesh", [&] {
      for (std::size_t face = 0; face < labels.size(); ++face)
        if (winners[face].exists()) extensions.push_back({*labels[face], winners[face].id});
      extensions = sorted_distinct(std::move(extensions));
    });
    extensions = sorted_distinct(gather_lists(comm, extensions));
    for (std::size_t face = 0; face < labels.size(); ++face) {
      if (!winners[face].exists()) continue;
      const auto found =
          std::lower_bound(extensions.begin(), extensions.end(), Extension{*labels[face], winners[face].id});
      *labels[face] = static_cast<int>(label_ids.size() + (found - extensions.begin()));
    }
    for (const auto& [label, id] : extensions) {
      std::vector<int> ids = label_ids[label];
      ids.push_back(id);
      label_ids.push_back(std::move(ids));
    }
  }
  label_ids[0] = {untagged_id};
  return label_ids;
}

}  // namespace hexfree::detail
