#include "core/learning/interests.h"

#include <cmath>

#include "core/log/build_lists.h"

namespace influence {

InterestRule::InterestRule(const Profiles& profiles, const Catalog& catalog, std::optional<double> threshold)
    : profiles_(profiles), catalog_(catalog), bar_(catalog.feature_count) {
  if (threshold) {
    std::ranges::fill(bar_, catalog.shares.empty() ? *threshold : std::round(*threshold * kWholeShare));
    return;
  }
  for (const auto& [feature, count] : profiles.counts.values) {
    checkpoint();
    bar_[feature] += count;
  }
  const double actions = std::accumulate(profiles.items.begin(), profiles.items.end(), 0.0);
  for (double& bar : bar_) bar /= std::max(actions, 1.0);
}

Lists<FeatureId> InterestRule::apply() const {
  return build_lists<FeatureId>(profiles_.counts.count(), [&](NodeId node, Vec<FeatureId>& interests) {
    for_each_amount(node, [&](FeatureId feature, uint64_t amount) {
      if (holds(feature, amount, profiles_.items[node])) interests.push_back(feature);
    });
  });
}

}  // namespace influence
