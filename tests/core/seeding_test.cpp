#include <gtest/gtest.h>

#include <set>

#include "core/choose/plan.h"
#include "core/choose/seeds/choose_seeds.h"
#include "core/choose/seeds/strength.h"
#include "core/estimate/reach.h"
#include "core/estimate/spread.h"
#include "tests/core/exact.h"

namespace influence::tests {
namespace {

constexpr auto kIc = Diffusion::kIndependentCascade;
constexpr auto kLt = Diffusion::kLinearThreshold;

Diffusion diffusion_of(uint64_t seed) { return seed % 2 == 0 ? kIc : kLt; }

Vec<NodeId> nodes_from(NodeId first, const Model& model) {
  Vec<NodeId> nodes(model.graph.node_count() - first);
  std::iota(nodes.begin(), nodes.end(), first);
  return nodes;
}

Vec<double> random_numbers(uint64_t seed, size_t count) {
  Random random(seed);
  Vec<double> numbers(count);
  for (double& number : numbers) number = random.below(5) == 0 ? 0 : 3 * random.uniform();
  return numbers;
}

double exact_value(const Model& model, const Vec<NodeId>& seeds, const Message& message, Span<double> values) {
  const std::vector<double> reach = exact_reach(model, seeds, message);
  double total = 0;
  for (NodeId node = 0; node < reach.size(); ++node) total += reach[node] * Scenario{model, {}, values}.value(node);
  return total;
}

double best_value(const Model& model, const SeedRequest& request, const Message& message, Span<double> values) {
  const SeedLimits& limits = request.limits;
  double best = 0;
  for (uint32_t subset = 0; subset < 1U << limits.candidates.size(); ++subset) {
    Vec<NodeId> seeds(request.given.begin(), request.given.end());
    double cost = 0;
    for (size_t index = 0; index < limits.candidates.size(); ++index) {
      if ((subset >> index & 1) == 0) continue;
      seeds.push_back(limits.candidates[index]);
      cost += limits.costs.empty() ? 0 : limits.costs[seeds.back()];
    }
    if (seeds.size() - request.given.size() > limits.count || cost > limits.budget) continue;
    best = std::max(best, exact_value(model, seeds, message, values));
  }
  return best;
}

ChosenSeeds choose(const Model& model, size_t count) {
  SetSampler sampler({model, {}, {}});
  const Vec<NodeId> candidates = nodes_from(0, model);
  return choose_seeds(sampler, {{count, candidates}});
}

Vec<Estimate> measure(const Model& model, const Vec<NodeId>& picks, double tolerance, uint64_t random_seed = 0) {
  SetSampler sampler({model, {}, {}});
  return estimate_seed_ranking(sampler, {}, picks, {tolerance, random_seed});
}

TEST(Reach, MatchesEnumeration) {
  constexpr double kRuns = 20000;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Model model = random_model(seed, diffusion_of(seed));
    const Vec<NodeId> seeds{1, 4};
    const Vec<uint32_t> counts = count_reach(*WeightedGraph::of({model, {0, 2}}), seeds, kRuns, seed);
    const std::vector<double> exact = exact_reach(model, seeds, {0, 2});
    for (NodeId node = 0; node < exact.size(); ++node) {
      const double deviation = std::sqrt(std::abs(exact[node] * (1 - exact[node])) / kRuns);
      EXPECT_NEAR(counts[node] / kRuns, exact[node], 4.5 * deviation + 1e-9) << seed;
    }
  }
}

// Covers few picks, many picks, a sum of Poisson variables and coins, each with even and uneven weights.
TEST(SetSampler, DrawsEachEdgeOfAHubAtItsWeight) {
  constexpr uint32_t kSources = 60;
  constexpr double kSets = 40000;
  for (const double scale : {0.001, 0.03, 0.12, 0.4, 0.9, 1.0}) {
    for (const bool is_even : {true, false}) {
      std::vector<TestEdge> edges;
      for (NodeId source = 1; source <= kSources; ++source)
        edges.push_back({source, 0, is_even ? scale : scale * (source % 4) / 3});
      const Model model = make_model(kSources + 1, edges, {.diffusion = kIc});
      SetSampler sampler({model});
      ASSERT_EQ(sampler.weighted().is_even(), is_even);
      std::vector<double> counts(kSources + 1);
      sampler.draw({sampler.roots(), static_cast<uint64_t>(kSets), {}, 1, 10}, [&](const SetSearch& search) {
        for (const NodeId node : search.members()) ++counts[node];
      });
      const double any = sampler.roots().sampled_value;
      for (const TestEdge& edge : edges) {
        const double share = edge.base / any;
        EXPECT_NEAR(counts[edge.source] / kSets, share, 4.5 * std::sqrt(share * (1 - share) / kSets)) << scale;
      }
    }
  }
}

// Edges of weight 1 leave nothing to chance. Sets of very different lengths make batches overlap.
TEST(SetSearch, FindsTheAncestorsOfEachRootWhileOtherSetsComeAndGo) {
  constexpr NodeId kNodes = 600;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    std::vector<TestEdge> edges;
    std::vector<std::vector<NodeId>> sources(kNodes);
    for (NodeId target = 1; target < kNodes; ++target) {
      if (target < 100 || random.below(3) > 0)
        sources[target].push_back(target < 100 ? target - 1 : random.below(kNodes));
      if (diffusion_of(seed) == kIc && random.below(8) == 0) sources[target].push_back(random.below(kNodes));
      for (const NodeId source : std::set(sources[target].begin(), sources[target].end())) {
        if (source != target) edges.push_back({source, target, 1});
      }
    }
    const Model model = make_model(kNodes, edges, {WeightScheme::kGiven, diffusion_of(seed)});
    const SetSampler sampler({model});
    Vec<NodeId> roots;
    while (roots.size() < 500) roots.push_back(edges[random.below(edges.size())].target);
    const Vec<NodeId> stops = seed % 3 == 0 ? Vec<NodeId>{40, 300} : Vec<NodeId>{};
    SetSearch search(sampler.live());
    search.stop_at(stops);
    for (const size_t lanes : {63, 1, 2, 9}) {
      search.draw(roots, lanes, seed);
      std::map<SetNumber, std::multiset<NodeId>> sets;
      for (size_t entry = 0; entry < search.sets().size(); ++entry)
        sets[search.sets()[entry]].insert(search.members()[entry]);
      std::multiset<NodeId> drawn_roots;
      size_t stopped = 0;
      for (const auto& [set, members] : sets) {
        std::vector<NodeId> ancestors{search.roots()[set]};
        drawn_roots.insert(ancestors[0]);
        for (size_t next = 0; next < ancestors.size(); ++next) {
          for (const NodeId source : sources[ancestors[next]]) {
            if (std::ranges::count(ancestors, source) == 0) ancestors.push_back(source);
          }
        }
        const bool has_stop = std::ranges::find_first_of(ancestors, stops) != ancestors.end();
        stopped += has_stop ? 1 : 0;
        ASSERT_EQ(search.stopped()[set], has_stop) << seed;
        ASSERT_TRUE(has_stop || members == std::multiset(ancestors.begin(), ancestors.end())) << seed;
      }
      EXPECT_EQ(search.stopped().count(), stopped);
      EXPECT_EQ(drawn_roots, std::multiset(roots.begin(), roots.end()));
    }
  }
}

TEST(Ranking, MatchesEnumerationOnEveryRow) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Model model = random_model(seed, diffusion_of(seed));
    const Vec<double> values = seed % 4 < 2 ? Vec<double>() : random_numbers(seed, 7);
    SetSampler sampler({model, {1}, values});
    Vec<NodeId> seeds = seed % 3 == 0 ? Vec<NodeId>{6} : Vec<NodeId>{};
    const Vec<NodeId> picks{3, 0, 5};
    const Vec<Estimate> ranking = estimate_seed_ranking(sampler, seeds, picks, {0.02, seed, seed % 5 == 0 ? 2e5 : 1e8});
    for (size_t rank = 1; rank <= picks.size(); ++rank) {
      seeds.push_back(picks[rank - 1]);
      const auto& [spread, error, capped] = ranking[rank];
      EXPECT_GE(spread, ranking[rank - 1].spread);
      EXPECT_NEAR(spread, exact_value(model, seeds, {1}, values), 2.2 * error + 1e-5) << seed;
    }
    double own = 0;
    for (const NodeId node : seeds) own += Scenario{model, {}, values}.value(node);
    const auto& last = ranking.back();
    EXPECT_FALSE(last.capped) << seed;
    EXPECT_LE(last.error, std::max(0.02 * (last.spread - own), negligible_error(sampler.scenario()))) << seed;
  }
}

TEST(Ranking, SeesARareLargeCascade) {
  constexpr NodeId kFans = 20000;
  std::vector<TestEdge> edges{{0, 101, 0.005}};
  for (NodeId leaf = 1; leaf <= 100; ++leaf) edges.push_back({0, leaf, 0.5});
  for (NodeId fan = 102; fan < 102 + kFans; ++fan) edges.push_back({101, fan, 1});
  const Model model = make_model(102 + kFans, edges, {WeightScheme::kGiven, kIc});
  int covered = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Estimate row = measure(model, {0}, 0.1, seed).back();
    covered += std::abs(row.spread - 151.005) <= row.error ? 1 : 0;
  }
  EXPECT_GE(covered, 17);
}

TEST(ChooseSeeds, MeetsItsGuaranteeAgainstTheExhaustiveOptimum) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Model model = random_model(seed, diffusion_of(seed), 7, 9);
    const Vec<double> values = seed % 3 == 0 ? random_numbers(seed, 7) : Vec<double>();
    const Vec<double> costs = seed % 5 < 2 ? random_numbers(~seed, 7) : Vec<double>();
    const Vec<NodeId> given = seed % 7 < 2 ? Vec<NodeId>{0} : Vec<NodeId>{};
    const Vec<NodeId> candidates = nodes_from(1, model);
    const SeedRequest request{
        {seed % 5 == 0 ? 6 : 1 + seed % 3, candidates, costs, costs.empty() ? 0.0 : 3.0}, given, 0.01, seed};
    SetSampler sampler({model, {2, 3}, values});
    const ChosenSeeds chosen = choose_seeds(sampler, request);

    Vec<NodeId> seeds = given;
    double cost = 0;
    for (const NodeId node : chosen.nodes) {
      seeds.push_back(node);
      cost += costs.empty() ? 0 : costs[node];
    }
    EXPECT_LE(cost, request.limits.budget);
    EXPECT_LE(chosen.nodes.size(), request.limits.count);
    EXPECT_FALSE(chosen.capped);
    EXPECT_GE(chosen.guarantee, (1 - std::exp(-1)) / (costs.empty() ? 1 : 2) - 0.01) << seed;
    EXPECT_GE(exact_value(model, seeds, {2, 3}, values) + 1e-6,
              chosen.guarantee * best_value(model, request, {2, 3}, values))
        << seed;
  }
}

// The shortlist has to be drawn up again, because the first pick takes the gain of everything on it.
TEST(Greedy, PicksWhatPlainGreedyPicksOnTheSameSample) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const Model model = random_model(seed, diffusion_of(seed), 400, 2400);
    SetSampler sampler({model, {}, {}});
    SetSample sample(sampler, {}, seed);
    sample.grow_to(600);
    std::map<uint32_t, std::vector<NodeId>> sets;
    for (const SetSample::Block& block : sample.blocks()) {
      for (size_t entry = 0; entry < block.sets.size(); ++entry)
        sets[block.first_set + block.sets[entry]].push_back(block.members[entry]);
    }
    const Vec<NodeId> candidates = nodes_from(0, model);
    std::vector<NodeId> picked;
    for (const Offer& pick : Greedy({8, candidates}).cover(sample, {}).picks) {
      std::vector<double> gains(candidates.size());
      for (const auto& [number, members] : sets) {
        for (const NodeId node : members) ++gains[node];
      }
      for (const NodeId node : candidates)
        gains[node] = sampler.unsampled_value({&node, 1}) + sample.unit() * gains[node];
      for (const NodeId node : picked) gains[node] = -1;
      ASSERT_EQ(pick.node, std::ranges::max_element(gains) - gains.begin());
      picked.push_back(pick.node);
      std::erase_if(sets, [&](const auto& set) { return std::ranges::count(set.second, pick.node) > 0; });
    }
    EXPECT_EQ(picked.size(), 8);
  }
}

TEST(ChooseSeeds, FindsEveryGiantComponent) {
  constexpr NodeId kSize = 400;
  std::vector<TestEdge> edges;
  for (NodeId node = 0; node < 3 * kSize; ++node) edges.push_back({node, node / kSize * kSize + (node + 1) % kSize, 1});
  for (NodeId leaf = 1; leaf <= 30; ++leaf) edges.push_back({3 * kSize, 3 * kSize + leaf, 1});
  const Model model = make_model(3 * kSize + 100, edges, {WeightScheme::kGiven, kIc});
  const ChosenSeeds chosen = choose(model, 4);
  EXPECT_GE(chosen.guarantee, 0.622);
  const Estimate last = measure(model, chosen.nodes, 0.01).back();
  EXPECT_NEAR(last.spread, 3 * kSize + 31, 2 * last.error + 1e-9);
}

// All of a ring reach each other, but the hub does so soonest. Beside it lie pairs, which later picks may be worth.
TEST(ChooseSeeds, SettlesTheHubOfAGiantComponentIfAPickCanBeSpared) {
  constexpr NodeId kRing = 500;
  constexpr NodeId kHub = 250;
  for (const double in_pair : {0.0, 0.5}) {
    std::vector<TestEdge> edges;
    for (NodeId node = 0; node < kRing; ++node) {
      edges.push_back({node, (node + 1) % kRing, 1});
      if (node != kHub && node != kHub + 1) edges.push_back({kHub, node, 0.5});
      edges.push_back({kRing + node, 2 * kRing + node, in_pair});
    }
    const Model model = make_model(3 * kRing, edges, {WeightScheme::kGiven, kIc});
    SetSampler sampler({model});
    SetSample sample(sampler, {}, 0);
    sample.grow_to(128);
    EXPECT_EQ(strongest_like(7, sample, nodes_from(0, model)), kHub);
    EXPECT_EQ(strongest_like(7, sample, nodes_from(kRing, model)), 7);
    EXPECT_EQ(choose(model, 5).nodes.front(), in_pair == 0 ? kHub : 0);
  }
}

// Node 3 would be picked for its own value. It is in no set, so the hub is nothing like it, settled or not.
TEST(ChooseSeeds, SwapsAPickOnlyForANodeInItsSets) {
  const Model model = make_model(4, {{0, 1, 1}, {0, 2, 1}}, {.diffusion = kIc});
  SetSampler sampler({model});
  for (const Vec<NodeId>& settled : {Vec<NodeId>{}, Vec<NodeId>{0}}) {
    SetSample sample(sampler, settled, 0);
    sample.grow_to(32);
    EXPECT_EQ(strongest_like(3, sample, nodes_from(0, model)), 3);
  }
}

TEST(ChooseSeeds, TakesTheHeadOfAChainOfAMillionNodes) {
  constexpr NodeId kNodes = 1'000'000;
  std::vector<TestEdge> edges;
  for (NodeId node = 1; node < kNodes; ++node) edges.push_back({node - 1, node, 1});
  const Model model = make_model(kNodes, edges);
  const ChosenSeeds chosen = choose(model, 1);
  EXPECT_EQ(chosen.nodes, Vec<NodeId>{0});
  EXPECT_GE(chosen.guarantee, 0.622);
  EXPECT_NEAR(measure(model, chosen.nodes, 0.05).back().spread, kNodes, 1e-3);
}

TEST(ChooseSeeds, GivesTheSameAnswerOnAnyNumberOfThreads) {
  const Model model = random_model(3, kIc, 1500, 5000);
  const auto answer = [&](unsigned threads) {
    host.threads = threads;
    const ChosenSeeds chosen = choose(model, 10);
    const Estimate last = measure(model, chosen.nodes, 0.02).back();
    return std::tuple(chosen.nodes, chosen.guarantee, last.spread, last.error);
  };
  const auto on_three = answer(3);
  EXPECT_EQ(on_three, answer(1));
}

TEST(Plan, FindsSeedsThatAreGoodOnlyWithTheRightFeature) {
  // Node 0 reaches three nodes whatever the message. Node 10 reaches nine, but only with feature 1.
  std::vector<TestEdge> edges{{0, 1, 0.8, 0.1}, {0, 2, 0.8, 0.1}, {0, 3, 0.8, 0.1}};
  std::vector<std::pair<NodeId, FeatureId>> interests{{1, 0}, {2, 0}};
  for (NodeId fan = 11; fan < 20; ++fan) {
    edges.push_back({10, fan, 0.01, 0.9});
    interests.emplace_back(fan, 1);
  }
  for (const Diffusion diffusion : {kIc, kLt}) {
    const Model model = make_model(20, edges, {WeightScheme::kGiven, diffusion}, 2, interests);
    const Vec<NodeId> candidates = nodes_from(0, model);
    const Message features{0, 1};
    const Plan plan = choose_plan({{model}, {{1, candidates}}, features, 1, {}});
    EXPECT_EQ(plan.seeds, Vec<NodeId>{10});
    EXPECT_EQ(plan.features, Message{1});
  }
}

}  // namespace
}  // namespace influence::tests
