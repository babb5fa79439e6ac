#include <gtest/gtest.h>

#include "core/estimate/lane_set_estimator.h"
#include "tests/core/exact.h"

namespace influence::tests {
namespace {

const std::array<Vec<NodeId>, 2> kLaneSetSeeds{Vec<NodeId>{1}, Vec<NodeId>{1, 4}};

// Every message of three features, from each set of seeds in turn.
Vec<Launch> launches_of_all_messages(size_t count) {
  Vec<Launch> launches;
  for (size_t launch = 0; launch < count; ++launch) {
    Message message;
    for (FeatureId feature = 0; feature < 3; ++feature) {
      if ((launch >> feature & 1) != 0) message.push_back(feature);
    }
    launches.push_back({message, kLaneSetSeeds[launch / 8 % 2]});
  }
  return launches;
}

TEST(LaneSets, AgreeWithAForwardSearchOfTheSameWorld) {
  const Vec<Launch> launches = launches_of_all_messages(kMostLanes);
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Model model = random_model(seed, Diffusion::kIndependentCascade);
    const Scenario scenario{model};
    const LaneSetup setup(scenario, launches);
    Random random(seed);
    Vec<LaneSets::Set> sets(200);
    for (LaneSets::Set& set : sets) set = {random.below(model.graph.node_count()), random()};
    // The small limit makes the sets start again, one at a time.
    LaneSets(setup, seed % 2 == 0 ? 210 : SIZE_MAX).search(sets);

    for (size_t lane = 0; lane < kMostLanes; ++lane) {
      const std::vector<double> chances = plain_weights(model, launches[lane].message);
      const Vec<NodeId>& seeds = kLaneSetSeeds[lane / 8];
      for (const LaneSets::Set& set : sets) {
        std::vector<char> live(chances.size());
        for (EdgeId edge = 0; edge < live.size(); ++edge)
          live[edge] = static_cast<char>(LaneSets::draw(set.world, edge) < chances[edge]);
        const bool acts = reached(model.graph, live, seeds)[set.root] != 0;
        ASSERT_EQ((set.reached >> lane & 1) != 0, acts && !std::ranges::binary_search(seeds, set.root)) << seed;
      }
    }
  }
}

TEST(LaneSets, IntervalsCoverTheEnumeratedSpread) {
  const Vec<Launch> launches = launches_of_all_messages(kMostLanes + 3);
  double covered = 0;
  double figures = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Model model = random_model(seed, Diffusion::kIndependentCascade);
    const Scenario scenario{model};
    const Measurement measurement = LaneSetEstimator(scenario, launches, Comparison::kSideBySide, seed).measure(2e5);
    for (size_t launch = 0; launch < launches.size(); ++launch, ++figures) {
      const Vec<NodeId>& seeds = kLaneSetSeeds[launch / 8 % 2];
      const std::vector<double> reach = exact_reach(model, seeds, launches[launch].message);
      const double exact = std::accumulate(reach.begin(), reach.end(), -static_cast<double>(seeds.size()));
      const Figure& figure = measurement.figures[launch];
      EXPECT_NEAR(figure.mean, exact, 2.5 * figure.error()) << seed;
      covered += std::abs(figure.mean - exact) <= figure.error() ? 1 : 0;
    }
    // The second group repeats launches of the first.
    EXPECT_EQ(measurement.figures[kMostLanes].mean, measurement.figures[0].mean);
  }
  EXPECT_GT(covered / figures, 0.85);
}

TEST(LaneSets, GainsOverTheFirstLaunchCoverTheEnumeratedOnes) {
  const Vec<Launch> launches = launches_of_all_messages(8);
  double covered = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Model model = random_model(seed, Diffusion::kIndependentCascade);
    const Scenario scenario{model};
    const Measurement measurement = LaneSetEstimator(scenario, launches, Comparison::kAgainstFirst, seed).measure(1e5);
    for (size_t launch = 1; launch < launches.size(); ++launch) {
      const double exact = exact_spread(model, {1}, launches[launch].message) - exact_spread(model, {1});
      const Figure& gain = measurement.figures[launch];
      EXPECT_NEAR(gain.mean, exact, 2.5 * gain.error()) << seed;
      covered += std::abs(gain.mean - exact) <= gain.error() ? 1 : 0;
    }
  }
  EXPECT_GT(covered / 20 / 7, 0.85);
}

}  // namespace
}  // namespace influence::tests
