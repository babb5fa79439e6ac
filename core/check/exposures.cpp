#include "core/check/exposures.h"

#include "core/base/build_lists.h"

namespace influence {

ExposureScanner::ExposureScanner(const Trial& trial)
    : trial_(trial),
      weights_(trial.model.derived<Weights>()),
      outlook_(std::make_shared<const Outlook>(trial.model, trial.log, trial.catalog, trial.end)),
      tied_share_(1 - outlook_->arriving_share(0, kNever)),
      rule_(trial.log, trial.model.max_delay),
      matcher_(trial.model.strength),
      place_(trial.log.item_count, kAbsent) {}

ExposureScanner::Seen& ExposureScanner::see(NodeId node, ItemId item) {
  if (place_[item] != kAbsent) return seen_[place_[item]];
  checkpoint();
  const Span<FeatureId> features = trial_.catalog.features[item];
  const double match = weights_.responds(node) ? matcher_.match(features) : 0;
  place_[item] = static_cast<uint32_t>(seen_.size());
  return seen_.emplace_back(Seen{.item = item, .weights = weights_.into(node, match, Appeal(trial_.model, features))});
}

void ExposureScanner::follow(NodeId node, EdgeId edge) {
  const Model& model = trial_.model;
  const NodeId source = model.graph.source(edge);
  for (const Action& action : trial_.log.first[source]) {
    Seen& seen = see(node, action.item);
    const Precedence precedence = rule_.precedence(source, action, seen.own_time);
    if (action.time > seen.own_time) continue;
    const double whole = logged_weight(*outlook_, seen.weights(edge), source, node, action.time);
    // A node may act together with any neighbour but the first. In a tie, either of them may have led.
    if (action.time < seen.start && action.time < seen.own_time) {
      seen.with_later = either(model.diffusion, seen.with_later, std::exchange(seen.with_first, 0));
    }
    double& together = action.time <= seen.start && action.time < seen.own_time ? seen.with_first : seen.with_later;
    together = either(model.diffusion, together, whole * tied_share_ * (action.time == seen.own_time ? 0.5 : 1));
    if (precedence == Precedence::kNotEarlier) continue;
    const double weight = whole * outlook_->arriving_share(0, std::min(trial_.end - action.time, model.max_delay));
    const auto add_to = [&](double& probability) { probability = either(model.diffusion, probability, weight); };
    seen.start = std::min(seen.start, double{action.time});
    seen.latest = std::max(seen.latest, double{action.time});
    add_to(seen.all);
    if (precedence != Precedence::kParent) continue;
    seen.has_parent = true;
    add_to(seen.parents);
  }
}

// An action that comes more than `max_delay` after the last neighbour's is no adoption.
double ExposureScanner::background_chance(NodeId node, const Seen& seen) const {
  const auto after = [&](double time) { return outlook_->hazard_in_hindsight(node, seen.item, time, seen.own_time); };
  return -std::expm1(-std::max(0.0, after(seen.start) - after(seen.latest + trial_.model.max_delay)));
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
    const double background = background_chance(node, seen);
    const double influence = either(model.diffusion, seen.has_parent ? seen.parents : seen.all, seen.with_later);
    exposures_.push_back({seen.item, seen.has_parent, with_background(influence, background), background});
  }
  seen_.clear();
  return exposures_;
}

}  // namespace influence
