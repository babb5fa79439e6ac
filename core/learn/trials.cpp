#include "core/learn/trials.h"

#include "core/base/sort.h"
#include "core/diffusion/cascade.h"
#include "core/evidence/exposure_rule.h"

namespace influence {
namespace {

// One node's action on one item.
struct Adoption {
  double time = kNever;
  // The time, a tie-breaker and the id of the in-neighbour that gets the credit.
  std::tuple<double, uint64_t, NodeId> credited{-kNever, 0, UINT32_MAX};
};

}  // namespace

void play_trials(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t world,
                 const std::function<void(const EdgeTrial&)>& visit) {
  Cascade cascade(weighted, weighted.scenario().has_deadline());
  cascade.run(world, seeds);
  for (size_t place = 0; place < cascade.active().size(); ++place) {
    const NodeId source = cascade.active()[place].node;
    cascade.try_again(source, [&](NodeId target, bool succeeds) { visit({source, target, succeeds}); });
  }
}

void trials_of_log(const Graph& graph, const ActionLog& log, double max_delay,
                   const std::function<void(ItemId, const EdgeTrial&)>& visit) {
  const ExposureRule rule(log, max_delay);
  Vec<Adoption> adoptions(log.item_count);
  for (NodeId target = 0; target < graph.node_count(); ++target) {
    const auto for_each_earlier = [&](const auto& see) {
      for (const NodeId source : graph.sources[target]) {
        checkpoint();
        for (const Action& action : log.first[source]) {
          if (ExposureRule::is_earlier(action, adoptions[action.item].time))
            see(source, action, adoptions[action.item]);
        }
      }
    };
    for (const Action& own : log.first[target]) adoptions[own.item].time = own.time;
    for_each_earlier([&](NodeId source, const Action& action, Adoption& adoption) {
      if (rule.precedence(source, action, adoption.time) != Precedence::kParent) return;
      // Ties go by a hash, since the smaller id would get all the credit wherever times are coarse.
      const double time = action.time;
      adoption.credited = std::max(adoption.credited, {time, substream(source, target, action.item), source});
    });
    for_each_earlier([&](NodeId source, const Action& action, const Adoption& adoption) {
      visit(action.item, {source, target, std::get<NodeId>(adoption.credited) == source});
    });
    for (const Action& own : log.first[target]) adoptions[own.item] = {};
  }
}

Vec<uint32_t> rounds_of_items(const ActionLog& log) {
  Vec<std::pair<double, ItemId>> starts;
  starts.reserve(log.item_count);
  for (const double launch : log.launch_times()) starts.emplace_back(launch, starts.size());
  sort_cancellably(starts);
  Vec<uint32_t> rounds(log.item_count);
  for (uint32_t place = 0; place < starts.size(); ++place) rounds[starts[place].second] = place + 1;
  return rounds;
}

}  // namespace influence
