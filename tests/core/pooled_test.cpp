// The default learner on logs whose causes are known.
#include <gtest/gtest.h>

#include "tests/core/clocked_logs.h"
#include "tests/fuzz/properties.h"

namespace influence::tests {
namespace {

// Of a forecast. A cascade magnifies an error in the weights, so they get less.
constexpr double kForecastTolerance = 0.25;
constexpr double kWeightTolerance = 0.2;
constexpr double kMostImaginedShare = 0.02;

double figure_of(const Model& model, const char* name) { return std::stod(model.summary.at(name)); }

double total_weight(const ModelData& model, const Message& message = {}) {
  const std::vector<double> weights = plain_weights(model, message);
  return std::reduce(weights.begin(), weights.end());
}

// The sum of b over the edges for which is_counted(edge) holds.
double base_where(const ModelData& model, const std::function<bool(EdgeId)>& is_counted) {
  double total = 0;
  for (EdgeId edge = 0; edge < model.graph.edge_count(); ++edge) total += is_counted(edge) ? model.base[edge] : 0;
  return total;
}

// The twenty nodes with the most weight going out.
std::vector<NodeId> strongest_sources(const ModelData& model) {
  std::vector<double> out(model.nodes.size());
  for (EdgeId edge = 0; edge < model.graph.edge_count(); ++edge) out[model.graph.source(edge)] += model.base[edge];
  std::vector<NodeId> nodes(out.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::ranges::stable_sort(nodes, std::greater(), [&](NodeId node) { return out[node]; });
  nodes.resize(20);
  return nodes;
}

void expect_no_influence(const Model& model) {
  EXPECT_LE(figure_of(model, "influenced_share"), kMostImaginedShare);
  EXPECT_EQ(model.summary.at("detects_influence"), "f");
  EXPECT_EQ(model.summary.at("detects_content"), "f");
  EXPECT_LE(simulated_forecast(model, {kStrong}, strongest_sources(model)), 2);
}

// The seeds are the model's own picks, which is where it would flatter itself.
void expect_recovery(const ClockedLog& log, const Model& model,
                     const std::vector<Message>& messages = {{}, {kStrong}, {kWeak}, {kDeterring}}) {
  const ModelData truth = log.truth_at_end();
  const std::vector<NodeId> picks = strongest_sources(model);
  EXPECT_EQ(model.summary.at("detects_influence"), "t");
  EXPECT_NEAR(figure_of(model, "influenced_share") / log.influenced_share(), 1, kWeightTolerance);
  for (const Message& message : messages) {
    SCOPED_TRACE("message " + testing::PrintToString(message));
    EXPECT_NEAR(total_weight(model, message) / total_weight(truth, message), 1, kWeightTolerance);
    EXPECT_NEAR(simulated_forecast(model, message, picks) / simulated_forecast(truth, message, picks), 1,
                kForecastTolerance);
  }
}

class PooledUnder : public testing::TestWithParam<Diffusion> {};
INSTANTIATE_TEST_SUITE_P(Both, PooledUnder,
                         testing::Values(Diffusion::kLinearThreshold, Diffusion::kIndependentCascade),
                         [](const auto& test) { return test.index == 0 ? "Lt" : "Ic"; });

TEST_P(PooledUnder, UnequalActivityIsNoInfluence) {
  expect_no_influence(ClockedLog({.diffusion = GetParam(), .in_weight = 0}).learned());
}

TEST_P(PooledUnder, BurstsAmongFriendsAreNoInfluence) {
  expect_no_influence(
      ClockedLog({.diffusion = GetParam(), .in_weight = 0, .burst_chance = 0.7, .leaving_share = 0.3}).learned());
}

TEST_P(PooledUnder, DatesWithoutInfluenceAreNoInfluence) {
  ClockedLog log({.diffusion = GetParam(), .in_weight = 0, .burst_chance = 0.7});
  for (TestAction& action : log.actions) action.time = kDay * std::floor(action.time / kDay);
  expect_no_influence(log.learned());
}

TEST_P(PooledUnder, RecoversWeightsDelaysAndEffects) {
  const Society society{.diffusion = GetParam()};
  const ClockedLog log(society);
  const Model model = log.learned();
  expect_recovery(log, model);
  EXPECT_GE(simulated_forecast(log.truth, {}, strongest_sources(model)) /
                simulated_forecast(log.truth, {}, strongest_sources(log.truth)),
            0.9);
  EXPECT_NEAR(model.delays.quantile(0.5) / society.median_delay, 1, kForecastTolerance);
  EXPECT_NEAR(figure_of(model, "median_delay"), model.delays.quantile(0.5) / 1e6, 1);
  EXPECT_LT(figure_of(model, "influenced_low"), figure_of(model, "influenced_share"));
  EXPECT_GT(figure_of(model, "influenced_high"), figure_of(model, "influenced_share"));
  EXPECT_EQ(model.summary.at("detects_content"), "t");
  EXPECT_GT(model.effect[kStrong], model.effect[kWeak]);
  EXPECT_GT(model.effect[kWeak], std::abs(model.effect[kIdle]));
  EXPECT_LT(model.effect[kDeterring], -std::abs(model.effect[kIdle]));
}

TEST_P(PooledUnder, RecoversInfluenceAmidBursts) {
  const ClockedLog log({.diffusion = GetParam(), .burst_chance = 0.7});
  const Model model = log.learned();
  expect_recovery(log, model, {{}, {kStrong}, {kWeak}});
  // Bursts drown the little influence that is left on such items, so the size of a deterrent is a known weak spot.
  EXPECT_LT(model.effect[kDeterring], -std::abs(model.effect[kIdle]));
}

TEST_P(PooledUnder, ItemsOwnAppealIsNoEffectOfTheirFeatures) {
  const ClockedLog log({.diffusion = GetParam(), .effects = {}});
  const Model model = log.learned();
  expect_recovery(log, model);
  EXPECT_EQ(model.summary.at("detects_content"), "f");
}

TEST_P(PooledUnder, TimesRoundedToDaysKeepTheWeights) {
  ClockedLog log({.diffusion = GetParam()});
  for (TestAction& action : log.actions) action.time = kDay * std::floor(action.time / kDay);
  const Model model = log.learned();
  EXPECT_NEAR(total_weight(model) / total_weight(log.truth), 1, kForecastTolerance);
  // Most delays are under a day.
  EXPECT_GT(figure_of(model, "tied_actions"), static_cast<double>(log.causes.size()) / 2);
}

TEST_P(PooledUnder, AccountsThatLeftHaveNextToNoWeight) {
  const ClockedLog log({.diffusion = GetParam(), .items = 2000, .leaving_share = 0.4});
  const Model model = log.learned();
  expect_recovery(log, model);
  const auto is_long_gone = [&](NodeId node) { return log.left_at[node] < 0.7 * log.end; };
  const auto is_from_the_gone = [&](EdgeId edge) { return is_long_gone(model.graph.source(edge)); };
  EXPECT_LT(base_where(model, is_from_the_gone) / base_where(log.truth, is_from_the_gone), 0.1);
  EXPECT_EQ(std::ranges::count_if(strongest_sources(model), is_long_gone), 0);
}

// Many live edges have not fired when the log ends.
TEST_P(PooledUnder, AnExposureNearTheEndIsNotYetAFailure) {
  const ClockedLog log({.diffusion = GetParam(), .items = 2500, .length = 20 * kDay, .median_delay = 3 * kDay});
  EXPECT_NEAR(total_weight(log.learned()) / total_weight(log.truth), 1, kWeightTolerance);
}

TEST_P(PooledUnder, AnEdgeCountsFromWhenItWasLinked) {
  const ClockedLog log({.diffusion = GetParam(), .late_edge_share = 0.5});
  const auto recovered = [&](const Model& model, bool late) {
    const auto is_counted = [&](EdgeId edge) { return (log.linked_at[edge] > 0) == late; };
    return base_where(model, is_counted) / base_where(log.truth, is_counted);
  };
  const Model model = log.learned(log.linked_at);
  EXPECT_NEAR(recovered(model, true), 1, kWeightTolerance);
  EXPECT_NEAR(recovered(model, false), 1, kWeightTolerance);
  EXPECT_LT(recovered(log.learned(), true), 1 - kWeightTolerance);
}

// With delays as slow as the background, the times alone say little.
TEST_P(PooledUnder, ReferralsNameTheCause) {
  const ClockedLog log({.diffusion = GetParam(), .median_delay = 2 * kDay, .burst_chance = 0.7});
  const Model model = log.learned({}, log.causes);
  expect_recovery(log, model);
  EXPECT_GE(figure_of(model, "influenced_low"), log.influenced_share() - 1e-9);
}

TEST_P(PooledUnder, ThreadsChangeNoBit) {
  ClockedLog log({.diffusion = GetParam(),
                  .nodes = 3000,
                  .items = 600,
                  .burst_chance = 0.5,
                  .leaving_share = 0.2,
                  .late_edge_share = 0.2});
  for (TestAction& action : log.actions) action.time = kHour * std::floor(action.time / kHour);
  const Chunks alone = encode(log.learned(log.linked_at));
  host.threads = 3;
  const Chunks threaded = encode(log.learned(log.linked_at));
  host.threads = 1;
  EXPECT_TRUE(alone == threaded);
}

TEST(Pooled, ADenseLogOnACliqueIsMostlyBackground) {
  constexpr uint32_t kNodes = 150;
  std::vector<TestEdge> edges;
  for (uint32_t pair = 0; pair < kNodes * kNodes; ++pair) {
    if (pair / kNodes != pair % kNodes) edges.push_back({pair / kNodes, pair % kNodes, 0});
  }
  TestLog log{make_model(kNodes, edges), std::vector<std::set<FeatureId>>(60)};
  Dice dice(1);
  for (ItemId item = 0; item < log.item_count(); ++item) {
    for (NodeId node = 0; node < kNodes; ++node) {
      if (dice.below(10) > 0) log.actions.push_back({node, item, std::round(kDay * (item + dice.exponential()))});
    }
  }
  const Model model = log.fitted({});
  EXPECT_TRUE(refused_or_sound(encode(model)));
  EXPECT_NO_THROW(decode(encode(model)));
  EXPECT_LT(figure_of(model, "influenced_high"), 0.5);
}

// A stored model is checked as it is read, so this covers every array.
void expect_usable(const Model& model) {
  EXPECT_NO_THROW(decode(encode(model)));
  for (const double weight : effective_weights(model, Message{0, 1})) ASSERT_TRUE(weight >= 0 && weight <= 1) << weight;
  const double share = figure_of(model, "influenced_share");
  EXPECT_TRUE(0 <= figure_of(model, "influenced_low") && figure_of(model, "influenced_low") <= share + 1e-9 &&
              share <= figure_of(model, "influenced_high") + 1e-9 && figure_of(model, "influenced_high") <= 1)
      << testing::PrintToString(model.summary);
  EXPECT_TRUE(std::isfinite(figure_of(model, "median_delay")));
}

TEST_P(PooledUnder, DegenerateLogsGiveUsableModels) {
  // About the range of PostgreSQL's timestamps.
  constexpr double kEarliest = -2.1e17;
  constexpr double kLatest = 9.2e18;
  using Actions = std::vector<TestAction>;
  const auto each = [](void (*change)(TestAction&)) {
    return [=](Actions& actions) { std::ranges::for_each(actions, change); };
  };
  const std::map<std::string, std::function<void(Actions&)>> changes{
      {"one action", [](Actions& actions) { actions.resize(1); }},
      {"two actions", [](Actions& actions) { actions.resize(2); }},
      {"one time", each([](TestAction& action) { action.time = 7; })},
      {"two times", each([](TestAction& action) { action.time = action.node % 2; })},
      {"one item", each([](TestAction& action) { action.item = 0; })},
      {"one node", each([](TestAction& action) { action.node = 0; })},
      {"negative times", each([](TestAction& action) { action.time += kEarliest; })},
      {"huge times", each([](TestAction& action) { action.time += kLatest; })},
      {"one huge time", each([](TestAction& action) { action.time = kLatest; })},
      {"an early outlier", [](Actions& actions) { actions[0].time = kEarliest; }},
      {"both extremes", [](Actions& actions) { actions[0].time = kEarliest, actions[1].time = kLatest; }}};
  const ClockedLog sound({.diffusion = GetParam(), .nodes = 40, .items = 30});
  for (const auto& [name, change] : changes) {
    SCOPED_TRACE(name);
    TestLog log = static_cast<const TestLog&>(sound);
    change(log.actions);
    if (const auto model = log.fitted_if_adopted({.diffusion = GetParam()})) expect_usable(*model);
  }
}

TEST(Pooled, TinyLogsWithTiesAndRepeatsGiveUsableModels) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const TestLog log = random_log(seed);
    expect_usable(
        log.fitted({.diffusion = log.truth.diffusion, .derives_interests = seed % 5 < 2}, max_delay_of(seed)));
  }
}

// A log often has a row whose time is a placeholder, such as the epoch.
TEST(Pooled, OneStrayTimeChangesLittle) {
  const Society society;
  for (const double years : {-55, -2000}) {
    SCOPED_TRACE(years);
    ClockedLog log(society);
    log.actions[0].time = years * 365 * kDay;
    const Model model = log.learned();
    EXPECT_NEAR(total_weight(model) / total_weight(log.truth), 1, kWeightTolerance);
    EXPECT_NEAR(model.delays.quantile(0.5) / society.median_delay, 1, kForecastTolerance);
  }
}

template <class T>
std::string_view bytes_of(const Frozen<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::vector<std::string_view> learned_arrays(const ModelData& model) {
  const auto& [settings, periods, present, activity, stays, communities, shares, affinities, popularity] =
      model.background;
  const auto& [doubt, sources, targets, edges, effects] = model.posterior;
  const auto all = [](const auto&... arrays) { return std::vector{bytes_of(arrays)...}; };
  return all(model.base, model.boost, model.strength, model.effect, model.feature_adoptions, model.node_actions,
             model.interests.values, model.delays.pieces, settings, periods, present, activity, stays, communities[0],
             communities[1], shares[0], shares[1], affinities, popularity, doubt, sources, targets, edges, effects);
}

TEST(Pooled, AModelSurvivesStorageWhole) {
  const Model model = ClockedLog({.nodes = 200, .items = 200, .burst_chance = 0.5, .leaving_share = 0.3}).learned();
  ASSERT_TRUE(model.background.is_known());
  const Chunks chunks = encode(model);
  const ModelData decoded = decode(chunks);
  EXPECT_EQ(decoded.summary, model.summary);
  const auto before = learned_arrays(model);
  const auto after = learned_arrays(decoded);
  for (size_t array = 0; array < before.size(); ++array) EXPECT_TRUE(before[array] == after[array]) << array;

  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string edits(4, ' ');
    for (char& byte : edits) byte = static_cast<char>(random());
    ASSERT_TRUE(refused_or_sound(tamper(chunks, edits))) << trial;
  }
}

}  // namespace
}  // namespace influence::tests
