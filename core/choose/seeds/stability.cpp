#include "core/choose/seeds/stability.h"

#include "core/model/doubt.h"

namespace influence {

Vec<double> measure_stability(const Scenario& scenario, SeedRequest request, Span<NodeId> picks, size_t draws) {
  const Doubt doubt(scenario);
  const Vec<double> effective = effective_weights(scenario.model, scenario.message);
  // Streams 0 and 1 made the choice itself.
  const uint64_t random_seed = substream(request.random_seed, 2);
  request.certifies = false;
  Vec<uint32_t> times_picked(scenario.model.graph.node_count());
  for (size_t draw = 0; draw < draws; ++draw) {
    report_progress("choosing seeds for other weights", static_cast<double>(draw), static_cast<double>(draws));
    const Vec<double> weights = doubt.draw_weights(effective, substream(random_seed, draw, 0));
    Scenario plausible = scenario;
    plausible.drawn = weights;
    SetSampler sampler(plausible);
    request.random_seed = substream(random_seed, draw, 1);
    for (const NodeId node : choose_seeds(sampler, request).nodes) ++times_picked[node];
  }
  Vec<double> shares;
  for (const NodeId pick : picks) shares.push_back(times_picked[pick] / static_cast<double>(draws));
  return shares;
}

}  // namespace influence
