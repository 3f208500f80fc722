#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {

/// Owned Dirichlet DoFs, each with the node that its value is taken at. See FirstHolders.
struct NodeList {
  Buffer<LocalIndex> dofs{};
  Buffer<PointPick> picks{};
  Buffer<int> components{};

  LocalIndex size() const { return static_cast<LocalIndex>(dofs.size()); }
  std::size_t bytes() const { return dofs.bytes() + picks.bytes() + components.bytes(); }
};

/// Lists the Dirichlet DoFs of a field once, so that setting those of a boundary costs in proportion to that boundary.
/// The restriction must outlive it.
class DirichletNodes {
 public:
  /// Does not communicate.
  explicit DirichletNodes(const Restriction& restriction);

  /// At the nodes.
  const Sampler& sampler() const { return sampler_; }
  /// By rising DoF.
  const NodeList& all() const { return all_; }
  /// Those of each boundary and part, one id after another. A DoF may come several times. The first call is collective.
  const NodeList& by_id(std::string_view function) const;
  /// Where those of an id begin and end in that list.
  std::pair<LocalIndex, LocalIndex> range_of(int id) const;

  std::size_t bytes() const { return all_.bytes() + by_id_.bytes(); }

 private:
  const Restriction& restriction_;
  Sampler sampler_;
  NodeList all_;
  std::vector<int> ids_;
  mutable NodeList by_id_;
  mutable std::vector<LocalIndex> starts_;  // Of each id, and the end. Empty until the first call of by_id.
};

}  // namespace hexfree::detail
