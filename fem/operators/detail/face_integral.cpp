#include <hexfree/fem/operators/detail/face_integral.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/operators/detail/linearity.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>

namespace hexfree::detail {
namespace {

/// Row d of the adjugate is normal to the faces across d, and its length is their ratio of areas.
template <int dim, class Number>
void write_face_geometry(const Context& context, const Samples& samples, int face, std::int64_t stride, Number* out) {
  Kokkos::parallel_for(
      "hexfree::boundary_term::geometry", index_range(context.execution_space(), samples.size()),
      KOKKOS_LAMBDA(int item) {
        const PointSite<double, dim> site = samples.site<dim>(item);
        const Tensor<double, dim> normal = site.metric.adjugate[face / 2];
        const double area = sqrt(dot(normal, normal));
        out[item] = static_cast<Number>(area * site.weight);
        for (int d = 0; d < dim; ++d) {
          out[(1 + d) * stride + item] = static_cast<Number>(site.metric.coordinates[d]);
          out[(1 + dim + d) * stride + item] =
              static_cast<Number>(area > 0 ? (face % 2 * 2 - 1) * normal[d] / area : 0);
        }
      });
}

/// `ids` rise. A face that has several of them gets the least.
FaceList faces_with_ids(const CellSet& cells, const std::vector<int>& ids) {
  constexpr const char* label = "hexfree::boundary_term::faces";
  const Context& context = cells.context;
  const Buffer<int> id_buffer = readable_on_device(context, label, ids);
  const int* wanted = id_buffer.data();
  const auto none = static_cast<int>(ids.size());
  const std::int64_t size = cells.size;
  const Buffer<int> table = filled<int>(context, label, 2 * cells.dim * size, none);
  int* least = table.data();  // [number in the cell][cell]: a position in `ids`.
  const BoundaryFace* all = cells.boundary_faces.data();
  for_each_index(
      context, label, cells.boundary_faces.size(), KOKKOS_LAMBDA(std::int64_t k) {
        const int position = first_not_below(wanted, none, all[k].id);
        if (position < none && wanted[position] == all[k].id)
          atomic_lower(least + all[k].face * size + all[k].cell, position);
      });
  const Buffer<std::int64_t> list = select<std::int64_t>(
      context, label, table.size(), KOKKOS_LAMBDA(std::int64_t k) { return least[k] < none; });

  const std::int64_t* listed = list.data();
  const auto count = static_cast<LocalIndex>(list.size());
  const int* materials = cells.material_ids.data();
  FaceList faces;
  faces.cells = tabulate<LocalIndex>(
      context, label, count, KOKKOS_LAMBDA(LocalIndex f) { return static_cast<LocalIndex>(listed[f] % size); });
  const LocalIndex* cell = faces.cells.data();
  faces.labels = tabulate<FaceLabel>(
      context, label, count, KOKKOS_LAMBDA(LocalIndex f) {
        return FaceLabel{cell[f], wanted[least[listed[f]]], materials[cell[f]]};
      });
  const auto start = KOKKOS_LAMBDA(int face) { return first_not_below(listed, count, face * size); };
  const std::vector<LocalIndex> starts =
      to_host(context, tabulate<LocalIndex>(context, label, std::size(faces.starts), start));
  std::copy(starts.begin(), starts.end(), faces.starts);
  return faces;
}

/// A row for each [face][component][node], with its value in the DoFs that the face's cell lists.
SparseRows<double> face_node_rows(const DofMap& map, const FaceList& faces) {
  constexpr const char* label = "hexfree::boundary_term::gather";
  const Element element = map.element;
  const CellDofs dofs = map.of_cells;
  const HangingCode* codes = map.cells->hanging_codes.data();
  const Buffer<double> halves = to_device(map.context(), label, half_cell_values(element.degree, element.degree));
  const double* to_lower_half = halves.data();
  const int nodes = element.nodes_per_face();
  const LocalIndex* cells = faces.cells.data();
  Tensor<LocalIndex, 7> starts;
  for (int face = 0; face < 7; ++face) starts[face] = faces.starts[face];
  return build_rows<double>(
      map.context(), label, faces.cells.size() * element.components * nodes, codes != nullptr,
      KOKKOS_LAMBDA(LocalIndex row, RowWriter<double> & add) {
        const LocalIndex f = row / nodes / element.components;
        const int first_entry = row / nodes % element.components * dofs.nodes;
        int face = 0;
        while (f >= starts[face + 1]) ++face;
        for_each_term_of_node(element, to_lower_half, code_or_zero(codes, cells[f]),
                              element.node_of_face(face, row % nodes),
                              [&](int listed, double weight) { add(dofs(cells[f], first_entry + listed), weight); });
      });
}

template <class Number>
SparseRows<Number> without_dirichlet_columns(const Context& context, const SparseRows<double>& rows,
                                             const DofRoles& roles) {
  const RowPointers<double> given = rows.pointers();
  return build_rows<Number>(
      context, "hexfree::boundary_term::gather", rows.size(), !rows.weights.empty(),
      KOKKOS_LAMBDA(LocalIndex row, RowWriter<Number> & add) {
        for (LocalIndex k = given.starts[row]; k < given.starts[row + 1]; ++k)
          if (!roles.is_dirichlet(given.columns[k])) add(given.columns[k], given.weight(k));
      });
}

/// `points.values` has room for the three trials, one after another.
template <class Number>
void run_linearity_trials(const Context& context, const FaceKernel<Number>& kernel, FacePoints<Number> points,
                          int components, int* worst) {
  constexpr const char* label = "hexfree::boundary_term::linearity";
  Number* values = points.values;
  const std::int64_t size = points.size * components;
  const int per_face = points.per_face;
  for_each_index(
      context, label, 3 * size, KOKKOS_LAMBDA(std::int64_t k) {
        const auto component = static_cast<int>(k / per_face % components);
        values[k] = static_cast<Number>(probe_factor(static_cast<int>(k / size)) * probe_entry(component));
      });
  for (int trial = 0; trial < 3; ++trial, points.values += size) kernel(context, points);
  for_each_index(
      context, label, points.size, KOKKOS_LAMBDA(std::int64_t item) {
        TrialResults<Number> results;
        const Number* at_zero = values + item / per_face * components * per_face + item % per_face;
        for (int c = 0; c < components; ++c, at_zero += per_face)
          results.add(*at_zero, at_zero[size], at_zero[2 * size]);
        raise_verdict(results.verdict(), worst);
      });
}

/// On a coarser mesh of a multigrid, a face names a finest cell that lies in it, so that data by cell can be read.
void name_finest_cells(const Context& context, const FinestPoints& finest, int dim, const FaceList& faces) {
  if (finest.cells == nullptr) return;
  for (int face = 0; face < 2 * dim; ++face) {
    FaceLabel* labels = faces.labels.data() + faces.starts[face];
    const int corner = face % 2 << face / 2;
    for_each_index(
        context, "hexfree::boundary_term::finest_cells", faces.starts[face + 1] - faces.starts[face],
        KOKKOS_LAMBDA(LocalIndex k) { labels[k].cell = finest.cells[(std::int64_t{labels[k].cell} << dim) + corner]; });
  }
}

}  // namespace

template <Real Number>
FaceIntegral<Number>::FaceIntegral(std::string_view function, const Engine<Number>& engine, const FacePhysics& physics)
    : engine_(engine),
      kernel_(std::get<FaceKernel<Number>>(physics.kernels)),
      nodes_per_face_(power(engine.element().degree + 1, engine.element().dim - 1)),
      points_per_face_(power(engine.options().quadrature.size, engine.element().dim - 1)) {
  if (physics.components != engine.element().components)
    throw Error(function, "the boundary functor's `components` is ", physics.components, ", but the MatrixFree has ",
                engine.element().components, ".");
  const Region region("hexfree::BoundaryTerm");
  const std::vector<int> ids = checked_boundary_ids(function, engine.cells(), physics.ids);
  engine.context().communicator().fail_together(function, [&] {
    const FaceList faces = faces_with_ids(engine.cells(), ids);
    name_finest_cells(engine.context(), engine.finest_points.pointers(), engine.element().dim, faces);
    set_up(faces);
    fill_geometry(faces);
  });
}

template <Real Number>
void FaceIntegral<Number>::set_up(const FaceList& faces) {
  const Context& context = engine_.context();
  const Element& element = engine_.element();
  labels_ = faces.labels;
  nodes_ = face_node_rows(engine_.dofs(), faces);
  gather_plain_ = converted<Number>(context, nodes_);
  gather_ = without_dirichlet_columns<Number>(context, nodes_, engine_.constraints().roles());
  scatter_ = transposed(context, gather_, engine_.partitioner()->local_size(), EmptyRows::drop);

  Matrix1D to_points = engine_.basis().to_points;
  if (element.dim == 1) {  // A face is one node.
    to_points = {1, 1};
    to_points(0, 0) = 1;
  }
  to_points_ = std::make_shared<DeviceMatrix<Number>>(context, to_points);
  to_nodes_ = std::make_shared<DeviceMatrix<Number>>(context, to_points.transposed());
  there_.assign(std::max(1, element.dim - 1), to_points_.get());
  back_.assign(there_.size(), to_nodes_.get());
  const std::size_t arrays = faces.labels.size() * element.components;
  at_nodes_ = {context, "hexfree::boundary_term::nodes", arrays * nodes_per_face_};
  at_points_ = {context, "hexfree::boundary_term::points", arrays * points_per_face_};
  contraction_ = {context, std::max(at_nodes_.size(), at_points_.size())};
}

template <Real Number>
void FaceIntegral<Number>::fill_geometry(const FaceList& faces) {
  const Context& context = engine_.context();
  const std::int64_t points = std::int64_t{points_per_face_} * faces.labels.size();
  geometry_ = {context, "hexfree::boundary_term::geometry", std::size_t(points) * (1 + 2 * engine_.element().dim)};
  for (int face = 0; face < 2 * engine_.element().dim; ++face) {
    const LocalIndex end = faces.starts[face + 1];
    if (faces.starts[face] == end) continue;
    const Sampler sampler(engine_.restriction(), engine_.options().quadrature, face);
    for (LocalIndex first = faces.starts[face]; first < end; first += sampler.capacity()) {
      const Samples samples = sampler.sample(faces.cells.data() + first, std::min(sampler.capacity(), end - first));
      with_dimension(engine_.element().dim, [&](auto dim) {
        write_face_geometry<decltype(dim)::value>(context, samples, face, points,
                                                  geometry_.data() + std::int64_t{first} * points_per_face_);
      });
    }
  }
}

template <Real Number>
void FaceIntegral<Number>::multiply(const Number* in, Number* out) const {
  const auto faces = static_cast<std::int64_t>(labels_.size());
  const std::int64_t arrays = faces * engine_.element().components;
  contraction_.run(engine_.context(), there_, arrays, in, at_points_.data());
  kernel_(engine_.context(),
          {faces * points_per_face_, points_per_face_, labels_.data(), geometry_.data(), at_points_.data()});
  contraction_.run(engine_.context(), back_, arrays, at_points_.data(), out);
}

template <Real Number>
void FaceIntegral<Number>::add(const Number* src, Number* dst, bool plain) const {
  if (labels_.empty()) return;
  detail::multiply(engine_.context(), plain ? gather_plain_ : gather_, src, at_nodes_.data());
  multiply(at_nodes_.data(), at_nodes_.data());
  detail::multiply(engine_.context(), scatter_, at_nodes_.data(), dst, true);
}

template <Real Number>
ElementMatrices<Number> FaceIntegral<Number>::matrices() const {
  return {nodes_per_face_ * engine_.element().components, 1, engine_.partitioner()->local_size(),
          engine_.constraints().template on_free_dofs<Number>(engine_.context(), nodes_),
          [this](const Number* in, Number* out) { multiply(in, out); }};
}

template <Real Number>
void FaceIntegral<Number>::try_linearity(int* worst) const {
  if (labels_.empty()) return;
  const Buffer<Number> trials(engine_.context(), "hexfree::boundary_term::trials", 3 * at_points_.size());
  const FacePoints<Number> points{static_cast<std::int64_t>(labels_.size()) * points_per_face_, points_per_face_,
                                  labels_.data(), geometry_.data(), trials.data()};
  run_linearity_trials(engine_.context(), kernel_, points, engine_.element().components, worst);
}

template <Real Number>
std::size_t FaceIntegral<Number>::bytes() const {
  return gather_plain_.bytes() + gather_.bytes() + scatter_.bytes() + contraction_.bytes() + labels_.bytes() +
         geometry_.bytes() + at_nodes_.bytes() + at_points_.bytes();
}

template <Real Number>
void add_boundary_source(const Engine<Number>& engine, const FacePhysics& physics, Vector<Number>& b) {
  const FaceIntegral<Number> integral("add_boundary_source", engine, physics);
  engine.add_sums("add_boundary_source", b, [&](Number* zeros) { integral.add(zeros, zeros, false); });
}

template class FaceIntegral<float>;
template class FaceIntegral<double>;
template void add_boundary_source(const Engine<float>&, const FacePhysics&, Vector<float>&);
template void add_boundary_source(const Engine<double>&, const FacePhysics&, Vector<double>&);

}  // namespace hexfree::detail
