#pragma once

// This folder solves systems in which each unknown couples to at most two others. The unknowns then form lines, open
// or closed, and the matrix is tridiagonal along each. It is kept as a network of springs:
//
//   x . M x  =  sum over the unknowns of  excess_i x_i^2  +  sum over the links of  weight_ij (x_i - x_j)^2
//
// No weight and no excess is negative. So M is positive semidefinite, and its elimination subtracts nothing, which
// keeps it accurate where the excess is smaller than the rounding error of the diagonal.
#include <memory>
#include <vector>

#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

inline constexpr LocalIndex no_link = -1;

/// The lines of one rank. Unknown i has the two ports 2 i and 2 i + 1, and a link joins two ports.
struct LineGraph {
  Buffer<LocalIndex> other_port{};  // [port], or no_link
  Buffer<double> weights{};         // [port]
  Buffer<double> excess{};          // [unknown]

  LocalIndex size() const { return static_cast<LocalIndex>(excess.size()); }
};

/// For each owned unknown, the two others that it couples to most strongly.
struct Couplings {
  std::shared_ptr<const Partitioner> partitioner;
  Buffer<LocalIndex> partners{};  // [port]: an owned unknown, or owned_size + k for remote[k], or no_link.
  Buffer<double> weights{};       // [port]
  Buffer<double> excess{};        // [unknown]: the rest of its diagonal entry.
  std::vector<GlobalIndex> remote{};
};

/// A link to another rank. In that rank's LineGraph and in this one's, its port has no_link and keeps its weight.
struct RemoteLink {
  LocalIndex port;
  GlobalIndex other_port;  // Twice the global index of the unknown, plus 0 or 1.
};

struct LineMatrix {
  std::shared_ptr<const Partitioner> partitioner;
  LineGraph graph{};
  std::vector<RemoteLink> remote_links{};  // By rising port.
};

/// Links the unknowns that have chosen each other. Any other coupling stays only on the diagonal. It takes over the
/// weights and the excess. Collective.
LineMatrix link_lines(const Context& context, const Couplings& couplings);

/// Fills v with noise whose covariance is the matrix, but for the links between ranks. A Lanczos iteration from there
/// gives each eigenvector the same weight.
template <Real Number>
void fill_with_noise(const LineMatrix& matrix, Vector<Number>& v);

}  // namespace hexfree::detail
