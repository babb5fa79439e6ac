// A few sweeps of g(u) = value(u) + sum of w(u, v) g(v), in an order that carries it along a chain in one sweep.
#include "core/spread/potential.h"

#include <utility>

#include "core/model/weights.h"

namespace influence {
namespace {

constexpr int kSweeps = 2;
constexpr float kLeap = 8;
constexpr float kStrongEdge = 0.5;
// Keeps nodes of no value in play, as a share of the mean value: the sweeps may miss what lies behind them.
constexpr double kLeastValue = 0.1;

// Targets of strong edges before their sources, as far as cycles allow.
Vec<NodeId> downstream_first(const Graph& graph, const Vec<float>& weights) {
  Vec<uint32_t> waiting(graph.node_count());
  for (EdgeId edge = 0; edge < weights.size(); ++edge) {
    if (weights[edge] >= kStrongEdge) ++waiting[graph.source(edge)];
  }
  Vec<NodeId> order;
  order.reserve(waiting.size());
  for (NodeId node = 0; node < waiting.size(); ++node) {
    if (waiting[node] == 0) order.push_back(node);
  }
  NodeId next_in_cycle = 0;
  for (size_t done = 0; done < waiting.size(); ++done) {
    checkpoint();
    if (done == order.size()) {
      while (waiting[next_in_cycle] == 0) ++next_in_cycle;
      waiting[next_in_cycle] = 0;
      order.push_back(next_in_cycle);
    }
    for (EdgeId edge = graph.sources.begin(order[done]); edge < graph.sources.end(order[done]); ++edge) {
      const NodeId source = graph.source(edge);
      if (weights[edge] >= kStrongEdge && waiting[source] > 0 && --waiting[source] == 0) order.push_back(source);
    }
  }
  return order;
}

}  // namespace

Vec<float> rough_potential(const Model& model, Span<double> match, Span<double> values) {
  const Graph& graph = model.graph;
  const auto nodes = static_cast<double>(graph.node_count());
  const Vec<float> weights = edge_weights<float>(model, match, match);

  // In units of the mean value, so that any scale of values fits a float.
  Vec<float> potential(graph.node_count(), 1);
  if (const double total = std::accumulate(values.begin(), values.end(), 0.0); total > 0) {
    for (size_t node = 0; node < potential.size(); ++node)
      potential[node] = static_cast<float>(values[node] / total * nodes + kLeastValue);
  }
  const auto everything = static_cast<float>(nodes * (1 + kLeastValue));

  Vec<float> passed_on(potential.size());
  const auto pass_on = [&](NodeId node) {
    checkpoint();
    const float rise = std::min(everything, potential[node]) - passed_on[node];
    passed_on[node] += rise;
    for (EdgeId edge = graph.sources.begin(node); edge < graph.sources.end(node); ++edge) {
      potential[graph.source(edge)] += weights[edge] * rise;
    }
  };
  const Vec<NodeId> order = downstream_first(graph, weights);
  for (int sweep = 0; sweep < kSweeps; ++sweep) std::ranges::for_each(order, pass_on);

  // News of something huge travels on for as long as it multiplies what a node had passed on.
  const auto has_leapt = [&](NodeId node) { return std::min(everything, potential[node]) > kLeap * passed_on[node]; };
  Vec<NodeId> waiting;
  std::ranges::copy_if(order, std::back_inserter(waiting), has_leapt);
  while (!waiting.empty()) {
    for (const NodeId node : std::exchange(waiting, {})) {
      if (!has_leapt(node)) continue;
      pass_on(node);
      std::ranges::copy_if(graph.sources[node], std::back_inserter(waiting), has_leapt);
    }
  }
  for (float& worth : potential) worth = std::min(worth, everything);
  return potential;
}

}  // namespace influence
