// Effective edge weights: the one place that knows the links and the rescaling under LT.
//
// A weight depends on the message through the target's match h alone: the sum of the strengths of the features that
// are both in the message and among the target's interests.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/model/model.h"

namespace influence {

class Weights {
 public:
  explicit Weights(const Model& model);

  // The weights of the edges into one node at one match.
  class Into {
   public:
    double operator()(EdgeId edge) const {
      if (base_ == nullptr) return scale_;
      if (is_sigmoid_) return scale_ * sigmoid_share(base_[edge], factor_, match_);
      return scale_ * std::min(1.0, boost_ == nullptr ? base_[edge] : base_[edge] + boost_[edge] * match_);
    }

    // Whether the edge makes no difference.
    bool is_uniform() const { return base_ == nullptr; }

   private:
    friend class Weights;
    const double* base_ = nullptr;
    const double* boost_ = nullptr;
    double match_ = 0;  // sigmoid: as a share of the node's interests
    double scale_ = 0;
    double factor_ = 1;
    bool is_sigmoid_ = false;
  };

  Into into(NodeId node, double match) const { return at_most(node, match, match); }

  // An upper bound on each weight over all matches from `low` to `high`.
  Into at_most(NodeId node, double low, double high) const;

  // b and q. Under the sigmoid: the weight at no match, and what the first match adds.
  EdgeWeight parameters(NodeId target, EdgeId edge) const;

  // Whether a message can change the weights into the node.
  bool responds(NodeId node) const { return (traits_[node] & kResponds) != 0; }
  // What `into` and a match will read of the node.
  void prefetch(NodeId node) const {
    __builtin_prefetch(&traits_[node]);
    __builtin_prefetch(&model_->graph.sources.offsets[node]);
    __builtin_prefetch(&model_->interests.offsets[node]);
    if (!totals_.empty()) __builtin_prefetch(&totals_[node]);
  }
  bool responds_anywhere() const { return responds_anywhere_; }

 private:
  static constexpr uint8_t kUniform = 1;  // every edge into the node has the same parameters
  static constexpr uint8_t kResponds = 2;

  // The weights into a node add up to base + boost * h until one of them reaches 1.
  struct Totals {
    double base = 0;
    double boost = 0;
    double linear_until = 0;
  };

  // From `share` at match 0 to `factor * share` at match 1, linear on the logit scale.
  static double sigmoid_share(double share, double factor, double match) {
    if (match == 0 || share == 0) return share;
    const double full = factor * share;
    if (full >= 1 - 1e-9) return 1;
    if (match == 1) return full;
    const double odds = share / (1 - share) * std::pow(factor * (1 - share) / (1 - full), match);
    return odds / (1 + odds);
  }

  void describe(NodeId node);
  double raw_total(NodeId node, double match) const;

  const Model* model_;
  Vec<uint8_t> traits_;
  bool responds_anywhere_ = false;
  Vec<double> shares_;  // the sigmoid's x of the first edge, which spares a cache miss
  Vec<Totals> totals_;  // only where weights may need rescaling
};

// The match of every node with a message.
Vec<double> match_nodes(const Model& model, Span<FeatureId> message);

// For every edge, the most that it weighs while each node's match lies between `low` and `high`.
template <class Real>
Vec<Real> edge_weights(const Model& model, Span<double> low, Span<double> high) {
  const auto& weights = model.derived<Weights>();
  Vec<Real> bounds(model.graph.edge_count());
  parallel_ranges(low.size(), 4096, [&](size_t begin, size_t end) {
    for (auto node = static_cast<NodeId>(begin); node < end; ++node) {
      const Weights::Into into = weights.at_most(node, low[node], high[node]);
      for (EdgeId edge = model.graph.sources.begin(node); edge < model.graph.sources.end(node); ++edge) {
        bounds[edge] = static_cast<Real>(into(edge));
      }
    }
  });
  return bounds;
}

// The effective weight of every edge for a message.
Vec<double> effective_weights(const Model& model, Span<FeatureId> message);

}  // namespace influence
