#include "core/check/backtest.h"

#include <gtest/gtest.h>

#include "tests/core/tiny_logs.h"

namespace influence::tests {
namespace {

std::vector<Estimate> replay_all(const TestLog& log, const Precision& precision, unsigned threads) {
  std::vector<Estimate> estimates;
  host.threads = threads;
  backtest({Model(log.truth), log.log(), log.catalog()}, log.items(), Vec<uint32_t>(log.item_count()), precision,
           [&](const Replay& replay) {
             EXPECT_EQ(replay.item, estimates.size());
             estimates.push_back(replay.predicted);
           });
  host.threads = 1;
  return estimates;
}

TEST(Backtest, ManyItemsUnderATightCapAreUnbiasedOnAnyThreads) {
  TestLog log = simulate_log(planted_model({1, 2, 3}), 300);
  for (const Diffusion diffusion : {Diffusion::kIndependentCascade, Diffusion::kLinearThreshold}) {
    log.truth.diffusion = diffusion;
    const Precision tight{.tolerance = 0.01, .budget = 100.0 * log.item_count()};
    const std::vector<Estimate> threaded = replay_all(log, tight, 3);
    const std::vector<Estimate> rough = replay_all(log, tight, 1);
    const std::vector<Estimate> fine = replay_all(log, {.tolerance = 0.05, .random_seed = 1}, 1);
    ASSERT_EQ(rough.size(), log.item_count());

    double bias = 0;
    double squares = 0;
    double covered = 0;
    for (size_t item = 0; item < rough.size(); ++item) {
      EXPECT_EQ(threaded[item].spread, rough[item].spread);
      const double miss = rough[item].spread - fine[item].spread;
      bias += miss;
      squares += miss * miss;
      covered += std::abs(miss) <= std::hypot(rough[item].error, fine[item].error) ? 1 : 0;
    }
    EXPECT_GT(std::ranges::count(rough, true, &Estimate::capped), 200);
    EXPECT_LT(std::abs(bias), 4 * std::sqrt(squares));
    EXPECT_GT(covered / log.item_count(), 0.9);
  }
}

}  // namespace
}  // namespace influence::tests
