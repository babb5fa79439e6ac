#include "core/choose/features/message_sampler.h"

namespace influence {

double feature_budget(const Precision& precision) {
  // A thirtieth of the whole budget at the default tolerance.
  constexpr double kWorkAtToleranceOne = 1000;
  return std::clamp(kWorkAtToleranceOne / std::pow(precision.tolerance, 2), precision.budget / kWorkAtToleranceOne,
                    precision.budget);
}

MessageSampler::MessageSampler(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates,
                               const Precision& precision, double step_budget)
    : scenario_(scenario),
      seeds_(seeds),
      candidates_(candidates),
      precision_(precision),
      step_budget_(step_budget),
      random_(precision.random_seed),
      screen_(scenario, seeds) {}

void MessageSampler::centre_on(const Message& message, size_t added, size_t dropped, size_t to_come) {
  const Model& model = scenario_.model;
  centre_ = message;
  const auto missing = [](const Message& features, const Message& from) {
    return static_cast<size_t>(std::ranges::count_if(
        features, [&](FeatureId feature) { return std::ranges::find(from, feature) == from.end(); }));
  };
  if (missing(message, fitted_to_) + added <= fitted_added_ &&
      missing(fitted_to_, message) + dropped <= fitted_dropped_)
    return;

  // A table of its own must serve enough steps to cost half of their work at most.
  const double steps = std::ceil(2 * Guide::price(model.graph) / step_budget_);
  const Proposals* before = guide_.proposals.get();
  if (steps > static_cast<double>(added + to_come)) {
    guide_ =
        Guide::general(scenario_, Neighbourhood{message, candidates_, added, dropped}.appeals(model).second.value());
    fitted_added_ = 0;
  } else {
    fitted_to_ = message;
    fitted_added_ = std::max(added, static_cast<size_t>(steps));
    fitted_dropped_ = dropped;
    const MessageRange range(model, {message, candidates_, fitted_added_, dropped});
    guide_ = Guide::fitted(scenario_, std::make_shared<const WeightedGraph>(scenario_, range));
  }
  if (guide_.proposals.get() != before) centre_tuning_.slopes = {};
}

// The sample is as large as the tolerance needs, within a part of the step's budget.
Vec<Prospect> MessageSampler::prospects() {
  const Launch launch{centre_, seeds_};
  LaneSampler sampler(scenario_, {&launch, 1}, guide_);
  Vec<Visit> visits;
  for (double work = 0; 2 * work < screen_work_;) {
    work = screen_work_;
    visits.clear();
    const Samples samples = sampler.sample(work, centre_tuning_, random_(), &visits);
    const Figure spread = samples.figure(0);
    work_ += samples.work;
    unseen_ = spread.unseen;
    if (spread.error() == 0) break;
    // What is unseen counts for more here, since a gain may be a small part of the spread.
    const double allowed = std::max(precision_.tolerance * spread.mean, std::numeric_limits<double>::min());
    const double growth = Figure{0, spread.scatter * kPilotShare, spread.unseen / kPilotShare}.growth_for(allowed);
    work = std::max(work, samples.work);
    screen_work_ = std::max<double>(std::min(work * growth, kPilotShare * step_budget_), kItemsPerTask);
  }
  return screen_.score(centre_, visits, guide_);
}

Samples MessageSampler::sample(Span<Message> others, double work) {
  Vec<Launch> launches{{centre_, seeds_}};
  for (const Message& message : others) launches.push_back({message, seeds_});
  // Slopes belong to lanes, whose messages differ from one sample to the next.
  lanes_tuning_.slopes = {};
  if (lanes_tuning_.work_per_draw == 0) lanes_tuning_.passes_per_bar = centre_tuning_.passes_per_bar;
  Samples samples = LaneSampler(scenario_, launches, guide_).sample(work, lanes_tuning_, random_());
  work_ += samples.work;
  return samples;
}

}  // namespace influence
