// A graph with one fixed weight on each edge: what the samplers run on.
#pragma once

#include <functional>

#include "core/model/model.h"

namespace influence {

class WeightedGraph {
 public:
  // Appends the weights of the edges into a node, in order. One weight may stand for them all. Runs on any thread.
  using WeightsInto = std::function<void(NodeId node, Vec<double>& weights)>;

  // `is_even` promises that the edges into a node always have equal weights.
  WeightedGraph(const Graph& graph, Diffusion diffusion, bool is_even, WeightsInto weights_into)
      : graph_(graph), diffusion_(diffusion), is_even_(is_even), weights_into_(std::move(weights_into)) {}

  // Independent cascade with a weight for each edge.
  WeightedGraph(const Graph& graph, Vec<double> by_edge);

  // The model's weights for a message. The model keeps the latest of these, with its tables.
  static std::shared_ptr<const WeightedGraph> of(const Model& model, const Message& message);

  const Graph& graph() const { return graph_; }
  uint32_t node_count() const { return graph_.node_count(); }
  bool is_threshold() const { return diffusion_ == Diffusion::kLinearThreshold; }
  Diffusion diffusion() const { return diffusion_; }
  bool is_even() const { return is_even_; }

  // Leaves one weight for each edge into the node or, if `may_abridge`, perhaps one for all.
  void weights_into(NodeId node, Vec<double>& weights, bool may_abridge = false) const;

  // A table built from this on first use. Call it before parallel work, not inside a task.
  template <class T>
  const T& table() const {
    std::shared_ptr<const void>& slot = tables_[typeid(T)];
    if (!slot) slot = std::make_shared<const T>(*this);
    return *static_cast<const T*>(slot.get());
  }

 private:
  const Graph& graph_;
  Diffusion diffusion_;
  bool is_even_;
  WeightsInto weights_into_;
  mutable std::map<std::type_index, std::shared_ptr<const void>> tables_;
};

// What reaching a node is worth, given values by node or none.
inline double value_of(Span<double> values, NodeId node) { return values.empty() ? 1 : values[node]; }

}  // namespace influence
