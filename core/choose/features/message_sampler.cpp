#include "core/choose/features/message_sampler.h"

#include "core/estimate/lane_set_estimator.h"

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
Vec<Prospect> MessageSampler::prospects(bool is_quick) {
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
    spread_ = spread.mean;
    if (spread.error() == 0) break;
    // Where cascades are all much alike, two show as much as eight.
    if (samples.rows.size() >= kFewestDraws)
      centre_tuning_.fewest_draws = spread.error() < spread.mean / 2 ? 2 : kFewestDraws;
    // What is unseen counts for more here, since a gain may be a small part of the spread.
    const double allowed = std::max(precision_.tolerance * spread.mean, std::numeric_limits<double>::min());
    const double growth = Figure{0, spread.scatter * kPilotShare, spread.unseen / kPilotShare}.growth_for(allowed);
    work = std::max(work, samples.work);
    screen_work_ = std::max<double>(std::min(work * growth, kPilotShare * step_budget_), kItemsPerTask);
  }
  // The screen spends about this much on an edge that it has not met before.
  constexpr double kWorkPerEdge = 16;
  const double most_edges = std::max<double>(step_budget_ / kWorkPerEdge, 64 * kItemsPerTask);
  return screen_.score(centre_, visits, guide_, is_quick ? most_edges : kNever, random_());
}

// Under IC a forward sample takes whole cascades. Where they are wide, fewer reverse sets tell the same.
std::optional<Measurement> MessageSampler::sample_by_sets(Span<Launch> launches, double work) {
  // A gain as small as the tolerance should decide this many sets.
  constexpr double kDecided = 16;
  const double forward = kFewestDraws * centre_tuning_.work_per_draw / centre_tuning_.effort;
  const double sets = kDecided * scenario_.model.graph.node_count() / (precision_.tolerance * spread_);
  const auto is_cheaper = [&] { return spread_ > 0 && std::max(sets * work_per_set_, work) < forward; };
  if (!LaneSetEstimator::serves(scenario_) || !is_cheaper()) return std::nullopt;
  LaneSetEstimator estimator(scenario_, launches, Comparison::kAgainstFirst, random_());
  work_ += estimator.measure(kPilotShare * work).work;
  work_per_set_ = estimator.work_per_set();
  if (!is_cheaper()) return std::nullopt;
  return estimator.measure(std::max(sets * work_per_set_, work));
}

Measurement MessageSampler::sample(Span<Message> others, double work) {
  Vec<Launch> launches{{centre_, seeds_}};
  for (const Message& message : others) launches.push_back({message, seeds_});
  if (std::optional<Measurement> by_sets = sample_by_sets(launches, work)) {
    work_ += by_sets->work;
    return *std::move(by_sets);
  }
  // Slopes belong to lanes, whose messages differ from one sample to the next.
  lanes_tuning_.slopes = {};
  if (lanes_tuning_.work_per_draw == 0) lanes_tuning_.passes_per_bar = centre_tuning_.passes_per_bar;
  const Samples samples = LaneSampler(scenario_, launches, guide_).sample(work, lanes_tuning_, random_());
  work_ += samples.work;
  Measurement measurement{{samples.figure(0)}, samples.work};
  for (size_t lane = 1; lane < launches.size(); ++lane) measurement.figures.push_back(samples.figure(lane, 0));
  return measurement;
}

}  // namespace influence
