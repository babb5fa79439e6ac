#include "core/choose/features/gains.h"

#include "core/choose/features/contest.h"
#include "core/estimate/forward_estimator.h"

namespace influence {
namespace {

// To a tolerance of the largest gain, as far as the budget allows.
Vec<Figure> measure_gains(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> features, const Guide& guide,
                          const Precision& precision, double budget) {
  Vec<Launch> launches(features.size() + 1, {scenario.message, seeds});
  for (size_t place = 0; place < features.size(); ++place) launches[place + 1].message.push_back(features[place]);
  ForwardEstimator forward(
      scenario, launches, Comparison::kAgainstFirst, [&](size_t) { return guide; },
      substream(precision.random_seed, 1));
  const Estimator estimator{0, [&](double work) { return forward.measure(work); }};
  const double least_error = precision.tolerance * negligible_error(scenario);
  const auto allowed_errors = [&](Span<Figure> gains) {
    const double largest = std::ranges::max(gains.subspan(1), {}, &Figure::mean).mean;
    Vec<double> allowed(gains.size(), std::max(precision.tolerance * largest, least_error));
    allowed[0] = kNever;  // the spread that they add to
    return allowed;
  };
  const Vec<Figure> gains = measure_to(allowed_errors, {&estimator, 1}, budget);
  return {gains.begin() + 1, gains.end()};
}

}  // namespace

Vec<Figure> estimate_gains(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates,
                           const Precision& precision) {
  constexpr size_t kMostSampled = 20 * (kMostLanes - 1);
  if (candidates.empty()) return {};
  report_progress("measuring the gains");
  const double budget = feature_budget(precision) / 2;
  MessageSampler sampler(scenario, seeds, candidates, precision, budget);
  sampler.centre_on(scenario.message, 1, 0, 0);
  if (candidates.size() <= kMostSampled)
    return measure_gains(scenario, seeds, candidates, sampler.guide(), precision, budget);

  const Vec<Prospect> by_feature = sampler.prospects(/*is_quick=*/false);
  Vec<Prospect> prospects;
  for (const FeatureId feature : candidates) prospects.push_back(by_feature[feature]);
  const Vec<uint32_t> places = most_promising(prospects, kMostSampled);
  Message sampled;
  for (const uint32_t place : places) sampled.push_back(candidates[place]);
  const Vec<Figure> measured = measure_gains(scenario, seeds, sampled, sampler.guide(), precision, budget);

  Vec<Figure> gains;
  for (const auto& [likely, most] : prospects)
    gains.push_back({likely, std::max(most - likely, std::abs(likely)), sampler.unseen()});
  for (size_t index = 0; index < places.size(); ++index) gains[places[index]] = measured[index];
  return gains;
}

Message select_by_monte_carlo(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates, size_t k,
                              const Precision& precision) {
  // However many candidates there are, each gets this share of the budget.
  constexpr double kLeastShare = 1.0 / 2048;
  Scenario grown = scenario;
  Message others(candidates.begin(), candidates.end());
  const double budget = feature_budget(precision) * std::max(0.25, kLeastShare * static_cast<double>(others.size()));
  MessageSampler sampler(scenario, seeds, candidates, precision, budget);
  for (size_t rank = 0; rank < k && !others.empty(); ++rank) {
    report_progress("choosing features", static_cast<double>(rank), static_cast<double>(k));
    sampler.centre_on(grown.message, 1, 0, 0);
    const Vec<Figure> gains = measure_gains(grown, seeds, others, sampler.guide(),
                                            {precision.tolerance, substream(precision.random_seed, rank)}, budget);
    // Rounding lets features that are alike tie.
    const auto best =
        others.begin() +
        (std::ranges::max_element(gains, {}, [](const Figure& gain) { return static_cast<float>(gain.mean); }) -
         gains.begin());
    grown.message.push_back(*best);
    others.erase(best);
  }
  return {grown.message.begin() + static_cast<ptrdiff_t>(scenario.message.size()), grown.message.end()};
}

}  // namespace influence
