#include <gtest/gtest.h>

#include <bit>
#include <iostream>

#include "core/choose/seeds/fair_seeds.h"
#include "core/choose/seeds/group_shares.h"
#include "tests/core/exact.h"

namespace influence::tests {
namespace {

Lists<NodeId> as_lists(const std::vector<Vec<NodeId>>& groups) {
  Lists<NodeId> lists;
  for (const Vec<NodeId>& group : groups) {
    lists.values.insert(lists.values.end(), group.begin(), group.end());
    lists.close_list();
  }
  return lists;
}

Vec<NodeId> nodes_below(NodeId count) {
  Vec<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

Vec<NodeId> nodes_in(uint32_t mask) {
  Vec<NodeId> nodes = nodes_below(32);
  std::erase_if(nodes, [&](NodeId node) { return (mask >> node & 1) == 0; });
  return nodes;
}

std::vector<double> exact_shares(const Scenario& scenario, const Lists<NodeId>& members, const Vec<NodeId>& seeds) {
  const std::vector<double> reach = exact_reach(scenario.model, seeds, scenario.message);
  std::vector<double> shares(members.count());
  for (uint32_t group = 0; group < members.count(); ++group) {
    for (const NodeId node : members[group])
      shares[group] += reach[node] * scenario.value(node) / scenario.value(members[group]);
  }
  return shares;
}

Vec<NodeId> fair_seeds(const Scenario& scenario, const Lists<NodeId>& members, const SeedRequest& request) {
  SetSampler sampler(scenario);
  const Vec<NodeId> plain = choose_seeds(sampler, request).nodes;
  return choose_fair_seeds(sampler, request, make_groups(sampler, members), plain);
}

// They overlap, and leave some nodes out.
Lists<NodeId> random_groups(uint64_t seed, uint32_t nodes) {
  Random random(substream(seed, 1));
  std::vector<Vec<NodeId>> groups(2 + seed % 3);
  for (Vec<NodeId>& group : groups)
    group = nodes_in((random.below(1U << nodes) & random.below(1U << nodes)) | 1U << random.below(nodes));
  return as_lists(groups);
}

class FairSeeds : public testing::TestWithParam<Diffusion> {};
INSTANTIATE_TEST_SUITE_P(Both, FairSeeds, testing::Values(Diffusion::kLinearThreshold, Diffusion::kIndependentCascade));

TEST_P(FairSeeds, ComeCloseToExhaustiveSearch) {
  constexpr uint32_t kNodes = 8;
  constexpr int kCases = 100;
  const Vec<double> values{1, 2, 3, 0.5, 1, 2, 7, 1};
  const Vec<double> costs{1, 2, 1, 3, 0.5, 2, 1, 1.5};
  const Vec<NodeId> candidates = nodes_below(kNodes);
  int optimal = 0;
  int close = 0;
  int plain_optimal = 0;
  double worst = 1;
  for (uint64_t seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = random_model(seed, GetParam(), kNodes, 9);
    const Scenario scenario{model, {0, 2}, seed % 5 == 0 ? values : Span<double>()};
    const Lists<NodeId> members = random_groups(seed, kNodes);
    const bool has_budget = seed % 4 == 3;
    const SeedRequest request{{2 + seed % 2, candidates, has_budget ? costs : Span<double>(), has_budget ? 3.0 : 0}};
    const auto is_allowed = [&](const Vec<NodeId>& seeds) {
      double cost = 0;
      for (const NodeId node : seeds) cost += costs[node];
      return has_budget ? cost <= 3 && seeds.size() <= request.limits.count : seeds.size() == request.limits.count;
    };
    const auto least = [&](const Vec<NodeId>& seeds) {
      return std::ranges::min(exact_shares(scenario, members, seeds));
    };
    double best = 0;
    for (uint32_t mask = 0; mask < 1U << kNodes; ++mask) {
      if (is_allowed(nodes_in(mask))) best = std::max(best, least(nodes_in(mask)));
    }
    const Vec<NodeId> seeds = fair_seeds(scenario, members, request);
    ASSERT_TRUE(is_allowed(seeds));
    const double ratio = best == 0 ? 1 : least(seeds) / best;
    optimal += ratio > 1 - 1e-9 ? 1 : 0;
    close += ratio > 0.95 ? 1 : 0;
    worst = std::min(worst, ratio);
    SetSampler sampler(scenario);
    plain_optimal += least(choose_seeds(sampler, request).nodes) > best - 1e-9 ? 1 : 0;
  }
  std::cout << "of " << kCases << ": optimal " << optimal << ", within 5% " << close << ", worst " << worst
            << "; plain seeds optimal " << plain_optimal << "\n";
  EXPECT_GE(optimal, 0.9 * kCases);
  EXPECT_GE(close, 0.95 * kCases);
}

TEST_P(FairSeeds, SharesLieInTheirIntervals) {
  const Vec<double> values{1, 2, 3, 0.5, 1, 2, 7};
  int misses = 0;
  int figures = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Model model = random_model(seed, GetParam());
    const Scenario scenario{model, {1}, seed % 2 == 0 ? values : Span<double>()};
    const Lists<NodeId> members = random_groups(seed, 7);
    SetSampler sampler(scenario);
    const Vec<Figure> shares =
        estimate_shares(sampler, make_groups(sampler, members), Vec<NodeId>{0}, Vec<NodeId>{3}, 0.3, {0.01, seed});
    const std::vector<double> exact = exact_shares(scenario, members, {0, 3});
    for (size_t group = 0; group < exact.size(); ++group, ++figures) {
      EXPECT_NEAR(shares[group].mean, exact[group], 2.5 * shares[group].error() + 1e-6);
      EXPECT_LE(shares[group].error(), 0.025);
      misses += std::abs(shares[group].mean - exact[group]) > shares[group].error() + 1e-6 ? 1 : 0;
    }
  }
  EXPECT_LE(misses, 0.08 * figures);
}

TEST_P(FairSeeds, DoNotDependOnTheThreads) {
  const Model model = random_model(5, GetParam(), 600, 2400);
  std::vector<Vec<NodeId>> groups(7);
  for (NodeId node = 0; node < 600; ++node) groups[node * node / 60000].push_back(node);
  groups.pop_back();
  const Vec<NodeId> candidates = nodes_below(600);
  const Vec<NodeId> alone = fair_seeds({model}, as_lists(groups), {{12, candidates}});
  host.threads = 3;
  EXPECT_EQ(fair_seeds({model}, as_lists(groups), {{12, candidates}}), alone);
  host.threads = 1;
}

// The ring's sets are large, so its hub is settled. The other seeds must all go to the loners.
TEST_P(FairSeeds, SpendOneSeedOnAFlood) {
  std::vector<TestEdge> edges;
  for (NodeId node = 0; node < 200; ++node) edges.push_back({node, (node + 1) % 200, 1});
  const Model model = make_model(400, edges, {WeightScheme::kGiven, GetParam()});
  const Vec<NodeId> candidates = nodes_below(400);
  const Lists<NodeId> members = as_lists({nodes_below(200), {candidates.begin() + 380, candidates.end()}});
  const Vec<NodeId> seeds = fair_seeds({model}, members, {{8, candidates}});
  EXPECT_EQ(std::ranges::count_if(seeds, [](NodeId node) { return node < 200; }), 1);
  EXPECT_EQ(std::ranges::count_if(seeds, [](NodeId node) { return node >= 380; }), 7);
}

}  // namespace
}  // namespace influence::tests
