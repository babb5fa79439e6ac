#include "core/diffusion/lane_sets.h"

#include "core/base/random.h"
#include "core/base/simd.h"

namespace influence {
namespace {

constexpr size_t kStepsAtOnce = 64;
constexpr double kWorkPerStep = 2;
constexpr double kWorkPerEvenEdge = 1.0 / 8;

LaneMask lanes_above(const LaneValues<kMostLanes>& weights, double draw) {
  unsigned lanes = 0;
  for (size_t lane = 0; lane < kMostLanes; ++lane) lanes |= static_cast<unsigned>(weights[lane] > draw) << lane;
  return static_cast<LaneMask>(lanes);
}

}  // namespace

double LaneSets::draw(uint64_t world, EdgeId edge) { return to_unit(QuickRandom::at(world, edge)); }

double LaneSets::search(std::span<Set> sets) {
  work_ = 0;
  if (search_together(sets, most_held_)) return work_;
  for (size_t set = 0; set < sets.size(); ++set) search_together(sets.subspan(set, 1), SIZE_MAX);
  return work_;
}

// False if the sets grew too large.
bool LaneSets::search_together(std::span<Set> sets, size_t most_held) {
  held_.clear();
  next_steps_.clear();
  for (uint32_t set = 0; set < sets.size(); ++set) {
    sets[set].reached = 0;
    arrive(sets[set].root, set, LaneWeights<kMostLanes>::kAllLanes);
  }
  while (!next_steps_.empty()) {
    std::swap(steps_, next_steps_);
    next_steps_.clear();
    for (size_t first = 0; first < steps_.size(); first += kStepsAtOnce) {
      checkpoint();
      if (held_.size() > most_held) return false;
      vectorised([&] { take(Span<Step>(steps_).subspan(first, std::min(kStepsAtOnce, steps_.size() - first)), sets); });
    }
  }
  for (Set& set : sets) set.reached &= ~weights_.node(set.root).seeded;
  return true;
}

// In stages, each of which fetches what the next one reads.
void LaneSets::take(Span<Step> steps, std::span<Set> sets) {
  weights_.prepare(steps, [](const Step& step) { return step.node; });
  for (const Step& step : steps) LaneWeights<kMostLanes>::prefetch(weights_.node(step.node));
  live_.clear();
  for (const Step& step : steps) try_edges(step, sets[step.set]);
  for (const LiveEdge& live : live_) arrive(graph_.source(live.edge), live.set, live.lanes);
}

void LaneSets::try_edges(const Step& step, Set& set) {
  const Node& node = weights_.node(step.node);
  set.reached |= step.lanes & node.seeded;
  const auto open = static_cast<LaneMask>(step.lanes & ~set.reached);
  const EdgeId begin = graph_.sources.begin(step.node);
  const EdgeId end = graph_.sources.end(step.node);
  work_ += kWorkPerStep;
  if (open == 0 || begin == end) return;
  const auto try_edge = [&](EdgeId edge, const LaneValues<kMostLanes>& weights) {
    const LaneMask lanes = open & lanes_above(weights, draw(set.world, edge));
    if (lanes == 0) return;
    live_.push_back({edge, step.set, lanes});
    __builtin_prefetch(graph_.sources.values.data() + edge);
  };
  if (node.uniform == nullptr && (node.level_count > 1 || !node.levels[0].is_uniform())) {
    work_ += end - begin;
    for (EdgeId edge = begin; edge < end; ++edge) {
      checkpoint();
      try_edge(edge, LaneWeights<kMostLanes>::weights(node, edge));
    }
    return;
  }

  // Even weights: first, and without a branch on chance, list the edges that are live in any lane.
  work_ += kWorkPerEvenEdge * (end - begin);
  checkpoint();
  const LaneValues<kMostLanes> weights = LaneWeights<kMostLanes>::weights(node, begin);
  const double heaviest = largest(weights);
  if (likely_.size() < end - begin) likely_.resize(end - begin);
  EdgeId* last = likely_.data();
  for (EdgeId edge = begin; edge < end; ++edge) {
    *last = edge;
    last += draw(set.world, edge) < heaviest;
  }
  for (const EdgeId edge : Span<EdgeId>(likely_.data(), last)) try_edge(edge, weights);
}

void LaneSets::arrive(NodeId node, uint32_t set, LaneMask lanes) {
  checkpoint();
  LaneMask& held = held_.try_emplace(uint64_t{set} << 32 | node).first;
  if ((lanes & ~held) == 0) return;
  next_steps_.push_back({node, set, static_cast<LaneMask>(lanes & ~held)});
  held |= lanes;
  weights_.prefetch_node(node);
  __builtin_prefetch(graph_.sources.offsets.data() + node);
}

}  // namespace influence
