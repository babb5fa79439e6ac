#include "core/estimate/driver.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/base/random.h"

namespace influence::tests {
namespace {

TEST(Student, MatchesTheClosedFormsAndTendsToTheNormal) {
  EXPECT_NEAR(student_95(1), std::tan(0.475 * M_PI), 1e-9);
  EXPECT_NEAR(student_95(2), 0.95 * std::sqrt(2 / (1 - 0.95 * 0.95)), 1e-9);
  EXPECT_NEAR(student_95(1e9), kZ95, 1e-6);
}

// Estimates a mean of 1 by coins that pay 1 / chance, each for some work.
struct Coins {
  double chance, work_per_coin;
  Random random{0};
  double spent = 0;

  Estimator estimator(double price = 0) {
    return {price, [this](double work) {
              const double coins = std::ceil(work / work_per_coin);
              double hits = 0;
              for (int coin = 0; coin < coins; ++coin) hits += random.uniform() < chance ? 1 : 0;
              spent += coins * work_per_coin;
              const double unit = 1 / chance / coins;
              return Measurement{
                  {{unit * hits, kZ95 * unit * std::sqrt(hits * (1 - hits / coins)), Figure::unseen_for(unit)}},
                  coins * work_per_coin};
            }};
  }
};

Figure measure_share(double tolerance, const std::vector<Estimator>& estimators, double budget = 1e12) {
  const auto allowed = [&](Span<Figure> figures) { return Vec<double>{std::max(tolerance * figures[0].mean, 1e-3)}; };
  return measure_to(allowed, estimators, budget).at(0);
}

// The first pilots mostly see no hit at all.
TEST(Driver, IsUnbiasedAndCoversWhenHitsAreRare) {
  constexpr double kTrials = 1000;
  double sum = 0;
  double squares = 0;
  double covered = 0;
  for (uint64_t seed = 0; seed < kTrials; ++seed) {
    Coins coins{0.01, 1000, Random(seed)};
    const Figure figure = measure_share(0.1, {coins.estimator()});
    EXPECT_LE(figure.error(), 0.1 * figure.mean);
    sum += figure.mean - 1;
    squares += std::pow(figure.mean - 1, 2);
    covered += std::abs(figure.mean - 1) <= figure.error() ? 1 : 0;
  }
  EXPECT_NEAR(sum, 0, 4 * std::sqrt(squares));
  EXPECT_GE(covered / kTrials, 0.93);
}

TEST(Driver, GivesMostWorkToTheBetterEstimatorInEitherOrder) {
  for (const bool is_first : {true, false}) {
    Coins good{0.5, 1000};
    Coins bad{0.001, 1000};
    std::vector estimators{good.estimator(), bad.estimator()};
    if (!is_first) std::ranges::reverse(estimators);
    EXPECT_NEAR(measure_share(0.01, estimators).mean, 1, 0.02);
    EXPECT_LT(bad.spent, good.spent / 4);
  }
}

TEST(Driver, BuildsNoTablesThatCostMoreThanTheyCouldSave) {
  Coins cheap{0.1, 100};
  Coins dear{0.9, 100};
  EXPECT_NEAR(measure_share(0.05, {dear.estimator(1e10), cheap.estimator()}).mean, 1, 0.1);
  EXPECT_EQ(dear.spent, 0);
}

TEST(Driver, WidensTheIntervalWhenTheBudgetRunsOut) {
  Coins coins{1e-7, 100};
  const Figure figure = measure_share(0.01, {coins.estimator()}, 1e7);
  EXPECT_LE(coins.spent, 1.25e7);
  EXPECT_GE(figure.mean + figure.error(), 1);
}

TEST(Driver, StopsAtAnExactAnswer) {
  int calls = 0;
  const Figure figure = measure_share(1e-9, {{0, [&](double work) { return ++calls, Measurement{{{7}}, work}; }}});
  EXPECT_EQ(std::tuple(figure.mean, figure.error(), calls), std::tuple(7, 0, 1));
}

}  // namespace
}  // namespace influence::tests
