// Included once for each dimension, after p4est's headers. In 3D, p4est_to_p8est.h renames what it uses.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/adaptation.hpp>

namespace hexfree::detail {
namespace {

static_assert(max_level(P4EST_DIM) <= P4EST_QMAXLEVEL);

template <class T>
using Owner = std::unique_ptr<T, void (*)(T*)>;

/// p4est and libsc count their memory and choose what to log by two global package ids. An id is -1 before the
/// application starts the library, and may point into a freed table after sc_finalize. In both cases this lends the
/// library a silent package, and then puts the id back. p4est_init would make the application's own call abort.
class LentPackage {
 public:
  LentPackage(int& id, const char* name) : id_(id), before_(id), lent_(id < 0 || sc_package_is_registered(id) == 0) {
    if (lent_) id_ = sc_package_register(nullptr, SC_LP_SILENT, name, "hexfree's Forest");
  }
  LentPackage(const LentPackage&) = delete;
  LentPackage& operator=(const LentPackage&) = delete;
  ~LentPackage() {
    if (lent_) sc_package_unregister(std::exchange(id_, before_));
  }

 private:
  int& id_;
  int before_;
  bool lent_;
};

/// A quadrant's data. An int, since p4est aligns it to no more than its size.
int& mark_of(p4est_quadrant_t* quadrant) { return *static_cast<int*>(quadrant->p.user_data); }

void mark_as_kept(p4est_t*, p4est_topidx_t, p4est_quadrant_t* quadrant) {
  mark_of(quadrant) = static_cast<int>(Mark::keep);
}

int wants_refining(p4est_t*, p4est_topidx_t, p4est_quadrant_t* quadrant) {
  return int{mark_of(quadrant) == static_cast<int>(Mark::refine)};
}

int wants_coarsening(p4est_t*, p4est_topidx_t, p4est_quadrant_t** family) {
  return int{std::all_of(family, family + P4EST_CHILDREN,
                         [](p4est_quadrant_t* child) { return mark_of(child) == static_cast<int>(Mark::coarsen); })};
}

Owner<p4est_connectivity_t> make_connectivity(const TreeNeighbours& neighbours) {
  const auto trees = static_cast<p4est_topidx_t>(neighbours.trees.size() / P4EST_FACES);
#ifdef P4_TO_P8
  p4est_connectivity_t* connectivity = p4est_connectivity_new(0, trees, 0, 0, 0, 0);
#else
  p4est_connectivity_t* connectivity = p4est_connectivity_new(0, trees, 0, 0);
#endif
  std::copy(neighbours.trees.begin(), neighbours.trees.end(), connectivity->tree_to_tree);
  std::copy(neighbours.faces.begin(), neighbours.faces.end(), connectivity->tree_to_face);
  return {connectivity, p4est_connectivity_destroy};
}

Owner<p4est_t> make_forest(const MeshData& mesh, p4est_connectivity_t* connectivity, std::span<const Mark> marks) {
  std::vector<p4est_gloidx_t> rank_starts = mesh.comm.all_gather<p4est_gloidx_t>(mesh.first_cell);
  rank_starts.push_back(mesh.global_cells);

  std::vector<p4est_gloidx_t> tree_starts;
  std::vector<p4est_qcoord_t> quadrants;  // [cell][coordinates, level]
  std::vector<int> data;
  mesh.comm.fail_together("Forest::adapt", [&] {
    tree_starts.resize(mesh.global_trees + 1);
    quadrants.reserve(mesh.cells.size() * (P4EST_DIM + 1));
    data.resize(marks.size());
  });
  for (const Cell& cell : mesh.cells) {
    ++tree_starts[cell.tree + 1];
    for (int d = 0; d < P4EST_DIM; ++d) quadrants.push_back(cell.index[d] * P4EST_QUADRANT_LEN(cell.level));
    quadrants.push_back(cell.level);
  }
  MPI_Allreduce(MPI_IN_PLACE, tree_starts.data(), static_cast<int>(tree_starts.size()), MPI_INT64_T, MPI_SUM,
                mesh.comm.get());
  std::partial_sum(tree_starts.begin(), tree_starts.end(), tree_starts.begin());
  std::transform(marks.begin(), marks.end(), data.begin(), [](Mark mark) { return static_cast<int>(mark); });

  sc_array_t quadrant_array;
  sc_array_t data_array;
  sc_array_init_data(&quadrant_array, quadrants.data(), sizeof(p4est_qcoord_t), quadrants.size());
  sc_array_init_data(&data_array, data.data(), sizeof(int), data.size());
  return {p4est_inflate(mesh.comm.get(), connectivity, rank_starts.data(), tree_starts.data(), &quadrant_array,
                        &data_array, nullptr),
          p4est_destroy};
}

std::vector<Cell> cells_of(p4est_t& forest) {
  std::vector<Cell> cells;
  cells.reserve(forest.local_num_quadrants);
  for (p4est_topidx_t tree = forest.first_local_tree; tree <= forest.last_local_tree; ++tree) {
    sc_array_t& quadrants = p4est_tree_array_index(forest.trees, tree)->quadrants;
    for (std::size_t i = 0; i < quadrants.elem_count; ++i) {
      const p4est_quadrant_t& quadrant = *p4est_quadrant_array_index(&quadrants, i);
      const p4est_qcoord_t length = P4EST_QUADRANT_LEN(quadrant.level);
      cells.push_back({tree, {quadrant.x / length, quadrant.y / length, 0}, static_cast<std::uint8_t>(quadrant.level)});
#ifdef P4_TO_P8
      cells.back().index[2] = quadrant.z / length;
#endif
    }
  }
  return cells;
}

}  // namespace

template <>
std::vector<Cell> adapt_with_p4est<P4EST_DIM>(const MeshData& mesh, const TreeNeighbours& neighbours,
                                              std::span<const Mark> marks) {
  const LentPackage for_sc(sc_package_id, "hexfree-sc");
  const LentPackage for_p4est(p4est_package_id, "hexfree-p4est");
  const Owner<p4est_connectivity_t> connectivity = make_connectivity(neighbours);
  const Owner<p4est_t> forest = make_forest(mesh, connectivity.get(), marks);

  constexpr int keep_families_together = 1;
  constexpr int one_level = 0;
  p4est_partition(forest.get(), keep_families_together, nullptr);
  p4est_coarsen(forest.get(), one_level, wants_coarsening, mark_as_kept);
  p4est_refine(forest.get(), one_level, wants_refining, mark_as_kept);
  p4est_balance(forest.get(), P4EST_CONNECT_FULL, mark_as_kept);
  std::vector<Cell> cells;
  mesh.comm.fail_together("Forest::adapt", [&] { cells = cells_of(*forest); });
  return cells;
}

}  // namespace hexfree::detail
