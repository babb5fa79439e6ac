// Stopping as soon as the error looks small would favour runs that missed a large cascade. So a pilot, which is then
// thrown away, fixes the effort.
#include "core/spread/estimate.h"

#include "core/base/random.h"
#include "core/spread/sampler.h"

namespace influence {
namespace {

// The error that is always good enough, in nodes.
constexpr double kNegligible = 0.01;
// Tells these samples from those that chose the answer.
constexpr uint64_t kMeasuring = 0x6d656173;

// How many times too large the error is.
using Excess = std::function<double(const Samples&)>;

double allowed_error(const Terrain& terrain, const Precision& precision, double beyond_seeds) {
  return std::max(precision.tolerance * beyond_seeds, kNegligible * std::min(1.0, terrain.mean_value()));
}

Samples measure(Terrain& terrain, Span<Message> messages, const Precision& precision, uint64_t stream, double groups,
                const Excess& excess) {
  // A visit takes about three times as long once the graph is far larger than the processor's caches.
  const double slowness = std::clamp(terrain.campaign().model.graph.edge_count() / 1e6, 1.0, 3.0);
  const double work_cap = precision.work_cap / slowness / std::min(groups, 100.0);
  constexpr size_t kSamples = 32;
  constexpr double kMargin = 1.4;        // on the variance, which the pilot only estimates
  constexpr double kTrustedGrowth = 48;  // further than this, another pilot is cheaper than a bad guess
  constexpr double kPilotGrowth = 12;
  report_progress("measuring the spread");
  Sampler sampler(terrain, messages, substream(precision.random_seed, kMeasuring, stream));

  // Enough to see events that are as rare as the tolerance.
  Samples pilot =
      sampler.sample_within(std::max(2e3, std::min(100 / precision.tolerance / std::sqrt(groups), work_cap / 16)));
  if (2 * pilot.work >= work_cap) return pilot;  // nothing is left to plan
  double growth = 1;
  for (int round = 0; round < 8 && !pilot.is_exact; ++round) {
    sampler.discount_luck(pilot);
    growth = std::clamp(kMargin * std::pow(excess(pilot), 2), 1.0, std::max(1.0, work_cap / pilot.work));
    const bool has_new_table = sampler.prepare_for(growth * pilot.work);
    if (growth <= kTrustedGrowth && !has_new_table) break;
    pilot = sampler.sample_within(pilot.work * std::clamp(growth / 4, 1.0, kPilotGrowth));
    growth = 1;
  }
  if (pilot.is_exact) return pilot;

  // Few long samples beat many short ones, since more of each is exact.
  const double total_effort = growth * pilot.effort * static_cast<double>(pilot.rows.size());
  Samples samples{.rows = {}, .effort = std::ceil(total_effort / kSamples)};
  sampler.extend(samples, static_cast<size_t>(std::ceil(total_effort / samples.effort)));
  while (excess(samples) > 1 && samples.work < work_cap) {
    const double more = std::min({kMargin * std::pow(excess(samples), 2), work_cap / samples.work, kPilotGrowth}) - 1;
    sampler.extend(samples, static_cast<size_t>(std::ceil(more * static_cast<double>(samples.rows.size()))));
  }
  return samples;
}

}  // namespace

void prepare_estimates(const Model& model) {
  model.derived<Proposals>();
  model.derived<SlotPool>();
}

Estimate estimate_spread(const Campaign& campaign, const Message& message, const Precision& precision) {
  return estimate_messages(campaign, Span<Message>(&message, 1), precision).front();
}

Vec<Estimate> estimate_messages(const Campaign& campaign, Span<Message> messages, const Precision& precision) {
  Terrain terrain(campaign, precision.tolerance / 4, precision.work_cap);
  const double seed_value = campaign.seed_value();
  const double groups = std::ceil(static_cast<double>(messages.size()) / kMostLanes);
  Vec<Estimate> estimates;
  for (size_t first = 0; first < messages.size(); first += kMostLanes) {
    const Span<Message> group = messages.subspan(first, std::min(kMostLanes, messages.size() - first));
    const auto excess_of = [&](const Samples& samples, size_t lane) {
      return samples.error(lane) / allowed_error(terrain, precision, samples.mean(lane));
    };
    const Samples samples = measure(terrain, group, precision, 0, groups, [&](const Samples& so_far) {
      double worst = 0;
      for (size_t lane = 0; lane < group.size(); ++lane) worst = std::max(worst, excess_of(so_far, lane));
      return worst;
    });
    for (size_t lane = 0; lane < group.size(); ++lane) {
      estimates.push_back({seed_value + samples.mean(lane), samples.error(lane), excess_of(samples, lane) > 1});
    }
  }
  return estimates;
}

// Prefixes are measured in groups that overlap by one. Each later group only adds its gains, so the groups' variances
// add up and they share the allowed error.
Vec<Estimate> estimate_ranking(const Campaign& campaign, const Message& base, Span<FeatureId> picks,
                               const Precision& precision) {
  constexpr size_t kPicksPerGroup = kMostLanes - 1;
  // The last group's own figure for the total sets the allowed error, and may exceed the sum of the gains.
  constexpr double kSafeShare = 0.93;
  Terrain terrain(campaign, precision.tolerance / 4, precision.work_cap);
  const size_t groups = std::max<size_t>(1, (picks.size() + kPicksPerGroup - 1) / kPicksPerGroup);
  const auto reference = [](size_t group) { return group == 0 ? Samples::kNothing : 0; };
  const auto last_lane = [&](size_t group) { return std::min(kPicksPerGroup, picks.size() - group * kPicksPerGroup); };

  Vec<Samples> measured(groups);
  double variance_spent = 0;
  for (size_t group = groups; group-- > 0;) {
    Vec<Message> prefixes(last_lane(group) + 1, base);
    for (size_t lane = 0; lane < prefixes.size(); ++lane) {
      prefixes[lane].insert(prefixes[lane].end(), picks.begin(),
                            picks.begin() + static_cast<ptrdiff_t>(group * kPicksPerGroup + lane));
    }
    const auto own_error = [&](const Samples& samples) { return samples.error(last_lane(group), reference(group)); };

    measured[group] =
        measure(terrain, prefixes, precision, group, static_cast<double>(groups), [&](const Samples& so_far) {
          const double total = (group + 1 == groups ? so_far : measured.back()).mean(last_lane(groups - 1));
          const double variance =
              std::pow(allowed_error(terrain, precision, total) * (groups == 1 ? 1 : kSafeShare), 2);
          const double left = std::max(variance - variance_spent, variance / static_cast<double>(groups));
          return own_error(so_far) / std::sqrt(left / static_cast<double>(group + 1));
        });
    variance_spent += std::pow(own_error(measured[group]), 2);
  }

  const double seed_value = campaign.seed_value();
  Vec<Estimate> estimates;
  for (size_t group = 0; group < groups; ++group) {
    const Estimate before = group == 0 ? Estimate{seed_value} : estimates.back();
    for (size_t lane = group == 0 ? 0 : 1; lane <= last_lane(group); ++lane) {
      estimates.push_back({before.spread + measured[group].mean(lane, reference(group)),
                           std::hypot(before.error, measured[group].error(lane, reference(group)))});
    }
  }
  Estimate& last = estimates.back();
  last.capped = last.error > allowed_error(terrain, precision, last.spread - seed_value);
  return estimates;
}

}  // namespace influence
