#include <gtest/gtest.h>

#include "core/choose/blockers/choose_blockers.h"
#include "core/choose/blockers/measure_blockers.h"
#include "core/choose/blockers/piece_sampler.h"
#include "core/choose/blockers/savings.h"
#include "core/estimate/spread.h"
#include "tests/core/exact.h"
#include "tests/core/plain_scenario.h"

namespace influence::tests {
namespace {

class Blocking : public testing::TestWithParam<Diffusion> {
 protected:
  static constexpr std::array<NodeId, 2> kSources{0, 1};
  static constexpr std::array<unsigned, 5> kTwists{0, kAppeal | kValued, kExponential, kPiecewise | kValued, kDrawn};

  // By relaxing every arc until nothing changes.
  static double plain_left(const Pieces& pieces, Span<double> values, const std::vector<char>& blocked) {
    double total = 0;
    for (const auto [first, size, weight] : pieces.pieces) {
      std::vector<float> times(size, 2);
      times[0] = 0;
      for (uint32_t pass = 0; pass < size * size; ++pass) {
        const uint32_t from = pass % size;
        for (uint32_t arc = pieces.arcs.begin(first + from); arc < pieces.arcs.end(first + from); ++arc) {
          const uint32_t to = pieces.arcs.values[arc];
          if (blocked[pieces.places[first + to]] != 0) continue;
          times[to] = std::min(times[to], times[from] + (pieces.delays.empty() ? 0 : pieces.delays[arc]));
        }
      }
      for (uint32_t member = 1; member < size; ++member)
        total += times[member] <= 1 ? weight * values[pieces.places[first + member]] : 0;
    }
    return total;
  }

  // The exact spread from node 0, by the mask of the blocked nodes; only masks of up to `most` nodes.
  static std::map<unsigned, double> exact_spreads(const Model& model, int most) {
    std::map<unsigned, double> spreads;
    for (unsigned mask = 0; mask < 1U << model.graph.node_count(); mask += 2) {
      if (std::popcount(mask) > most) continue;
      std::vector<double> weights = plain_weights(model, {});
      for (NodeId node = 0; node < model.graph.node_count(); ++node) {
        if ((mask >> node & 1) != 0)
          std::fill_n(weights.begin() + model.graph.sources.begin(node), model.graph.in_degree(node), 0);
      }
      for_each_world(model, weights, [&](double probability, const std::vector<char>& live) {
        spreads[mask] += probability * static_cast<double>(std::ranges::count(reached(model.graph, live, {0}), 1));
      });
    }
    return spreads;
  }

  static Vec<NodeId> sorted_choice(const Scenario& scenario, const BlockRequest& request) {
    Vec<NodeId> nodes = choose_blockers(scenario, request).nodes;
    std::ranges::sort(nodes);
    return nodes;
  }
  static Span<NodeId> lone_source() { return {kSources.data(), 1}; }
};
INSTANTIATE_TEST_SUITE_P(Both, Blocking, testing::Values(Diffusion::kLinearThreshold, Diffusion::kIndependentCascade));

TEST_P(Blocking, SavingsMatchASearchOfEachWorldAsNodesComeAndGo) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const PlainScenario plain(seed, GetParam(), kTwists[seed % kTwists.size()]);
    const Scenario scenario = plain.scenario();
    PieceSampler sampler(scenario, kSources, seed);
    Pieces pieces;
    sampler.draw(20, pieces);
    Vec<double> values;
    for (const NodeId node : sampler.nodes()) values.push_back(node == kNoPlaceNode ? 0 : scenario.value(node));
    Savings savings(pieces, values);
    std::vector<char> blocked(values.size());
    Random random(seed);
    for (int step = 0; step < 8; ++step) {
      const double left = plain_left(pieces, values, blocked);
      ASSERT_NEAR(savings.left(), left, 1e-6) << seed;
      for (PlaceIndex place = 0; place < values.size(); ++place) {
        if (std::exchange(blocked[place], 1) != 0) continue;
        const double saving = left - plain_left(pieces, values, blocked);
        blocked[place] = 0;
        EXPECT_NEAR(savings.exact_saving(place), saving, 1e-6) << seed;
        EXPECT_LE(savings[place].sure, saving + 1e-6) << seed;
        EXPECT_GE(scenario.has_deadline() ? savings[place].carried : savings[place].sure, saving - 1e-6) << seed;
      }
      const PlaceIndex place = random.below(static_cast<uint32_t>(values.size()));
      savings.set_blocked({&place, 1}, (blocked[place] ^= 1) != 0);
    }
  }
}

TEST_P(Blocking, TheSampleAndTheMeasurementMatchAPlainSimulation) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const PlainScenario plain(seed, GetParam(), kTwists[seed % kTwists.size()] | kRemoved);
    const PlainMean truth = plain.spread(kSources);
    Scenario open = plain.scenario();
    const Span<NodeId> picks = std::exchange(open.removed, {});
    const Estimate measured = estimate_blocker_ranking(open, kSources, picks, {0.01, seed}).back();
    EXPECT_NEAR(measured.spread, truth.mean, 4 * std::hypot(truth.standard_error, measured.error / 2)) << seed;

    if (!open.has_deadline()) {
      const Estimator all_rows = all_rows_estimator(open, kSources, picks, seed);
      all_rows.measure(0);
      const Vec<Figure> figures = all_rows.measure(1e6).figures;
      const Vec<Estimate> lanes = estimate_blocker_ranking(open, kSources, picks, {0.01, seed});
      for (size_t row = 0; row < lanes.size(); ++row) {
        const Figure& figure = figures[picks.size() - row];
        EXPECT_NEAR(open.value(kSources) + figure.mean, lanes[row].spread,
                    2 * std::hypot(figure.error(), lanes[row].error) + 1e-9)
            << seed;
      }
    }

    PieceSampler sampler(open, kSources, seed);
    Pieces pieces;
    sampler.draw(1, pieces);
    sampler.draw(20'000, pieces);
    Vec<double> values;
    std::vector<char> blocked;
    for (const NodeId node : sampler.nodes()) {
      values.push_back(node == kNoPlaceNode ? 0 : open.value(node));
      blocked.push_back(static_cast<char>(std::ranges::count(picks, node)));
    }
    // A tree of paths varies more than a world does.
    EXPECT_NEAR(open.value(kSources) + plain_left(pieces, values, blocked) / sampler.worlds(), truth.mean,
                8 * truth.standard_error + 0.01 * truth.mean)
        << seed;
  }
}

TEST_P(Blocking, ComesNearTheOptimumOfTinyGraphs) {
  constexpr int kGraphs = 100;
  int optimal = 0;
  double worst = 1;
  for (int seed = 0, graphs = 0; graphs < kGraphs; ++seed) {
    const Model model = random_model(seed, GetParam(), 7, 14);
    const int count = 1 + seed % 3;
    // With more picks than that, blocking the source's followers is the answer.
    if (std::ranges::count(model.graph.sources.values, 0) <= count) continue;
    ++graphs;
    const std::map<unsigned, double> spreads = exact_spreads(model, count);
    double least = spreads.at(0);
    for (const auto& [mask, spread] : spreads) least = std::min(least, spread);
    unsigned mask = 0;
    for (const NodeId node : choose_blockers({model}, {lone_source(), static_cast<size_t>(count)}).nodes)
      mask |= 1U << node;
    optimal += spreads.at(mask) <= least + 1e-9 ? 1 : 0;
    worst = std::max(worst, spreads.at(mask) / least);
  }
  std::cout << "optimal on " << optimal << " of " << kGraphs << "; at worst " << worst << " of the least spread\n";
  EXPECT_GE(optimal, 0.9 * kGraphs);
  EXPECT_LE(worst, 1.05);
}

// Either route alone saves 1, and each decoy 3.
TEST(BlockingUnderIc, CutsParallelRoutesToAHub) {
  constexpr NodeId kHub = 9;
  std::vector<TestEdge> edges{{0, 1, 1}, {0, 2, 1}, {1, kHub, 1}, {2, kHub, 1}, {0, 3, 1},
                              {3, 4, 1}, {3, 5, 1}, {0, 6, 1},    {6, 7, 1},    {6, 8, 1}};
  for (NodeId fan = 10; fan < 30; ++fan) edges.push_back({kHub, fan, 1});
  const Model model = make_model(30, edges, {WeightScheme::kGiven, Diffusion::kIndependentCascade});
  const Vec<NodeId> source{0};
  EXPECT_EQ(choose_blockers({model}, {source, 2}).nodes, (Vec<NodeId>{kHub, 3}));
  EXPECT_EQ(choose_blockers({model}, {source, 2, [](NodeId node) { return node != kHub; }}).nodes, (Vec<NodeId>{1, 2}));
}

// Node 1 dominates nobody, but without it many of the fans are late. Node 2 dominates one other.
TEST(BlockingUnderIc, CountsThoseWhomItOnlyMakesLate) {
  constexpr NodeId kHub = 9;
  std::vector<TestEdge> edges{{0, 1, 1}, {1, kHub, 1}, {0, 2, 1}, {2, 3, 1}, {3, kHub, 1}};
  for (NodeId fan = 10; fan < 50; ++fan) edges.push_back({kHub, fan, 1});
  ModelData data = make_model(50, edges, {WeightScheme::kGiven, Diffusion::kIndependentCascade});
  data.delays = Delays::exponential(1);
  const Model model(std::move(data));
  const Vec<NodeId> source{0};
  const BlockRequest request{source, 1, [](NodeId node) { return node != kHub; }};
  EXPECT_EQ(choose_blockers({model}, request).nodes, Vec<NodeId>{2});
  EXPECT_EQ(choose_blockers({.model = model, .deadline = 5}, request).nodes, Vec<NodeId>{1});
}

TEST_P(Blocking, FindsARareBridgeToAHub) {
  std::vector<TestEdge> edges{{0, 1, 0.5}, {0, 2, 0.01}, {2, 3, 0.01}};
  for (NodeId fan = 4; fan < 20'000; ++fan) edges.push_back({3, fan, 1});
  const Model model = make_model(20'000, edges, {WeightScheme::kGiven, GetParam()});
  for (uint64_t seed = 0; seed < 3; ++seed)
    EXPECT_EQ(sorted_choice({model}, {.sources = lone_source(), .count = 1, .random_seed = seed}), Vec<NodeId>{2});
}

TEST_P(Blocking, IsTheSameOnAnyThreads) {
  const Model model = random_model(3, GetParam(), 300, 1500);
  const auto choose_on = [&](unsigned threads) {
    const unsigned before = std::exchange(host.threads, threads);
    Vec<NodeId> nodes;
    {
      const CallScope scope;
      nodes = choose_blockers({model}, {kSources, 4}).nodes;
    }
    host.threads = before;
    return nodes;
  };
  const Vec<NodeId> alone = choose_on(1);
  EXPECT_FALSE(alone.empty());
  EXPECT_EQ(alone, choose_on(3));
}

}  // namespace
}  // namespace influence::tests
