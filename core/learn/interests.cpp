#include "core/learn/interests.h"

#include <cmath>

#include "core/base/build_lists.h"

namespace influence {
namespace {

// The customary two standard errors.
constexpr double kSignificance = 2;

// Keeps the features whose amount, counted in `unit`s, exceeds `bar(feature, items)`.
template <class Amount, class Bar>
DerivedInterests select(const Profiles& profiles, const Lists<Tally<Amount>>& amounts, double unit, const Bar& bar) {
  DerivedInterests derived;
  derived.features = build_lists<FeatureId>(amounts.count(), [&](NodeId node, Vec<FeatureId>& list) {
    for (const auto& [feature, amount] : amounts[node]) {
      if (static_cast<double>(amount) > bar(feature, profiles.items[node])) list.push_back(feature);
    }
  });
  derived.slack.resize(derived.features.values.size());
  for_each_key(amounts.count(), [&](NodeId node) {
    const Tally<Amount>* tally = amounts[node].data();
    for (uint32_t entry = derived.features.begin(node); entry < derived.features.end(node); ++entry) {
      while (tally->feature != derived.features.values[entry]) ++tally;
      const double excess = static_cast<double>(tally->amount) - bar(tally->feature, profiles.items[node] - 1);
      derived.slack[entry] = static_cast<float>(excess / unit);
    }
  });
  return derived;
}

// For each feature, the share of all actions that have it.
Vec<double> find_frequencies(const Profiles& profiles, uint32_t features) {
  Vec<double> frequency(features);
  for (const auto& [feature, count] : profiles.counts.values) {
    checkpoint();
    frequency[feature] += count;
  }
  const double actions = std::accumulate(profiles.items.begin(), profiles.items.end(), 0.0);
  for (double& share : frequency) share = std::min(1.0, share / std::max(actions, 1.0));
  return frequency;
}

}  // namespace

DerivedInterests derive_interests(const Profiles& profiles, const Catalog& catalog, const InterestRule& rule) {
  if (rule.threshold) {
    // In whole parts, so that a mean that equals the threshold does not exceed it by rounding.
    const double parts = std::round(*rule.threshold * kWholeShare);
    const bool has_shares = !catalog.shares.empty();
    const auto bar = [&](FeatureId /*feature*/, uint32_t items) {
      return parts * items / (has_shares ? 1 : kWholeShare);
    };
    return has_shares ? select(profiles, profiles.shares, kWholeShare, bar) : select(profiles, profiles.counts, 1, bar);
  }
  const Vec<double> frequency = find_frequencies(profiles, catalog.feature_count);
  const double margin = rule.must_be_significant ? kSignificance : 0;
  return select(profiles, profiles.counts, 1, [&](FeatureId feature, uint32_t items) {
    const double expected = frequency[feature] * items;
    return expected + margin * std::sqrt(expected * (1 - frequency[feature]));
  });
}

}  // namespace influence
