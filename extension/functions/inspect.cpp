// The functions that show what a model holds.
#include "core/model/feature_numbers.h"
#include "core/model/weights.h"
#include "extension/input/sets.h"
#include "extension/storage/model_reader.h"
#include "extension/storage/model_writer.h"

namespace influence::pg {

INFLUENCE_FUNCTION(calt_info) {
  const OpenModel model = open_model(call);
  emit_summary(call, model.name, model->summary);
}

INFLUENCE_FUNCTION(calt_nodes) {
  const OpenModel model = open_model(call);
  const auto& out_degrees = model->derived<OutDegrees>();
  for (NodeId node = 0; node < model->nodes.size(); ++node) {
    call.emit({model->nodes[node], model->graph.in_degree(node), out_degrees[node]});
  }
}

INFLUENCE_FUNCTION(calt_features) {
  const OpenModel model = open_model(call);
  const auto& audiences = model->derived<Audiences>();
  for (FeatureId feature = 0; feature < model->features.size(); ++feature) {
    call.emit({model->features[feature], model->strength[feature], audiences.length(feature),
               model->feature_adoptions.empty() ? Cell(std::nullopt) : Cell(model->feature_adoptions[feature])});
  }
}

INFLUENCE_FUNCTION(calt_node_features) {
  const OpenModel model = open_model(call);
  std::vector<Cell> row;
  Vec<char> is_listed(model->features.size());
  const auto list = [&](const Cell& node, FeatureId feature) {
    row = {node, model->features[feature]};
    for (const FeatureNumber& column : kFeatureNumbers) {
      const Frozen<double>& values = (*model).*column.values;
      row.emplace_back(values.empty() ? column.unless_given : values[feature]);
    }
    call.result().add_row(row);
    is_listed[feature] = 1;
  };
  for (NodeId node = 0; node < model->nodes.size(); ++node) {
    for (const FeatureId feature : model->interests[node]) list(model->nodes[node], feature);
  }
  // A general effect needs no audience, and a copy of the model would be wrong without it.
  for (FeatureId feature = 0; feature < model->effect.size(); ++feature) {
    if (is_listed[feature] == 0 && model->effect[feature] != 0) list(std::optional<double>(), feature);
  }
}

INFLUENCE_FUNCTION(calt_edges) {
  const OpenModel model = open_model(call);
  const Message message = read_message(call, *model);
  const MessageRange range(*model, {&message, 1});
  const auto& weights = model->derived<Weights>();
  const Graph& graph = model->graph;
  for (NodeId target = 0; target < graph.node_count(); ++target) {
    const Weights::Into effective = weights.at_most(target, range.match(target), range.appeal());
    for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) {
      const auto [base, boost] = weights.parameters(target, edge);
      call.emit({model->nodes.in_turn(graph.sources.values, edge), model->nodes[target], base, boost, effective(edge)});
    }
  }
}

}  // namespace influence::pg
