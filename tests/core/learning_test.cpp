#include <gtest/gtest.h>

#include "core/model/weights.h"
#include "tests/core/tiny_logs.h"

namespace influence::tests {
namespace {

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
    const auto fitted =
        log.fitted_if_adopted({.method = Method::kCaca, .derives_interests = seed % 5 == 0}, max_delay_of(seed));
    if (!fitted) continue;
    const Model& model = *fitted;
    for (NodeId target = 0; target < log.nodes(); ++target) {
      for (EdgeId edge = model.graph.sources.begin(target); edge < model.graph.sources.end(target); ++edge) {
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

TEST(Pooled, ApproachesTheTrueWeightsAsTheLogGrows) {
  const Model truth(with_three_strong_features());
  double before = 0.2;
  for (const uint32_t items : {200, 1000, 5000}) {
    const Model model = simulate_log(truth, items).fitted({.diffusion = truth.diffusion});
    const double correlation =
        rank_correlation(effective_weights(model, Message{2, 7}), effective_weights(truth, Message{2, 7}));
    EXPECT_GT(correlation, before + 0.05) << items;
    before = correlation;
  }
  EXPECT_GT(before, 0.85);
}

}  // namespace
}  // namespace influence::tests
