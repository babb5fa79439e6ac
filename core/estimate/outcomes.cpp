#include "core/estimate/outcomes.h"

#include "core/base/sort.h"
#include "core/diffusion/outcome_sampler.h"
#include "core/estimate/reach.h"

namespace influence {
namespace {

// Whatever they cost: fewer would hardly show the ends of a range.
constexpr size_t kFewestOutcomes = 64;
constexpr size_t kMostOutcomes = 4'000'000;
// The sample grows by at most this factor, so that a cost that it has not met yet cannot overrun the budget by much.
constexpr double kOutcomeGrowth = 4;

Outcomes summarise(Vec<OutcomeSampler::Outcome>& sample, double confidence) {
  const auto count = static_cast<double>(sample.size());
  Outcomes outcomes;
  for (const OutcomeSampler::Outcome& outcome : sample) {
    outcomes.mean += outcome.acting;
    outcomes.seen_by += outcome.seeing;
  }
  outcomes.mean /= count;
  outcomes.seen_by /= count;
  sort_cancellably(sample, [](const auto& left, const auto& right) { return left.acting < right.acting; });
  // One more cascade is equally likely to fall in each of the count + 1 gaps.
  const auto outside = static_cast<size_t>(std::max((count + 1) * (1 - confidence) / 2 - 1, 0.0));
  outcomes.low = sample[outside].acting;
  outcomes.median = sample[(sample.size() - 1) / 2].acting;
  outcomes.high = sample[sample.size() - 1 - outside].acting;
  return outcomes;
}

Outcomes sample_outcomes(const Scenario& scenario, Span<AgedActor> actors, const std::optional<Doubt>& doubt,
                         double confidence, const Precision& precision) {
  const size_t wanted = std::max<size_t>(runs_for(precision.tolerance), kFewestOutcomes);
  PendingEdges edges(scenario, actors, doubt.has_value());
  PerWorker<OutcomeSampler> samplers;
  Vec<OutcomeSampler::Outcome> sample;
  double work = 0;
  for (size_t done = 0, next = kFewestOutcomes; next > done;) {
    report_progress("simulating cascades", static_cast<double>(done), static_cast<double>(wanted));
    sample.resize(next);
    parallel_ranges(next - done, (next - done) / 256 + 1, [&](size_t begin, size_t end) {
      OutcomeSampler& sampler = samplers.local(edges, doubt);
      for (size_t run = done + begin; run < done + end; ++run) {
        checkpoint();
        sample[run] = sampler.draw(substream(precision.random_seed, run));
      }
    });
    for (; done < next; ++done) work += sample[done].work;
    const double affordable = static_cast<double>(done) * std::min(kOutcomeGrowth, precision.budget / work);
    next = std::min({wanted, kMostOutcomes, static_cast<size_t>(affordable)});
  }
  Outcomes outcomes = summarise(sample, confidence);
  outcomes.capped = sample.size() < wanted;
  return outcomes;
}

}  // namespace

void prepare_outcomes(const Model& model) { prepare_forward_searches(model); }

Outcomes launch_cascade(const Scenario& scenario, Span<NodeId> seeds, double confidence, const Precision& precision) {
  Vec<AgedActor> actors;
  for (const NodeId seed : seeds) actors.push_back({seed, 0});
  std::optional<Doubt> doubt;
  if (Doubt::is_known(scenario.model)) doubt.emplace(scenario);
  return sample_outcomes(scenario, actors, doubt, confidence, precision);
}

Outcomes continue_cascade(const Scenario& scenario, Span<AgedActor> actors, double confidence,
                          const Precision& precision) {
  return sample_outcomes(scenario, actors, std::nullopt, confidence, precision);
}

}  // namespace influence
