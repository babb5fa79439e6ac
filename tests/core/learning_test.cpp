#include <gtest/gtest.h>

#include <map>

#include "core/check/diagnosis.h"
#include "core/evidence/protocol.h"
#include "core/learn/interests.h"
#include "core/learn/observations.h"
#include "tests/core/tiny_logs.h"

namespace influence::tests {
namespace {

double max_delay_of(uint64_t seed) { return seed % 3 == 0 ? kNoMaxDelay : static_cast<double>(1 + seed % 5); }

double match_of(const Model& model, NodeId node, const std::set<FeatureId>& features) {
  double match = 0;
  for (const FeatureId feature : model.interests[node])
    match += features.contains(feature) ? model.strength[feature] : 0;
  return match;
}

// Equations 11 and 12 as printed, with their sums over A_u and A_uv.
EdgeWeight literal_caca(const TestLog& log, const Model& model, NodeId target, EdgeId edge, double max_delay) {
  double n = 0, alphas = 0, squares = 0, credit = 0, alpha_credit = 0;
  for (ItemId item = 0; item < log.item_count(); ++item) {
    if (log.first_time(model.graph.source(edge), item) == HUGE_VAL) continue;
    const double alpha = match_of(model, target, log.features[item]);
    n += 1;
    alphas += alpha;
    squares += alpha * alpha;
    const std::vector<EdgeId> parents = log.parents(target, item, max_delay);
    if (std::ranges::count(parents, edge) == 0) continue;
    credit += 1.0 / static_cast<double>(parents.size());
    alpha_credit += alpha / static_cast<double>(parents.size());
  }
  if (n == 0) return {};
  const double variation = squares - alphas * alphas / n;
  const double q = variation < 1e-9 ? 0 : (alpha_credit - alphas * credit / n) / variation;
  return {std::clamp(credit / n - q * alphas / n, 0.0, 1.0), std::clamp(q, 0.0, 1.0)};
}

TEST(Caca, EqualsEquations11And12) {
  int boosted = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    const TestLog log = random_log(seed);
    const Model model =
        refit(log.truth, log.log(), log.catalog(),
              {.method = Method::kCaca, .max_delay = max_delay_of(seed), .derives_interests = seed % 5 == 0});
    for (NodeId target = 0; target < log.nodes(); ++target) {
      for (const EdgeId edge : edges_into(model.graph, target)) {
        const EdgeWeight literal = literal_caca(log, model, target, edge, max_delay_of(seed));
        const EdgeWeight fast = model.derived<Weights>().parameters(target, edge);
        ASSERT_NEAR(fast.base, literal.base, 1e-12) << seed;
        ASSERT_NEAR(fast.boost, literal.boost, 1e-12) << seed;
        boosted += literal.boost > 0 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(boosted, 200);
}

// Whether the feature's mean share over the node's items other than `without` exceeds 0.3.
bool is_interest(const TestLog& log, NodeId node, FeatureId feature, ItemId without) {
  int items = 0;
  int with_feature = 0;
  for (ItemId item = 0; item < log.item_count(); ++item) {
    if (item == without || log.first_time(node, item) == HUGE_VAL) continue;
    ++items;
    with_feature += log.features[item].contains(feature) ? 1 : 0;
  }
  return 10 * with_feature > 3 * items;
}

TEST(Pooled, SumsEqualThoseOverEveryExposure) {
  const Vec<double> strength{0.5, 1, 1.5, 2, 3};
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const TestLog log = random_log(seed);
    const double max_delay = max_delay_of(seed);
    const Catalog catalog = log.catalog();
    Network network = log.truth;
    const Evidence evidence = gather_evidence({network.graph, catalog, max_delay}, log.log());
    DerivedInterests derived = derive_interests(evidence.profiles, catalog, {0.3});
    network.interests = std::move(derived.features);
    const Observations observations(network, evidence, catalog, derived.slack);
    Vec<float> boost(network.graph.edge_count());
    std::iota(boost.begin(), boost.end(), 1);

    Vec<uint32_t> exposures(boost.size());
    Vec<float> by_edge(boost.size());
    Vec<double> by_feature(strength.size());
    for (NodeId node = 0; node < log.nodes(); ++node) {
      for (ItemId item = 0; item < log.item_count(); ++item) {
        const ItemId without = log.parents(node, item, max_delay).empty() ? UINT32_MAX : item;
        for (const EdgeId edge : log.exposers(node, item, max_delay)) {
          ++exposures[edge];
          for (const FeatureId feature : log.features[item]) {
            if (!is_interest(log, node, feature, without) || !is_interest(log, node, feature, UINT32_MAX)) continue;
            by_edge[edge] += static_cast<float>(strength[feature]);
            by_feature[feature] += boost[edge];
          }
        }
      }
    }
    Matches matches;
    observations.sum_matches(strength, matches);
    ASSERT_EQ(observations.exposures, exposures) << seed;
    ASSERT_EQ(matches.by_edge, by_edge) << seed;
    ASSERT_EQ(observations.sum_boosts(boost), by_feature) << seed;
  }
}

Vec<double> ranks(const Vec<double>& values) {
  Vec<double> rank;
  for (const double value : values) {
    const auto below = std::ranges::count_if(values, [&](double other) { return other < value; });
    rank.push_back(static_cast<double>(below) + static_cast<double>(std::ranges::count(values, value) - 1) / 2);
  }
  return rank;
}

double rank_correlation(const Vec<double>& left, const Vec<double>& right) {
  const Vec<double> x = ranks(left);
  const Vec<double> y = ranks(right);
  const double centre = static_cast<double>(x.size()) * std::pow(static_cast<double>(x.size() - 1) / 2, 2);
  const auto moment = [&](const Vec<double>& a, const Vec<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), -centre);
  };
  return moment(x, y) / std::sqrt(moment(x, x) * moment(y, y));
}

ModelData with_three_strong_features() { return planted_model({0.1, 0.1, 2, 0.1, 2.5, 0.1, 0.1, 3, 0.1}); }

TEST(Pooled, ApproachesTheTrueWeightsAsTheLogGrows) {
  const Model truth(with_three_strong_features());
  double before = 0.2;
  for (const uint32_t items : {200, 1000, 5000}) {
    const Model model = simulate_log(truth, items).trained({.diffusion = truth.diffusion});
    const double correlation =
        rank_correlation(effective_weights(model, Message{2, 7}), effective_weights(truth, Message{2, 7}));
    EXPECT_GT(correlation, before + 0.05) << items;
    before = correlation;
  }
  EXPECT_GT(before, 0.85);
}

TEST(Pooled, RecoversStrengthsAndPredictsAsManyAdoptionsAsHappen) {
  const TestLog log = simulate_log(with_three_strong_features(), 3000);
  for (const Diffusion diffusion : {Diffusion::kLinearThreshold, Diffusion::kIndependentCascade}) {
    Model model = log.trained({.diffusion = diffusion, .derives_interests = false, .holdout = 0.3});
    EXPECT_NEAR(model.strength[7] / model.strength[2], 1.5, 0.3);
    EXPECT_LT(model.strength[0] / model.strength[2], 0.2);
    EXPECT_NEAR(std::stod(model.summary["predicted_adoptions"]) / std::stod(model.summary["held_out_adoptions"]), 1,
                0.07);
    EXPECT_GT(std::stod(model.summary["auc"]), std::stod(model.summary["auc_content_blind"]) + 0.02);
  }
}

TEST(Holdout, EqualsTrainingWithoutTheHeldOutItems) {
  const TestLog all = simulate_log(with_three_strong_features(), 400);
  TestLog rest = all;
  TestLog held = all;
  const auto is_held = [](const TestAction& action) {
    return to_unit(substream(0, Id::of(action.item).hash())) < 0.25;
  };
  std::erase_if(rest.actions, is_held);
  std::erase_if(held.actions, std::not_fn(is_held));
  for (const Method method : {Method::kPooled, Method::kCaca}) {
    Model checked = all.trained({.method = method, .holdout = 0.25});
    EXPECT_EQ(std::stod(checked.summary["auc"]),
              score({rest.trained({.method = method}), held.log(), all.catalog()}).auc());
    EXPECT_EQ(checked.base, all.trained({.method = method}).base);
  }
}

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

using Tamper = std::function<void(Bytes& message)>;

// Three shards in this process. `tamper` sees each request and each answer.
LogParts shard(
    const TestLog& log, const Tamper& tamper = [](Bytes&) {}) {
  LogParts parts;
  for (ItemId remainder = 0; remainder < 3; ++remainder) {
    auto part = std::make_unique<RemotePart>("test", [&log, tamper, remainder](Bytes request) {
      ShardRows rows;
      for (const auto& [node, item, time] : log.actions) {
        if (item % 3 == remainder) rows.actions().add(Id::of(node), Id::of(item), time);
      }
      tamper(request);
      Bytes answer = std::move(rows).answer({request.data(), request.size()});
      tamper(answer);
      return answer;
    });
    part->renumber(log.truth.nodes, log.items());
    parts.push_back(std::move(part));
  }
  return parts;
}

TEST(Parts, ShardsAndThreadsChangeNoBit) {
  const TestLog log = simulate_log(with_three_strong_features(), 600);
  for (const Method method : {Method::kPooled, Method::kCaca}) {
    const TrainOptions options{.method = method, .max_delay = 8e5, .holdout = 0.2};
    const Model whole = log.trained(options);
    host.threads = 3;
    const Model sharded = log.trained(options, shard(log));
    host.threads = 1;
    EXPECT_EQ(std::tie(whole.base, whole.boost, whole.strength, whole.summary),
              std::tie(sharded.base, sharded.boost, sharded.strength, sharded.summary));
  }
}

TEST(Parts, ADamagedMessageIsRefusedOrGivesValidWeights) {
  const TestLog log = random_log(2);
  int refused = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    uint32_t messages_to_spare = 6 + random.below(12);
    const auto damage = [&](Bytes& message) {
      if (messages_to_spare-- != 0) return;
      const uint32_t place = random.below(static_cast<uint32_t>(message.size()));
      if (seed % 5 == 0) return message.resize(place);
      message[place] = static_cast<char>(message[place] ^ (1 << random.below(8)));
    };
    try {
      const Model model = log.trained({.method = static_cast<Method>(seed % 2), .holdout = 0.3}, shard(log, damage));
      for (const double weight : effective_weights(model, Message{0, 1, 2, 3, 4}))
        ASSERT_TRUE(weight >= 0 && weight <= 1) << seed;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

std::map<std::string, Verdict> diagnose(const TestLog& log) {
  const ActionLog actions = log.log();
  const Catalog catalog = log.catalog();
  const Model model(log.truth);
  const Trial trial{model, actions, catalog};
  std::map<std::string, Verdict> verdicts;
  for (const auto& checks : {check_timing(trial, 0), check_content(trial, {.diffusion = log.truth.diffusion})}) {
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
