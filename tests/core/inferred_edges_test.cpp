#include "core/learn/inferred_edges.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

namespace influence::tests {
namespace {

constexpr uint32_t kActors = 60;
constexpr uint32_t kActedOn = 300;

using ActorsByItem = std::vector<std::map<double, NodeId>>;  // by time

// Each odd node tends to act just after the even one before it. No two times are equal.
ActorsByItem draw_actors(uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  ActorsByItem items(kActedOn);
  for (auto& actors : items) {
    const double appeal = uniform() * uniform() * 0.6;
    for (NodeId node = 0; node < kActors; node += 2) {
      const double time = uniform();
      const bool acts = uniform() < appeal;
      if (acts) actors[time] = node;
      if (acts && uniform() * kActors < node) {
        actors[time + uniform() / 20] = node + 1;
      } else if (uniform() < appeal / 2) {
        actors[uniform()] = node + 1;
      }
    }
  }
  return items;
}

// For each edge, whether it is marginal.
using MarkedEdges = std::map<std::pair<NodeId, NodeId>, bool>;

MarkedEdges infer_slowly(const ActorsByItem& items, double max_delay) {
  std::map<std::pair<NodeId, NodeId>, int> counts;
  std::map<NodeId, double> as_source, as_target;
  double total = 0;
  for (const auto& actors : items) {
    for (auto late = actors.begin(); late != actors.end(); ++late) {
      for (auto early = actors.begin(); early != late; ++early) {
        if (std::distance(early, late) > kRecentActors || late->first - early->first >= max_delay) continue;
        ++counts[{early->second, late->second}];
        ++as_source[early->second];
        ++as_target[late->second];
        ++total;
      }
    }
  }
  MarkedEdges edges;
  for (const auto& [pair, count] : counts) {
    const double mean = as_target[pair.second] * as_source[pair.first] / (total - as_source[pair.second]);
    const auto is_rare = [&](int seen) {
      return seen >= 2 && seen > mean &&
             std::exp(-mean) * std::pow(mean, seen) / std::tgamma(seen + 1) * (seen + 1) / (seen + 1 - mean) < 0.01;
    };
    if (is_rare(count)) edges[pair] = !is_rare(count - 1);
  }
  return edges;
}

TEST(InferredEdges, EqualThoseFromAllPairs) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const ActorsByItem items = draw_actors(seed);
    const auto all = [&](const auto& add) {
      for (ItemId item = 0; item < kActedOn; ++item) {
        for (const auto& [time, node] : items[item]) add(node, Action{item, time});
      }
    };
    const ActionLog log = arrange_actions(group_by_key<Action>(kActors, all), kActedOn);
    for (const double max_delay : {kNoMaxDelay, 0.1}) {
      const auto [graph, is_marginal] = infer_edges(log, max_delay);
      MarkedEdges edges;
      for (NodeId target = 0; target < kActors; ++target) {
        for (const NodeId source : graph.sources[target])
          edges[{source, target}] = is_marginal[graph.find_edge(source, target).value()] != 0;
      }
      EXPECT_EQ(edges, infer_slowly(items, max_delay));
      EXPECT_TRUE(edges.contains({kActors - 2, kActors - 1}));
    }
  }
}

}  // namespace
}  // namespace influence::tests
