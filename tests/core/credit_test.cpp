#include "core/check/credit.h"
#include "core/model/message.h"

#include <gtest/gtest.h>

#include <map>

#include "core/check/refit.h"
#include "tests/core/clocked_logs.h"

namespace influence::tests {
namespace {

using Credits = std::map<std::pair<NodeId, ItemId>, std::map<NodeId, double>>;

Credits credits_of(const Model& model, const ActionLog& log, const Catalog& catalog, Span<Referral> referrals = {}) {
  Credits credits;
  assign_credit({model, log, catalog}, referrals, [&](ItemId item, NodeId node, Span<Cause> causes) {
    auto& shares = credits[{node, item}];
    double total = 0;
    for (const auto& [source, credit] : causes) total += shares[source] = credit;
    EXPECT_NEAR(total, 1, 1e-12);
    EXPECT_EQ(shares.size(), causes.size());
  });
  EXPECT_EQ(credits.size(), log.first.values.size());
  return credits;
}

double credited_share(const Credits& credits) {
  double total = 0;
  for (const auto& [action, shares] : credits) {
    for (const auto& [source, credit] : shares) total += source == Cause::kBackground ? 0 : credit;
  }
  return total / static_cast<double>(credits.size());
}

// One item's credit, from every pair of its actions. The log has no ties, and is the model's own.
class PlainCredit {
 public:
  PlainCredit(const Model& model, const ClockedLog& log, ItemId item)
      : model_(model), background_(model.background), settings_(background_.settings[0]), end_(log.last_time()) {
    for (const TestAction& action : log.actions) {
      if (action.item == item) times_[action.node] = action.time, launch_ = std::min(launch_, action.time);
    }
    message_.assign(log.features[item].begin(), log.features[item].end());
    weights_ = plain_weights(model, message_);
    popularity_ = Appeal(background_.popularity_effects, message_).value();
  }

  std::map<NodeId, std::map<NodeId, double>> by_node() const {
    if (times_.empty()) return {};
    const double appeal_shape = model_.posterior.settings[0].appeal_shape;
    const double appeal_rate = appeal_shape + expected_influence();
    const double launch_rate =
        settings_.popularity_shape + popularity_ * kernel(kLaunch).mass(bins().cover(end_ - launch_));
    std::map<NodeId, std::map<NodeId, double>> credits;
    std::map<NodeId, std::array<double, 2>> own;  // for influence and for the launch
    std::array<double, 2> all{};
    for (int round = 0; round < 60; ++round) {
      for (const auto& [node, time] : times_) {
        if (time == launch_) continue;
        auto& [influenced, launched] = own[node];
        const double appeal = (appeal_shape + (all[0] -= influenced)) / appeal_rate;
        const double launch =
            background_rate(node, kLaunch) * (settings_.popularity_shape + (all[1] -= launched)) / launch_rate;
        double background = launch;
        for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) background += background_rate(node, trigger);
        auto& shares = credits[node] = neighbour_rates(node);
        double total = background;
        for (auto& [source, share] : shares) total += share *= appeal;
        for (auto& [source, share] : shares) share /= total;
        all[0] += influenced = 1 - (shares[Cause::kBackground] = background / total);
        all[1] += launched = launch / total;
      }
    }
    return credits;
  }

 private:
  const LagBins& bins() const { return settings_.bins; }
  Kernel kernel(size_t trigger) const { return {bins(), settings_.masses[trigger]}; }
  double time_of(NodeId node) const { return times_.contains(node) ? times_.at(node) : kNever; }

  // By the end of so many bins.
  double arrived(size_t count) const {
    if (count == 0 || count >= model_.delays.pieces.size()) return count == 0 ? 0 : 1;
    return model_.delays.chance_within(model_.delays.pieces[count].start);
  }
  double arrived(LagBins::Cover cover) const {
    return std::lerp(arrived(cover.bin), arrived(cover.bin + 1U), cover.part);
  }

  double weight_if_there(EdgeId edge, NodeId target) const {
    return weights_[edge] / Background::staying_factor(background_.stays[model_.graph.source(edge)],
                                                       background_.stays[target], settings_.usual_presence);
  }

  double expected_influence() const {
    double total = 0;
    for (NodeId target = 0; target < model_.nodes.size(); ++target) {
      for (EdgeId edge = model_.graph.sources.begin(target); edge < model_.graph.sources.end(target); ++edge) {
        const double time = time_of(model_.graph.source(edge));
        if (time >= time_of(target)) continue;
        const double presence = background_.stays[target].chance_at(Calendar{background_.period_starts}.position(time));
        total += std::min(1.0, presence * weight_if_there(edge, target)) *
                 arrived(bins().cover(std::min(time_of(target), end_) - time));
      }
    }
    return total;
  }

  std::map<NodeId, double> neighbour_rates(NodeId node) const {
    std::map<NodeId, double> rates;
    for (EdgeId edge = model_.graph.sources.begin(node); edge < model_.graph.sources.end(node); ++edge) {
      const double lag = time_of(node) - time_of(model_.graph.source(edge));
      if (lag < 0) continue;
      const uint8_t bin = bins().of(lag);
      const double weight = std::min(1.0, weight_if_there(edge, node));
      rates[model_.graph.source(edge)] = weight * (arrived(bin + 1U) - arrived(bin)) / bins().width(bin) /
                                         std::max(1 - weight * arrived({bin, 0.5}), 0.25);
    }
    return rates;
  }

  double background_rate(NodeId node, size_t trigger) const {
    const double time = time_of(node);
    const Kernel lags = kernel(trigger);
    double rate = trigger == kLaunch ? popularity_ * lags.density(bins().of(time - launch_)) : 0;
    for (const auto& [other, since] : times_) {
      if (since >= time || trigger == kLaunch) continue;
      const double density = lags.density(bins().of(time - since));
      rate += trigger == kCrowd ? density : in_community(trigger - kCoarseCommunity, node, other) * density;
    }
    return rate * background_.activity[node] /
           background_.present_activity[Calendar{background_.period_starts}.period_of(time)] *
           mean_affinity(background_.affinities, message_,
                         [&](FeatureId feature) { return std::ranges::count(model_.interests[node], feature) > 0; });
  }

  double in_community(size_t level, NodeId node, NodeId other) const {
    const uint32_t community = background_.communities[level][node];
    return background_.communities[level][other] == community ? 1 / background_.community_shares[level][community] : 0;
  }

  const Model& model_;
  const Background& background_;
  const Background::Settings& settings_;
  double end_, launch_ = kNever, popularity_;
  std::map<NodeId, double> times_;
  Message message_;
  std::vector<double> weights_;
};

TEST(Credit, EqualsThatFromEveryPairOfActions) {
  for (const Diffusion diffusion : {Diffusion::kLinearThreshold, Diffusion::kIndependentCascade}) {
    const ClockedLog log(
        {.diffusion = diffusion, .nodes = 120, .items = 200, .finders = 5, .burst_chance = 0.2, .leaving_share = 0.2});
    const Model model = log.learned();
    Credits found = credits_of(model, log.log(), log.catalog());
    size_t compared = 0;
    for (ItemId item = 0; item < log.item_count(); ++item) {
      for (const auto& [node, shares] : PlainCredit(model, log, item).by_node()) {
        for (const auto& [source, credit] : shares) {
          ASSERT_NEAR((found[{node, item}][source]), credit, 1e-3) << node << " on " << item << " from " << source;
          compared += source == Cause::kBackground ? 0 : 1;
        }
      }
    }
    EXPECT_GT(compared, 1000U);
  }
}

// A model of the first two thirds of the log's time, and the credit for the items that it never saw.
Credits later_credits(const ClockedLog& log) {
  const ActionLog all = log.log();
  const Catalog catalog = log.catalog();
  const double cut = log.end * 2 / 3;
  const ActionLog past = excerpt(all, Vec<char>(log.item_count(), 1), cut);
  Vec<char> is_new;
  for (const uint32_t actors : past.count_actors()) is_new.push_back(actors == 0 ? 1 : 0);
  const Model model = refit(log.truth, {all, catalog, log.end}, past, cut, {.diffusion = log.truth.diffusion}).value();
  return credits_of(model, excerpt(all, is_new), catalog);
}

TEST(Credit, IsTheChanceOfBeingTheTrueParentOnLaterItems) {
  constexpr Diffusion kCascade = Diffusion::kIndependentCascade;
  for (const Society& society :
       {Society{.items = 2400}, Society{.diffusion = kCascade, .items = 2400, .leaving_share = 0.3},
        Society{.diffusion = kCascade, .items = 2400, .burst_chance = 0.4},
        Society{.diffusion = kCascade, .items = 2400, .burst_chance = 0.4, .leaving_share = 0.3}}) {
    const ClockedLog log(society);
    const Credits credits = later_credits(log);
    struct Bin {
      double count = 0, credit = 0, parents = 0;
    };
    std::array<Bin, 5> bins;
    double caused = 0;
    for (const auto& [action, shares] : credits) {
      for (const auto& [source, credit] : shares) {
        if (source == Cause::kBackground) continue;
        Bin& bin = bins[std::min<size_t>(4, static_cast<size_t>(5 * credit))];
        bin.count += 1;
        bin.credit += credit;
        bin.parents += std::ranges::binary_search(log.causes, Referral{action.first, action.second, source}) ? 1 : 0;
      }
    }
    for (const Referral& cause : log.causes) caused += credits.contains({cause.node, cause.item}) ? 1 : 0;
    // The learner takes a little of a burst for influence, most where it is unsure who is left in the circle.
    const double tolerance = society.burst_chance > 0 && society.leaving_share > 0 ? 0.15 : 0.1;
    for (const auto& [count, credit, parents] : bins) {
      ASSERT_GT(count, 50);
      EXPECT_NEAR(credit / count, parents / count, tolerance);
    }
    EXPECT_NEAR(credited_share(credits), caused / static_cast<double>(credits.size()), 0.03);
  }
}

TEST(Credit, GoesToTheBackgroundWhereNobodyHasInfluence) {
  EXPECT_LT(credited_share(later_credits(ClockedLog({.in_weight = 0, .finders = 20, .burst_chance = 0.4}))), 0.02);
}

TEST(Credit, GoesOnlyToReferrersUnlessInfluenceWasDetected) {
  const ClockedLog log({.nodes = 120, .items = 100});
  ModelData data = log.learned();
  data.summary["detects_influence"] = std::string("f");
  const Credits credits = credits_of(Model(data), log.log(), log.catalog(), Span<Referral>(log.causes).first(3));
  EXPECT_EQ(credited_share(credits), 3 / static_cast<double>(credits.size()));
}

TEST(Credit, AddsUpToTheLearnersShareOnAnyThreads) {
  for (const double tick : {1.0, kDay}) {
    ClockedLog log({.items = 600});
    for (TestAction& action : log.actions) action.time = tick * std::floor(action.time / tick);
    Vec<Referral> named;
    for (size_t place = 0; tick == 1 && place < log.causes.size(); place += 2) named.push_back(log.causes[place]);
    const Model model = log.learned({}, named);
    const Credits credits = credits_of(model, log.log(), log.catalog(), named);
    EXPECT_NEAR(credited_share(credits), number_in(model.summary, "influenced_share"), 0.015) << tick;
    for (const auto& [node, item, referrer] : named) ASSERT_EQ(credits.at({node, item}).at(referrer), 1);
    host.threads = 3;
    const Credits threaded = credits_of(model, log.log(), log.catalog(), named);
    host.threads = 1;
    EXPECT_TRUE(threaded == credits);
  }
}

TEST(Credit, SamplesTheSourcesInACliqueWithoutBias) {
  constexpr uint32_t kMembers = 100;
  constexpr uint32_t kItems = 200;
  std::vector<TestEdge> edges;
  for (NodeId target = 0; target < kMembers; ++target) {
    for (NodeId source = 0; source < kMembers; ++source) {
      if (source != target) edges.push_back({source, target, source == 1 ? 0.1 : 0.005});
    }
  }
  TestLog log{make_model(kMembers, edges, {}, 0), std::vector<std::set<FeatureId>>(kItems)};
  for (ItemId item = 0; item < kItems; ++item) {
    for (NodeId node = 0; node < kMembers; ++node) log.actions.push_back({node, item, 1.0 * (item + node)});
  }
  // In units of the weaker weight.
  const auto total_weight = [](NodeId node) { return node + 19.0; };
  double to_the_first = 0;
  for (const auto& [action, shares] : credits_of(Model(log.truth), log.log(), log.catalog())) {
    if (action.first < 2) continue;
    ASSERT_LE(shares.size(), 24U);
    ASSERT_NEAR(shares.at(1), 20 / total_weight(action.first), 1e-6);
    to_the_first += shares.contains(0) ? shares.at(0) / kItems : 0;
  }
  double expected = 0;
  for (NodeId node = 2; node < kMembers; ++node) expected += 1 / total_weight(node);
  EXPECT_NEAR(to_the_first, expected, 0.03 * expected);
}

}  // namespace
}  // namespace influence::tests
