#include <gtest/gtest.h>

#include <boost/math/special_functions/gamma.hpp>

#include "core/choose/rounds/adaptivity.h"
#include "tests/core/plain_scenario.h"

namespace influence::tests {
namespace {

constexpr double kLatticeError = 1.0 / HopChances::kLatticeCells;

// Pieces with one rate are an exponential delay that takes the lattice.
TEST(HopChances, TheLatticeMatchesTheGammaDistribution) {
  const Delays delays = Delays::of(Vec<double>{0, 0.3, 2}, Vec<double>{1, 1, 1});
  for (const double deadline : {0.01, 0.5, 3.0, 20.0, 100.0, 1000.0}) {
    HopChances hops(delays, deadline);
    double chance = 1;
    double sum = 0;
    double exact_sum = 0;
    for (size_t hop = 1; hop <= 2000; ++hop) {
      sum += chance *= hops.given_the_rest(hop);
      const double exact = boost::math::gamma_p(static_cast<double>(hop), deadline);
      exact_sum += exact;
      if (deadline > 20) continue;
      ASSERT_NEAR(chance, exact, kLatticeError) << deadline << " " << hop;
    }
    EXPECT_NEAR(sum, exact_sum, kLatticeError * exact_sum) << "the spread along a chain, by " << deadline;
  }
}

TEST(HopChances, PiecewiseDelaysMatchTheirSimulatedSums) {
  constexpr double kRuns = 100'000;
  const PlainDelays plain{{0, 0.1, 1, 4}, {5, 0.2, 2, 0.05}};
  const Delays delays = Delays::of(plain.starts, plain.rates);
  for (const double deadline : {0.05, 1.0, 6.0, 40.0}) {
    std::array<double, 12> in_time{};
    Random random(1);
    for (int run = 0; run < kRuns; ++run) {
      double time = 0;
      for (double& count : in_time) count += (time += plain.draw(random)) <= deadline ? 1 : 0;
    }
    HopChances hops(delays, deadline);
    double chance = 1;
    for (size_t hop = 1; hop <= in_time.size(); ++hop) {
      chance *= hops.given_the_rest(hop);
      EXPECT_NEAR(in_time[hop - 1] / kRuns, chance,
                  4.5 * std::sqrt(chance / kRuns) + kLatticeError * chance + 1 / kRuns)
          << deadline << " " << hop;
    }
  }
}

Model with_unit_delays(ModelData model) {
  model.delays = Delays::exponential(1);
  return Model(std::move(model));
}

// Node 0 heads a chain of 30, which is best in the long run. Node 1 has 8 fans, and node 2 has 5.
Model chain_and_stars(Diffusion diffusion) {
  std::vector<TestEdge> edges;
  for (NodeId node = 3; node < 33; ++node) edges.push_back({node == 3 ? 0 : node - 1, node, 1});
  for (NodeId fan = 33; fan < 46; ++fan) edges.push_back({fan < 41 ? 1U : 2U, fan, 1});
  return with_unit_delays(make_model(46, edges, {.diffusion = diffusion}));
}

class Deadline : public testing::TestWithParam<Diffusion> {
 protected:
  const Vec<NodeId> candidates{0, 1, 2};
};
INSTANTIATE_TEST_SUITE_P(Both, Deadline, testing::Values(Diffusion::kLinearThreshold, Diffusion::kIndependentCascade));

TEST_P(Deadline, ChangesTheBestSeeds) {
  const Model model = chain_and_stars(GetParam());
  for (const auto& [deadline, best] : {std::pair{1.0, Vec<NodeId>{1, 2}}, {6.5, {1, 0}}, {kNever, {0, 1}}}) {
    SetSampler sampler({.model = model, .deadline = deadline});
    EXPECT_EQ(choose_seeds(sampler, {{2, candidates}}).nodes, best) << deadline;
  }
}

// Node 0 has 20 fans and reaches node 1 at 0.8, which has 6. Node 2 has 4. The second wave takes node 1 if the first
// did not reach it in time, and else node 2. Fans that the first wave was too late for stay lost.
TEST_P(Deadline, AdaptivityMatchesACaseWorkedOutByHand) {
  std::vector<TestEdge> edges{{0, 1, 0.8}};
  for (NodeId fan = 3; fan < 33; ++fan) edges.push_back({fan < 23 ? 0U : fan < 29 ? 1U : 2U, fan, 1});
  const Model model = with_unit_delays(make_model(33, edges, {.diffusion = GetParam()}));
  const double one_hop = 1 - std::exp(-2);
  const double two_hops = 1 - 3 * std::exp(-2);
  const double first = 1 + 20 * one_hop + 0.8 * (one_hop + 6 * two_hops);
  const double missed = 1 - 0.8 * one_hop;
  const Adaptivity result = compare_adaptivity({.model = model, .deadline = 2}, {{{2, candidates}}, {}, 1, 400});
  EXPECT_NEAR(result.nonadaptive.spread, first + 1 + 4 * one_hop, 2 * result.nonadaptive.error + 1e-9);
  EXPECT_NEAR(result.adaptive.spread, first + 1 + (4 + 2 * missed) * one_hop, 2 * result.adaptive.error);
  EXPECT_LT(std::max(result.nonadaptive.error, result.adaptive.error), 0.5);
}

}  // namespace
}  // namespace influence::tests
