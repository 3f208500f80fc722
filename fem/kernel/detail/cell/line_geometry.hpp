#pragma once

// The map of a cell along one line of quadrature points. Lines run in the last direction. Polynomials are in the
// reference coordinates less 1/2. A cell's entries are:
//   affine                  det, adjugate [dim][dim], then centre [dim] and tangents [dim][dim]
//   multilinear, quadratic  the coefficients [z power][y power][x power][dim]
//   stored                  det [point], adjugate [dim][dim][point], coordinates [dim][point], as far as needed
//
// Where such entries would be most of what a kernel reads, cells share them if they can:
//   multilinear, degree 1   no entries. The vertices' positions lie in a vector, at the indices of the cell's DoFs.
//   quadratic, refined      the cell's centre [dim] and its size in the reference coordinates of its coarse cell, whose
//                           coefficients lie in an array of their own
#include <type_traits>

#include <hexfree/core/detail/lanes.hpp>
#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/kernel/detail/cell/launch.hpp>

namespace hexfree::detail {

/// The entries of a cell that is not stored, padded for 16-byte loads.
KOKKOS_FUNCTION constexpr int compact_geometry_entries(GeometryKind kind, int dim) {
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

/// The entries of a multilinear cell in registers: [vertex or monomial][dim].
template <class Value, int dim>
struct CornerEntries {
  Tensor<Value, (1 << dim) * dim> entries;

  template <int n>
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, n> vector(int entry) const {
    Tensor<Value, n> result;
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) result[i] = entries[entry + i];
    return result;
  }

  /// From the positions of the vertices, by the difference and the mean along one direction after another.
  KOKKOS_FORCEINLINE_FUNCTION void turn_into_coefficients() {
    HEXFREE_UNROLL
    for (int d = 0; d < dim; ++d) {
      HEXFREE_UNROLL
      for (int k = 0; k < (1 << dim) * dim; ++k) {
        if ((k / dim >> d & 1) == 0) continue;
        Value& lower = entries[k - (dim << d)];
        entries[k] -= lower;
        lower += Value(0.5) * entries[k];
      }
    }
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

  template <class Entries>
  KOKKOS_FORCEINLINE_FUNCTION PolynomialLine(const Entries& cell, const LinePosition<Number>& line) {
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

  /// The coefficients of the determinant along the line, in 3D.
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, 3 * order> determinant() const {
    Tensor<Value, 3 * order> result{};
    HEXFREE_UNROLL
    for (int m = 0; m < order; ++m) {
      HEXFREE_UNROLL
      for (int j = 0; j <= order; ++j) {
        const Tensor<Value, dim> normal =
            cross(across_[1][j], m == 0 ? position_[1] : position_[order] + position_[order]);
        HEXFREE_UNROLL
        for (int i = 0; i <= order; ++i) result[i + j + m] += dot(across_[0][i], normal);
      }
    }
    return result;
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

/// For a functor that needs only the determinant, as a mass does. Its polynomial takes a fifth of the registers and of
/// the work at a point.
template <class Value, class Number, int order>
class DeterminantLine {
  using Whole = PolynomialLine<Value, Number, 3, order>;

 public:
  static constexpr GeometryKind kind = Whole::kind;

  template <class Entries>
  KOKKOS_FORCEINLINE_FUNCTION DeterminantLine(const Entries& cell, const LinePosition<Number>& line)
      : coefficients_(Whole(cell, line).determinant()) {}

  KOKKOS_FORCEINLINE_FUNCTION Metric<Value, 3> at(int /*k*/, Number t) const {
    Metric<Value, 3> metric{coefficients_[3 * order - 1], {}, {}};
    HEXFREE_UNROLL
    for (int i = 3 * order - 2; i >= 0; --i) metric.det = coefficients_[i] + t * metric.det;
    return metric;
  }

 private:
  Tensor<Value, 3 * order> coefficients_;
};

template <class Value, class Number, int dim, int order, class Traits>
using LineOfOrder =
    std::conditional_t<dim == 3 && !Traits::needs_adjugate && !Traits::needs_coordinates,
                       DeterminantLine<Value, Number, order>, PolynomialLine<Value, Number, dim, order>>;

/// The centre and the size of a cell that is its own coarse cell.
template <class Number, int dim>
KOKKOS_FORCEINLINE_FUNCTION Tensor<Number, dim + 1> whole_cell() {
  Tensor<Number, dim + 1> part{};
  part[dim] = 1;
  return part;
}

/// A line of a refined cell, as a piece of a line of its coarse cell.
template <class Line, class Number, int dim>
class PartOfCell {
 public:
  /// `part` has the cell's centre and its size.
  KOKKOS_FORCEINLINE_FUNCTION PartOfCell(const CellEntries<Number>& coarse, const LinePosition<Number>& line,
                                         const Tensor<Number, dim + 1>& part)
      : line_(coarse, {{part[0] + part[dim] * line.across[0], part[1] + part[dim] * line.across[1]}, 0, 0, 0, 0}),
        centre_(part[dim - 1]),
        size_(part[dim]) {}

  KOKKOS_FORCEINLINE_FUNCTION Metric<Number, dim> at(int k, Number t) const {
    static_assert(dim == 3);
    const Metric<Number, dim> coarse = line_.at(k, centre_ + size_ * t);
    return {size_ * size_ * size_ * coarse.det, size_ * size_ * coarse.adjugate, coarse.coordinates};
  }

 private:
  Line line_;
  Number centre_;
  Number size_;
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
    work(std::type_identity<LineOfOrder<Value, Number, dim, 1, Traits>>());
  else
    work(std::type_identity<LineOfOrder<Value, Number, dim, 2, Traits>>());
}

}  // namespace hexfree::detail
