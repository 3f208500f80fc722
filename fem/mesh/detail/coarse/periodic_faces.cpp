#include <hexfree/fem/mesh/detail/coarse/periodic_faces.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/mesh/detail/adapt/balance.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree::detail {
namespace {

/// A boundary face of a tree.
struct Face {
  Corners corners;
  std::array<Point3, 4> points;  // Of the corners.
  Point3 centre;
};

/// Corner k of one face meets corner k of the other.
using FacePair = std::array<Corners, 2>;

int corner_count(const MeshData& mesh) { return 1 << (mesh.dim - 1); }

Face describe_face(const Trees& trees, GlobalIndex tree, int face) {
  const int entity = face_entity(trees.dim, face);
  Face result{corners_of(trees.vertices_of(tree), entity), {}, {}};
  const auto at = [&](const std::array<int, 3>& digits) {
    return map_point(trees, {tree}, {digits[0] / 2.0, digits[1] / 2.0, digits[2] / 2.0});
  };
  constexpr GlobalIndex cell_vertices[] = {0, 1, 2, 3, 4, 5, 6, 7};
  const Corners corners = corners_of(cell_vertices, entity);
  for (int k = 0; k < 4; ++k) result.points[k] = at(entity_digits(vertex_entity(static_cast<int>(corners[k]))));
  result.centre = at(entity_digits(entity));
  return result;
}

/// The boundary faces of all ranks that pass select(corners, ids), in the order of the trees.
template <class Select>
std::vector<Face> gather_faces(const MeshData& mesh, const Select& select) {
  const Trees& trees = *mesh.trees;
  std::vector<Face> faces;
  mesh.comm.fail_together("Mesh", [&] {
    for (const Cell& cell : mesh.cells) {
      if (cell != Cell{cell.tree, {}, cell.level}) continue;  // One cell speaks for its tree.
      for (int face = 0; face < trees.faces_per_tree(); ++face) {
        const int label = trees.face_label(cell.tree, face);
        if (label != interior_face &&
            select(corners_of(trees.vertices_of(cell.tree), face_entity(mesh.dim, face)), mesh.names->label_ids[label]))
          faces.push_back(describe_face(trees, cell.tree, face));
      }
    }
  });
  return gather_lists(mesh.comm, faces);
}

MeshPointer with_pairs(std::string_view function, const MeshData& mesh, const std::vector<FacePair>& pairs) {
  const int count = corner_count(mesh);
  std::shared_ptr<Periodicity> periodicity;
  std::shared_ptr<MeshData> result;
  Trees trees;
  KeyTable paired;  // Partners have the numbers 2 k and 2 k + 1.
  mesh.comm.fail_together(function, [&] {
    periodicity = std::make_shared<Periodicity>(mesh.periodicity ? *mesh.periodicity : Periodicity());
    for (const auto& [a, b] : pairs) {
      const LocalIndex first = paired.insert(EntityKey::of_corners(a, count));
      if ((first ^ 1) != paired.insert(EntityKey::of_corners(b, count)))
        throw Error(function, "a face at the vertex ", a[0], " or ", b[0], " has two periodic partners.");
      periodicity->join_faces(function, a, b, count);
    }
    trees = *mesh.trees;
    result = std::make_shared<MeshData>(mesh);
  });

  int* label = trees.face_labels.data();
  for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree)
    for (int face = 0; face < trees.faces_per_tree(); ++face, ++label)
      if (*label != interior_face && paired.find(EntityKey::of_corners(
                                         corners_of(trees.vertices_of(tree), face_entity(mesh.dim, face)), count)) >= 0)
        *label = interior_face;
  MeshNames names = *mesh.names;
  names.boundary_ids = boundary_ids_in_use(mesh.comm, trees, names);

  result->trees = std::make_shared<const Trees>(std::move(trees));
  result->names = std::make_shared<const MeshNames>(std::move(names));
  result->periodicity = std::move(periodicity);
  if (mesh.comm.max(static_cast<GlobalIndex>(unbalanced_cells(*result).size())) > 0)
    throw Error(function,
                "cells that would meet differ by more than one level. Make the mesh periodic before adapting it.");
  return result;
}

/// Whether the corners are those of `face`, with its diagonals.
bool is_same_face(const Corners& corners, const Face& face, int count) {
  if (count < 4) return true;
  const auto first = std::find(face.corners.begin(), face.corners.end(), corners[0]) - face.corners.begin();
  return face.corners[first ^ 3] == corners[3];
}

Point3 lowest_corner(const std::vector<Face>& faces) {
  Point3 lowest = faces.front().centre;
  for (const Face& face : faces)
    for (int d = 0; d < 3; ++d) lowest[d] = std::min(lowest[d], face.centre[d]);
  return lowest;
}

/// A face's partner.
struct Match {
  double distance = std::numeric_limits<double>::infinity();  // The greatest, between corners or centres.
  Corners corners{};
};

/// Finds faces by position: they are sorted along a direction that no mesh is aligned with.
class FaceSearch {
 public:
  FaceSearch(std::vector<Face> faces, int count) : faces_(std::move(faces)), count_(count) {
    std::stable_sort(faces_.begin(), faces_.end(),
                     [](const Face& a, const Face& b) { return height(a.centre) < height(b.centre); });
  }

  /// The face whose corners and centre lie nearest to those of `image`.
  Match nearest(const Face& image) const {
    const double target = height(image.centre);
    const auto start = std::partition_point(faces_.begin(), faces_.end(),
                                            [&](const Face& face) { return height(face.centre) < target; });
    // The search goes both ways, until the heights alone differ by more than the best match.
    Match best;
    auto above = start;
    auto below = start;
    for (bool moved = true; moved;) {
      moved = false;
      if (above != faces_.end() && height(above->centre) - target < best.distance) {
        improve(best, image, *above++);
        moved = true;
      }
      if (below != faces_.begin() && target - height((below - 1)->centre) < best.distance) {
        improve(best, image, *--below);
        moved = true;
      }
    }
    return best;
  }

 private:
  void improve(Match& best, const Face& image, const Face& face) const {
    Match match{distance(face.centre, image.centre), {}};
    if (!(match.distance < best.distance)) return;
    unsigned taken = 0;
    for (int k = 0; k < count_; ++k) {
      int nearest = -1;
      for (int j = 0; j < count_; ++j)
        if ((taken >> j & 1) == 0 && (nearest < 0 || distance(image.points[k], face.points[j]) <
                                                         distance(image.points[k], face.points[nearest])))
          nearest = j;
      taken |= 1U << nearest;
      match.corners[k] = face.corners[nearest];
      match.distance = std::max(match.distance, distance(image.points[k], face.points[nearest]));
    }
    if (match.distance < best.distance && is_same_face(match.corners, face, count_)) best = match;
  }

  static double height(const Point3& x) { return 0.7548776662 * x[0] + 0.5698402910 * x[1] + 0.3183098862 * x[2]; }

  std::vector<Face> faces_;
  int count_;
};

/// Allows for coordinates with 7 digits. The translation comes from all faces, so the largest coordinate counts.
double default_tolerance(const std::vector<Face>& sources, const std::vector<Face>& targets, int count) {
  double largest = 0;
  double extent = 0;
  for (const std::vector<Face>* faces : {&sources, &targets})
    for (const Face& face : *faces)
      for (int k = 0; k < count; ++k) {
        largest = std::max(largest, largest_coordinate(face.points[k]));
        extent = std::max(extent, distance(face.points[k], sources.front().points[0]));
      }
  return std::max(default_periodic_tolerance(largest, extent), 1e-6 * extent) +
         256 * std::numeric_limits<double>::epsilon() * largest;
}

}  // namespace

MeshPointer with_periodic_links(const MeshPointer& mesh, const std::vector<PeriodicLink>& links) {
  using Entry = std::array<GlobalIndex, 3>;  // A vertex, a link, and the vertex's image under that link.
  std::vector<Entry> entries;
  GlobalIndex number = consecutive_range(mesh->comm, static_cast<GlobalIndex>(links.size())).begin;
  mesh->comm.fail_together("Mesh", [&] {
    for (const PeriodicLink& link : links) {
      for (const auto& [vertex, image] : link.vertices) entries.push_back({vertex, number, image});
      ++number;
    }
  });
  entries = sorted_distinct(gather_lists(mesh->comm, entries));
  if (entries.empty()) return mesh;

  std::vector<GlobalIndex> linked;
  mesh->comm.fail_together("Mesh", [&] { linked.reserve(2 * entries.size()); });
  for (const Entry& entry : entries) linked.insert(linked.end(), {entry[0], entry[2]});
  linked = sorted_distinct(std::move(linked));
  const std::vector<Face> faces = gather_faces(*mesh, [&](const Corners& corners, const std::vector<int>&) {
    return std::all_of(corners.begin(), corners.end(),
                       [&](GlobalIndex vertex) { return std::binary_search(linked.begin(), linked.end(), vertex); });
  });
  const int count = corner_count(*mesh);
  KeyTable table;
  std::vector<FacePair> pairs;

  const auto first_entry = [&](GlobalIndex vertex, GlobalIndex link) {
    return std::lower_bound(entries.begin(), entries.end(),
                            Entry{vertex, link, std::numeric_limits<GlobalIndex>::min()});
  };
  mesh->comm.fail_together("Mesh", [&] {
    for (const Face& face : faces) table.insert(EntityKey::of_corners(face.corners, count));
    for (const Face& face : faces)
      for (auto start = first_entry(face.corners[0], 0); start != entries.end() && (*start)[0] == face.corners[0];
           ++start) {
        Corners image{(*start)[2]};
        int mapped = 1;
        for (; mapped < count; ++mapped) {
          const auto entry = first_entry(face.corners[mapped], (*start)[1]);
          if (entry == entries.end() || (*entry)[0] != face.corners[mapped] || (*entry)[1] != (*start)[1]) break;
          image[mapped] = (*entry)[2];
        }
        const LocalIndex partner = mapped == count ? table.find(EntityKey::of_corners(image, count)) : -1;
        if (partner < 0 || &faces[partner] == &face) continue;
        if (!is_same_face(image, faces[partner], count))
          throw Error("Mesh", "a periodic link maps a side of the face at the vertex ", face.corners[0],
                      " onto a diagonal.");
        pairs.push_back({face.corners, image});
      }
  });
  return with_pairs("Mesh", *mesh, pairs);
}

MeshPointer with_periodic_ids(const MeshData& mesh, int id_a, int id_b, const PointMap& map,
                              const PeriodicOptions& options) {
  constexpr const char* function = "Mesh::periodic";
  require_same_on_all_ranks(mesh.comm, function,
                            {{"id_a", id_a},
                             {"id_b", id_b},
                             {"the presence of function", map ? 1 : 0},
                             {"options.tolerance", options.tolerance}});
  if (!(options.tolerance >= 0) || std::isinf(options.tolerance))
    throw Error(function, "options.tolerance is ", options.tolerance, ", but must be finite and not negative.");
  if (id_a == id_b) throw Error(function, "id_a and id_b are both ", id_a, ".");
  const auto faces_of = [&](const char* argument, int id) {
    std::vector<Face> faces = gather_faces(mesh, [id](const Corners&, const std::vector<int>& ids) {
      return std::find(ids.begin(), ids.end(), id) != ids.end();
    });
    if (faces.empty()) throw Error(function, argument, " is ", id, ", but no boundary face has that id.");
    return faces;
  };
  const std::vector<Face> sources = faces_of("id_a", id_a);
  std::vector<Face> targets = faces_of("id_b", id_b);
  if (sources.size() != targets.size())
    throw Error(function, "the boundaries do not match: id ", id_a, " has ", sources.size(), " coarse faces, and id ",
                id_b, " has ", targets.size(), ".");

  const Point3 from = lowest_corner(sources);
  const Point3 to = lowest_corner(targets);
  const PointMap move = map ? map : PointMap([&](Point3 x) {
    for (int d = 0; d < 3; ++d) x[d] += to[d] - from[d];
    return x;
  });
  const int count = corner_count(mesh);
  const double tolerance = options.tolerance > 0 ? options.tolerance : default_tolerance(sources, targets, count);
  std::vector<FacePair> pairs;
  mesh.comm.fail_together(function, [&] {
    const FaceSearch search(std::move(targets), count);
    double worst = 0;
    const Face* worst_face = nullptr;
    bool is_near = true;
    for (const Face& face : sources) {
      Face image = face;
      image.centre = move(face.centre);
      for (int k = 0; k < count; ++k) image.points[k] = move(face.points[k]);
      const Match match = search.nearest(image);
      pairs.push_back({face.corners, match.corners});
      if (match.distance <= std::max(tolerance, worst)) continue;
      worst = match.distance;
      worst_face = &face;
      // The worst distance tells which tolerance would do. None does for a wrong map, whose searches are long.
      is_near = worst < 0.25 * distance(face.points[0], face.points[count - 1]);
      if (!is_near) break;
    }
    if (worst_face != nullptr)
      throw Error(function, "the boundaries do not match: the face of id ", id_a, " at ",
                  point_text(mesh.dim, worst_face->centre), " maps to ", point_text(mesh.dim, move(worst_face->centre)),
                  ", where the nearest face of id ", id_b, " is off by a distance of ", worst, ". The tolerance is ",
                  tolerance, ".", is_near ? " If that is only rounding, raise PeriodicOptions::tolerance." : "",
                  map ? "" : " Pass the map if it is not a translation.");
  });
  return with_pairs(function, mesh, pairs);
}

}  // namespace hexfree::detail
