// What a trained model knows of actions that nobody caused, and of who is there to act. Never part of a spread.
//
// Items set off actions at a rate that depends on their age, and each action sets off more among everybody and within
// its actor's communities, as in a Hawkes process. Who takes them is drawn by activity from those who are present.
#pragma once

#include "core/base/frozen.h"
#include "core/graph/ids.h"
#include "core/model/lag_bins.h"

namespace influence {

// What sets a background action off.
enum BackgroundTrigger : uint8_t { kLaunch, kCrowd, kCoarseCommunity, kFineCommunity, kTriggers };
inline constexpr size_t kCommunityLevels = kTriggers - kCoarseCommunity;

// Periods of a log that each hold about as many actions for each node that is there. A position counts periods.
struct Calendar {
  Span<double> starts;  // ascending, and then the end of the last

  uint32_t periods() const { return static_cast<uint32_t>(starts.size() - 1); }
  uint32_t period_of(double time) const {
    // A binary search without branches to mispredict.
    uint32_t period = 0;
    for (uint32_t length = periods(); length > 1; length -= length / 2)
      period += static_cast<uint32_t>(starts[period + length / 2] <= time) * (length / 2);
    return period;
  }
  double position(double time) const {
    const uint32_t period = period_of(time);
    return period + std::clamp((time - starts[period]) / (starts[period + 1] - starts[period]), 0.0, 1.0);
  }
  double time_at(double position) const {
    const auto period = std::min(static_cast<uint32_t>(position), periods() - 1);
    return starts[period] + (position - period) * (starts[period + 1] - starts[period]);
  }
};

// When a node was there, in positions. Outside the span of its actions, the chance falls off towards a floor.
struct Stay {
  float first, last;
  float was_there, is_there;       // the chances at the start of the log and at its end
  float joining_gap, leaving_gap;  // the mean distance from the span, if it did join or leave

  double chance_at(double position) const {
    if (position > last) return is_there + (1 - is_there) * std::exp((last - position) / leaving_gap);
    return position < first ? was_there + (1 - was_there) * std::exp((position - first) / joining_gap) : 1;
  }
  // The expected ends of the stay.
  double from() const { return (1 - was_there) * (first - joining_gap); }
  double until(double periods) const { return is_there * periods + (1 - is_there) * (last + leaving_gap); }
};

// What an item's feature does to the share of a node that is interested in it, and of one that is not.
struct Affinity {
  float interested, other;
};

// The mean over an item's features.
template <class IsInterest>
double mean_affinity(Span<Affinity> affinities, Span<FeatureId> features, const IsInterest& is_interest) {
  double total = 0;
  for (const FeatureId feature : features)
    total += is_interest(feature) ? affinities[feature].interested : affinities[feature].other;
  return features.empty() ? 1 : total / static_cast<double>(features.size());
}

struct Background {
  struct Settings {
    LagBins bins;
    std::array<ByBin, kTriggers> masses;  // the actions that one trigger sets off, by bin
    double popularity_shape;              // of the gamma distribution of what multiplies an item's launch
    double share;                         // of the logged actions that are not the first on their item
    double usual_presence;                // the mean of `is_there` over those who really are
  };
  Frozen<Settings> settings;  // one, or none if the model has no background

  Frozen<double> period_starts;
  Frozen<double> present_activity;  // by period: the sum over the nodes

  // By node.
  Frozen<float> activity;
  Frozen<Stay> stays;
  std::array<Frozen<uint32_t>, kCommunityLevels> communities;
  std::array<Frozen<double>, kCommunityLevels> community_shares;  // by community: of the activity

  // By feature.
  Frozen<Affinity> affinities;
  Frozen<double> popularity_effects;  // like those on the appeal

  bool is_known() const { return !settings.empty(); }
  // Whether stored arrays are safe to compute with.
  bool is_sound(size_t nodes, size_t features) const;

  // The factor in an edge's weight for the chance that its ends have not left. A source that a cascade has reached is
  // known to be there, so it counts only as far as its chance is below the usual one of such nodes.
  static double staying_factor(const Stay& source, const Stay& target, double usual_presence) {
    return target.is_there * std::min(1.0, source.is_there / usual_presence);
  }
};

}  // namespace influence
