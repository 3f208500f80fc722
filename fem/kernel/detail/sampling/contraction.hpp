#pragma once

#include <cstdint>
#include <vector>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {

template <class Number>
struct DeviceMatrix {
  DeviceMatrix() = default;
  DeviceMatrix(const Context& context, const Matrix1D& matrix)
      : entries(
            to_device(context, "hexfree::matrix", std::vector<Number>(matrix.entries.begin(), matrix.entries.end()))),
        rows(matrix.rows),
        columns(matrix.columns) {}

  Buffer<Number> entries;
  int rows = 0;
  int columns = 0;
};

/// From in[outer][column][inner] to out[outer][row][inner].
template <class Number>
struct SweepLines {
  const Number* matrix;
  int rows;
  int columns;
  unsigned inner;
  const Number* in;
  Number* out;
  bool add;

  KOKKOS_FUNCTION void operator()(unsigned line) const {
    const std::size_t slab = std::size_t{line / inner} * inner;
    const Number* from = in + slab * columns + line % inner;
    Number* to = out + slab * rows + line % inner;
    for (int r = 0; r < rows; ++r) {
      Number sum = add ? to[r * inner] : Number(0);
      for (int c = 0; c < columns; ++c) sum += matrix[r * columns + c] * from[c * inner];
      to[r * inner] = sum;
    }
  }
};

/// Sum factorization with sizes given at run time, in device memory: one launch for each direction. It serves set-up
/// and boundaries, where compile time counts for more than speed.
template <class Number>
class Contraction {
 public:
  Contraction() = default;
  /// No step may give more than `capacity` numbers.
  Contraction(const Context& context, std::size_t capacity) : between_(context, "hexfree::contraction", 2 * capacity) {}

  std::size_t bytes() const { return between_.bytes(); }

  /// Applies matrices[d] along direction d of `arrays` consecutive arrays, x fastest. Sets `out` or adds to it.
  void run(const Context& context, const std::vector<const DeviceMatrix<Number>*>& matrices, std::int64_t arrays,
           const Number* in, Number* out, bool add = false) const {
    std::int64_t outer = arrays;
    for (const auto* matrix : matrices) outer *= matrix->columns;
    unsigned inner = 1;
    for (std::size_t d = 0; d < matrices.size(); ++d) {
      const bool last = d + 1 == matrices.size();
      Number* result = last ? out : between_.data() + d * (between_.size() / 2);
      outer /= matrices[d]->columns;
      Kokkos::parallel_for("hexfree::contraction", index_range(context.execution_space(), outer * inner),
                           SweepLines<Number>{matrices[d]->entries.data(), matrices[d]->rows, matrices[d]->columns,
                                              inner, in, result, add && last});
      inner *= matrices[d]->rows;
      in = result;
    }
  }

 private:
  Buffer<Number> between_;
};

}  // namespace hexfree::detail
