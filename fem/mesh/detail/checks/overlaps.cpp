#include <hexfree/fem/mesh/detail/checks/overlaps.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/checks/face_patch.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/search/point_tree.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {
namespace {

/// The centre of each boundary face, and each vertex in which several boundary faces of one cell meet.
std::vector<CellPoint> boundary_samples(const Trees& trees, const std::vector<GlobalIndex>& tags) {
  constexpr double ends[] = {overlap_sample_depth, 1 - overlap_sample_depth};
  std::vector<CellPoint> samples;
  for (GlobalIndex tree = trees.first; tree < trees.range().end; ++tree) {
    const auto add = [&](const Point3& reference) {
      samples.push_back({map_point(trees, {tree}, reference), tree, tags[tree - trees.first]});
    };
    unsigned boundary = 0;
    for (int face = 0; face < trees.faces_per_tree(); ++face) {
      if (trees.face_label(tree, face) == interior_face) continue;
      boundary |= 1U << face;
      Point3 reference{0.5, 0.5, 0.5};
      reference[face / 2] = ends[face % 2];
      add(reference);
    }
    if (std::popcount(boundary) < 2) continue;
    for (int v = 0; v < trees.vertices_per_tree(); ++v) {
      unsigned faces = 0;
      for (int d = 0; d < trees.dim; ++d) faces |= 1U << (2 * d + (v >> d & 1));
      if (std::popcount(faces & boundary) > 1) add({ends[v & 1], ends[v >> 1 & 1], ends[v >> 2]});
    }
  }
  return samples;
}

/// Makes a box around the nodes of cells one around the cells. A curved cell reaches past its nodes.
AxisBox widened(AxisBox box, const Trees& trees) {
  for (int d = 0; d < trees.dim; ++d) {
    const double margin = (trees.geometry_degree > 1 ? 0.15 : 1e-6) * (box.high[d] - box.low[d]);
    box.low[d] -= margin;
    box.high[d] += margin;
  }
  return box;
}

AxisBox box_of_cells(const Trees& trees, GlobalIndex begin, GlobalIndex end) {
  AxisBox box;
  if (begin == end) return box;
  const double* last = trees.nodes_of(begin) + (end - begin) * trees.numbers_per_tree();
  for (const double* x = trees.nodes_of(begin); x != last; x += trees.dim) box.add(point_at(x, trees.dim));
  return widened(box, trees);
}

/// A parallelepiped along a cell's edges. Around a thin and oblique cell it is far smaller than an AxisBox.
class CellBounds {
 public:
  CellBounds(const Trees& trees, GlobalIndex tree) : origin_(point_at(trees.nodes_of(tree), trees.dim)) {
    const int dim = trees.dim;
    const int degree = trees.geometry_degree;
    const auto offset = [&](int node) { return difference(point_at(trees.nodes_of(tree) + node * dim, dim), origin_); };
    const int count = trees.numbers_per_tree() / dim;
    // Any directions give true bounds. Each is the sum of the edges at the first and at the last vertex.
    std::array<Point3, 3> edges{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int d = 0, step = degree; d < dim; ++d, step *= degree + 1)
      edges[d] = difference(offset(step), difference(offset(count - 1 - step), offset(count - 1)));
    normals_ = {cross(edges[1], edges[2]), cross(edges[2], edges[0]), cross(edges[0], edges[1])};
    for (int node = 0; node < count; ++node) {
      const Point3 x = offset(node);
      range_.add({dot(normals_[0], x), dot(normals_[1], x), dot(normals_[2], x)});
    }
    range_ = widened(range_, trees);
  }

  bool meets(const AxisBox& box) const {
    const Point3 low = difference(box.low, origin_);
    const Point3 high = difference(box.high, origin_);
    for (int k = 0; k < 3; ++k) {
      double least = 0;
      double most = 0;
      for (int d = 0; d < 3; ++d) {
        least += std::min(normals_[k][d] * low[d], normals_[k][d] * high[d]);
        most += std::max(normals_[k][d] * low[d], normals_[k][d] * high[d]);
      }
      if (least > range_.high[k] || most < range_.low[k]) return false;
    }
    return true;
  }

 private:
  Point3 origin_;
  std::array<Point3, 3> normals_{};
  AxisBox range_;  // Of the products of the normals with an offset from the origin.
};

/// Sends each sample to the other ranks whose cells may hold it, and adds those that arrive.
void add_samples_of_other_ranks(const Communicator& comm, const Trees& trees, std::vector<CellPoint>& samples) {
  const std::vector<AxisBox> boxes = comm.all_gather(box_of_cells(trees, trees.first, trees.range().end));
  std::vector<int> destinations;
  std::vector<CellPoint> sent;
  comm.fail_together("Mesh", [&] {
    const PointTree own(samples);
    for (int rank = 0; rank < comm.size(); ++rank)
      own.any_of([&](const AxisBox& box) { return rank != comm.rank() && box.meets(boxes[rank]); },
                 [&](const CellPoint& sample) {
                   destinations.push_back(rank);
                   sent.push_back(sample);
                   return false;
                 });
  });
  const std::vector<CellPoint> arrived = Routing(comm, destinations).send(sent);
  comm.fail_together("Mesh", [&] { samples.insert(samples.end(), arrived.begin(), arrived.end()); });
}

/// Of the samples of other cells that this cell holds, the one that is first on any number of ranks.
std::optional<CellPoint> first_sample_in(const Trees& trees, GlobalIndex tree, const PointTree& samples) {
  const AxisBox around = box_of_cells(trees, tree, tree + 1);
  const auto meets = [&](const AxisBox& box) { return box.meets(around); };
  const auto is_foreign = [&](const CellPoint& sample) { return sample.tree != tree; };
  if (!samples.any_of(meets, is_foreign)) return std::nullopt;

  const CellBounds bounds(trees, tree);
  std::optional<FacePatch> patch;
  std::optional<CellPoint> first;
  samples.any_of([&](const AxisBox& box) { return meets(box) && bounds.meets(box); },
                 [&](const CellPoint& sample) {
                   if (!is_foreign(sample)) return false;
                   if (first && std::tie(first->tag, first->x) < std::tie(sample.tag, sample.x)) return false;
                   if (!patch) patch.emplace(trees.dim, trees.geometry_degree, trees.nodes_of(tree), 0);
                   if (patch->closed_cell_contains(sample.x)) first = sample;
                   return false;
                 });
  return first;
}

}  // namespace

void check_overlaps(const Communicator& comm, const Trees& trees, const std::vector<GlobalIndex>& tags,
                    Findings& findings) {
  std::vector<CellPoint> points;
  comm.fail_together("Mesh", [&] { points = boundary_samples(trees, tags); });
  if (comm.size() > 1) add_samples_of_other_ranks(comm, trees, points);

  Finding overlaps;
  comm.fail_together("Mesh", [&] {
    const PointTree samples(std::move(points));
    // Consecutive cells mostly lie together, so one search rules out a whole run that is away from the boundary.
    constexpr GlobalIndex run = 32;
    for (GlobalIndex begin = trees.first; begin < trees.range().end; begin += run) {
      const GlobalIndex end = std::min(begin + run, trees.range().end);
      const AxisBox around = box_of_cells(trees, begin, end);
      if (!samples.any_of([&](const AxisBox& box) { return box.meets(around); }, [](const CellPoint&) { return true; }))
        continue;
      for (GlobalIndex tree = begin; tree < end; ++tree) {
        const std::optional<CellPoint> sample = first_sample_in(trees, tree, samples);
        if (!sample) continue;
        const GlobalIndex tag = tags[tree - trees.first];
        overlaps.add({tag, sample->tag}, [&] {
          return join("cell ", tag, " overlaps cell ", sample->tag, " at ", point_text(trees.dim, sample->x));
        });
      }
    }
  });
  findings.note(overlaps.summary(comm, "cells"), "The cells are not joined there, so that region counts twice.",
                "If the parts are one body, cut them along each other: in Gmsh, with BooleanFragments.");
}

}  // namespace hexfree::detail
