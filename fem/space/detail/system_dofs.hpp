#pragma once

// The DoFs of several fields on the same cells, as those of one. On each rank they lie as
//
//   [owned of field 0 | owned of field 1 | ... | ghosts of field 0 | ghosts of field 1 | ...]
//
// and a cell lists those of field 0, then those of field 1 and so on.
#include <memory>
#include <vector>

#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/space/detail/local_constraints.hpp>

namespace hexfree::detail {

/// All fields must have the same CellSet. Collective. Throws Error on all ranks if the DoFs do not fit.
ConstrainedDofs join_fields(const std::vector<ConstrainedDofs>& fields);

/// The value of each component at the nodes of a DofMap's element, as a sum over DoFs. It resolves hanging nodes. In a
/// system the element has the highest degree, which holds the polynomials of the other fields too.
class NodalValues {
 public:
  /// Where one component comes from.
  struct Source {
    Element element;
    int first_entry;
    const double* to_lower_half;  // See hanging_nodes.hpp.
    const double* to_highest;     // [node of the highest degree][own node], in one direction.
  };

  /// As a kernel sees them.
  struct Terms {
    CellDofs dofs;
    const HangingCode* codes;
    const Source* sources;  // [component]
    int highest_degree;

    /// Calls use(DoF, weight) for each term.
    template <class Use>
    KOKKOS_FUNCTION void for_each(LocalIndex cell, int component, int node, const Use& use) const {
      const Source& source = sources[component];
      const Element& element = source.element;
      const auto use_node = [&](int own_node, double factor) {
        for_each_term_of_node(
            element, source.to_lower_half, code_or_zero(codes, cell), own_node,
            [&](int listed, double weight) { use(dofs(cell, source.first_entry + listed), factor * weight); });
      };
      if (element.degree == highest_degree) return use_node(node, 1);
      const int n = element.degree + 1;
      for (int own_node = 0; own_node < element.nodes_per_cell(); ++own_node) {
        double factor = 1;
        for (int d = 0, i = node, j = own_node; d < element.dim; ++d, i /= highest_degree + 1, j /= n)
          factor *= source.to_highest[i % (highest_degree + 1) * n + j % n];
        if (factor != 0) use_node(own_node, factor);
      }
    }
  };

  explicit NodalValues(const DofMap& dofs);

  Terms terms;
  bool has_weights;  // If not, each value is that of one DoF.

 private:
  std::vector<Buffer<double>> matrices_;
  Buffer<Source> sources_;
};

}  // namespace hexfree::detail
