#include <hexfree/fem/kernel/cell_views.hpp>

#include <cmath>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {
namespace {

constexpr std::string_view constructor = "MatrixFree";

template <class T>
std::vector<T> host_copy(const Context& context, const DeviceView<const T>& view) {
  return to_host(context, view.data(), view.size());
}

void check_sizes(int dim, const CellViews& views) {
  if (views.degree < 1 || views.degree > max_degree || views.geometry_degree < 1 || views.geometry_degree > max_degree)
    throw Error(constructor, "degree is ", views.degree, " and geometry_degree is ", views.geometry_degree,
                ". Each must be from 1 to ", max_degree, ".");
  if (views.components < 1) throw Error(constructor, "components is ", views.components, ", but must be at least 1.");
  const std::size_t entries = std::size_t(views.components) * power(views.degree + 1, dim);
  const std::size_t cells = views.dof_indices.size() / entries;
  if (views.dof_indices.size() % entries != 0)
    throw Error(constructor, "dof_indices has ", views.dof_indices.size(), " entries, which is no multiple of the ",
                entries, " of a cell.");
  if (cells > max_local_size) throw Error(constructor, cells, " cells pass the limit of one rank. Use more ranks.");
  const auto check = [&](const char* name, std::size_t size, std::size_t per_cell, bool optional) {
    if (size != cells * per_cell && !(optional && size == 0))
      throw Error(constructor, name, " has ", size, " entries, but the ", cells, " cells of dof_indices need ",
                  cells * per_cell, ".");
  };
  check("nodes", views.nodes.size(), dim * power(views.geometry_degree + 1, dim), false);
  check("material_ids", views.material_ids.size(), 1, true);
  check("hanging_codes", views.hanging_codes.size(), 1, true);
}

void check_entries(const LocalCells& cells, const std::vector<double>& nodes) {
  const std::size_t entries = std::size_t(cells.components) * power(cells.degree + 1, cells.dim);
  const LocalIndex size = cells.partitioner->local_size();
  for (std::size_t k = 0; k < cells.dof_indices.size(); ++k)
    if (cells.dof_indices[k] < 0 || cells.dof_indices[k] >= size)
      throw Error(constructor, "entry ", k % entries, " of cell ", k / entries, " in dof_indices is ",
                  cells.dof_indices[k], ", but rank ", cells.partitioner->communicator().rank(), " has ", size,
                  " local DoFs.");
  for (std::size_t k = 0; k < nodes.size(); ++k)
    if (!std::isfinite(nodes[k]))
      throw Error(constructor, "cell ", k / (nodes.size() / cells.size), " has the coordinate ", nodes[k],
                  " in nodes.");
  const int valid_bits = cells.dim == 3 ? 0777 : cells.dim == 2 ? 033 : 0;
  for (std::size_t cell = 0; cell < cells.hanging_codes.size(); ++cell)
    if ((cells.hanging_codes[cell] & ~valid_bits) != 0)
      throw Error(constructor, "cell ", cell, " has the hanging code ", cells.hanging_codes[cell],
                  ", which has no meaning in ", cells.dim, "D.");
  for (std::size_t k = 0; k < cells.boundary_faces.size(); ++k) {
    const BoundaryFace& face = cells.boundary_faces[k];
    if (face.cell < 0 || face.cell >= cells.size || face.face < 0 || face.face >= 2 * cells.dim)
      throw Error(constructor, "entry ", k, " of boundary_faces names face ", face.face, " of cell ", face.cell,
                  ", but there are ", cells.size, " cells with ", 2 * cells.dim, " faces each.");
  }
}

LocalCells read_views(const Context& context, int dim, const CellViews& views) {
  check_sizes(dim, views);
  LocalCells cells;
  cells.dim = dim;
  cells.degree = views.degree;
  cells.components = views.components;
  cells.geometry_degree = views.geometry_degree;
  cells.size = static_cast<LocalIndex>(views.dof_indices.size() / views.components / power(views.degree + 1, dim));
  cells.partitioner = views.partitioner;
  cells.dof_indices = host_copy(context, views.dof_indices);
  cells.hanging_codes = host_copy(context, views.hanging_codes);
  cells.material_ids = host_copy(context, views.material_ids);
  cells.material_ids.resize(cells.size);
  cells.boundary_faces = host_copy(context, views.boundary_faces);
  std::vector<double> nodes = host_copy(context, views.nodes);
  check_entries(cells, nodes);
  const std::size_t numbers = dim * power(views.geometry_degree + 1, dim);
  cells.geometry = [all = std::move(nodes), numbers, dim](LocalIndex cell, double* origin, double* offsets) {
    const double* own = &all[cell * numbers];
    std::copy_n(own, dim, origin);
    for (std::size_t k = 0; k < numbers; ++k) offsets[k] = own[k] - own[k % dim];
  };
  return cells;
}

template <int dim>
LocalIndex first_inverted_cell(const Context& context, const Samples& samples) {
  LocalIndex first = 0;
  Kokkos::parallel_reduce(
      "hexfree::cells::check_jacobians", index_range(context.execution_space(), samples.size()),
      KOKKOS_LAMBDA(int item, LocalIndex& least) {
        const PointSite<double, dim> site = samples.site<dim>(item);
        if (!(site.metric.det > 0) && *site.cell_id < least) least = *site.cell_id;
      },
      Kokkos::Min<LocalIndex>(first));
  return first;
}

}  // namespace

CellSource source_of_cells(const Context& context, std::shared_ptr<const LocalCells> cells,
                           const Constraints& constraints, std::shared_ptr<const DeviceMaps> maps) {
  const auto local = std::make_shared<LocalConstraints>(*cells, constraints);
  context.communicator().fail_together(constructor, [&] {
    if (!maps) maps = std::make_shared<DeviceMaps>(context, *cells);
  });
  return {context, std::move(cells), maps, local, true};
}

CellSource source_of_views(const Context& context, int dim, const CellViews& views, Constraints constraints) {
  std::shared_ptr<const LocalCells> cells;
  context.communicator().fail_together(constructor, [&] {
    check_partitioner(constructor, context.communicator(), views.partitioner.get());
    cells = std::make_shared<LocalCells>(read_views(context, dim, views));
    const std::vector<LocalIndex> fixed = host_copy(context, views.dirichlet_dofs);
    for (std::size_t k = 0; k < fixed.size(); ++k) {
      if (fixed[k] < 0 || fixed[k] >= views.partitioner->local_size())
        throw Error(constructor, "entry ", k, " of dirichlet_dofs is ", fixed[k], ", but rank ", context.rank(),
                    " has ", views.partitioner->local_size(), " local DoFs.");
      constraints.dirichlet_dofs.push_back(views.partitioner->local_to_global(fixed[k]));
    }
  });
  CellSource source = source_of_cells(context, cells, constraints);
  source.corners_decide = false;
  return source;
}

void require_positive_cells(const CellLayout& layout, const Quadrature& rule) {
  layout.context.communicator().fail_together(constructor, [&] {
    const Sampler sampler(layout, gauss(rule.size));
    for (const CellBatch& batch : sampler.batches())
      with_dimension(layout.cells->dim, [&](auto dim) {
        const LocalIndex cell = first_inverted_cell<decltype(dim)::value>(layout.context, sampler.sample(batch));
        if (cell < layout.cells->size)
          throw Error(constructor, "cell ", cell, " on rank ", layout.context.rank(), " is mirrored or tangled: ",
                      "its Jacobian is not positive. List its nodes with x fastest, in a right-handed frame.");
      });
  });
}

}  // namespace hexfree::detail
