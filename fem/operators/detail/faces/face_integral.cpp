#include <hexfree/fem/operators/detail/faces/face_integral.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/operators/detail/linearity.hpp>
#include <hexfree/fem/space/detail/dofs_by_id.hpp>

namespace hexfree::detail {
namespace {

/// Row d of the adjugate is normal to the faces across d, and its length is their ratio of areas.
template <int dim, class Number>
void write_face_geometry(const Context& context, const Samples& samples, int face, bool with_gradients,
                         std::int64_t stride, Number* out) {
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
        for (int part = 0; with_gradients && part < dim; ++part) {
          const bool is_inward = part == dim - 1;
          const int row = is_inward ? face / 2 : part < face / 2 ? part : part + 1;
          const double factor = (is_inward && face % 2 == 1 ? -1 : 1) / site.metric.det;
          for (int d = 0; d < dim; ++d)
            out[(1 + (2 + part) * dim + d) * stride + item] =
                static_cast<Number>(factor * site.metric.adjugate[row][d]);
        }
      });
}

/// A row for each [face][component][layer][node of the face], with its value in the DoFs that the face's cell lists.
/// Layer 0 is the face, and the others follow into the cell.
SparseRows<double> face_node_rows(const DofMap& map, const FaceList& faces, int layers) {
  constexpr const char* label = "hexfree::boundary_term::gather";
  const Element element = map.element;
  const NodalValues values(map);
  const NodalValues::Terms terms = values.terms;
  const int per_layer = element.nodes_per_face();
  const int nodes = layers * per_layer;
  const LocalIndex* cells = faces.cells.data();
  Tensor<LocalIndex, 7> starts;
  for (int face = 0; face < 7; ++face) starts[face] = faces.starts[face];
  return build_rows<double>(
      map.context(), label, faces.cells.size() * element.components * nodes, values.has_weights,
      KOKKOS_LAMBDA(LocalIndex row, RowWriter<double> & add) {
        const LocalIndex f = row / nodes / element.components;
        int face = 0;
        while (f >= starts[face + 1]) ++face;
        const int inward = (face % 2 == 0 ? 1 : -1) * power(element.degree + 1, face / 2);
        terms.for_each(cells[f], row / nodes % element.components,
                       element.node_of_face(face, row % per_layer) + row % nodes / per_layer * inward,
                       [&](LocalIndex dof, double weight) { add(dof, weight); });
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
void run_linearity_trials(const Context& context, const FaceKernel& kernel, const FacePoints<Number>& points, int parts,
                          int* worst) {
  const int components = points.components;
  constexpr const char* label = "hexfree::boundary_term::linearity";
  const std::int64_t size = points.size * parts * components;
  for_each_index(
      context, label, points.size, KOKKOS_LAMBDA(std::int64_t item) {
        for (int trial = 0; trial < 3; ++trial)
          for (int k = 0; k < parts * components; ++k)
            points.entry(item, trial * parts + k / components, k % components) =
                static_cast<Number>(probe_factor(trial) * probe_entry(k));
      });
  FacePoints<Number> of_trial = points;
  for (int trial = 0; trial < 3; ++trial, of_trial.values += size) kernel.run(context, of_trial);
  for_each_index(
      context, label, points.size, KOKKOS_LAMBDA(std::int64_t item) {
        TrialResults<Number> of_values;
        TrialResults<Number> of_gradients;
        for (int k = 0; k < parts * components; ++k) {
          const Number* at_zero = &points.entry(item, k / components, k % components);
          (k < components ? of_values : of_gradients).add(*at_zero, at_zero[size], at_zero[2 * size]);
        }
        raise_verdict(of_values.verdict(), worst);
        raise_verdict(of_gradients.verdict(), worst);
      });
}

/// For each part of the field, the matrix of each direction: those along the face, and then that into the cell.
std::vector<std::vector<Matrix1D>> matrices_to_points(const Element& element, const BasisMatrices& basis,
                                                      bool with_gradients) {
  const auto along = static_cast<std::size_t>(element.dim - 1);
  if (!with_gradients) {
    Matrix1D one_node(1, 1);  // The face of a line.
    one_node(0, 0) = 1;
    return {along == 0 ? std::vector{one_node} : std::vector(along, basis.to_points)};
  }
  const std::vector<double> nodes = lagrange_nodes(element.degree);
  const std::vector<double> on_face{0};
  std::vector<std::vector<Matrix1D>> parts(1 + element.dim, std::vector(along, basis.to_points));
  for (std::size_t d = 0; d < along; ++d) parts[1 + d][d] = basis.slopes;
  for (std::size_t part = 0; part < parts.size(); ++part)
    parts[part].push_back(part <= along ? lagrange_values(nodes, on_face) : lagrange_derivatives(nodes, on_face));
  return parts;
}

}  // namespace

int FacePhysics::first_component_in(std::string_view function, const DofMap& dofs) const {
  if (first_component) return *first_component;
  const std::vector<Element> fields = dofs.fields.empty() ? std::vector{dofs.element} : dofs.fields;
  std::vector<int> counts(fields.size());
  std::transform(fields.begin(), fields.end(), counts.begin(), [](const Element& each) { return each.components; });
  if (!field_components.empty()) {
    if (field_components != counts || field)
      throw Error(function, field ? "a boundary functor that declares Fields takes all fields, and no field's number."
                                  : "the Fields of a boundary functor do not have the components of the spaces.");
    return 0;
  }
  if (!field && counts.size() > 1)
    throw Error(function, "a boundary functor of a System must declare Fields, or come with the number of its field, ",
                "as in {ids, functor, 0}.");
  const int own = field.value_or(0);
  if (own < 0 || own >= std::ssize(counts))
    throw Error(function, "a boundary term is on field ", own, ", but there are ", counts.size(), " fields.");
  if (components != counts[own])
    throw Error(function, "the boundary functor's `components` is ", components, ", but ",
                dofs.fields.empty() ? "the MatrixFree" : join("field ", own), " has ", counts[own], ".");
  return std::accumulate(counts.begin(), counts.begin() + own, 0);
}

template <Real Number>
FaceIntegral<Number>::FaceIntegral(std::string_view function, const Engine<Number>& engine, const FacePhysics& physics)
    : engine_(engine),
      with_gradients_(physics.with_gradients),
      is_known_linear_(physics.is_known_linear),
      layers_(with_gradients_ ? engine.element().degree + 1 : 1),
      functor_components_(physics.components),
      first_component_(physics.first_component_in(function, engine.dofs())),
      factor_(static_cast<Number>(physics.factor)),
      points_per_face_(power(engine.options().quadrature.size, engine.element().dim - 1)) {
  const Region region("hexfree::BoundaryTerm");
  if (with_gradients_) engine.require_invertible_maps(function);
  const std::vector<int> ids = checked_boundary_ids(function, engine.cells(), physics.ids);
  engine.context().communicator().fail_together(function, [&] {
    const FaceList faces = faces_with_ids(engine.cells(), ids);
    name_finest_cells(engine.context(), engine.finest_points.pointers(), engine.element().dim, faces);
    set_up(faces);
    fill_geometry(faces);
    KernelPoints points = engine.kernel_points(function, false);
    points.faces = &keys_;
    if (physics.kernel) kernel_ = physics.kernel->with_stores(points);
  });
}

template <Real Number>
void FaceIntegral<Number>::set_up(const FaceList& faces) {
  const Context& context = engine_.context();
  const Element& element = engine_.element();
  keys_ = faces.keys;
  labels_ = faces.labels;
  nodes_ = face_node_rows(engine_.dofs(), faces, layers_);
  gather_plain_ = converted<Number>(context, nodes_);
  gather_ = without_dirichlet_columns<Number>(context, nodes_, engine_.constraints().roles());
  scatter_ = transposed(context, gather_, engine_.partitioner()->local_size(), EmptyRows::drop);

  const auto on_device = [&](const Matrix1D& matrix) {
    return matrices_.emplace_back(std::make_shared<const DeviceMatrix<Number>>(context, matrix)).get();
  };
  for (const std::vector<Matrix1D>& matrices : matrices_to_points(element, engine_.basis(), with_gradients_)) {
    Part& part = parts_.emplace_back();
    for (const Matrix1D& matrix : matrices) {
      part.to_points.push_back(on_device(matrix));
      part.to_nodes.push_back(on_device(matrix.transposed()));
    }
  }
  const std::size_t arrays = faces.labels.size() * element.components;
  at_nodes_ = {context, "hexfree::boundary_term::nodes", arrays * layers_ * element.nodes_per_face()};
  at_points_ = {context, "hexfree::boundary_term::points", arrays * parts_.size() * points_per_face_};
  contraction_ = {context, std::max(at_nodes_.size(), arrays * layers_ * points_per_face_)};
}

template <Real Number>
void FaceIntegral<Number>::fill_geometry(const FaceList& faces) {
  const Context& context = engine_.context();
  const std::int64_t points = std::int64_t{points_per_face_} * faces.labels.size();
  geometry_ = {context, "hexfree::boundary_term::geometry", std::size_t(points) * geometry_entries()};
  for (int face = 0; face < 2 * engine_.element().dim; ++face) {
    const LocalIndex end = faces.starts[face + 1];
    if (faces.starts[face] == end) continue;
    const Sampler sampler(engine_.restriction(), engine_.options().quadrature, face);
    for (LocalIndex first = faces.starts[face]; first < end; first += sampler.capacity()) {
      const Samples samples = sampler.sample(faces.cells.data() + first, std::min(sampler.capacity(), end - first));
      with_dimension(engine_.element().dim, [&](auto dim) {
        write_face_geometry<decltype(dim)::value>(context, samples, face, with_gradients_, points,
                                                  geometry_.data() + std::int64_t{first} * points_per_face_);
      });
    }
  }
}

template <Real Number>
FacePoints<Number> FaceIntegral<Number>::points() const {
  return {static_cast<std::int64_t>(labels_.size()) * points_per_face_,
          points_per_face_,
          labels_.data(),
          geometry_.data(),
          at_points_.data(),
          engine_.element().components,
          first_component_,
          factor_};
}

template <Real Number>
void FaceIntegral<Number>::interpolate(const Number* at_nodes) const {
  const auto arrays = static_cast<std::int64_t>(labels_.size()) * engine_.element().components;
  for (std::size_t k = 0; k < parts_.size(); ++k)
    contraction_.run(engine_.context(), parts_[k].to_points, arrays, at_nodes,
                     at_points_.data() + k * arrays * points_per_face_);
}

template <Real Number>
void FaceIntegral<Number>::multiply(const Number* in, Number* out) const {
  const auto arrays = static_cast<std::int64_t>(labels_.size()) * engine_.element().components;
  interpolate(in);
  kernel_->run(engine_.context(), points());
  for (std::size_t k = 0; k < parts_.size(); ++k)
    contraction_.run(engine_.context(), parts_[k].to_nodes, arrays, at_points_.data() + k * arrays * points_per_face_,
                     out, k > 0);
}

template <Real Number>
FacePoints<Number> FaceIntegral<Number>::evaluate(const Number* src) const {
  if (src == nullptr) {
    fill(engine_.context(), at_points_, 0);
  } else if (!labels_.empty()) {
    detail::multiply(engine_.context(), gather_plain_, src, at_nodes_.data());
    interpolate(at_nodes_.data());
  }
  return points();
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
  return {layers_ * engine_.element().nodes_per_face() * engine_.element().components, 1,
          engine_.partitioner()->local_size(),
          engine_.constraints().template on_free_dofs<Number>(engine_.context(), nodes_),
          [this](const Number* in, Number* out) { multiply(in, out); }};
}

template <Real Number>
void FaceIntegral<Number>::try_linearity(int* worst) const {
  if (labels_.empty() || is_known_linear_) return;
  const Buffer<Number> trials(engine_.context(), "hexfree::boundary_term::trials", 3 * at_points_.size());
  FacePoints<Number> of_trials = points();
  of_trials.values = trials.data();
  run_linearity_trials(engine_.context(), *kernel_, of_trials, parts(), worst);
}

template <Real Number>
std::size_t FaceIntegral<Number>::bytes() const {
  return gather_plain_.bytes() + gather_.bytes() + scatter_.bytes() + contraction_.bytes() + keys_.bytes() +
         labels_.bytes() + geometry_.bytes() + at_nodes_.bytes() + at_points_.bytes();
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
