#include "core/check/holdout.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/check/concurrent_auc.h"
#include "core/check/landmarks.h"
#include "core/check/refit.h"
#include "core/evidence/shuffle.h"
#include "core/evidence/timeline.h"

namespace influence {
namespace {

// Flags whole items until they have enough actions. They go by a hash of the user's id, so that a nightly retrain keeps
// checking on much the same ones.
Vec<char> sample_items(const IdDictionary& items, const ActionLog& log, size_t enough, uint64_t random_seed) {
  Vec<char> is_sampled(items.size(), log.first.values.size() <= enough ? 1 : 0);
  if (log.first.values.size() <= enough) return is_sampled;
  const Vec<ItemId> order = shuffle_items(items, random_seed);
  const Vec<uint32_t> actors = log.count_actors();
  for (size_t place = 0, actions = 0; actions < enough; ++place) {
    is_sampled[order[place]] = 1;
    actions += actors[order[place]];
  }
  return is_sampled;
}

// The earliest time after which at most this share of the sampled first actions come.
double find_cut(const ActionLog& log, Span<char> is_sampled, double share) {
  Vec<double> times;
  for (const Action& action : log.first.values) {
    checkpoint();
    if (is_sampled[action.item] != 0) times.push_back(double{action.time});
  }
  sort_cancellably(times);
  const auto later = static_cast<size_t>(share * static_cast<double>(times.size()));
  return times[times.size() - 1 - std::min(later, times.size() - 1)];
}

// The sampled items with an action after the cut.
Vec<char> find_held_out(const ActionLog& log, Span<char> is_sampled, double cut) {
  Vec<char> is_held_out(log.item_count);
  for (const Action& action : log.first.values) {
    checkpoint();
    if (action.time > cut) is_held_out[action.item] = is_sampled[action.item];
  }
  return is_held_out;
}

// An eighth of the items, unless they are too few to spare. The latest actions are mostly on old items, so the
// forecaster needs these to see how items start.
Vec<char> set_items_aside(const IdDictionary& items, const ActionLog& log, uint64_t random_seed) {
  constexpr ptrdiff_t kFewestItems = 128;
  const Vec<uint32_t> actors = log.count_actors();
  Vec<char> is_set_aside(items.size());
  if (std::ranges::count_if(actors, [](uint32_t count) { return count > 1; }) < kFewestItems) return is_set_aside;
  for_each_key(items.size(), [&](ItemId item) {
    is_set_aside[item] = substream(random_seed, 2, items[item].hash()) % 8 == 0 ? 1 : 0;
  });
  return is_set_aside;
}

// The nodes whose exposures are scored: as many as the limits allow. Sampling followers keeps each exposure whole, and
// thins even a single viral item.
Vec<NodeId> sample_targets(const Trial& trial, double cut, const HoldoutLimits& limits, uint64_t random_seed) {
  const Graph& graph = trial.model.graph;
  Vec<uint32_t> late_actions(graph.node_count());
  for_each_key(graph.node_count(), [&](NodeId node) {
    for (const Action& action : trial.log.first[node]) late_actions[node] += action.time > cut ? 1 : 0;
  });
  double pairs = 1;
  double late_pairs = 1;
  for (const NodeId source : graph.sources.values) {
    checkpoint();
    pairs += trial.log.first.length(source);
    late_pairs += late_actions[source];
  }
  const double share = std::min(limits.pairs / pairs, limits.late_pairs / late_pairs);
  Vec<NodeId> targets;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    checkpoint();
    if (to_unit(substream(random_seed, 1, trial.model.nodes[node].hash())) < share) targets.push_back(node);
  }
  return targets;
}

Forecasts forecast_by_time(const Trial& trial, double cut, Span<NodeId> targets) {
  Forecasts forecasts = forecast_exposures(trial, cut, targets);
  sort_cancellably(forecasts.landmarks,
                   [](const Landmark& left, const Landmark& right) { return left.time < right.time; });
  return forecasts;
}

// The best that counting achieves: active friends, past actions, actors so far, or their product.
double best_rule_auc(Span<Landmark> landmarks, const ActionLog& past, const ActionLog& held_out) {
  using Rule = std::function<double(const Landmark&)>;
  const Lists<Event> events = order_by_item(held_out);
  const Rule friends = &Landmark::friends;
  const Rule activity = [&](const Landmark& landmark) { return 1.0 + past.first.length(landmark.node); };
  const Rule adopters = [&](const Landmark& landmark) {
    const Span<Event> all = events[landmark.item];
    return static_cast<double>(std::ranges::upper_bound(all, landmark.time, {}, &Event::time) - all.begin());
  };
  const Rule product = [&](const Landmark& landmark) {
    return friends(landmark) * activity(landmark) * adopters(landmark);
  };
  double best = 0;
  for (const Rule& rule : {friends, activity, adopters, product}) {
    best = std::max(best, concurrent_auc(landmarks, rule).value_or(0));
  }
  return best;
}

}  // namespace

std::optional<Rehearsal> rehearse(const Network& network, const IdDictionary& items, const History& history,
                                  const TrainOptions& options, const HoldoutLimits& limits) {
  Vec<char> is_sampled = sample_items(items, history.log, limits.actions, options.random_seed);
  const double cut = find_cut(history.log, is_sampled, options.holdout);
  Vec<char> is_held_out = find_held_out(history.log, is_sampled, cut);
  if (std::ranges::count(is_held_out, 1) == 0) return std::nullopt;
  Vec<char> is_set_aside = options.fit.method == Method::kPooled
                               ? set_items_aside(items, history.log, options.random_seed)
                               : Vec<char>(items.size());
  Vec<char> is_seen(items.size());
  std::ranges::transform(is_sampled, is_set_aside, is_seen.begin(), std::greater());
  const std::optional<Model> model = refit(network, history, excerpt(history.log, is_seen, cut), cut, options.fit);
  if (!model) return std::nullopt;
  return Rehearsal{cut, std::move(is_sampled), std::move(is_set_aside), std::move(is_held_out), *model};
}

HoldoutScores check_on_latest(const Rehearsal& rehearsal, const History& history, uint64_t random_seed,
                              const HoldoutLimits& limits) {
  const auto& [cut, is_sampled, is_set_aside, is_held_out, model] = rehearsal;
  HoldoutScores scores{.items = static_cast<size_t>(std::ranges::count(is_held_out, 1))};
  report_progress("checking on the latest actions");
  const ActionLog held_out = excerpt(history.log, is_held_out);
  const Trial trial{.model = model, .log = held_out, .catalog = history.catalog, .end = history.end};
  const Vec<NodeId> targets = sample_targets(trial, cut, limits, random_seed);
  Forecasts forecasts = forecast_by_time(trial, cut, targets);
  scores.adoptions = forecasts.adoptions;
  scores.predicted_adoptions = forecasts.predicted_adoptions;
  const std::optional<double> auc = concurrent_auc(forecasts.landmarks, &Landmark::probability);
  if (!auc) return scores;
  scores.auc = {*auc, *auc, best_rule_auc(forecasts.landmarks, excerpt(history.log, is_sampled, cut), held_out)};
  if (history.catalog.features.values.empty()) return scores;

  forecasts = {};
  const Catalog blank{{Vec<uint32_t>(size_t{is_sampled.size()} + 1), {}}, {}, history.catalog.feature_count};
  forecasts = forecast_by_time({.model = model, .log = held_out, .catalog = blank, .end = history.end}, cut, targets);
  scores.auc->content_blind = concurrent_auc(forecasts.landmarks, &Landmark::probability).value_or(*auc);
  return scores;
}

}  // namespace influence
