#include "core/check/many_spreads.h"

#include "core/estimate/forward_estimator.h"

namespace influence {
namespace {

// Powers of two keep the tables few.
int appeal_level(const Scenario& scenario) {
  return static_cast<int>(std::ceil(std::log2(std::max(Appeal(scenario.model, scenario.message).value(), 1.0))));
}

}  // namespace

ManySpreads::ManySpreads(Span<Scenario> scenarios, double budget) : scenarios_(scenarios), budget_(budget) {
  if (scenarios.empty()) return;
  const Model& model = scenarios[0].model;
  if (!scenarios[0].has_deadline() || budget >= Guide::price(model.graph)) {
    for (const Scenario& scenario : scenarios) {
      checkpoint();
      prepare_estimates(scenario);
    }
    return;
  }
  model.scratch<SlotPool>();
  const Scenario longest{.model = model,
                         .deadline = std::ranges::max_element(scenarios, {}, &Scenario::deadline)->deadline};
  std::map<int, Vec<Message>> messages;
  for (const Scenario& scenario : scenarios) {
    checkpoint();
    messages[appeal_level(scenario)].push_back(scenario.message);
  }
  for (const auto& [level, some] : messages)
    guides_[level] = Guide::fitted(longest, std::make_shared<const WeightedGraph>(longest, MessageRange(model, some)));
}

Estimate ManySpreads::estimate(size_t place, Span<NodeId> seeds, double tolerance, uint64_t random_seed) const {
  const Scenario& scenario = scenarios_[place];
  if (guides_.empty()) return estimate_spread(scenario, seeds, {tolerance, random_seed, budget_});
  const Launch launch{scenario.message, seeds};
  ForwardEstimator forward(
      scenario, {&launch, 1}, Comparison::kSideBySide, [&](size_t) { return guides_.at(appeal_level(scenario)); },
      random_seed);
  const Estimator estimator{forward.least_work(), [&](double work) { return forward.measure(work); }};
  const auto allowed = [&](Span<Figure> figures) {
    return Vec<double>{std::max(tolerance * figures[0].mean, negligible_error(scenario))};
  };
  const Vec<Figure> figures = measure_to(allowed, {&estimator, 1}, budget_);
  return {scenario.value(seeds) + figures[0].mean, figures[0].error(), figures[0].error() > allowed(figures)[0]};
}

}  // namespace influence
