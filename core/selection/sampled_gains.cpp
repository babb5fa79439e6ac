#include "core/selection/sampled_gains.h"

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/selection/mean_field.h"
#include "core/spread/sampler.h"

namespace influence {
namespace {

constexpr size_t kPerGroup = kMostLanes - 1;

// Measures each feature against the message without it. The groups share `work`, down to a least amount each.
Vec<Gain> sample_gains(Terrain& terrain, const Message& message, Span<FeatureId> features, double work,
                       uint64_t random_seed) {
  constexpr double kLeastWork = 30'000;
  const double group_work = std::max(kLeastWork, work / std::ceil(static_cast<double>(features.size()) / kPerGroup));
  Vec<Gain> gains;
  for (size_t first = 0; first < features.size(); first += kPerGroup) {
    Vec<Message> messages(1 + std::min(kPerGroup, features.size() - first), message);
    for (size_t lane = 1; lane < messages.size(); ++lane) messages[lane].push_back(features[first + lane - 1]);
    const Samples samples = Sampler(terrain, messages, random_seed).sample_within(group_work);
    for (size_t lane = 1; lane < messages.size(); ++lane)
      gains.push_back({samples.mean(lane, 0), samples.error(lane, 0)});
  }
  return gains;
}

double work_for(const Precision& precision) { return std::min(1e8, 100 / precision.tolerance / precision.tolerance); }

}  // namespace

Vec<Gain> estimate_gains(const Campaign& campaign, const Message& message, Span<FeatureId> candidates,
                         const Precision& precision) {
  constexpr size_t kMostSampled = 20 * kPerGroup;
  report_progress("measuring the gains");
  Vec<Gain> by_feature(campaign.model.features.size());
  Message sampled(candidates.begin(), candidates.end());
  if (sampled.size() > kMostSampled) {
    const Vec<double> promise = MeanField(campaign, true).scores(message);
    sort_cancellably(sampled, [&](FeatureId left, FeatureId right) {
      return std::pair(-std::abs(promise[left]), left) < std::pair(-std::abs(promise[right]), right);
    });
    sampled.resize(kMostSampled);
    const Vec<double> first_order = MeanField(campaign, false).scores(message);
    for (const FeatureId feature : candidates) by_feature[feature].gain = first_order[feature];
  }
  Terrain terrain(campaign, precision.tolerance);
  const Vec<Gain> measured = sample_gains(terrain, message, sampled, 2 * work_for(precision), precision.random_seed);
  for (size_t index = 0; index < sampled.size(); ++index) by_feature[sampled[index]] = measured[index];

  Vec<Gain> gains;
  for (const FeatureId feature : candidates) gains.push_back(by_feature[feature]);
  return gains;
}

Message select_by_monte_carlo(const Campaign& campaign, const Message& message, Span<FeatureId> candidates, size_t k,
                              const Precision& precision) {
  k = std::min(k, candidates.size());
  Terrain terrain(campaign, precision.tolerance);
  Message grown = message;
  Message others(candidates.begin(), candidates.end());
  for (size_t rank = 0; rank < k; ++rank) {
    report_progress("choosing features", static_cast<double>(rank), static_cast<double>(k));
    const Vec<Gain> gains =
        sample_gains(terrain, grown, others, work_for(precision), substream(precision.random_seed, rank));
    // Rounding lets features that are alike tie.
    const auto best = others.begin() + (std::ranges::max_element(
                                            gains, {}, [](const Gain& gain) { return static_cast<float>(gain.gain); }) -
                                        gains.begin());
    grown.push_back(*best);
    others.erase(best);
  }
  return {grown.begin() + static_cast<ptrdiff_t>(message.size()), grown.end()};
}

}  // namespace influence
