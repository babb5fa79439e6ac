#include "core/diffusion/lanes.h"

#include "core/base/sort.h"

namespace influence {

LaneSetup::LaneSetup(const Scenario& scenario, Span<Launch> launches)
    : scenario_(scenario), lanes_with_(scenario.model.features.size()) {
  Vec<Seed> seeds;
  size_t first_alike = 0;  // of the latest lanes with the same seeds
  for (size_t lane = 0; lane < launches.size(); ++lane) {
    const auto& [message, nodes] = launches[lane];
    const unsigned end = lane + 1 == launches.size() ? 1U << kMostLanes : 2U << lane;
    for (const FeatureId feature : message) lanes_with_[feature] |= end - (1U << lane);
    has_features_ |= !message.empty();
    const Appeal appeal(scenario.model, message);
    std::ranges::fill(std::span(appeals_).subspan(lane), appeal.value());
    std::ranges::fill(std::span(dilutions_).subspan(lane), appeal.dilution());
    if (lane + 1 < launches.size() && std::ranges::equal(launches[lane + 1].seeds, nodes)) continue;
    for (const NodeId node : nodes) seeds.push_back({node, static_cast<LaneMask>(end - (1U << first_alike))});
    first_alike = lane + 1;
  }
  sort_cancellably(seeds, [](const Seed& left, const Seed& right) { return left.node < right.node; });
  for (const Seed& seed : seeds) {
    if (seeds_.empty() || seeds_.back().node != seed.node) seeds_.push_back(seed);
    seeds_.back().lanes |= seed.lanes;
  }
}

}  // namespace influence
