#include "core/check/backtest.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/check/exposures.h"
#include "core/check/many_spreads.h"
#include "core/evidence/overlaps.h"
#include "core/learn/pooled/shared_sums.h"

namespace influence {
namespace {

// For each item, the ascending nodes that acted on it without a parent.
Lists<NodeId> find_seeds(const Trial& trial) {
  const Overlaps overlaps = find_overlaps(trial.model.graph, trial.log, trial.model.max_delay);
  return group_by_key<NodeId>(trial.log.item_count, [&](const auto& add) {
    for (NodeId node = 0; node < trial.log.node_count(); ++node) {
      const Span<Action> actions = trial.log.first[node];
      auto next = actions.begin();
      for_each_adoption(overlaps[node], [&](ItemId adopted, Span<Overlap>, uint32_t) {
        for (; next->item < adopted; ++next) add(next->item, node);
        ++next;
      });
      for (; next != actions.end(); ++next) add(next->item, node);
    }
  });
}

// The exposed nodes that the background would have made act.
struct Finders {
  Lists<NodeId> drawn;   // by item
  Vec<double> expected;  // by item: the mean number of them
};

Finders draw_finders(const Trial& trial, const IdDictionary& items, uint64_t random_seed) {
  Finders finders{{Vec<uint32_t>(size_t{items.size()} + 1), {}}, Vec<double>(items.size())};
  if (!trial.model.background.is_known()) return finders;
  report_progress("scoring exposures");
  const ExposureScanner original(trial);
  PerWorker<ExposureScanner> scanners;
  SharedSums sums(items.size());
  Vec<uint64_t> streams(items.size());
  for_each_key(items.size(), [&](ItemId item) { streams[item] = substream(random_seed, items[item].hash(), 1); });
  const Span<NodeId> targets = original.targets();
  const auto found = build_lists<ItemId>(static_cast<uint32_t>(targets.size()), [&](uint32_t place, Vec<ItemId>& list) {
    const SharedSums::Adder adder = sums.adder();
    for (const Exposure& exposure :
         scanners.local(original).scan(targets[place], ExposureScanner::Scope::kBackground)) {
      adder.add(exposure.item, exposure.background);
      if (to_unit(substream(streams[exposure.item], targets[place])) < exposure.background)
        list.push_back(exposure.item);
    }
  });
  finders.drawn = transpose(found, items.size());
  for_each_key(items.size(), [&](ItemId item) {
    for (NodeId& node : finders.drawn[item]) node = targets[node];
    sort_cancellably(finders.drawn[item]);
  });
  sums.for_each([&](size_t item, float sum) { finders.expected[item] = sum; });
  return finders;
}

// An action at the same time as its cause has no parent, so it is among the seeds already. Where times are coarse, the
// weights must lose that part of the influence.
Model without_tied_influence(const Trial& trial) {
  ModelData model = trial.model;
  const double share = EdgeClock(trial.model).arriving_share(0, model.max_delay);
  for (Frozen<double>* weights : {&model.base, &model.boost}) {
    Vec<double> scaled(weights->begin(), weights->end());
    for (double& weight : scaled) weight *= share;
    *weights = std::move(scaled);
  }
  return Model(std::move(model));
}

// By item: how long the log shows it. A model without a background was not fitted to times, and has no limit.
Vec<double> find_deadlines(const Trial& trial) {
  if (!trial.model.background.is_known()) return Vec<double>(trial.log.item_count, kNever);
  const double tick = trial.model.background.settings[0].bins.tick;
  Vec<double> deadlines = trial.log.launch_times();
  for (double& time : deadlines) time = trial.end - std::min(time, trial.end) + tick / 2;
  return deadlines;
}

}  // namespace

void backtest(const Trial& trial, const IdDictionary& items, Span<uint32_t> outsiders, const Precision& precision,
              const std::function<void(const Replay&)>& visit) {
  const Lists<NodeId> seeds = find_seeds(trial);
  const Vec<uint32_t> actors = trial.log.count_actors();
  const Finders finders = draw_finders(trial, items, precision.random_seed);
  const double all_outsiders = std::accumulate(outsiders.begin(), outsiders.end(), 0.0);
  const double all_seeds = all_outsiders + static_cast<double>(seeds.values.size());
  const double all_actors = all_outsiders + static_cast<double>(trial.log.first.values.size());
  // The items share the budget, since errors that it widens average out over them.
  const double budget = precision.budget / std::max(1U, items.size());
  const auto untied = trial.model.background.is_known() ? std::optional(without_tied_influence(trial)) : std::nullopt;
  Vec<Scenario> scenarios;
  for (const double deadline : find_deadlines(trial)) {
    checkpoint();
    const Span<FeatureId> features = trial.catalog.features[static_cast<ItemId>(scenarios.size())];
    scenarios.push_back({.model = untied ? *untied : trial.model,
                         .message = Message(features.begin(), features.end()),
                         .deadline = deadline});
  }
  const ManySpreads spreads(scenarios, budget);
  const auto replay = [&](ItemId item) -> Replay {
    Vec<NodeId> starters;
    std::ranges::set_union(seeds[item], finders.drawn[item], std::back_inserter(starters));
    Estimate predicted =
        spreads.estimate(item, starters, precision.tolerance, substream(precision.random_seed, items[item].hash()));
    // The finders count by their mean number, so the luck of the draw remains only in whom they bring.
    predicted.spread += outsiders[item] + finders.expected[item] - finders.drawn.length(item);
    Replay done{item, seeds.length(item) + outsiders[item], actors[item] + outsiders[item], predicted, std::nullopt};
    if (all_seeds > done.seeds) done.baseline = done.seeds * (all_actors - done.actors) / (all_seeds - done.seeds);
    return done;
  };

  // Threads take an item each. A few items share the threads in turn instead, since each may build a large table.
  constexpr size_t kBatch = 256;
  const size_t grain = items.size() < kBatch ? kBatch : 1;
  for (size_t first = 0; first < items.size(); first += kBatch) {
    report_progress("replaying the items", first, items.size());
    Vec<std::optional<Replay>> replays(std::min(kBatch, items.size() - first));
    parallel_ranges(replays.size(), grain, [&](size_t begin, size_t end) {
      for (size_t place = begin; place < end; ++place) {
        const auto item = static_cast<ItemId>(first + place);
        if (actors[item] + outsiders[item] > 0) replays[place] = replay(item);
      }
    });
    for (const std::optional<Replay>& done : replays) {
      if (done) visit(*done);
    }
  }
}

}  // namespace influence
