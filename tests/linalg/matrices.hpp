#pragma once

// Small finite-element matrices that every rank holds whole on the host, as the reference for the distributed ones.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <type_traits>
#include <vector>

#include <hexfree/linalg/sparse_matrix.hpp>

#include "support/testing.hpp"

namespace hexfree::test {

using Values = std::vector<double>;

inline Values noise(std::size_t size, unsigned seed = 1) {
  std::mt19937 random(seed);
  Values values(size);
  for (double& value : values) value = static_cast<double>(random() % 2048) / 1024 - 0.99951171875;  // Fits a float.
  return values;
}

inline double inner(const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// |a - b| / |b|.
inline double distance(const Values& a, const Values& b) {
  Values difference(b.size());
  for (std::size_t i = 0; i < b.size(); ++i) difference[i] = a.at(i) - b[i];
  return std::sqrt(inner(difference, difference) / inner(b, b));
}

/// All entries, on every rank.
template <class Number>
Values gathered(const Vector<Number>& v) {
  std::vector<GlobalIndex> indices(v.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<Number> values(v.size());
  v.export_to(values, indices);
  return Values(values.begin(), values.end());
}

/// A vector for the matrix, with NaN in its ghosts.
template <class Number>
Vector<Number> scattered(const SparseMatrix<Number>& A, const Values& values) {
  auto v = A.make_vector();
  std::vector<Number> local(values.begin() + v.owned_range().begin, values.begin() + v.owned_range().end);
  local.resize(v.local_size(), NAN);
  detail::copy_to_device<Number>(A.context(), local, v.data());
  return v;
}

/// A matrix as a list of terms that add up.
struct TestMatrix {
  struct Term {
    int row, column;
    double value;
  };

  int size = 0;
  std::vector<Term> terms = {};

  Values times(const Values& x) const {
    Values y(size);
    for (const Term& term : terms) y[term.row] += term.value * x[term.column];
    return y;
  }

  Values diagonal() const {
    Values result(size);
    for (const Term& term : terms) result[term.row] += term.row == term.column ? term.value : 0;
    return result;
  }

  double residual(const Values& x, const Values& b) const { return distance(times(x), b); }

  /// Makes these rows and columns those of the identity. The zeros stay stored.
  TestMatrix& constrain(const std::function<bool(int)>& is_fixed) {
    for (Term& term : terms)
      if (is_fixed(term.row) || is_fixed(term.column)) term.value = 0;
    for (int i = 0; i < size; ++i)
      if (is_fixed(i)) terms.push_back({i, i, 1});
    return *this;
  }

  /// Each rank takes a slice of the rows and a slice of the terms. Of three or more, rank 1 takes nothing.
  template <class Number = double>
  SparseMatrix<Number> on(const Context& context) const {
    const int skipped = context.ranks() >= 3 ? 1 : 0;
    const auto cut = [&](std::size_t count, int rank) {
      return static_cast<GlobalIndex>(count * (rank > 1 ? rank - skipped : rank) / (context.ranks() - skipped));
    };
    const GlobalIndex begin = cut(size, context.rank());
    const GlobalIndex owned = cut(size, context.rank() + 1) - begin;
    std::vector<GlobalIndex> ghosts;
    std::vector<LocalIndex> local(size, -1);
    std::iota(local.begin() + begin, local.begin() + begin + owned, 0);
    std::vector<std::map<LocalIndex, double>> rows(owned);
    for (GlobalIndex k = cut(terms.size(), context.rank()); k < cut(terms.size(), context.rank() + 1); ++k) {
      for (const int index : {terms[k].row, terms[k].column}) {
        if (local[index] >= 0) continue;
        local[index] = static_cast<LocalIndex>(rows.size());
        rows.emplace_back();
        ghosts.push_back(index);
      }
      rows[local[terms[k].row]][local[terms[k].column]] += terms[k].value;
    }
    std::vector<std::int64_t> starts{0};
    std::vector<LocalIndex> columns;
    std::vector<Number> values;
    for (const auto& row : rows) {
      for (const auto& entry : row) {
        columns.push_back(entry.first);
        values.push_back(static_cast<Number>(entry.second));
      }
      starts.push_back(static_cast<std::int64_t>(columns.size()));
    }
    return {context, std::make_shared<const Partitioner>(context.communicator(), owned, ghosts),
            detail::to_device(context, "hexfree::test::starts", starts).view(),
            detail::to_device(context, "hexfree::test::columns", columns).view(),
            detail::to_device(context, "hexfree::test::values", values).view()};
  }
};

/// -(k u')' + wind u' + sigma u on a line with free ends, with a k that varies.
inline TestMatrix rod(int nodes, double sigma = 0.125, double wind = 0) {
  TestMatrix matrix{nodes};
  for (int i = 0; i < nodes; ++i) {
    matrix.terms.push_back({i, i, sigma});
    if (i == 0) continue;
    const double k = 1 + i % 3;
    matrix.terms.insert(matrix.terms.end(),
                        {{i - 1, i - 1, k}, {i - 1, i, -k}, {i, i - 1, -k - wind}, {i, i, k + wind}});
  }
  return matrix;
}

inline TestMatrix diagonal_matrix(const Values& entries) {
  TestMatrix matrix{static_cast<int>(entries.size())};
  for (int i = 0; i < matrix.size; ++i) matrix.terms.push_back({i, i, entries[i]});
  return matrix;
}

/// Trilinear elements on a grid of boxes, with no constraint. Node (i, j, k) is i + nodes[0] * (j + nodes[1] * k).
struct Grid {
  std::array<int, 3> nodes;
  std::array<double, 3> step = {1, 1, 1};

  int size() const { return nodes[0] * nodes[1] * nodes[2]; }
  int stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? nodes[0] : nodes[0] * nodes[1]; }
  int index(int node, int axis) const { return node / stride(axis) % nodes[axis]; }

  /// The integral over a cell of the derivative of shape function a along i times that of b along j.
  double integral(int a, int i, int b, int j) const {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double sign_a = (a >> axis & 1) != 0 ? 1 : -1;
      const double sign_b = (b >> axis & 1) != 0 ? 1 : -1;
      if (axis == i && axis == j)
        product *= sign_a * sign_b / step[axis];
      else if (axis == i || axis == j)
        product *= (axis == i ? sign_a : sign_b) / 2;
      else
        product *= step[axis] / (sign_a == sign_b ? 3 : 6);
    }
    return product;
  }

  /// The Laplacian for one component, and elasticity with lambda = mu for three. A cell is named by its first node.
  TestMatrix matrix(int components = 1, const std::function<double(int)>& coefficient = {}) const {
    const auto dof = [&](int k) {
      const int corner = k / components;
      return ((corner & 1) + (corner >> 1 & 1) * stride(1) + (corner >> 2) * stride(2)) * components + k % components;
    };
    std::vector<TestMatrix::Term> element;
    for (int row = 0; row < 8 * components; ++row) {
      for (int column = 0; column < 8 * components; ++column) {
        const int a = row / components, i = row % components, b = column / components, j = column % components;
        const double laplace = i == j ? integral(a, 0, b, 0) + integral(a, 1, b, 1) + integral(a, 2, b, 2) : 0;
        const double elastic = components == 3 ? integral(a, i, b, j) + integral(a, j, b, i) : 0;
        element.push_back({dof(row), dof(column), laplace + elastic});
      }
    }
    TestMatrix result{size() * components};
    for (int cell = 0; cell < size(); ++cell) {
      if (index(cell, 0) + 1 == nodes[0] || index(cell, 1) + 1 == nodes[1] || index(cell, 2) + 1 == nodes[2]) continue;
      const double factor = coefficient ? coefficient(cell) : 1;
      for (const auto& term : element)
        result.terms.push_back({cell * components + term.row, cell * components + term.column, factor * term.value});
    }
    return result;
  }

  /// The same, held at the face x = 0.
  TestMatrix clamped(int components = 1, const std::function<double(int)>& coefficient = {}) const {
    return matrix(components, coefficient).constrain([&](int dof) { return index(dof / components, 0) == 0; });
  }

  Values rotation(int axis) const {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    Values values(3 * size());
    for (int node = 0; node < size(); ++node) {
      values[3 * node + next] = -index(node, last) * step[last];
      values[3 * node + last] = index(node, next) * step[next];
    }
    return values;
  }
};

/// Counts the applies of an operator, and hides its type from the solver.
template <class Operator>
struct Counted {
  Operator inner;
  std::shared_ptr<int> applies = std::make_shared<int>(0);

  template <class Number>
  void apply(const Vector<Number>& x, Vector<Number>& y) const {
    ++*applies;
    inner.apply(x, y);
  }
};

template <class Operator>
Counted<Operator> counted(const Operator& A) {
  return {A};
}

using Precisions = testing::Types<float, double>;

/// The tolerance for a few roundings.
template <class Number>
constexpr double rounding = std::is_same_v<Number, float> ? 1e-5 : 1e-13;

}  // namespace hexfree::test
