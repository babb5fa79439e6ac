#include "core/forecast/regulars.h"

#include "core/base/sort.h"

namespace influence {

double Regulars::weight_of(const Model& model, NodeId node) {
  if (node >= model.nodes.size()) return 0;
  const Habit& habit = model.succession.habits[node];
  if (habit.actions == 0 && model.graph.in_degree(node) == 0 && model.derived<OutEdges>().length(node) == 0) return 0;
  return 0.25 + habit.memories[0] + habit.actions / 8;
}

Regulars::Regulars(const Model& model) {
  const auto build = [&] {
    Vec<std::pair<double, NodeId>> order;
    for (NodeId node = 0; node < model.nodes.size(); ++node) {
      checkpoint();
      if (const double weight = weight_of(model, node); weight > 0) order.emplace_back(-weight, node);
    }
    sort_cancellably(order);
    Vec<NodeId> ordered;
    Vec<double> sums{0};
    for (const auto& [minus_weight, node] : order) {
      ordered.push_back(node);
      sums.push_back(sums.back() - minus_weight);
    }
    nodes = std::move(ordered);
    weight_before = std::move(sums);
  };
  model.share("regulars", build, nodes, weight_before);
}

}  // namespace influence
