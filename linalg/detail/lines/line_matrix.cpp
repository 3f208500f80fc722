#include <hexfree/linalg/detail/lines/line_matrix.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/linalg/detail/lanczos.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* link_function = "make_multigrid";
constexpr const char* link_label = "hexfree::lines::link";

std::vector<LocalIndex> ports_to_other_ranks(const Context& context, const Couplings& couplings) {
  const LocalIndex* partners = couplings.partners.data();
  const LocalIndex owned = couplings.partitioner->owned_size();
  const auto is_remote = KOKKOS_LAMBDA(std::int64_t port) { return partners[port] >= owned; };
  return to_host(context, select(context, link_label, couplings.partners.size(), is_remote));
}

/// Each rank tells the owners of its remote partners that it has chosen them. Collective.
std::vector<RemoteLink> find_remote_links(const Context& context, const Couplings& couplings) {
  struct Choice {
    GlobalIndex port;
    GlobalIndex partner;
  };
  const Communicator& comm = context.communicator();
  if (comm.size() == 1) return {};
  const Partitioner& layout = *couplings.partitioner;
  const GlobalIndex first_port = 2 * layout.owned_range().begin;
  std::vector<Choice> choices;
  std::vector<int> owners;
  comm.fail_together(link_function, [&] {
    const std::vector<LocalIndex> ports = ports_to_other_ranks(context, couplings);
    const std::vector<LocalIndex> partners = entries_at(context, couplings.partners.data(), ports);
    for (std::size_t k = 0; k < ports.size(); ++k) {
      choices.push_back({first_port + ports[k], couplings.remote[partners[k] - layout.owned_size()]});
      owners.push_back(layout.owner(choices.back().partner));
    }
  });
  const std::vector<Choice> arrived = Routing(comm, owners).send(choices);
  std::vector<RemoteLink> links;
  comm.fail_together(link_function, [&] {
    std::map<std::pair<GlobalIndex, GlobalIndex>, GlobalIndex> port_of_pair;
    for (const Choice& choice : arrived) port_of_pair[{choice.partner, choice.port / 2}] = choice.port;
    for (const Choice& choice : choices)
      if (const auto found = port_of_pair.find({choice.port / 2, choice.partner}); found != port_of_pair.end())
        links.push_back({static_cast<LocalIndex>(choice.port - first_port), found->second});
  });
  return links;
}

LineGraph local_graph(const Context& context, const Couplings& couplings, const std::vector<RemoteLink>& links) {
  constexpr LocalIndex remote = no_link - 1;
  const LocalIndex owned = couplings.partitioner->owned_size();
  const LocalIndex* partners = couplings.partners.data();
  LineGraph graph{{}, couplings.weights, couplings.excess};
  graph.other_port = tabulate<LocalIndex>(
      context, link_label, couplings.partners.size(), KOKKOS_LAMBDA(LocalIndex port) {
        const LocalIndex partner = partners[port];
        if (partner == no_link || partner >= owned) return LocalIndex{no_link};
        const LocalIndex other = 2 * partner + (partners[2 * partner] == port / 2 ? 0 : 1);
        return partners[other] == port / 2 ? other : LocalIndex{no_link};
      });
  LocalIndex* other_port = graph.other_port.data();
  std::vector<LocalIndex> remote_ports;
  remote_ports.reserve(links.size());
  for (const RemoteLink& link : links) remote_ports.push_back(link.port);
  set_entries_at(context, other_port, remote_ports, std::vector<LocalIndex>(links.size(), remote));

  double* weights = graph.weights.data();
  double* excess = graph.excess.data();
  for_each_index(
      context, link_label, owned, KOKKOS_LAMBDA(LocalIndex i) {
        for (LocalIndex port = 2 * i; port < 2 * i + 2; ++port) {
          if (other_port[port] == no_link) {
            excess[i] += weights[port];
            weights[port] = 0;
          }
          if (other_port[port] == remote) other_port[port] = no_link;
        }
      });
  return graph;
}

}  // namespace

LineMatrix link_lines(const Context& context, const Couplings& couplings) {
  const Region region(link_label);
  LineMatrix matrix{couplings.partitioner, {}, find_remote_links(context, couplings)};
  context.communicator().fail_together(link_function,
                                       [&] { matrix.graph = local_graph(context, couplings, matrix.remote_links); });
  return matrix;
}

template <Real Number>
void fill_with_noise(const LineMatrix& matrix, Vector<Number>& v) {
  const LocalIndex* other_port = matrix.graph.other_port.data();
  const double* weights = matrix.graph.weights.data();
  const double* excess = matrix.graph.excess.data();
  const GlobalIndex first = v.owned_range().begin;
  Number* out = v.data();
  for_each_index(
      v.context(), "hexfree::lines::noise", v.owned_size(), KOKKOS_LAMBDA(LocalIndex i) {
        double sum = std::sqrt(excess[i]) * noise_at(-2 - (first + i));
        for (LocalIndex port = 2 * i; port < 2 * i + 2; ++port) {
          const LocalIndex other = other_port[port];
          if (other == no_link) continue;
          const LocalIndex lower = port < other ? port : other;
          sum += (port == lower ? 1 : -1) * std::sqrt(weights[lower]) * noise_at(2 * first + lower);
        }
        out[i] = static_cast<Number>(sum);
      });
}

template void fill_with_noise(const LineMatrix&, Vector<float>&);
template void fill_with_noise(const LineMatrix&, Vector<double>&);

}  // namespace hexfree::detail
