// Exact answers on tiny graphs, by enumerating every live-edge world.
#pragma once

#include <numeric>

#include "tests/core/tiny_models.h"

namespace influence::tests {

// Calls visit(probability, live) for every world, where `live` has a flag for each edge.
template <class Visit>
void for_each_world(const Model& model, const std::vector<double>& weights, const Visit& visit) {
  // Under LT a node keeps at most one of its in-edges. Under IC each edge is a group of its own.
  std::vector<uint32_t> starts(model.graph.sources.offsets.begin(), model.graph.sources.offsets.end());
  if (model.diffusion == Diffusion::kIndependentCascade) {
    starts.resize(weights.size() + 1);
    std::iota(starts.begin(), starts.end(), 0);
  }
  std::vector<uint32_t> kept(starts.begin(), starts.end() - 1);  // the group's end means none
  for (size_t carry = 0; carry < kept.size();) {
    double probability = 1;
    std::vector<char> live(weights.size());
    for (size_t group = 0; group < kept.size(); ++group) {
      if (kept[group] < starts[group + 1]) {
        live[kept[group]] = 1;
        probability *= weights[kept[group]];
      } else {
        probability *= 1 - std::accumulate(weights.begin() + starts[group], weights.begin() + starts[group + 1], 0.0);
      }
    }
    if (probability > 1e-15) visit(probability, live);
    for (carry = 0; carry < kept.size() && ++kept[carry] > starts[carry + 1]; ++carry) kept[carry] = starts[carry];
  }
}

// A flag for each node that live edges lead to from the seeds.
inline std::vector<char> reached(const Graph& graph, const std::vector<char>& live, const Vec<NodeId>& seeds) {
  std::vector<char> active(graph.node_count());
  for (const NodeId seed : seeds) active[seed] = 1;
  for (bool grew = true; grew;) {
    grew = false;
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      for (EdgeId edge = graph.sources.begin(node); edge < graph.sources.end(node) && active[node] == 0; ++edge) {
        if (live[edge] == 0 || active[graph.source(edge)] == 0) continue;
        active[node] = 1;
        grew = true;
      }
    }
  }
  return active;
}

inline std::vector<double> exact_reach(const Model& model, const Vec<NodeId>& seeds, const Message& message = {}) {
  std::vector<double> reach(model.graph.node_count());
  for_each_world(model, plain_weights(model, message), [&](double probability, const std::vector<char>& live) {
    const std::vector<char> active = reached(model.graph, live, seeds);
    for (size_t node = 0; node < reach.size(); ++node) reach[node] += active[node] != 0 ? probability : 0;
  });
  return reach;
}

inline double exact_spread(const Model& model, const Vec<NodeId>& seeds, const Message& message = {}) {
  const std::vector<double> reach = exact_reach(model, seeds, message);
  return std::accumulate(reach.begin(), reach.end(), 0.0);
}

}  // namespace influence::tests
