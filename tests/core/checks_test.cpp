#include <gtest/gtest.h>

#include <map>

#include "core/check/diagnosis.h"
#include "tests/core/tiny_logs.h"

namespace influence::tests {
namespace {

TEST(Scores, EqualThoseOfEveryPairOfExposures) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    TestLog log = random_log(seed);
    log.truth.max_delay = max_delay_of(seed);
    const Model model(log.truth);
    std::array<std::vector<double>, 2> by_outcome;
    for (ItemId item = 0; item < log.item_count(); ++item) {
      const auto weights = plain_weights(model, Message(log.features[item].begin(), log.features[item].end()));
      for (NodeId node = 0; node < log.nodes(); ++node) {
        const std::vector<EdgeId> edges = log.exposers(node, item, model.max_delay);
        double sum = 0;
        double none = 1;
        for (const EdgeId edge : edges) sum += weights[edge], none *= 1 - weights[edge];
        if (edges.empty()) continue;
        by_outcome[log.parents(node, item, model.max_delay).empty() ? 0 : 1].push_back(
            model.diffusion == Diffusion::kLinearThreshold ? sum : 1 - none);
      }
    }
    const auto& [unadopted, adopted] = by_outcome;
    double wins = 0;
    for (const double high : adopted) {
      for (const double low : unadopted) wins += std::abs(high - low) < 1e-13 ? 0.5 : high > low ? 1 : 0;
    }
    const Scores scores = score({model, log.log(), log.catalog()});
    ASSERT_EQ(scores.adoptions, adopted.size()) << seed;
    ASSERT_EQ(scores.exposures, adopted.size() + unadopted.size()) << seed;
    ASSERT_NEAR(
        scores.predicted_adoptions,
        std::accumulate(adopted.begin(), adopted.end(), std::accumulate(unadopted.begin(), unadopted.end(), 0.0)),
        1e-9);
    ASSERT_NEAR(scores.auc().value_or(0), wins / std::max<double>(1, adopted.size() * unadopted.size()), 1e-12) << seed;
  }
}

std::map<std::string, Verdict> diagnose(const TestLog& log) {
  const ActionLog actions = log.log();
  const Catalog catalog = log.catalog();
  const Model model(log.truth);
  const Trial trial{model, actions, catalog};
  std::map<std::string, Verdict> verdicts;
  for (const auto& checks :
       {check_timing(trial, 0), check_content(trial, {.fit = {.diffusion = log.truth.diffusion}})}) {
    for (const Check& check : checks) verdicts[check.name] = check.verdict;
  }
  return verdicts;
}

TEST(Diagnosis, PassesPlantedInfluence) {
  const auto verdicts = diagnose(simulate_log(with_three_strong_features(), 3000));
  EXPECT_EQ(verdicts.size(), 5U);
  for (const auto& [name, verdict] : verdicts) EXPECT_EQ(verdict, Verdict::kPass) << name;
}

TEST(Diagnosis, FailsFeaturesThatDoNothing) {
  auto verdicts = diagnose(simulate_log(planted_model(std::vector<double>(30, 0)), 2000));
  EXPECT_EQ(verdicts["shuffled_features"], Verdict::kFail);
  EXPECT_EQ(verdicts["top_features"], Verdict::kFail);
  EXPECT_EQ(verdicts["shuffled_times"], Verdict::kPass);
}

TEST(Diagnosis, FailsFriendsWhoAreOnlyAlike) {
  TestLog log = simulate_log(with_three_strong_features(), 600);
  Random random(0);
  for (TestAction& action : log.actions) action.time = 1e9 * random.uniform();
  auto verdicts = diagnose(log);
  EXPECT_EQ(verdicts["shuffled_times"], Verdict::kFail);
  EXPECT_EQ(verdicts["median_delay"], Verdict::kWarn);
}

TEST(Diagnosis, FailsEdgesThatPointTheWrongWay) {
  TestLog log = simulate_log(with_three_strong_features(), 600);
  log.truth.graph.sources = transpose(log.truth.graph.sources, log.nodes());
  EXPECT_EQ(diagnose(log)["reversed_edges"], Verdict::kFail);
}

}  // namespace
}  // namespace influence::tests
