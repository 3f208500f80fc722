#include <hexfree/fem/kernel/cell_views.hpp>

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/first_equal.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {
namespace {

constexpr std::string_view constructor = "MatrixFree";

constexpr const char* views_label = "hexfree::CellViews::check";

template <class T>
T entry_of(const Context& context, const T* array, std::int64_t k) {
  return to_host(context, array + k, 1).front();
}

template <class T>
Buffer<T> copy_of(const Context& context, const char* label, const DeviceView<const T>& view) {
  const T* from = view.data();
  return tabulate<T>(
      context, label, view.size(), KOKKOS_LAMBDA(std::int64_t k) { return from[k]; });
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

/// The position of the first index outside the local DoFs, or the View's size.
std::size_t first_bad_index(const Context& context, const DeviceView<const LocalIndex>& view, LocalIndex local_size) {
  const LocalIndex* indices = view.data();
  return first_where(
      context, views_label, view.size(),
      KOKKOS_LAMBDA(std::int64_t k) { return indices[k] < 0 || indices[k] >= local_size; });
}

void check_entries(const Context& context, const Element& element, LocalIndex cells, const CellViews& views) {
  const int dim = element.dim;
  const LocalIndex size = views.partitioner->local_size();
  const std::size_t entries = element.entries_per_cell();
  if (const std::size_t k = first_bad_index(context, views.dof_indices, size); k < views.dof_indices.size())
    throw Error(constructor, "entry ", k % entries, " of cell ", k / entries, " in dof_indices is ",
                entry_of(context, views.dof_indices.data(), k), ", but rank ", context.rank(), " has ", size,
                " local DoFs.");

  const double* nodes = views.nodes.data();
  constexpr double largest = std::numeric_limits<double>::max();
  const auto is_not_finite = KOKKOS_LAMBDA(std::int64_t k) { return !(nodes[k] >= -largest && nodes[k] <= largest); };
  if (const std::size_t k = first_where(context, views_label, views.nodes.size(), is_not_finite);
      k < views.nodes.size())
    throw Error(constructor, "cell ", k / (views.nodes.size() / cells), " has the coordinate ",
                entry_of(context, nodes, k), " in nodes.");

  const HangingCode* codes = views.hanging_codes.data();
  const int valid_bits = dim == 3 ? 0777 : dim == 2 ? 033 : 0;
  const auto has_no_meaning = KOKKOS_LAMBDA(std::int64_t k) { return (codes[k] & ~valid_bits) != 0; };
  if (const std::size_t k = first_where(context, views_label, views.hanging_codes.size(), has_no_meaning);
      k < views.hanging_codes.size())
    throw Error(constructor, "cell ", k, " has the hanging code ", entry_of(context, codes, k),
                ", which has no meaning in ", dim, "D.");

  const BoundaryFace* faces = views.boundary_faces.data();
  const auto is_no_face = KOKKOS_LAMBDA(std::int64_t k) {
    return faces[k].cell < 0 || faces[k].cell >= cells || faces[k].face < 0 || faces[k].face >= 2 * dim;
  };
  if (const std::size_t k = first_where(context, views_label, views.boundary_faces.size(), is_no_face);
      k < views.boundary_faces.size()) {
    const BoundaryFace face = entry_of(context, faces, k);
    throw Error(constructor, "entry ", k, " of boundary_faces names face ", face.face, " of cell ", face.cell,
                ", but there are ", cells, " cells with ", 2 * dim, " faces each.");
  }

  if (const std::size_t k = first_bad_index(context, views.dirichlet_dofs, size); k < views.dirichlet_dofs.size())
    throw Error(constructor, "entry ", k, " of dirichlet_dofs is ", entry_of(context, views.dirichlet_dofs.data(), k),
                ", but rank ", context.rank(), " has ", size, " local DoFs.");
}

struct FaceIds {
  const BoundaryFace* faces;

  KOKKOS_FUNCTION IntegerKey<int> operator()(Item item) const { return {faces[item].id}; }
  KOKKOS_FUNCTION std::uint64_t neighbourhood(const IntegerKey<int>& key) const { return key.value; }
};

std::vector<int> distinct_ids(const Context& context, const Buffer<BoundaryFace>& faces) {
  constexpr const char* label = "hexfree::cells::boundary_ids";
  const Buffer<Item> firsts = first_equal(context, label, faces.size(), FaceIds{faces.data()});
  const Item* first = firsts.data();
  const Buffer<LocalIndex> list = select(
      context, label, faces.size(), KOKKOS_LAMBDA(std::int64_t k) { return first[k] == k; });
  std::vector<int> ids;
  for (const BoundaryFace& face : entries_at(context, faces.data(), to_host(context, list))) ids.push_back(face.id);
  return ids;
}

template <class T>
bool is_empty_or_equal(const Context& context, const DeviceView<const T>& own, const DeviceView<const T>& first) {
  const T* a = own.data();
  const T* b = first.data();
  const auto size = static_cast<std::int64_t>(own.size());
  const auto differs = KOKKOS_LAMBDA(std::int64_t k) { return a[k] != b[k]; };
  return size == 0 || (own.size() == first.size() && first_where(context, views_label, size, differs) == size);
}

/// A further field of a system, with the cells of the first. Throws Error if it names others.
CellViews on_cells_of(const Context& context, int dim, const CellViews& first, const CellViews& given,
                      std::size_t number) {
  const std::size_t cells = first.nodes.size() / (dim * power(first.geometry_degree + 1, dim));
  const bool is_sized =
      given.degree < 1 || given.degree > max_degree || given.components < 1 ||
      given.dof_indices.size() == cells * Element{dim, given.degree, given.components}.entries_per_cell();
  if (!is_sized || !is_empty_or_equal(context, given.nodes, first.nodes) ||
      !is_empty_or_equal(context, given.hanging_codes, first.hanging_codes))
    throw Error(
        "System", "field ", number, " lies on another mesh than field 0: on rank ", context.rank(),
        is_sized ? " its nodes or hanging codes differ." : " its dof_indices are those of another number of cells.");
  CellViews own = first;
  own.degree = given.degree;
  own.components = given.components;
  own.partitioner = given.partitioner;
  own.dof_indices = given.dof_indices;
  own.dirichlet_dofs = given.dirichlet_dofs;
  return own;
}

/// Cells meet if they share a DoF of any field.
Contacts joined_contacts(const Context& context, const Contacts& earlier, const Contacts& next) {
  const int before = earlier.per_cell();
  const int own = next.per_cell();
  const LocalIndex* first = earlier.numbers.data();
  const LocalIndex* second = next.numbers.data();
  const LocalIndex shift = earlier.count;
  require_local_count("the fields' indices", std::int64_t{shift} + next.count);
  const auto number = KOKKOS_LAMBDA(std::int64_t k) {
    const std::int64_t cell = k / (before + own);
    const std::int64_t entry = k % (before + own);
    return entry < before ? first[cell * before + entry] : shift + second[cell * own + entry - before];
  };
  return {
      tabulate<LocalIndex>(context, "hexfree::cells::contacts", earlier.numbers.size() + next.numbers.size(), number),
      shift + next.count, earlier.element, earlier.further + own};
}

/// With the boundary ids of this rank alone, and without contacts.
std::shared_ptr<CellSet> read_views(const Context& context, const Element& element, const CellViews& views) {
  const auto size = static_cast<LocalIndex>(views.dof_indices.size() / element.entries_per_cell());
  auto cells = std::make_shared<CellSet>(context, element.dim, size);
  cells->hanging_codes = copy_of(context, "hexfree::cells::hanging_codes", views.hanging_codes);
  cells->material_ids = views.material_ids.size() > 0
                            ? copy_of(context, "hexfree::cells::material_ids", views.material_ids)
                            : filled<int>(context, "hexfree::cells::material_ids", size, 0);
  cells->boundary_faces = copy_of(context, "hexfree::cells::boundary_faces", views.boundary_faces);
  cells->boundary_ids = distinct_ids(context, cells->boundary_faces);
  cells->set_maps(maps_of_nodes(context, element.dim, views.geometry_degree, size, views.nodes.data()));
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

ConstrainedDofs field_of_views(const Context& context, int dim, const CellViews& views,
                               const Constraints& constraints) {
  return fields_of_views(context, dim, {views}, {constraints}).front();
}

std::vector<ConstrainedDofs> fields_of_views(const Context& context, int dim, const std::vector<CellViews>& views,
                                             const std::vector<Constraints>& constraints) {
  const Region region("hexfree::CellViews");
  std::shared_ptr<CellSet> cells;
  std::vector<std::shared_ptr<const DofMap>> maps;
  context.communicator().fail_together(constructor, [&] {
    for (const CellViews& given : views) {
      const CellViews own = cells ? on_cells_of(context, dim, views.front(), given, maps.size()) : given;
      const Element element{dim, own.degree, own.components};
      check_partitioner(constructor, context.communicator(), own.partitioner.get());
      check_sizes(dim, own);
      check_entries(context, element, static_cast<LocalIndex>(own.dof_indices.size() / element.entries_per_cell()),
                    own);
      if (!cells) cells = read_views(context, element, own);
      const Contacts of_field{copy_of(context, "hexfree::DofMap::indices", own.dof_indices),
                              own.partitioner->local_size(), element};
      cells->contacts = maps.empty() ? of_field : joined_contacts(context, cells->contacts, of_field);
      maps.push_back(std::make_shared<DofMap>(cells, element, own.partitioner, of_field.numbers));
    }
    cells->repeats_contacts = find_repeated_contacts(context, cells->contacts);
  });
  cells->boundary_ids = sorted_distinct(gather_lists(context.communicator(), cells->boundary_ids));
  std::vector<ConstrainedDofs> fields;
  for (std::size_t f = 0; f < maps.size(); ++f)
    fields.push_back({maps[f], std::make_shared<LocalConstraints>(*maps[f], constraints[f], views[f].dirichlet_dofs)});
  return fields;
}

void require_positive_cells(const Restriction& restriction, const Quadrature& rule) {
  const Context& context = restriction.context();
  context.communicator().fail_together(constructor, [&] {
    const Sampler sampler(restriction, gauss(rule.size));
    for (const CellBatch& batch : sampler.batches())
      with_dimension(restriction.element().dim, [&](auto dim) {
        const LocalIndex cell = first_inverted_cell<decltype(dim)::value>(context, sampler.sample(batch));
        if (cell < restriction.dofs->cells->size)
          throw Error(constructor, "cell ", cell, " on rank ", context.rank(), " is mirrored or tangled: ",
                      "its Jacobian is not positive. List its nodes with x fastest, in a right-handed frame.");
      });
  });
}

}  // namespace hexfree::detail
