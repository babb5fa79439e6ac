#include "core/model/weights.h"

#include <limits>

namespace influence {
namespace {
constexpr size_t kNodesPerTask = 8192;
}

Weights::Weights(const Model& model) : model_(&model), traits_(model.graph.node_count()) {
  if (model.diffusion == Diffusion::kLinearThreshold && model.link == Link::kLinear && !model.base.empty()) {
    totals_.resize(traits_.size());
  }
  if (model.link == Link::kSigmoid && !model.base.empty()) shares_.resize(traits_.size());
  parallel_ranges(traits_.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    for (size_t node = begin; node < end; ++node) describe(static_cast<NodeId>(node));
  });
  responds_anywhere_ = std::ranges::any_of(traits_, [](uint8_t traits) { return (traits & kResponds) != 0; });
}

void Weights::describe(NodeId node) {
  const Model& model = *model_;
  const EdgeId first = model.graph.sources.begin(node);
  const EdgeId end = model.base.empty() ? first : model.graph.sources.end(node);
  const auto boost = [&](EdgeId edge) { return model.boost.empty() ? 0.0 : model.boost[edge]; };
  Totals totals{0, 0, std::numeric_limits<double>::infinity()};
  bool uniform = true;
  for (EdgeId edge = first; edge < end; ++edge) {
    uniform = uniform && model.base[edge] == model.base[first] && boost(edge) == boost(first);
    totals.base += model.base[edge];
    totals.boost += boost(edge);
    if (boost(edge) > 0) totals.linear_until = std::min(totals.linear_until, (1 - model.base[edge]) / boost(edge));
  }
  const bool can_rise = model.link == Link::kSigmoid ? model.graph.in_degree(node) > 0 : totals.boost > 0;
  traits_[node] = (uniform ? kUniform : 0) | (can_rise && model.interests.length(node) > 0 ? kResponds : 0);
  if (!totals_.empty()) totals_[node] = totals;
  if (!shares_.empty() && first < end) shares_[node] = model.base[first];
}

double Weights::raw_total(NodeId node, double match) const {
  const Totals& totals = totals_[node];
  if (match <= totals.linear_until) return totals.base + totals.boost * match;
  double total = 0;
  for (EdgeId edge = model_->graph.sources.begin(node); edge < model_->graph.sources.end(node); ++edge) {
    total += std::min(1.0, model_->base[edge] + model_->boost[edge] * match);
  }
  return total;
}

Weights::Into Weights::at_most(NodeId node, double low, double high) const {
  const Model& model = *model_;
  Into into;
  const uint32_t degree = model.graph.in_degree(node);
  if (degree == 0) return into;

  into.scale_ = 1.0 / degree;
  if (model.link == Link::kSigmoid) {
    into.is_sigmoid_ = true;
    into.factor_ = model.full_match_factor;
    into.match_ = high == 0 ? 0 : high / model.interests.length(node);
    if ((traits_[node] & kUniform) != 0) {
      into.scale_ *= sigmoid_share(shares_.empty() ? model.sigmoid_share : shares_[node], into.factor_, into.match_);
      return into;
    }
  } else if (!model.base.empty()) {
    into.match_ = high;
    into.boost_ = model.boost.empty() ? nullptr : model.boost.data();
    into.scale_ = totals_.empty() ? 1 : 1 / std::max(1.0, raw_total(node, low));
    // Rescaling takes back what boosts add: h / total(h) is largest at `high`, since the total is concave.
    if (low != high && !totals_.empty()) into.match_ /= into.scale_ * std::max(1.0, raw_total(node, high));
  }
  if (model.base.empty()) return into;

  into.base_ = model.base.data();
  if ((traits_[node] & kUniform) != 0) {
    into.scale_ = into(model.graph.sources.begin(node));
    into.base_ = nullptr;
    // Equal weights that are rescaled stop at 1 / degree.
    if (low != high && !totals_.empty()) into.scale_ = std::min(into.scale_, 1.0 / degree);
  }
  return into;
}

EdgeWeight Weights::parameters(NodeId target, EdgeId edge) const {
  if (model_->link == Link::kLinear && !model_->base.empty()) {
    return {model_->base[edge], model_->boost.empty() ? 0 : model_->boost[edge]};
  }
  const double base = into(target, 0)(edge);
  return {base, responds(target) ? into(target, 1)(edge) - base : 0};
}

Vec<double> match_nodes(const Model& model, Span<FeatureId> message) {
  Vec<double> match(model.graph.node_count());
  if (message.empty()) return match;
  const auto& audiences = model.derived<Audiences>();
  for (const FeatureId feature : message) {
    checkpoint();
    for (const NodeId node : audiences[feature]) match[node] += model.strength[feature];
  }
  return match;
}

Vec<double> effective_weights(const Model& model, Span<FeatureId> message) {
  const Vec<double> match = match_nodes(model, message);
  return edge_weights<double>(model, match, match);
}

}  // namespace influence
