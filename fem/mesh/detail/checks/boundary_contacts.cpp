#include <hexfree/fem/mesh/detail/checks/boundary_contacts.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/checks/chords.hpp>
#include <hexfree/fem/mesh/detail/checks/face_contact.hpp>
#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/search/box_tree.hpp>

namespace hexfree::detail {
namespace {

struct FaceName {
  GlobalIndex tree;
  GlobalIndex tag;
  GlobalIndex face;
};

/// This rank's boundary faces, and then those of other ranks that may touch them.
struct Faces {
  std::vector<FaceName> names;
  std::vector<FacePatch> patches;
  std::size_t own = 0;
  std::vector<double> arrived_nodes;  // Of the other ranks' cells. Their patches point into it.
};

Faces own_faces(const Trees& trees, const std::vector<GlobalIndex>& tags) {
  Faces faces;
  for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree)
    for (int face = 0; face < trees.faces_per_tree(); ++face) {
      if (trees.face_label(tree, face) == interior_face) continue;
      const FacePatch patch(trees.dim, trees.geometry_degree, trees.nodes_of(tree), face);
      if (!patch.has_area()) continue;
      faces.names.push_back({tree, tags[tree - trees.first], face});
      faces.patches.push_back(patch);
    }
  faces.own = faces.names.size();
  return faces;
}

/// Sends each face, with its cell, to the ranks whose faces come near it.
void add_faces_of_other_ranks(const Communicator& comm, const Trees& trees, Faces& faces) {
  FaceBox searched;
  comm.fail_together("Mesh", [&] {
    std::vector<FaceBox> boxes(faces.own);
    for (std::size_t i = 0; i < faces.own; ++i) boxes[i] = faces.patches[i].search_box();
    if (!boxes.empty()) searched = box_around(boxes);
  });
  // A rank without faces sends a box whose only normal is zero, which no face has.
  const BoxTree ranks(comm.all_gather(searched));

  const std::size_t width = trees.numbers_per_tree();
  std::vector<int> destinations;
  std::vector<FaceName> names;
  std::vector<double> nodes;
  comm.fail_together("Mesh", [&] {
    std::vector<std::size_t> near;
    for (std::size_t i = 0; i < faces.own; ++i) {
      ranks.find(faces.patches[i].inner_box(), near);
      for (const std::size_t rank : near) {
        if (static_cast<int>(rank) == comm.rank()) continue;
        const double* first = trees.nodes_of(faces.names[i].tree);
        destinations.push_back(static_cast<int>(rank));
        names.push_back(faces.names[i]);
        nodes.insert(nodes.end(), first, first + width);
      }
    }
  });
  const Routing routing(comm, destinations);
  names = routing.send(names);
  faces.arrived_nodes = routing.send(nodes, width);
  comm.fail_together("Mesh", [&] {
    faces.names.insert(faces.names.end(), names.begin(), names.end());
    for (std::size_t i = 0; i < names.size(); ++i)
      faces.patches.emplace_back(trees.dim, trees.geometry_degree, &faces.arrived_nodes[i * width],
                                 static_cast<int>(names[i].face));
  });
}

/// The lowest tags of the cells that are in each kind of contact with one face.
struct Partners {
  std::optional<GlobalIndex> touching;
  std::optional<GlobalIndex> nonmatching;
  std::optional<GlobalIndex> spanned;  // The face may be a chord of theirs.
};

Partners partners_of(const Faces& faces, std::size_t face, const std::vector<std::size_t>& near) {
  const auto keep_lowest = [](std::optional<GlobalIndex>& kept, GlobalIndex tag) {
    kept = std::min(kept.value_or(tag), tag);
  };
  const FacePatch& patch = faces.patches[face];
  Partners partners;
  ChordEvidence chord;
  for (const std::size_t other : near) {
    const FaceName& name = faces.names[other];
    if (name.tree == faces.names[face].tree) continue;
    const FaceContact contact = contact_of(patch, faces.patches[other]);
    if (contact.kind == FaceContact::Kind::touching) keep_lowest(partners.touching, name.tag);
    if (contact.kind == FaceContact::Kind::nonmatching) keep_lowest(partners.nonmatching, name.tag);
    if ((contact.chord.exact_corners | contact.chord.gap_corners) != 0) keep_lowest(partners.spanned, name.tag);
    chord += contact.chord;
  }
  if (!partners.nonmatching && chord.is_certain(patch)) partners.nonmatching = partners.spanned;
  if (!chord.is_possible(patch)) partners.spanned.reset();
  return partners;
}

}  // namespace

void check_boundary_contacts(const Communicator& comm, const Trees& trees, const std::vector<GlobalIndex>& tags,
                             Findings& findings) {
  Faces faces;
  comm.fail_together("Mesh", [&] { faces = own_faces(trees, tags); });
  if (comm.size() > 1) add_faces_of_other_ranks(comm, trees, faces);

  Finding touching;
  Finding nonmatching;
  Finding chords;
  comm.fail_together("Mesh", [&] {
    std::vector<FaceBox> boxes(faces.patches.size());
    for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = faces.patches[i].inner_box();
    const BoxTree tree(std::move(boxes));
    std::vector<std::size_t> near;
    for (std::size_t face = 0; face < faces.own; ++face) {
      tree.find(faces.patches[face].search_box(), near);
      const Partners partners = partners_of(faces, face, near);
      const FaceName& name = faces.names[face];
      const auto add = [&](Finding& finding, GlobalIndex partner, const char* verb, const char* rest) {
        finding.add({name.tag, partner, name.face}, [&] {
          return join("the face of cell ", name.tag, " at ", point_text(trees.dim, faces.patches[face].centre()), verb,
                      partner, rest);
        });
      };
      if (partners.nonmatching)
        add(nonmatching, *partners.nonmatching, " meets cell ",
            ", but not in a whole face: the mesh has hanging nodes, or blocks that do not conform");
      else if (partners.spanned)
        add(chords, *partners.spanned, " meets cell ",
            " and its neighbours only at its corners, as on a curved interface whose sides do not conform");
      else if (partners.touching)
        add(touching, *partners.touching, " touches cell ",
            ", but the cells do not share its nodes and are not joined");
    }
  });
  findings.refuse(nonmatching.summary(comm, "faces"), "Such faces are boundary, so a wall lies between the cells.",
                  "Make the mesh conforming, and use a Forest to refine it locally.");
  findings.note(chords.summary(comm, "faces"), "Such faces are boundary, so a hole lies between the cells.",
                "If no hole is meant, give both sides of the interface the same faces.");
  findings.note(touching.summary(comm, "faces"), "Such faces are boundary, as the sides of a crack are.",
                "If the parts are one body, merge their nodes: in Gmsh, with Coherence or BooleanFragments.");
}

}  // namespace hexfree::detail
