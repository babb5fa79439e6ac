#include "core/cascade/weighted_graph.h"

#include "core/model/weights.h"

namespace influence {
namespace {

struct LatestMessage {
  explicit LatestMessage(const Model& /*model*/) {}

  mutable Message message;
  mutable std::shared_ptr<const WeightedGraph> weighted;
};

bool has_even_weights(const Model& model) {
  const auto& weights = model.derived<Weights>();
  for (NodeId node = 0; node < model.graph.node_count() && !model.base.empty(); ++node) {
    checkpoint();
    if (!weights.into(node, 0).is_uniform()) return false;
  }
  return true;
}

WeightedGraph::WeightsInto message_weights(const Model& model, const Message& message) {
  return [&graph = model.graph, &weights = model.derived<Weights>(),
          match = message.empty() ? Vec<double>() : match_nodes(model, message)](NodeId node, Vec<double>& out) {
    const Weights::Into into = weights.into(node, match.empty() ? 0 : match[node]);
    out.resize(into.is_uniform() ? 1 : graph.in_degree(node));
    for (uint32_t index = 0; index < out.size(); ++index) out[index] = into(graph.sources.begin(node) + index);
  };
}

}  // namespace

WeightedGraph::WeightedGraph(const Graph& graph, Vec<double> by_edge)
    : WeightedGraph(graph, Diffusion::kIndependentCascade, false,
                    [&graph, all = std::move(by_edge)](NodeId node, Vec<double>& out) {
                      out.assign(all.begin() + graph.sources.begin(node), all.begin() + graph.sources.end(node));
                    }) {}

std::shared_ptr<const WeightedGraph> WeightedGraph::of(const Model& model, const Message& message) {
  const auto& latest = model.derived<LatestMessage>();
  if (!latest.weighted || latest.message != message) {
    latest.weighted.reset();
    latest.message = message;
    latest.weighted = std::make_shared<const WeightedGraph>(model.graph, model.diffusion, has_even_weights(model),
                                                            message_weights(model, message));
  }
  return latest.weighted;
}

void WeightedGraph::weights_into(NodeId node, Vec<double>& weights, bool may_abridge) const {
  weights.clear();
  if (graph_.in_degree(node) == 0) return;
  weights_into_(node, weights);
  if (!may_abridge) weights.resize(graph_.in_degree(node), weights.front());
}

}  // namespace influence
