#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail {

/// Lets the ranks that hold the same key agree on a value. They meet on a rank that the key's hash picks.
class Rendezvous {
 public:
  /// A rank's keys are distinct. Collective, as is combine.
  Rendezvous(const Communicator& comm, const std::vector<EntityKey>& keys) : comm_(comm) {
    if (comm.size() == 1) return;
    std::vector<int> hosts;
    comm.fail_together("Mesh", [&] { hosts.resize(keys.size()); });
    // The high bits, since the host's table takes the low ones.
    for (std::size_t i = 0; i < keys.size(); ++i) hosts[i] = static_cast<int>((keys[i].hash() >> 32) % comm.size());
    routing_.emplace(comm, hosts);
    const std::vector<EntityKey> arrived = routing_->send(keys);
    comm.fail_together("Mesh", [&] {
      KeyTable table(arrived.size());
      groups_.reserve(arrived.size());
      for (const EntityKey& key : arrived) groups_.push_back(table.insert(key));
      group_count_ = table.size();
    });
  }

  /// Replaces each key's value by the fold, in rank order, of all ranks' values for that key.
  template <class T, class Fold>
  void combine(std::vector<T>& values, const Fold& fold) const {
    if (!routing_) return;
    std::vector<T> arrived = routing_->send(values);
    std::vector<T> folded;
    comm_.fail_together("Mesh", [&] { folded.reserve(group_count_); });
    for (std::size_t i = 0; i < arrived.size(); ++i) {
      if (groups_[i] == static_cast<LocalIndex>(folded.size()))
        folded.push_back(arrived[i]);
      else
        folded[groups_[i]] = fold(folded[groups_[i]], arrived[i]);
    }
    for (std::size_t i = 0; i < arrived.size(); ++i) arrived[i] = folded[groups_[i]];
    values = routing_->reply(arrived);
  }

  template <class T>
  void min(std::vector<T>& values) const {
    combine(values, [](const T& a, const T& b) { return std::min(a, b); });
  }

  template <class T>
  void max(std::vector<T>& values) const {
    combine(values, [](const T& a, const T& b) { return std::max(a, b); });
  }

 private:
  Communicator comm_;
  std::optional<Routing> routing_;  // None on one rank.
  std::vector<LocalIndex> groups_;  // The number of each arriving key.
  LocalIndex group_count_ = 0;
};

}  // namespace hexfree::detail
