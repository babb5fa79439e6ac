#include "core/check/backtest.h"

#include "core/base/random.h"
#include "core/evidence/overlaps.h"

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

}  // namespace

void backtest(const Trial& trial, const IdDictionary& items, Span<uint32_t> outsiders, const Precision& precision,
              const std::function<void(const Replay&)>& visit) {
  const Lists<NodeId> seeds = find_seeds(trial);
  const Vec<uint32_t> actors = trial.log.count_actors();
  // The items share the budget, since errors that it widens average out over them.
  const double budget = precision.budget / std::max(1U, items.size());
  const auto scenario_of = [&](ItemId item) {
    return Scenario{trial.model, Message(trial.catalog.features[item].begin(), trial.catalog.features[item].end())};
  };
  const auto replay = [&](ItemId item) -> Replay {
    Estimate predicted =
        estimate_spread(scenario_of(item), seeds[item],
                        {precision.tolerance, substream(precision.random_seed, items[item].hash()), budget});
    predicted.spread += outsiders[item];
    return {item, seeds.length(item) + outsiders[item], actors[item] + outsiders[item], predicted};
  };

  // Threads take an item each. A few items share the threads in turn instead, since each may build a large table.
  constexpr size_t kBatch = 256;
  const size_t grain = items.size() < kBatch ? kBatch : 1;
  for (ItemId item = 0; item < items.size(); ++item) prepare_estimates(scenario_of(item));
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
