#include "core/evaluation/backtest.h"

#include "core/base/random.h"
#include "core/learning/overlaps.h"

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
  // The items share the cap, since errors that it widens average out over them.
  const double work_cap = precision.work_cap / std::max(1U, items.size());
  for (ItemId item = 0; item < items.size(); ++item) {
    report_progress("replaying the items", item, items.size());
    if (actors[item] + outsiders[item] == 0) continue;
    const Span<FeatureId> features = trial.catalog.features[item];
    Estimate predicted =
        estimate_spread({trial.model, seeds[item]}, Message(features.begin(), features.end()),
                        {precision.tolerance, substream(precision.random_seed, items[item].hash()), work_cap});
    predicted.spread += outsiders[item];
    visit({item, seeds.length(item) + outsiders[item], actors[item] + outsiders[item], predicted});
  }
}

}  // namespace influence
