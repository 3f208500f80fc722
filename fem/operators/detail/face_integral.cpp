#include <hexfree/fem/operators/detail/face_integral.hpp>

#include <cmath>

#include <hexfree/fem/element/detail/hanging_rows.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/space/detail/cell_nodes.hpp>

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

}  // namespace

template <Real Number>
FaceIntegral<Number>::FaceIntegral(std::string_view function, const Engine<Number>& engine, const FacePhysics& physics)
    : engine_(engine),
      kernel_(std::get<FaceKernel<Number>>(physics.kernels)),
      nodes_per_face_(power(engine.cells().degree + 1, engine.cells().dim - 1)),
      points_per_face_(power(engine.options().quadrature.size, engine.cells().dim - 1)) {
  if (physics.components != engine.cells().components)
    throw Error(function, "the boundary functor's `components` is ", physics.components, ", but the MatrixFree has ",
                engine.cells().components, ".");
  const std::vector<BoundaryFace> faces = faces_with_ids(function, engine.cells(), physics.ids);
  engine.context().communicator().fail_together(function, [&] {
    set_up(faces);
    fill_geometry(faces);
  });
}

template <Real Number>
void FaceIntegral<Number>::set_up(const std::vector<BoundaryFace>& faces) {
  const Context& context = engine_.context();
  const LocalCells& cells = engine_.cells();
  const HangingRows hanging(cells.dim, cells.degree);
  std::vector<FaceLabel> labels;
  std::vector<int> face_nodes;
  for (std::size_t f = 0; f < faces.size(); ++f) {
    const BoundaryFace& face = faces[f];
    if (f == 0 || face.face != faces[f - 1].face) face_nodes = nodes_of_face(cells.dim, cells.degree, face.face);
    labels.push_back({face.cell, face.id, cells.material_ids[face.cell]});
    const HangingCode code = hanging_code_of(cells, face.cell);
    for (int c = 0; c < cells.components; ++c)
      for (const int node : face_nodes)
        hanging.append(code, engine_.layout().dofs_of(face.cell) + c * power(cells.degree + 1, cells.dim), node,
                       nodes_);
  }
  HostRows written = nodes_;
  written.keep_columns([&](LocalIndex dof) { return engine_.constraints().roles[dof] != DofRole::dirichlet; });
  gather_plain_ = {context, nodes_};
  gather_ = {context, written};
  scatter_ = {context, written.transposed()};
  labels_ = to_device(context, "hexfree::boundary_term::labels", labels);

  Matrix1D to_points = engine_.basis().to_points;
  if (cells.dim == 1) {  // A face is one node.
    to_points = {1, 1};
    to_points(0, 0) = 1;
  }
  to_points_ = std::make_shared<DeviceMatrix<Number>>(context, to_points);
  to_nodes_ = std::make_shared<DeviceMatrix<Number>>(context, to_points.transposed());
  there_.assign(std::max(1, cells.dim - 1), to_points_.get());
  back_.assign(there_.size(), to_nodes_.get());
  const std::size_t arrays = faces.size() * cells.components;
  at_nodes_ = {context, "hexfree::boundary_term::nodes", arrays * nodes_per_face_};
  at_points_ = {context, "hexfree::boundary_term::points", arrays * points_per_face_};
  contraction_ = {context, std::max(at_nodes_.size(), at_points_.size())};
}

template <Real Number>
void FaceIntegral<Number>::fill_geometry(const std::vector<BoundaryFace>& faces) {
  const Context& context = engine_.context();
  const std::int64_t points = std::int64_t{points_per_face_} * faces.size();
  geometry_ = {context, "hexfree::boundary_term::geometry", std::size_t(points) * (1 + 2 * engine_.cells().dim)};
  // The faces are sorted by their number in the cell.
  for (std::size_t first = 0; first < faces.size();) {
    const int face = faces[first].face;
    std::vector<LocalIndex> ids;
    for (std::size_t f = first; f < faces.size() && faces[f].face == face; ++f) ids.push_back(faces[f].cell);
    const Buffer<LocalIndex> cell_ids = to_device(context, "hexfree::boundary_term::cells", ids);
    const Sampler sampler(engine_.layout(), engine_.options().quadrature, face);
    for (std::size_t done = 0; done < ids.size(); done += sampler.capacity()) {
      const auto count = static_cast<LocalIndex>(std::min<std::size_t>(sampler.capacity(), ids.size() - done));
      with_dimension(engine_.cells().dim, [&](auto dim) {
        write_face_geometry<decltype(dim)::value>(context, sampler.sample(cell_ids.data() + done, count), face, points,
                                                  geometry_.data() + (first + done) * points_per_face_);
      });
    }
    first += ids.size();
  }
}

template <Real Number>
void FaceIntegral<Number>::multiply(const Number* in, Number* out) const {
  const auto faces = static_cast<std::int64_t>(labels_.size());
  const std::int64_t arrays = faces * engine_.cells().components;
  contraction_.run(engine_.context(), there_, arrays, in, at_points_.data());
  kernel_(engine_.context(),
          {faces * points_per_face_, points_per_face_, labels_.data(), geometry_.data(), at_points_.data()});
  contraction_.run(engine_.context(), back_, arrays, at_points_.data(), out);
}

template <Real Number>
void FaceIntegral<Number>::add(const Number* src, Number* dst, bool plain) const {
  if (labels_.empty()) return;
  (plain ? gather_plain_ : gather_).multiply(engine_.context(), src, at_nodes_.data());
  multiply(at_nodes_.data(), at_nodes_.data());
  scatter_.multiply(engine_.context(), at_nodes_.data(), dst, true);
}

template <Real Number>
ElementMatrices<Number> FaceIntegral<Number>::matrices() const {
  return {nodes_per_face_ * engine_.cells().components, 1, engine_.constraints().on_free_dofs(nodes_),
          [this](const Number* in, Number* out) { multiply(in, out); }};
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
