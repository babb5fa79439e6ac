#include "core/estimate/outcomes.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "core/choose/seeds/stability.h"
#include "core/model/doubt.h"
#include "tests/core/exact.h"
#include "tests/core/plain_scenario.h"

namespace influence::tests {
namespace {

constexpr double kOutcomeRuns = 9604;  // at the default tolerance

// The outcomes of cascades, weighted by their probability or counted.
class OutcomeTally {
 public:
  explicit OutcomeTally(const Scenario& scenario, Span<NodeId> seeds) : scenario_(scenario), seeds_(seeds) {}

  template <class Acts>
  void add(double weight, const Acts& acts) {
    double acting = 0;
    double seeing = 0;
    for (NodeId node = 0; node < scenario_.model.graph.node_count(); ++node) {
      if (std::ranges::count(seeds_, node) > 0) continue;
      if (acts(node)) acting += scenario_.value(node);
      if (std::ranges::any_of(scenario_.model.graph.sources[node], acts)) seeing += scenario_.value(node);
    }
    acting_[acting] += weight;
    seeing_[seeing] += weight;
    total_ += weight;
  }
  void add(const PlainScenario::Times& times) {
    add(1, [&](NodeId node) { return times[node] != kNever; });
  }
  double total() const { return total_; }

  // `runs` is the size of this tally's own sample, or kNever if it is exact.
  void expect_alike(const Outcomes& outcomes, double confidence, double runs) const {
    const double noise = 4.5 * std::sqrt(1 / kOutcomeRuns + 1 / runs);
    expect_mean(acting_, outcomes.mean, noise);
    expect_mean(seeing_, outcomes.seen_by, noise);
    expect_quantile(outcomes.low, (1 - confidence) / 2, noise);
    expect_quantile(outcomes.median, 0.5, noise);
    expect_quantile(outcomes.high, (1 + confidence) / 2, noise);
    EXPECT_FALSE(outcomes.capped);
  }

 private:
  using Masses = std::map<double, double>;

  void expect_mean(const Masses& masses, double estimate, double noise) const {
    double mean = 0;
    double squares = 0;
    for (const auto& [value, mass] : masses) {
      mean += value * mass / total_;
      squares += value * value * mass / total_;
    }
    // The second term is for what a sample never met.
    EXPECT_NEAR(estimate, mean,
                noise * std::sqrt(std::max(squares - mean * mean, 0.0)) + noise * noise / 4 * scenario_.total_value());
  }

  void expect_quantile(double quantile, double level, double noise) const {
    double below = 0;
    double up_to = 0;
    for (const auto& [value, mass] : acting_) {
      below += value < quantile - 1e-9 ? mass / total_ : 0;
      up_to += value < quantile + 1e-9 ? mass / total_ : 0;
    }
    const double margin = noise * std::sqrt(level * (1 - level));
    EXPECT_LE(below, level + margin) << level;
    EXPECT_GE(up_to, level - margin) << level;
  }

  const Scenario& scenario_;
  Span<NodeId> seeds_;
  Masses acting_, seeing_;
  double total_ = 0;
};

class OneLaunch : public testing::TestWithParam<Diffusion> {};
INSTANTIATE_TEST_SUITE_P(Both, OneLaunch, testing::Values(Diffusion::kLinearThreshold, Diffusion::kIndependentCascade));

TEST_P(OneLaunch, MatchesEveryWorldOfATinyGraph) {
  const Vec<NodeId> seeds{0, 3};
  for (uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = random_model(seed, GetParam());
    const Scenario scenario{model, {1, 2}};
    OutcomeTally tally(scenario, seeds);
    for_each_world(model, plain_weights(model, scenario.message), [&](double chance, const std::vector<char>& live) {
      const std::vector<char> active = reached(model.graph, live, seeds);
      tally.add(chance, [&](NodeId node) { return active[node] != 0; });
    });
    for (const double confidence : {0.5, 0.9})
      tally.expect_alike(launch_cascade(scenario, seeds, confidence, {0.01, seed}), confidence, kNever);
  }
}

TEST_P(OneLaunch, MatchesAPlainSimulationOfAnyScenario) {
  const Vec<NodeId> seeds{0, 2};
  for (unsigned twists = 0; twists < 2 * kValued; twists += 3) {
    SCOPED_TRACE(twists);
    const PlainScenario plain(twists, GetParam(), twists);
    const Scenario scenario = plain.scenario();
    OutcomeTally tally(scenario, seeds);
    plain.for_each_run(seeds, scenario.message, [&](const PlainScenario::Times& times) { tally.add(times); });
    tally.expect_alike(launch_cascade(scenario, seeds, 0.8, {0.01, twists}), 0.8, tally.total());
  }
}

TEST_P(OneLaunch, GoesOnLikeThePlainRunsThatStayedSilent) {
  const Vec<NodeId> nodes{0, 1, 2};
  const Vec<AgedActor> actors{{0, 6e8}, {1, 3e8}, {2, 0}};
  int judged = 0;
  for (uint64_t seed = 0; seed < 32; ++seed) {
    SCOPED_TRACE(seed);
    const auto twists = static_cast<unsigned>((seed % 2 == 0 ? kExponential : kPiecewise) | seed / 2 * kRemoved);
    const PlainScenario plain(seed, GetParam(), twists);
    const Scenario scenario = plain.scenario();
    OutcomeTally tally(scenario, nodes);
    plain.for_each_silent_run(actors, scenario.message, [&](const PlainScenario::Times& times) { tally.add(times); });
    if (tally.total() < 1000) continue;
    ++judged;
    tally.expect_alike(continue_cascade(scenario, actors, 0.8, {0.01, seed}), 0.8, tally.total());
  }
  EXPECT_GT(judged, 24);
}

// Node 0 acted one mean delay ago. Node 2 can follow it, or node 1, which surely acts some time.
TEST_P(OneLaunch, SilenceLowersAnEdgeAndUnderLtRaisesItsRivals) {
  ModelData data = make_model(3, {{0, 1, 1}, {0, 2, 0.6}, {1, 2, 0.2}}, {WeightScheme::kGiven, GetParam()});
  data.delays = Delays::exponential(1);
  const Model model(std::move(data));
  for (const double age : {1.0, 1e6}) {
    const double pending = 0.6 * std::exp(-age);
    const double chance =
        GetParam() == Diffusion::kLinearThreshold ? (pending + 0.2) / (pending + 0.4) : 1 - 0.8 * 0.4 / (pending + 0.4);
    EXPECT_NEAR(continue_cascade({model}, Vec<AgedActor>{{0, age}}, 0.9, {}).mean, 1 + chance, 0.02) << age;
  }
}

Posterior even_posterior(const ModelData& model, Posterior::Settings settings, float sources, float targets,
                         float edges, float effect_error) {
  return {Vec<Posterior::Settings>{settings}, Vec<float>(model.graph.node_count(), sources),
          Vec<float>(model.graph.node_count(), targets), Vec<float>(model.graph.edge_count(), edges),
          Vec<float>(model.features.size(), effect_error)};
}

// Node 0 has 200 fans, and each of those has one. The only feature deters.
Model doubtful_tree(Diffusion diffusion) {
  std::vector<TestEdge> edges;
  for (NodeId fan = 1; fan <= 200; ++fan) edges.insert(edges.end(), {{0, fan, 0.05}, {fan, 200 + fan, 0.08}});
  ModelData model = make_model(401, edges, {WeightScheme::kGiven, diffusion}, 1);
  model.effect = Vec<double>{-0.2};
  model.posterior = even_posterior(model, {0.25, 6}, 5, 8, 10, 0.3F);
  return Model(std::move(model));
}

// By edge, with every factor of that posterior.
std::vector<double> plainly_drawn_weights(const Model& model, std::mt19937_64& random) {
  const auto gamma = [&](double shape) { return std::gamma_distribution(shape, 1 / shape)(random); };
  const auto log_normal = [&](double sigma) { return std::lognormal_distribution(-sigma * sigma / 2, sigma)(random); };
  std::vector<double> weights = plain_weights(model, {0});
  const double common = log_normal(0.25) * log_normal(0.3);
  std::vector<double> by_source(201);
  for (double& factor : by_source) factor = gamma(5);
  // Each target has one edge.
  for (EdgeId edge = 0; edge < weights.size(); ++edge)
    weights[edge] *= common * by_source[model.graph.source(edge)] * gamma(8) * gamma(10);
  return weights;
}

TEST_P(OneLaunch, DoubtMatchesPlainDrawsOfEveryFactor) {
  constexpr double kRuns = 4000;
  const Model model = doubtful_tree(GetParam());
  const Scenario scenario{model, {0}};
  const Vec<NodeId> seeds{0};
  OutcomeTally tally(scenario, seeds);
  std::mt19937_64 random(1);
  for (int run = 0; run < kRuns; ++run) {
    const double appeal = std::gamma_distribution(6.0, 1 / 6.0)(random);
    std::vector<char> live;
    for (const double weight : plainly_drawn_weights(model, random))
      live.push_back(to_unit(random()) < appeal * weight ? 1 : 0);
    const std::vector<char> active = reached(model.graph, live, seeds);
    tally.add(1, [&](NodeId node) { return active[node] != 0; });
  }
  for (const double confidence : {0.5, 0.9})
    tally.expect_alike(launch_cascade(scenario, seeds, confidence, {}), confidence, kRuns);
}

// Nodes 0 to 19 each have the 60 others as followers, whose weights add up to between 0.3 and 2.
TEST(Doubt, AnItemsOwnAppealIsRescaledLikeAnyOther) {
  constexpr double kRuns = 2000;
  std::vector<TestEdge> edges;
  for (NodeId target = 20; target < 80; ++target) {
    for (NodeId source = 0; source < 20; ++source) edges.push_back({source, target, (target - 10) / 700.0});
  }
  ModelData data = make_model(80, edges);
  data.posterior = even_posterior(data, {0, 3}, 1e9, 1e9, 1e9, 0);
  const Model model(data);
  const Scenario scenario{model};
  Vec<NodeId> seeds(10);
  std::iota(seeds.begin(), seeds.end(), 0);
  OutcomeTally tally(scenario, seeds);
  std::mt19937_64 random(1);
  for (int run = 0; run < kRuns; ++run) {
    const double appeal = std::gamma_distribution(3.0, 1 / 3.0)(random);
    Vec<double> base(model.base.begin(), model.base.end());
    for (double& weight : base) weight *= appeal;
    data.base = std::move(base);
    const std::vector<double> weights = plain_weights(data, {});
    std::vector<char> acts(80);
    for (NodeId node = 20; node < 80; ++node)
      acts[node] = to_unit(random()) < 10 * weights[model.graph.sources.begin(node)] ? 1 : 0;
    tally.add(1, [&](NodeId node) { return node < 10 || acts[node] != 0; });
  }
  tally.expect_alike(launch_cascade(scenario, seeds, 0.9, {}), 0.9, kRuns);
}

TEST(Doubt, DrawnWeightsHaveTheMomentsOfTheirFactors) {
  constexpr double kDraws = 2000;
  const Model model = doubtful_tree(Diffusion::kIndependentCascade);
  const Scenario scenario{model, {0}};
  const Vec<double> effective = effective_weights(model, scenario.message);
  double mean = 0;
  double squares = 0;
  double same_source = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const Vec<double> weights = Doubt(scenario).draw_weights(effective, draw);
    for (EdgeId edge = 0; edge < 200; ++edge) {
      const double share = weights[edge] / effective[edge] / 200 / kDraws;
      mean += share;
      squares += share * weights[edge] / effective[edge];
      same_source += share * weights[199 - edge] / effective[edge];
    }
  }
  EXPECT_NEAR(mean, 1, 0.06);
  EXPECT_NEAR(same_source / mean / mean, std::exp(0.25 * 0.25 + 0.3 * 0.3) * (1 + 1 / 5.0), 0.1);
  EXPECT_NEAR(squares / same_source, (1 + 1 / 8.0) * (1 + 1 / 10.0), 0.01);
}

TEST(Doubt, ThresholdWeightsIntoANodeAddUpToAtMostOne) {
  ModelData data = make_model(4, {{0, 3, 0.3}, {1, 3, 0.3}, {2, 3, 0.3}});
  data.posterior = even_posterior(data, {1, 1}, 1, 1, 1, 0);
  const Model model(std::move(data));
  const Scenario scenario{model};
  double most = 0;
  for (int draw = 0; draw < 100; ++draw) {
    const Vec<double> weights = Doubt(scenario).draw_weights(effective_weights(model, {}), draw);
    most = std::max(most, std::reduce(weights.begin(), weights.end()));
  }
  EXPECT_NEAR(most, 1, 1e-12);
}

TEST_P(OneLaunch, ABudgetCutsTheSampleShort) {
  const Model model = doubtful_tree(GetParam());
  const Outcomes whole = launch_cascade({model}, Vec<NodeId>{0}, 0.9, {});
  const Outcomes cut = launch_cascade({model}, Vec<NodeId>{0}, 0.9, {0.01, 0, 1e5});
  EXPECT_TRUE(cut.capped);
  EXPECT_NEAR(cut.mean, whole.mean, 0.2 * whole.mean);
}

TEST_P(OneLaunch, IsTheSameOnAnyThreadsAndInsideTasks) {
  ModelData data = random_model(5, GetParam(), 80, 300);
  data.delays = Delays::exponential(1);
  data.posterior = even_posterior(data, {0.25, 6}, 5, 8, 10, 0.3F);
  const Model model(std::move(data));
  const Scenario scenario{model, {0}, {}, 2};
  const auto answer = [&] {
    const Outcomes fresh = launch_cascade(scenario, Vec<NodeId>{0, 1, 2}, 0.9, {0.03});
    const Outcomes live = continue_cascade(scenario, Vec<AgedActor>{{0, 1}, {1, 0.5}, {2, 0}}, 0.9, {0.03});
    return std::array{fresh.mean, fresh.high, fresh.seen_by, live.mean, live.high};
  };
  prepare_outcomes(model);
  host.threads = 3;
  std::array<decltype(answer()), 6> answers{answer()};
  parallel_for(answers.size() - 1, [&](size_t task) { answers[task + 1] = answer(); });
  host.threads = 1;
  for (const auto& together : answers) EXPECT_EQ(together, answer());
}

// Each of nodes 0 to 10 has 20 fans. Node 0 sways them twice as much, and the others are alike.
TEST_P(OneLaunch, AWellKnownHubIsAStablePickAndItsEqualRivalsAreNot) {
  std::vector<TestEdge> edges;
  for (NodeId fan = 0; fan < 220; ++fan) edges.push_back({fan / 20, 11 + fan, fan < 20 ? 0.4 : 0.2});
  ModelData data = make_model(231, edges, {WeightScheme::kGiven, GetParam()});
  Vec<NodeId> hubs(11);
  std::iota(hubs.begin(), hubs.end(), 0);
  const auto stability = [&](float shape_of_first, size_t count) {
    data.posterior = even_posterior(data, {0.1, 1}, 1, 50, 50, 0);
    Vec<float> shapes(231, 30);
    shapes[0] = shape_of_first;
    data.posterior.source_shapes = std::move(shapes);
    const Model model(data);
    return measure_stability({model}, {.limits = {count, hubs}, .epsilon = 0.05}, hubs, 200);
  };
  const Vec<double> shares = stability(500, 2);
  EXPECT_GT(shares[0], 0.97);
  for (NodeId rival = 1; rival <= 10; ++rival) EXPECT_NEAR(shares[rival], 0.1, 0.09) << rival;
  EXPECT_NEAR(std::reduce(shares.begin(), shares.end()), 2, 1e-9);
  EXPECT_LT(stability(1, 2)[0], 0.7) << "the same hub, on little evidence";
}

}  // namespace
}  // namespace influence::tests
