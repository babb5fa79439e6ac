// The pooled learner's kernels, against their definitions.
#include <gtest/gtest.h>

#include <map>

#include "core/graph/communities.h"
#include "core/learn/pooled/earlier_actions.h"
#include "core/learn/pooled/neighbours.h"
#include "tests/core/clocked_logs.h"

namespace influence::tests {
namespace {

struct SmallHistory {
  explicit SmallHistory(uint64_t seed, double tick)
      : source({.seed = seed, .nodes = 40, .circle = 20, .items = 30, .in_weight = 0.7, .late_edge_share = 0.3}) {
    for (TestAction& action : source.actions) action.time = tick * std::floor(action.time / tick);
    log = source.log();
  }

  // Calls visit(node, entry, action) for each first action.
  template <class Visit>
  void for_each_action(const Visit& visit) const {
    for (NodeId node = 0; node < log.node_count(); ++node) {
      for (uint32_t entry = log.first.begin(node); entry < log.first.end(node); ++entry)
        visit(node, entry, log.first.values[entry]);
    }
  }

  ClockedLog source;
  Catalog catalog = source.catalog();
  ActionLog log;
  History history{log, catalog, source.end, kNoMaxDelay, source.linked_at};
};

TEST(LagBins, AKernelsMassIsItsDensityAddedUpTickByTick) {
  const LagBins bins{.tick = 3, .first_width = 12};
  Random random(1);
  ByBin masses;
  for (double& mass : masses) mass = random.uniform();
  const Kernel kernel(bins, masses);
  CoverSum covers;
  double mass = 0;
  double all_masses = 0;
  for (int ticks = 0; ticks < 3000; ++ticks) {
    const double lag = ticks * bins.tick;
    mass += kernel.density(bins.of(lag)) * bins.tick;
    ASSERT_NEAR(kernel.mass(bins.cover(lag)), mass, 1e-9) << ticks;
    covers.add(bins.cover(lag), 1);
    all_masses += mass;
  }
  const ByBin exposures = covers.by_bin();
  EXPECT_NEAR(std::inner_product(masses.begin(), masses.end(), exposures.begin(), 0.0), all_masses, 1e-6);
}

TEST(EarlierActions, EqualACountOfEveryPair) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const SmallHistory small(seed, seed % 2 == 0 ? 1 : kDay);
    const Facts facts(small.source.truth, small.history, {});
    std::array<Vec<uint32_t>, kCommunityLevels> communities;
    for (NodeId node = 0; node < facts.node_count(); ++node)
      communities[0].push_back(node % 2), communities[1].push_back(node % 5);
    const EarlierActions fast = count_earlier_actions(facts, communities);
    small.for_each_action([&](NodeId node, uint32_t entry, const Action& own) {
      ByPart counts{};
      small.for_each_action([&](NodeId other, uint32_t, const Action& theirs) {
        if (other == node || theirs.item != own.item || theirs.time > own.time) return;
        const uint8_t bin = facts.bins.of(own.time - theirs.time);
        ++counts[part_of(kCrowd, bin)];
        for (size_t level = 0; level < kCommunityLevels; ++level) {
          counts[part_of(kCoarseCommunity + level, bin)] +=
              communities[level][other] == communities[level][node] ? 1 : 0;
        }
      });
      ByPart found{};
      for (const PackedCount earlier : fast.by_entry[entry]) found[earlier.part()] += earlier.count();
      ASSERT_EQ(found, counts) << seed;
    });
  }
}

// Each action exposes its group for as long as the log goes on, less each member's share from when that one acts.
TEST(EarlierActions, ExposeThoseWhoHaveNotActed) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const SmallHistory small(seed, seed % 2 == 0 ? 1 : kDay);
    const Facts facts(small.source.truth, small.history, {});
    std::array<Vec<uint32_t>, kCommunityLevels> communities;
    std::array<double, 5> actions{};
    for (NodeId node = 0; node < facts.node_count(); ++node) {
      communities[0].push_back(node % 2), communities[1].push_back(node % 5);
      actions[node % 5] += small.log.first.length(node);
    }
    CoverSum all, at_risk;
    small.for_each_action([&](NodeId node, uint32_t, const Action& own) {
      const LagBins::Cover cover = facts.bins.cover(small.history.end - own.time);
      all.add(cover, 1);
      at_risk.add(cover, 1);
      small.for_each_action([&](NodeId other, uint32_t, const Action& theirs) {
        if (theirs.item != own.item || other % 5 != node % 5) return;
        const double share = small.log.first.length(other) / actions[node % 5];
        if (other == node || theirs.time < own.time) return at_risk.add(cover, -share);
        const uint8_t bin = facts.bins.of(theirs.time - own.time);
        const LagBins::Cover rest = facts.bins.cover(small.history.end - theirs.time);
        if (bin >= rest.bin) return;
        at_risk.add(rest, -share);
        at_risk.add({bin, bin == 0 ? 1 : 0.5}, share);
      });
    });
    const ByBin fast = count_earlier_actions(facts, communities).exposures[kFineCommunity];
    for (size_t bin = 0; bin < kLagBins; ++bin)
      EXPECT_NEAR(fast[bin], std::max(at_risk.by_bin()[bin], kLeastFree * all.by_bin()[bin]), 1e-6) << seed << bin;
  }
}

TEST(Neighbours, AreThoseThatActedWhileTheirEdgeCounted) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const SmallHistory small(seed, 1);
    const Graph& graph = small.source.truth.graph;
    Facts facts(small.source.truth, small.history, {});
    const Neighbours fast = find_neighbours(facts);
    EXPECT_GT(fast.by_entry.values.size(), 100U);
    small.for_each_action([&](NodeId node, uint32_t entry, const Action& own) {
      std::map<EdgeId, uint8_t> lags;
      for (EdgeId edge = graph.sources.begin(node); edge < graph.sources.end(node); ++edge) {
        const double time = small.source.first_time(graph.source(edge), own.item);
        const auto [from, until] = facts.window(edge, node);
        if (time == kNever || time < from || time > until) continue;
        lags[edge] = time > own.time ? Neighbour::kTooLate : facts.bins.of(own.time - time);
      }
      std::map<EdgeId, uint8_t> found;
      for (const Neighbour& neighbour : fast.by_entry[entry]) found[neighbour.edge] = neighbour.lag;
      ASSERT_EQ(found, lags) << seed;
    });
  }
}

TEST(Stays, TellWhoHasLeft) {
  const ClockedLog source({.leaving_share = 0.4});
  const ActionLog log = source.log();
  const Catalog catalog = source.catalog();
  const History history{log, catalog, source.end};
  const Facts facts(source.truth, history, {});
  double expected = 0;
  double squared_error = 0;
  for (NodeId node = 0; node < source.nodes(); ++node) {
    expected += facts.stays[node].is_there;
    squared_error += std::pow(facts.stays[node].is_there - (source.left_at[node] == kNever ? 1.0 : 0.0), 2);
  }
  EXPECT_NEAR(expected / static_cast<double>(std::ranges::count(source.left_at, kNever)), 1, 0.1);
  // Half the error of knowing only the share who leave.
  EXPECT_LT(squared_error / source.nodes(), 0.4 * 0.6 / 2);
}

TEST(Communities, ArePlantedCircles) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Society society{.seed = seed};
    Dice dice(seed);
    const Communities fine = find_communities(planted_network(society, dice).graph)[1];
    double in_both = 0;
    double in_either = 0;
    for (NodeId node = 0; node < society.nodes; ++node) {
      for (NodeId other = 0; other < node; ++other) {
        const bool is_planted = node / society.circle == other / society.circle;
        const bool is_found = fine.of_node[node] == fine.of_node[other];
        in_both += is_planted && is_found ? 1 : 0;
        in_either += is_planted || is_found ? 1 : 0;
      }
    }
    EXPECT_GT(in_both / in_either, 0.9) << seed;
  }
}

}  // namespace
}  // namespace influence::tests
