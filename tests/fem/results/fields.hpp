#pragma once

#include <fstream>
#include <iterator>
#include <string>

#include "fem/system/systems.hpp"

namespace hexfree::test {

/// Component c is (1 + c) (1 + x - 2 y + 3 z) + bend x y. Without the bend, every isoparametric space holds it.
template <int dim, int components = 1>
struct Ramp {
  double bend = 0;

  KOKKOS_FUNCTION static double slope(int c, int d) { return (1 + c) * (d == 1 ? -2 : 1 + d); }
  KOKKOS_FUNCTION Tensor<double, components> operator()(const Tensor<double, dim>& x) const {
    Tensor<double, components> value;
    for (int c = 0; c < components; ++c) {
      value[c] = 1 + c + bend * x[0] * x[dim - 1];
      for (int d = 0; d < dim; ++d) value[c] += slope(c, d) * x[d];
    }
    return value;
  }
  double at(const Coordinates<dim>& point, int c = 0) const {
    Tensor<double, dim> x;
    for (int d = 0; d < dim; ++d) x[d] = point[d];
    return (*this)(x)[c];
  }
};

struct ValueOf {
  template <class Point>
  KOKKOS_FUNCTION auto operator()(const Point& q) const {
    return q.get_value();
  }
};

struct GradientOf {
  template <class Point>
  KOKKOS_FUNCTION auto operator()(const Point& q) const {
    return q.get_gradient();
  }
};

template <class T>
struct DataAt {
  PointData<T> data;

  template <class Point>
  KOKKOS_FUNCTION T operator()(const Point& q) const {
    return data(q);
  }
};

struct MaterialOf {
  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return q.material_id();
  }
};

template <int dim, class Number, class Function>
Vector<Number> field_of(const MatrixFree<dim, Number>& cells, const Function& function) {
  Vector<Number> u = nans_like(cells.make_vector());
  interpolate(cells, function, u);
  return u;
}

/// The unit cube in turned cells, each of its own material, with hanging nodes where p4est is there.
template <int dim>
Mesh<dim> patchwork(const Context& context = world()) {
  const Mesh<dim> mesh(context, grid<dim>(dim == 3 ? 2 : 3, 7, context));
  return dim > 1 && has_p4est() ? randomly_adapted(mesh, 3, 11) : mesh.refined(1);
}

inline std::string text_of_file(const std::string& path) {
  MPI_Barrier(MPI_COMM_WORLD);
  std::ifstream file(path, std::ios::binary);
  std::string text{std::istreambuf_iterator<char>(file), {}};
  MPI_Barrier(MPI_COMM_WORLD);
  return text;
}

inline std::string file_with(const std::string& name, const std::string& text) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (world().rank() == 0) std::ofstream(scratch_file(name), std::ios::binary) << text;
  MPI_Barrier(MPI_COMM_WORLD);
  return scratch_file(name);
}

}  // namespace hexfree::test
