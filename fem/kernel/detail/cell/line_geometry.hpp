#pragma once

// The map of a cell along one line of quadrature points. Lines run in the last direction. Polynomials are in the
// reference coordinates less 1/2. A cell's entries are:
//   affine                  det, adjugate [dim][dim], then centre [dim] and tangents [dim][dim]
//   multilinear, quadratic  the coefficients [z power][y power][x power][dim]
//   stored                  det [point], adjugate [dim][dim][point], coordinates [dim][point], as far as needed
#include <type_traits>

#include <hexfree/core/detail/lanes.hpp>
#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/kernel/detail/cell/launch.hpp>

namespace hexfree::detail {

/// The entries of a cell that is not stored, padded for 16-byte loads.
constexpr int compact_geometry_entries(GeometryKind kind, int dim) {
  const int used = kind == GeometryKind::affine ? 1 + dim + 2 * dim * dim
                                                : dim * power(kind == GeometryKind::multilinear ? 2 : 3, dim);
  return (used + 3) / 4 * 4;
}

/// The map at one point. Row r of the adjugate is det times the gradient of reference coordinate r.
template <class Value, int dim>
struct Metric {
  Value det;
  Matrix<Value, dim> adjugate;
  Tensor<Value, dim> coordinates;
};

/// tangents[r] is the derivative of the map in reference direction r.
template <class Value, int dim>
KOKKOS_FORCEINLINE_FUNCTION Metric<Value, dim> metric_of(const Matrix<Value, dim>& tangents,
                                                         const Tensor<Value, dim>& position) {
  Matrix<Value, dim> adjugate;
  if constexpr (dim == 1)
    adjugate[0][0] = from_lanes<Value>([](int) { return 1.0F; });
  else if constexpr (dim == 2)
    adjugate = {{{{tangents[1][1], -tangents[1][0]}}, {{-tangents[0][1], tangents[0][0]}}}};
  else
    adjugate = {{cross(tangents[1], tangents[2]), cross(tangents[2], tangents[0]), cross(tangents[0], tangents[1])}};
  return {dot(tangents[0], adjugate[0]), adjugate, position};
}

/// One cell's entries in an interleaved array.
template <class Value>
struct CellEntries {
  const Value* first;
  int stride;
  bool wide;  // The entries are consecutive and aligned, and each is asked for by a constant.

  KOKKOS_FORCEINLINE_FUNCTION Value operator[](int entry) const {
    return wide ? load_wide(first, entry) : first[entry * stride];
  }

  template <int n>
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, n> vector(int entry, int step = 1) const {
    Tensor<Value, n> result;
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) result[i] = (*this)[entry + i * step];
    return result;
  }

  template <int n>
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Value, n> matrix(int entry, int step = 1) const {
    Matrix<Value, n> result;
    HEXFREE_UNROLL
    for (int r = 0; r < n; ++r) result[r] = vector<n>(entry + r * n * step, step);
    return result;
  }
};

/// Which line of a cell is meant.
template <class Number>
struct LinePosition {
  Number across[2];  // Its centered reference coordinates in the first dim - 1 directions.
  int index;         // Its number, which is that of its first point.
  int lines;         // Lines in a cell.
  int points;        // Points in a cell.
  int coordinates_entry;
};

/// a + x b
template <class Number, class Value, int n>
KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, n> along(const Tensor<Value, n>& a, Number x, const Tensor<Value, n>& b) {
  Tensor<Value, n> result;
  HEXFREE_UNROLL
  for (int i = 0; i < n; ++i) result[i] = a[i] + x * b[i];
  return result;
}

template <class Value, class Number, int dim>
class AffineLine {
 public:
  static constexpr GeometryKind kind = GeometryKind::affine;

  KOKKOS_FORCEINLINE_FUNCTION AffineLine(const CellEntries<Value>& cell, const LinePosition<Number>& line)
      : start_{cell[0], cell.template matrix<dim>(1), cell.template vector<dim>(centre)},
        tangent_(cell.template vector<dim>(centre + dim * dim)) {
    HEXFREE_UNROLL
    for (int d = 0; d + 1 < dim; ++d)
      start_.coordinates = along(start_.coordinates, line.across[d], cell.template vector<dim>(centre + (d + 1) * dim));
  }

  /// At point k of the line, whose centered reference coordinate is t.
  KOKKOS_FORCEINLINE_FUNCTION Metric<Value, dim> at(int /*k*/, Number t) const {
    return {start_.det, start_.adjugate, along(start_.coordinates, t, tangent_)};
  }

 private:
  static constexpr int centre = 1 + dim * dim;
  Metric<Value, dim> start_;
  Tensor<Value, dim> tangent_;
};

/// Reduces the cell's polynomial of degree `order` to polynomials along the line, once.
template <class Value, class Number, int dim, int order>
class PolynomialLine {
 public:
  static constexpr GeometryKind kind = order == 1 ? GeometryKind::multilinear : GeometryKind::quadratic;

  KOKKOS_FORCEINLINE_FUNCTION PolynomialLine(const CellEntries<Value>& cell, const LinePosition<Number>& line) {
    constexpr int terms = order + 1;
    const auto row = [&](int number) {
      Polynomial coefficients;
      HEXFREE_UNROLL
      for (int i = 0; i < terms; ++i) coefficients[i] = cell.template vector<dim>((number * terms + i) * dim);
      return coefficients;
    };
    if constexpr (dim == 1) position_ = row(0);
    HEXFREE_UNROLL
    for (int k = 0; k < terms; ++k) {
      if constexpr (dim == 2) {
        position_[k] = value(row(k), line.across[0]);
        across_[0][k] = slope(row(k), line.across[0]);
      } else if constexpr (dim == 3) {
        Polynomial in_y;
        Polynomial x_slope_in_y;
        HEXFREE_UNROLL
        for (int j = 0; j < terms; ++j) {
          in_y[j] = value(row(k * terms + j), line.across[0]);
          x_slope_in_y[j] = slope(row(k * terms + j), line.across[0]);
        }
        position_[k] = value(in_y, line.across[1]);
        across_[0][k] = value(x_slope_in_y, line.across[1]);
        across_[1][k] = slope(in_y, line.across[1]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Metric<Value, dim> at(int /*k*/, Number t) const {
    Matrix<Value, dim> tangents;
    HEXFREE_UNROLL
    for (int d = 0; d + 1 < dim; ++d) tangents[d] = value(across_[d], t);
    tangents[dim - 1] = slope(position_, t);
    return metric_of(tangents, value(position_, t));
  }

 private:
  static_assert(order == 1 || order == 2);
  using Polynomial = Matrix<Value, order + 1, dim>;

  KOKKOS_FORCEINLINE_FUNCTION static Tensor<Value, dim> value(const Polynomial& p, Number x) {
    return along(p[0], x, order == 1 ? p[1] : along(p[1], x, p[order]));
  }
  KOKKOS_FORCEINLINE_FUNCTION static Tensor<Value, dim> slope(const Polynomial& p, Number x) {
    return order == 1 ? p[1] : along(p[1], 2 * x, p[order]);
  }

  Polynomial position_;
  Polynomial across_[2];  // The tangents in the first dim - 1 directions.
};

/// Reads only the parts that the flags name: the others may not be there.
template <class Value, class Number, int dim, bool with_det, bool with_adjugate, bool with_coordinates>
class StoredLine {
 public:
  static constexpr GeometryKind kind = GeometryKind::stored;

  KOKKOS_FORCEINLINE_FUNCTION StoredLine(const CellEntries<Value>& cell, const LinePosition<Number>& line)
      : cell_(cell), line_(line) {}

  KOKKOS_FORCEINLINE_FUNCTION Metric<Value, dim> at(int k, Number /*t*/) const {
    const int point = line_.index + k * line_.lines;
    Metric<Value, dim> metric{};
    if constexpr (with_det) metric.det = cell_[point];
    if constexpr (with_adjugate) metric.adjugate = cell_.template matrix<dim>(line_.points + point, line_.points);
    if constexpr (with_coordinates)
      metric.coordinates = cell_.template vector<dim>(line_.coordinates_entry + point, line_.points);
    return metric;
  }

 private:
  CellEntries<Value> cell_;
  LinePosition<Number> line_;
};

/// Calls work(std::type_identity<Line>()) with the Line class for `kind`.
template <class Value, class Number, int dim, class Traits, class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_line_geometry(GeometryKind kind, const Work& work) {
  using Stored = StoredLine<Value, Number, dim, Traits::needs_det, Traits::needs_adjugate, Traits::needs_coordinates>;
  if (kind == GeometryKind::stored || !(Traits::needs_det || Traits::needs_coordinates))
    work(std::type_identity<Stored>());
  else if (kind == GeometryKind::affine)
    work(std::type_identity<AffineLine<Value, Number, dim>>());
  else if (kind == GeometryKind::multilinear)
    work(std::type_identity<PolynomialLine<Value, Number, dim, 1>>());
  else
    work(std::type_identity<PolynomialLine<Value, Number, dim, 2>>());
}

}  // namespace hexfree::detail
