#include "core/check/exposures.h"

#include "core/base/build_lists.h"

namespace influence {

ExposureScanner::ExposureScanner(const Trial& trial)
    : trial_(trial),
      weights_(trial.model.derived<Weights>()),
      rule_(trial.log, trial.model.max_delay),
      matcher_(trial.model.strength),
      place_(trial.log.item_count, kAbsent) {}

ExposureScanner::Seen& ExposureScanner::see(NodeId node, ItemId item) {
  if (place_[item] != kAbsent) return seen_[place_[item]];
  checkpoint();
  const Span<FeatureId> features = trial_.catalog.features[item];
  const double match = weights_.responds(node) ? matcher_.match(features) : 0;
  place_[item] = static_cast<uint32_t>(seen_.size());
  return seen_.emplace_back(
      Seen{.item = item, .weights = weights_.into(node, match, Appeal(trial_.model, features).value())});
}

void ExposureScanner::follow(NodeId node, EdgeId edge) {
  const Model& model = trial_.model;
  const bool adds_up = model.diffusion == Diffusion::kLinearThreshold;
  const NodeId source = model.graph.source(edge);
  for (const Action& action : trial_.log.first[source]) {
    Seen& seen = see(node, action.item);
    const Precedence precedence = rule_.precedence(source, action, seen.own_time);
    if (precedence == Precedence::kNotEarlier) continue;
    const double weight = seen.weights(edge);
    const auto add_to = [&](double& probability) { probability += adds_up ? weight : weight * (1 - probability); };
    seen.start = std::min(seen.start, double{action.time});
    add_to(seen.all);
    if (precedence != Precedence::kParent) continue;
    seen.has_parent = true;
    add_to(seen.parents);
  }
}

std::span<Exposure> ExposureScanner::scan(NodeId node) {
  const Model& model = trial_.model;
  exposures_.clear();
  if (model.graph.in_degree(node) == 0) return {};
  matcher_.load(model.interests[node]);
  for (const Action& action : trial_.log.first[node]) see(node, action.item).own_time = action.time;
  follow_entries(model.graph.sources, node, trial_.log.first, std::identity(),
                 [&](EdgeId edge) { follow(node, edge); });

  for (const Seen& seen : seen_) {
    place_[seen.item] = kAbsent;
    if (seen.start == kNever || seen.start > trial_.latest_start) continue;
    exposures_.push_back({seen.item, seen.has_parent, std::min(1.0, seen.has_parent ? seen.parents : seen.all)});
  }
  seen_.clear();
  return exposures_;
}

}  // namespace influence
