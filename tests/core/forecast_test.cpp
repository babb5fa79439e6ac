// Forecasts of items that began after the model's log ended, beside what then happened and beside simple rules.
#include "core/forecast/forecast.h"

#include <gtest/gtest.h>

#include "tests/core/clocked_logs.h"
#include "tests/fuzz/properties.h"

namespace influence::tests {
namespace {

// The model knows the first half of the log.
struct LaterItems {
  explicit LaterItems(const Society& society) : log(society), model(log.trained(log.end / 2)) {}

  // Those that began between these shares of the log, at this age.
  Vec<LiveItem> at_age(double age, double from = 0.5, double to = 0.9) const {
    Vec<LiveItem> items;
    for (ItemId item = 0; item < actors.count(); ++item) {
      const double start = actors.length(item) == 0 ? kNever : actors[item][0].time;
      if (start > from * log.end && start <= to * log.end)
        items.push_back({actors_until(actors[item], start + age), catalog.features[item], start + age});
    }
    return items;
  }

  Span<Event> sequel(const LiveItem& item, double horizon) const {
    const Event* next = item.actors.data() + item.actors.size();
    const Event* end = actors.values.data() + *std::ranges::lower_bound(actors.offsets, next - actors.values.data());
    return actors_until({next, end}, item.now + horizon);
  }

  Vec<Vec<Adopter>> adopters(Span<LiveItem> items, size_t k, std::optional<double> horizon = {}) const {
    return forecast_adopters(model, items, {k, horizon, actors.values, log.nodes()}, {});
  }

  ClockedLog log;
  Model model;
  Lists<Event> actors = order_by_item(log.log());
  Catalog catalog = log.catalog();
};

class LiveItems : public testing::TestWithParam<int> {
 protected:
  static const LaterItems& later() {
    if (GetParam() == 0) {
      static const LaterItems calm({.items = 2000, .in_weight = 0.4});
      return calm;
    }
    static const LaterItems restless({.seed = 2,
                                      .diffusion = Diffusion::kIndependentCascade,
                                      .items = 2000,
                                      .burst_chance = 0.3,
                                      .leaving_share = 0.3});
    return restless;
  }
};
INSTANTIATE_TEST_SUITE_P(CalmAndRestless, LiveItems, testing::Values(0, 1));

TEST_P(LiveItems, TheNextAdopterIsListedMoreOftenThanBySimpleRules) {
  constexpr ptrdiff_t kListed = 10;
  const LaterItems& world = later();
  const OutEdges followers(world.log.truth.graph);
  std::vector<double> activity(world.log.nodes());
  for (const TestAction& action : world.log.actions) activity[action.node] += action.time <= world.log.end / 2 ? 1 : 0;
  int by_model = 0;
  int by_activity = 0;
  int by_friends = 0;
  for (const double age : {6 * kHour, kDay, 3 * kDay}) {
    const Vec<LiveItem> items = world.at_age(age);
    const Vec<Vec<Adopter>> listed = world.adopters(items, kListed);
    for (size_t place = 0; place < items.size(); ++place) {
      const Span<Event> sequel = world.sequel(items[place], kNever);
      if (sequel.empty()) continue;
      const auto is_listed_by = [&](std::vector<double> scores) {
        for (const Event& actor : items[place].actors) scores[actor.node] = -1;
        return std::ranges::count_if(scores, [&](double score) { return score > scores[sequel[0].node]; }) < kListed;
      };
      // Activity breaks the ties.
      std::vector<double> friends = activity;
      for (const Event& actor : items[place].actors) {
        for (const OutEdge& edge : followers[actor.node]) friends[edge.target] += 1e6;
      }
      by_model += static_cast<int>(std::ranges::count(listed[place], sequel[0].node, &Adopter::node));
      by_activity += is_listed_by(activity) ? 1 : 0;
      by_friends += is_listed_by(friends) ? 1 : 0;
    }
  }
  EXPECT_GT(by_model, by_activity);
  EXPECT_GT(by_model, by_friends);
}

// In each band of ranks, as many act as the probabilities add up to, give or take a third and the luck of the sample.
// Over an item's whole life the favourites are overrated, by up to a factor of two.
TEST_P(LiveItems, ProbabilitiesAreCalibrated) {
  const LaterItems& world = later();
  for (const std::optional<double> horizon : {std::optional<double>(), {3 * kHour}, {kDay}, {10 * kDay}}) {
    std::array<double, 3> expected{};
    std::array<double, 3> acted{};
    for (const double age : {6 * kHour, 2 * kDay}) {
      const Vec<LiveItem> items = world.at_age(age);
      const Vec<Vec<Adopter>> listed = world.adopters(items, world.log.nodes(), horizon);
      for (size_t place = 0; place < items.size(); ++place) {
        Span<Event> sequel = world.sequel(items[place], horizon.value_or(kNever));
        if (!horizon && sequel.empty()) continue;
        if (!horizon) sequel = sequel.first(1);
        ASSERT_EQ(listed[place].size() + items[place].actors.size(), world.log.nodes());
        for (size_t rank = 0; rank < listed[place].size(); ++rank) {
          const size_t band = rank < 5 ? 0 : rank < 50 ? 1 : 2;
          expected[band] += listed[place][rank].probability;
          acted[band] += static_cast<double>(std::ranges::count(sequel, listed[place][rank].node, &Event::node));
        }
      }
    }
    for (size_t band = 0; band < acted.size(); ++band) {
      EXPECT_NEAR(acted[band], expected[band], expected[band] / 3 + 3 * std::sqrt(expected[band]))
          << "band " << band << " within " << horizon.value_or(0) / kHour << " hours";
    }
  }
}

// The rule is that of Szabo and Huberman (2010): a line from the log of the count so far to the log of the total,
// fitted to the model's log for this very age and horizon.
TEST_P(LiveItems, RangesCoverAndMediansMatchARegressionOnTheCountSoFar) {
  const LaterItems& world = later();
  for (const auto& question : {std::pair(6 * kHour, kDay), {kDay, 10 * kDay}, {3 * kDay, 3 * kDay}}) {
    const double horizon = question.second;
    const auto log_total = [](const LiveItem& item, double more) {
      return std::log(static_cast<double>(item.actors.size()) + more);
    };
    const auto further = [&](const LiveItem& item) { return static_cast<double>(world.sequel(item, horizon).size()); };
    const Vec<LiveItem> past = world.at_age(question.first, 0, 0.44);
    const auto mean = [](Span<LiveItem> items, const auto& value) {
      double sum = 0;
      for (const LiveItem& item : items) sum += value(item);
      return sum / static_cast<double>(items.size());
    };
    const auto y = [&](const LiveItem& item) { return log_total(item, further(item)); };
    const double mean_x = mean(past, [&](const LiveItem& item) { return log_total(item, 0); });
    const auto x = [&](const LiveItem& item) { return log_total(item, 0) - mean_x; };
    const double slope = mean(past, [&](const LiveItem& item) { return x(item) * y(item); }) /
                         mean(past, [&](const LiveItem& item) { return x(item) * x(item); });
    const double mean_y = mean(past, y);

    const Vec<LiveItem> items = world.at_age(question.first);
    const Vec<Outcomes> forecasts = forecast_sizes(world.model, items, horizon, 0.9, {});
    const auto of = [&](const LiveItem& item) { return forecasts[&item - items.data()]; };
    const double covered = mean(
        items, [&](const LiveItem& item) { return of(item).low <= further(item) && further(item) <= of(item).high; });
    const double miss =
        mean(items, [&](const LiveItem& item) { return std::abs(log_total(item, of(item).median) - y(item)); });
    const double rules_miss =
        mean(items, [&](const LiveItem& item) { return std::abs(mean_y + slope * x(item) - y(item)); });
    SCOPED_TRACE(question.first / kHour);
    EXPECT_NEAR(covered, 0.9, 0.08);
    EXPECT_LT(miss, 1.03 * rules_miss);
    EXPECT_NEAR(mean(items, [&](const LiveItem& item) { return of(item).mean; }) / mean(items, further), 1, 1 / 3.0);
  }
}

TEST_P(LiveItems, NoFigureFallsAsTheHorizonGrows) {
  const LaterItems& world = later();
  for (const double age : {0.0, kDay, 1000 * kDay}) {
    const Vec<LiveItem> items = world.at_age(age, 0.5, 0.52);
    Vec<Outcomes> before(items.size());
    for (double horizon = 1; horizon < 1e22; horizon *= horizon < kHour || horizon > 1000 * kDay ? 30 : 1.3) {
      const Vec<Outcomes> after = forecast_sizes(world.model, items, horizon, 0.9, {});
      for (size_t place = 0; place < items.size(); ++place) {
        for (const auto figure : {&Outcomes::mean, &Outcomes::median, &Outcomes::low, &Outcomes::high})
          ASSERT_GE(after[place].*figure, before[place].*figure) << age << ", " << horizon;
        ASSERT_TRUE(is_sound_forecast(after[place]));
      }
      before = after;
    }
  }
}

TEST(Forecaster, IsTheSameOnAnyThreadsAndRowOrder) {
  ClockedLog log({.nodes = 200, .items = 300});
  const Lists<Event> actors = order_by_item(log.log());
  Vec<LiveItem> items;
  for (ItemId item = 0; item < actors.count(); ++item)
    items.push_back({actors[item], {}, actors[item].back().time + kHour});
  const auto answer = [&] {
    const Model model = log.trained(0.8 * log.end);
    EXPECT_TRUE(model.succession.is_known() && model.growth.is_known());
    std::vector<double> figures;
    for (const Vec<Adopter>& listed : forecast_adopters(model, items, {3, kDay, actors.values, log.nodes()}, {})) {
      for (const auto& [node, probability] : listed) figures.push_back(node + probability);
    }
    return std::pair(encode(model), figures);
  };
  const auto alone = answer();
  std::ranges::reverse(log.actions);
  host.threads = 3;
  const auto together = answer();
  host.threads = 1;
  EXPECT_TRUE(alone == together);
}

}  // namespace
}  // namespace influence::tests
