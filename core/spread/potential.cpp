// A few sweeps of g(u) = value(u) + sum of w(u, v) g(v), in an order that carries it along a chain in one sweep.
#include "core/spread/potential.h"

#include "core/model/weights.h"

namespace influence {
namespace {

constexpr int kSweeps = 3;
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
  Vec<float> own(graph.node_count(), 1);
  if (const double total = std::accumulate(values.begin(), values.end(), 0.0); total > 0) {
    for (size_t node = 0; node < own.size(); ++node)
      own[node] = static_cast<float>(values[node] / total * nodes + kLeastValue);
  }
  const auto everything = static_cast<float>(nodes * (1 + kLeastValue));

  const Vec<NodeId> order = downstream_first(graph, weights);
  Vec<float> potential = own;
  Vec<float> next;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    next = own;
    for (const NodeId node : order) {
      checkpoint();
      const float worth = std::min(everything, std::max(potential[node], next[node]));
      for (EdgeId edge = graph.sources.begin(node); edge < graph.sources.end(node); ++edge) {
        next[graph.source(edge)] += weights[edge] * worth;
      }
    }
    std::swap(potential, next);
  }
  for (float& worth : potential) worth = std::min(worth, everything);
  return potential;
}

}  // namespace influence
