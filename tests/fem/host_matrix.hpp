#pragma once

// An operator assembled on the host. It takes from the library only where the cells and the DoFs lie, and finds
// which DoFs a cell has, and which of its nodes hang, from those coordinates.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <hexfree/hexfree.hpp>

#include "fem/host_element.hpp"
#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test::host {

using Numbers = std::vector<double>;
using Terms = std::map<GlobalIndex, double>;
using Field = std::array<Shape, 7>;  // [component], of one field after another

/// What multiplies the test functions, from the field at x.
using Physics = std::function<Field(const Vec& x, const Field& u)>;
/// The same on a face, for values alone.
using FacePhysics = std::function<Vec(const Vec& x, const Vec& normal, const Vec& u)>;

inline Numbers summed_over_ranks(Numbers numbers) {
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return numbers;
}

/// Of several fields, it numbers all DoFs of one before those of the next.
class Matrix {
 public:
  /// The first `periodic` directions have the period 1.
  template <int dim>
  explicit Matrix(const Space<dim>& space, int periodic = 0) : Matrix(std::vector{space}, periodic) {}

  template <int dim>
  explicit Matrix(const std::vector<Space<dim>>& spaces, int periodic = 0)
      : dim_(dim),
        periodic_(periodic),
        map_nodes_(lobatto_rule(spaces[0].mesh().geometry_degree() + 1).points),
        faces_(host_cells(spaces[0]).boundary_faces),
        first_cell_(static_cast<int>(detail::internals(spaces[0].mesh())->first_cell)),
        cells_(spaces[0].mesh().local_cells()) {
    std::vector<Vec> own;
    for (LocalIndex cell = 0; cell < std::ssize(cells_); ++cell)
      for (int k = 0; k < map_size(); ++k)
        own.push_back(
            detail::padded<dim>(spaces[0].mesh().map(cell, detail::truncated<dim>(grid_point(dim, map_nodes_, k)))));
    positions_ = gathered(own);
    for (const Space<dim>& space : spaces) add_field(space);
    for (Cell& cell : cells_) cell.matrix.resize(entries_.size() * entries_.size());
  }

  void add_cells(const Rule& rule, const Physics& physics) {
    for (std::size_t cell = 0; cell < cells_.size(); ++cell)
      for (int q = 0; q < ipow(static_cast<int>(rule.points.size()), dim_); ++q)
        add_point(cell, grid_point(dim_, rule.points, q), [&](const MappedPoint& point, const Field& u) {
          double JxW = point.det;
          for (int d = 0; d < dim_; ++d) JxW *= grid_point(dim_, rule.weights, q)[d];
          return std::pair(JxW, physics(point.x, u));
        });
  }

  void add_faces(int id, const Rule& rule, const FacePhysics& physics) {
    add_faces_of_fields(id, rule, [&](const Vec& x, const Vec& normal, const Field& u) {
      const Vec value = physics(x, normal, {u[0].value, u[1].value, u[2].value});
      return Field{{{value[0], {}}, {value[1], {}}, {value[2], {}}}};
    });
  }

  void add_faces_of_fields(int id, const Rule& rule,
                           const std::function<Field(const Vec& x, const Vec& normal, const Field& u)>& physics) {
    for (const BoundaryFace& face : faces_)
      for (int q = 0; face.id == id && q < ipow(static_cast<int>(rule.points.size()), dim_); ++q) {
        const int across = face.face / 2;
        Vec reference = grid_point(dim_, rule.points, q);
        reference[across] = face.face % 2;  // The points across the face coincide, and their weights sum to 1.
        add_point(face.cell, reference, [&](const MappedPoint& point, const Field& u) {
          Vec normal = point.inverse[across];
          const double length = std::hypot(normal[0], normal[1], normal[2]);
          for (double& entry : normal) entry /= face.face % 2 == 0 ? -length : length;
          double JxW = point.det * length;
          for (int d = 0; d < dim_; ++d) JxW *= grid_point(dim_, rule.weights, q)[d];
          return std::pair(JxW, physics(point.x, normal, u));
        });
      }
  }

  /// Constrains a component, or all of them for -1, on the faces with that id.
  void fix(int id, int component = -1) {
    for (const BoundaryFace& face : faces_)
      for (int e = 0; face.id == id && e < entries(); ++e)
        if ((component < 0 || entries_[e].component == component) &&
            grid_point(dim_, fields_[entries_[e].field].nodes, entries_[e].node)[face.face / 2] == face.face % 2)
          for (const auto& term : cells_[face.cell].terms[e]) constrained_[term.first] = 1;
    constrained_ = summed_over_ranks(constrained_);
  }

  /// Substitutes a formula for a DoF. Later calls may substitute for its terms.
  void substitute(const AffineConstraint& constraint) {
    constrained_[constraint.dof] = 1;
    for (Cell& cell : cells_)
      for (Terms& terms : cell.terms)
        if (const auto found = terms.extract(constraint.dof))
          for (const auto& term : constraint.terms) terms[term.first] += found.mapped() * term.second;
  }

  bool is_constrained(GlobalIndex dof) const { return constrained_[dof] != 0; }

  Numbers times(const Numbers& x) const {
    Numbers y(x.size());
    for (const Cell& cell : cells_) {
      Numbers in(entries());
      for (int j = 0; j < entries(); ++j)
        for (const auto& term : cell.terms[j]) in[j] += is_constrained(term.first) ? 0 : term.second * x[term.first];
      for (int i = 0; i < entries(); ++i) {
        const double out = std::inner_product(in.begin(), in.end(), &cell.matrix[i * entries()], 0.0);
        for (const auto& term : cell.terms[i]) y[term.first] += term.second * out;
      }
    }
    return with_identity_rows(y, x);
  }

  Numbers diagonal() const {
    Numbers result(constrained_.size());
    for (const Cell& cell : cells_) {
      std::map<GlobalIndex, Terms> uses;
      for (int i = 0; i < entries(); ++i)
        for (const auto& term : cell.terms[i]) uses[term.first][i] = term.second;
      for (const auto& dof : uses)
        for (const auto& i : dof.second)
          for (const auto& j : dof.second)
            result[dof.first] += i.second * j.second * cell.matrix[i.first * entries() + j.first];
    }
    return with_identity_rows(result, Numbers(result.size(), 1));
  }

 private:
  struct Cell {
    std::vector<Terms> terms;  // [entry]
    Numbers matrix;
  };

  struct FieldNodes {
    Numbers nodes;  // In one direction of a cell.
    std::map<std::array<std::int64_t, 3>, GlobalIndex> node_at;
  };

  /// One shape function of a cell.
  struct Entry {
    int field;
    int component;  // Among those of all fields.
    int node;
  };

  template <int dim>
  void add_field(const Space<dim>& space) {
    FieldNodes& field = fields_.emplace_back(FieldNodes{lobatto_rule(space.degree() + 1).points, {}});
    for (const auto& x : gathered(space.owned_node_coordinates()))
      field.node_at.emplace(key(detail::padded<dim>(x)), field.node_at.size());
    const int first_component = entries_.empty() ? 0 : entries_.back().component + 1;
    for (int node = 0; node < ipow(space.degree() + 1, dim); ++node) {
      for (int c = 0; c < space.components(); ++c)
        entries_.push_back({static_cast<int>(fields_.size()) - 1, first_component + c, node});
      for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
        const Terms of_node = terms_of_node(field, first_cell_ + cell, node);
        for (int c = 0; c < space.components(); ++c) {
          Terms& terms = cells_[cell].terms.emplace_back();
          for (const auto& term : of_node)
            terms[std::ssize(constrained_) + term.first * space.components() + c] = term.second;
        }
      }
    }
    constrained_.resize(constrained_.size() + space.global_size());
  }

  int map_size() const { return ipow(static_cast<int>(map_nodes_.size()), dim_); }
  int entries() const { return static_cast<int>(entries_.size()); }
  MappedPoint map(std::size_t cell, const Vec& reference) const {
    return map_at(dim_, map_nodes_, &positions_[cell * map_size()], reference);
  }

  std::array<std::int64_t, 3> key(const Vec& x) const {
    constexpr std::int64_t steps = 1 << 22;
    std::array<std::int64_t, 3> rounded{};
    for (int d = 0; d < 3; ++d) rounded[d] = std::llround(x[d] * steps + 0.123) % (d < periodic_ ? steps : steps << 20);
    return rounded;
  }

  /// A node where no DoF lies takes the value of a coarser cell there.
  Terms terms_of_node(const FieldNodes& field, std::size_t cell, int node) const {
    const MappedPoint own = map(cell, grid_point(dim_, field.nodes, node));
    if (const auto found = field.node_at.find(key(own.x)); found != field.node_at.end()) return {{found->second, 1}};
    for (std::size_t other = 0; other < positions_.size() / map_size(); ++other) {
      const std::optional<Vec> reference = locate(other, own.x);
      if (!reference) continue;
      Terms terms;
      bool complete = true;
      const std::vector<Shape> shapes = shapes_at(dim_, field.nodes, *reference);
      for (int k = 0; k < std::ssize(shapes) && complete; ++k) {
        if (std::abs(shapes[k].value) < 1e-11) continue;
        const auto found = field.node_at.find(key(map(other, grid_point(dim_, field.nodes, k)).x));
        complete = found != field.node_at.end();
        if (complete) terms[found->second] += shapes[k].value;
      }
      if (complete) return terms;
    }
    throw std::logic_error("a node has no DoF and lies on no coarser cell");
  }

  /// The reference coordinates of x by Newton's method, if it lies in the cell.
  std::optional<Vec> locate(std::size_t cell, Vec x) const {
    const Vec* first = &positions_[cell * map_size()];
    for (int d = 0; d < dim_; ++d) {
      const auto bounds =
          std::minmax_element(first, first + map_size(), [d](const Vec& a, const Vec& b) { return a[d] < b[d]; });
      const double low = (*bounds.first)[d];
      const double high = (*bounds.second)[d];
      if (d < periodic_) x[d] -= std::round(x[d] - (low + high) / 2);
      if (std::abs(x[d] - (low + high) / 2) > 0.6 * (high - low)) return std::nullopt;
    }
    Vec reference = grid_point(dim_, {0.5}, 0);
    double change = 1;
    for (int step = 0; step < 12; ++step) {
      const MappedPoint point = map(cell, reference);
      change = 0;
      for (int r = 0; r < dim_; ++r)
        for (int d = 0; d < dim_; ++d) {
          reference[r] += point.inverse[r][d] * (x[d] - point.x[d]);
          change += std::abs(point.inverse[r][d] * (x[d] - point.x[d]));
        }
    }
    const bool inside =
        std::all_of(reference.begin(), reference.end(), [](double t) { return std::abs(t - 0.5) < 0.5 + 1e-10; });
    return inside && change < 1e-12 ? std::optional(reference) : std::nullopt;
  }

  template <class Weighted>
  void add_point(std::size_t cell, const Vec& reference, const Weighted& weighted) {
    const MappedPoint point = map(first_cell_ + cell, reference);
    std::vector<std::vector<Shape>> of_fields;
    for (const FieldNodes& field : fields_) of_fields.push_back(shapes_at(dim_, field.nodes, reference));
    std::vector<Shape> shapes;
    for (const Entry& entry : entries_) {
      const Shape& shape = of_fields[entry.field][entry.node];
      shapes.push_back({shape.value, point.to_real(shape.gradient)});
    }
    for (int j = 0; j < entries(); ++j) {
      Field u{};
      u[entries_[j].component] = shapes[j];
      const std::pair<double, Field> result = weighted(point, u);
      for (int i = 0; i < entries(); ++i) {
        const Shape& v = shapes[i];
        const Shape& flux = result.second[entries_[i].component];
        cells_[cell].matrix[i * entries() + j] +=
            result.first * (flux.value * v.value + flux.gradient[0] * v.gradient[0] + flux.gradient[1] * v.gradient[1] +
                            flux.gradient[2] * v.gradient[2]);
      }
    }
  }

  Numbers with_identity_rows(const Numbers& parts, const Numbers& x) const {
    Numbers y = summed_over_ranks(parts);
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = constrained_[i] != 0 ? x[i] : y[i];
    return y;
  }

  int dim_;
  int periodic_;
  Numbers map_nodes_;
  std::vector<BoundaryFace> faces_;
  int first_cell_;
  std::vector<Cell> cells_;  // This rank's.
  std::vector<FieldNodes> fields_;
  std::vector<Entry> entries_;
  Numbers constrained_;
  std::vector<Vec> positions_;  // [cell of any rank][map node]
};

inline Physics helmholtz(double sigma) {
  return [sigma](const Vec&, Field u) {
    u[0].value *= sigma;
    return u;
  };
}

inline Physics elasticity(double lambda, double mu) {
  return [=](const Vec&, const Field& u) {
    Field stress{};
    for (int c = 0; c < 3; ++c)
      for (int d = 0; d < 3; ++d) {
        stress[c].gradient[d] += mu * (u[c].gradient[d] + u[d].gradient[c]);
        stress[c].gradient[c] += lambda * u[d].gradient[d];
      }
    return stress;
  };
}

}  // namespace hexfree::test::host
