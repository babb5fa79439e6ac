// The parts of a forecast, each against a slow and obvious way to the same numbers.
#include <gtest/gtest.h>

#include <map>

#include "core/forecast/continuation.h"
#include "core/forecast/forecaster_fit.h"
#include "core/forecast/habits.h"
#include "core/forecast/perceptron_fit.h"
#include "core/forecast/succession.h"
#include "tests/core/clocked_logs.h"
#include "tests/core/plain_scenario.h"

namespace influence::tests {
namespace {

constexpr uint32_t kHabitNodes = 90;
constexpr double kHabitEnd = 40 * kDay;

// Items of up to 80 actors, with ties. The last node never acts.
Lists<Event> random_actors(uint64_t seed) {
  Random random(seed);
  Lists<Event> actors;
  for (ItemId item = 0; item < 12; ++item) {
    const double share = 0.9 * random.uniform();
    for (NodeId node = 0; node + 1 < kHabitNodes; ++node) {
      if (node == item || random.uniform() < share)
        actors.values.push_back({item * kDay + random.below(200) * kHour, node, 0});
    }
    actors.close_list();
    order_actors(actors[item]);
  }
  return actors;
}

TEST(Habits, EqualPlainMeansOverEachNodesActions) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Lists<Event> actors = random_actors(seed);
    const Succession succession = learn_habits(actors, kHabitNodes, kHabitEnd, kHour);
    const auto all = static_cast<double>(actors.values.size());
    struct Sums {
      double actions = 0, place = 0, age = 0, gap = 0, day_x = 0, day_y = 0, first = kNever, last = -kNever, memory = 0;
    };
    std::vector<Sums> by_node(kHabitNodes + 1);  // and then everybody's
    const Calendar calendar{succession.period_starts};
    const auto share_of = [&](double time) { return calendar.position(time) / calendar.periods(); };
    for (ItemId item = 0; item < actors.count(); ++item) {
      for (uint32_t place = 0; place < actors.length(item); ++place) {
        const Event& own = actors[item][place];
        double gap = 0;
        for (const Event& other : actors[item]) gap = other.time < own.time ? own.time - other.time : gap;
        for (Sums* sums : {&by_node[own.node], &by_node.back()}) {
          sums->actions += 1;
          sums->place += rough_log(static_cast<float>(place));
          sums->age += log_of_time(own.time - actors[item][0].time, kHour);
          sums->gap += log_of_time(gap, kHour);
          sums->day_x += std::cos(2 * std::numbers::pi * own.time / kDay);
          sums->day_y += std::sin(2 * std::numbers::pi * own.time / kDay);
          sums->first = std::min(sums->first, own.time);
          sums->last = std::max(sums->last, own.time);
          sums->memory += std::exp((share_of(own.time) - 1) / kMemorySpans[0]);
        }
      }
    }
    ASSERT_EQ(succession.settings[0].actions, all);
    for (NodeId node = 0; node < kHabitNodes; ++node) {
      SCOPED_TRACE(testing::Message() << seed << ", node " << node);
      const Habit& habit = succession.habits[node];
      const Sums& sums = by_node[node];
      const auto mean = [&](double Sums::*field) {
        return (sums.*field + by_node.back().*field / all) / (sums.actions + 1);
      };
      ASSERT_EQ(habit.actions, sums.actions);
      ASSERT_NEAR(habit.place, mean(&Sums::place), 1e-4);
      ASSERT_NEAR(habit.age, mean(&Sums::age), 1e-4);
      ASSERT_NEAR(habit.gap, mean(&Sums::gap), 1e-4);
      ASSERT_NEAR(habit.day_x, sums.day_x / (sums.actions + 1), 1e-4);
      ASSERT_NEAR(habit.day_y, sums.day_y / (sums.actions + 1), 1e-4);
      ASSERT_NEAR(habit.memories[0], sums.memory, 1e-4);
      if (sums.actions == 0) continue;
      ASSERT_FLOAT_EQ(habit.idle, kHabitEnd - sums.last);
      ASSERT_FLOAT_EQ(habit.first, share_of(sums.first));
      ASSERT_FLOAT_EQ(habit.last, share_of(sums.last));
    }
  }
}

struct PlainNearness {
  double next = 0, after = 0, before = 0, lags = 0;

  double strength() const { return next + after + before / 2; }
};

// On a small log the window is 32 places.
std::map<NodeId, PlainNearness> plain_companions(const Lists<Event>& actors, NodeId node) {
  std::map<NodeId, PlainNearness> near;
  for (ItemId item = 0; item < actors.count(); ++item) {
    const Span<Event> list = actors[item];
    const auto own = std::ranges::find(list, node, &Event::node);
    if (own == list.end()) continue;
    const double weight = 1 / std::sqrt(std::min(actors.length(item), 64U));
    for (auto other = list.begin(); other != list.end(); ++other) {
      const double places = std::abs(static_cast<double>(other - own));
      if (places == 0 || places > 32) continue;
      const double later = other->time == own->time ? 0.5 : other > own ? 1 : 0;
      PlainNearness& sums = near[other->node];
      sums.next += later / places;
      sums.after += later * weight;
      sums.before += (1 - later) * weight;
      sums.lags += later * weight * log_of_time(std::abs(other->time - own->time), kHour);
    }
  }
  return near;
}

TEST(Habits, CompanionsAreTheStrongestOfAPlainCount) {
  constexpr double kHalfACode = 0.045;
  size_t dropped = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Lists<Event> actors = random_actors(seed);
    const Succession succession = learn_habits(actors, kHabitNodes, kHabitEnd, kHour);
    for (NodeId node = 0; node < kHabitNodes; ++node) {
      SCOPED_TRACE(testing::Message() << seed << ", node " << node);
      std::map<NodeId, PlainNearness> near = plain_companions(actors, node);
      ASSERT_EQ(succession.companions.length(node),
                std::min<double>(near.size(), 32 * succession.habits[node].actions));
      double weakest = kNever;
      for (const Companion& companion : succession.companions[node]) {
        const PlainNearness sums = near.at(companion.node);
        near.erase(companion.node);
        weakest = std::min(weakest, sums.strength());
        ASSERT_NEAR(Companion::sum_of(companion.next), sums.next, kHalfACode * sums.next);
        ASSERT_NEAR(Companion::sum_of(companion.after), sums.after, kHalfACode * sums.after);
        ASSERT_NEAR(Companion::sum_of(companion.before), sums.before, kHalfACode * sums.before);
        ASSERT_NEAR(companion.lag, sums.after > 0 ? Companion::kLagSteps * sums.lags / sums.after : 0, 0.501);
      }
      dropped += near.size();
      for (const auto& left_out : near) ASSERT_LE(left_out.second.strength(), weakest + 1e-5);
    }
  }
  EXPECT_GT(dropped, 0);
}

TEST(Habits, AskingForSomeCompanionsChangesNoneOfThem) {
  const Lists<Event> actors = random_actors(1);
  Vec<char> is_asked(kHabitNodes);
  for (NodeId node = 0; node < kHabitNodes; node += 2) is_asked[node] = 1;
  const Succession all = learn_habits(actors, kHabitNodes, kHabitEnd, kHour);
  const Succession some = learn_habits(actors, kHabitNodes, kHabitEnd, kHour, is_asked);
  for (NodeId node = 0; node < kHabitNodes; ++node) {
    const Span<Companion> expected = is_asked[node] != 0 ? all.companions[node] : Span<Companion>();
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(some.companions[node]), std::as_bytes(expected))) << node;
  }
}

TEST(RecentActions, EqualAPlainSumOverTheMomentsBefore) {
  constexpr NodeId kNodes = 12;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Succession::Settings settings{1, 20, 50 * std::pow(1000, random.uniform()), 0, {}};
    Vec<Event> actions;
    while (actions.size() < 300) actions.push_back({static_cast<double>(random.below(100)), random.below(kNodes), 0});
    const RecentActions recent(actions, settings);
    for (double now = 15; now < 105; now += 3.5) {
      std::set<std::pair<double, NodeId>> moments;
      for (const Event& action : actions) {
        if (action.time > settings.end && action.time < now) moments.emplace(action.time, action.node);
      }
      ASSERT_EQ(recent.before(now).size(), moments.size());
      std::vector<RecentActions::Trace> plain(kNodes + 1);
      for (const auto& [time, node] : moments) {
        const auto later = static_cast<double>(std::distance(moments.upper_bound({time, kNodes}), moments.end()));
        ++plain[node].moments;
        plain[node].latest = time;
        for (size_t memory = 0; memory < kMemorySpans.size(); ++memory)
          plain[node].memories[memory] +=
              static_cast<float>(std::exp(-later / settings.actions / kMemorySpans[memory]));
      }
      for (NodeId node = 0; node <= kNodes; ++node) {
        const RecentActions::Trace trace = recent.trace_of(node, moments.size());
        ASSERT_EQ(trace.moments, plain[node].moments);
        ASSERT_EQ(trace.latest, plain[node].latest);
        for (size_t memory = 0; memory < kMemorySpans.size(); ++memory)
          ASSERT_NEAR(trace.memories[memory], plain[node].memories[memory], 1e-3);
      }
    }
  }
}

// The inputs differ in scale, one is constant and one is idle. No line fits the function.
TEST(Perceptron, RecoversAPlantedFunctionAndDoesNotExtrapolate) {
  constexpr uint32_t kExamples = 4000;
  const auto planted = [](Span<float> x) {
    return 3 + 2 * std::abs(x[0]) - (x[1] - 500) / 100 + std::max(x[0] + x[2] * 50, 0.0F);
  };
  for (uint64_t seed = 0; seed < 3; ++seed) {
    Random random(seed);
    const auto around = [&](double middle, double reach) {
      return static_cast<float>(middle + reach * (2 * random.uniform() - 1));
    };
    const auto draw = [&] { return std::array{around(0, 1), around(500, 100), around(0, 0.02), 7.0F, around(0, 1)}; };
    Examples examples{5, 1};
    Vec<float> targets;
    Vec<uint32_t> groups;
    for (uint32_t example = 0; example < kExamples; ++example) {
      const auto inputs = draw();
      examples.values.insert(examples.values.end(), inputs.begin(), inputs.end());
      // The groups that are left out must play no part.
      targets.push_back(example % 4 == 0 ? 1000 : planted(inputs) + around(0, 0.3));
      if (example % 4 != 0) groups.push_back(example);
    }
    const Perceptron fitted = fit_targets(examples, groups, targets, 1e-4, seed);
    double squares = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      const auto inputs = draw();
      squares += std::pow(fitted(inputs) - planted(inputs), 2) / 1000;
    }
    EXPECT_LT(std::sqrt(squares), 0.15) << "the best line misses by more than 0.58; seed " << seed;
    EXPECT_EQ(fitted(std::array{9.0F, 500.0F, 0.0F, 7.0F, 0.0F}), fitted(std::array{1e9F, 500.0F, 0.0F, -7.0F, 0.0F}));
  }
}

TEST(Perceptron, RecoversPlantedOddsFromChoices) {
  constexpr size_t kChoices = 6;
  Dice dice(1);
  Examples examples{2, kChoices};
  Vec<uint32_t> chosen;
  Vec<uint32_t> groups;
  const auto planted = [](Span<float> x) { return 2 * x[0] - 3 * std::abs(x[1]); };
  const auto draw = [&] {
    return std::array{static_cast<float>(dice.uniform()), static_cast<float>(2 * dice.uniform() - 1)};
  };
  while (groups.size() < 6000) {
    std::vector<double> totals;
    for (double total = 0; totals.size() < kChoices;) {
      const auto inputs = draw();
      examples.values.insert(examples.values.end(), inputs.begin(), inputs.end());
      totals.push_back(total += std::exp(planted(inputs)));
    }
    groups.push_back(static_cast<uint32_t>(groups.size()));
    chosen.push_back(dice.pick(totals));
  }
  const auto softmax_slopes = [&](uint32_t group, std::span<float> outputs) {
    float total = 0;
    for (float& output : outputs) total += output = std::exp(output);
    for (float& output : outputs) output /= total;
    outputs[chosen[group]] -= 1;
  };
  const Perceptron fitted = fit_perceptron(examples, groups, softmax_slopes, 1e-4, 1);
  double squares = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const auto left = draw();
    const auto right = draw();
    squares += std::pow(fitted(left) - fitted(right) - planted(left) + planted(right), 2) / 1000;
  }
  EXPECT_LT(std::sqrt(squares), 0.3) << "the best line misses by 1.2";
}

// The shortlist holds under half of the nodes. In the second case, many who have acted lately are new to the model.
TEST(RankAdopters, AgreesWithScoringEveryNode) {
  constexpr size_t kListed = 50;
  const ClockedLog log({.nodes = 8000, .items = 700, .in_weight = 0.5, .finders = 25});
  const Model model = log.trained(0.8 * log.end);
  ASSERT_TRUE(model.succession.is_known());
  Prospects::prepare(model);
  Prospects prospects;
  for (const NodeId renamed : {0, 4000}) {
    Lists<Event> actors = order_by_item(log.log());
    for (Event& actor : actors.values) actor.node += actor.node < renamed ? log.nodes() : 0;
    const size_t bound = log.nodes() + renamed;
    const RecentActions recent(actors.values, model.succession.settings[0]);
    double items = 0;
    double missed = 0;
    for (ItemId item = 0; item < actors.count(); ++item) {
      if (actors.length(item) < 20 || actors[item][0].time < 0.95 * log.end) continue;
      const LiveItem live{actors[item].first(15), {}, actors[item][14].time};
      const Vec<Adopter> all = rank_adopters(model, live, {}, recent, bound, bound, prospects);
      const Vec<Adopter> few = rank_adopters(model, live, {}, recent, bound, kListed, prospects);
      prospects.load(model, live, {}, recent, bound);
      std::vector<double> odds(bound);
      for (NodeId node = 0; node < bound; ++node) {
        const bool is_known = node < log.nodes() || recent.trace_of(node, recent.before(live.now).size()).moments > 0;
        const Ties ties = prospects.ties_of(node);
        if (is_known && !ties.has_acted) odds[node] = std::exp(model.succession.ranker(prospects.describe(ties)));
      }
      const double total = std::reduce(odds.begin(), odds.end());
      double known_share = 0;
      for (const Adopter& adopter : all) known_share += adopter.probability;
      ASSERT_LE(known_share, 1 + 1e-9);
      ASSERT_EQ(all.size(), bound - std::ranges::count(odds, 0));
      for (const auto& [node, probability] : all) ASSERT_NEAR(probability / known_share * total / odds[node], 1, 1e-3);
      ASSERT_EQ(few.size(), kListed);
      for (size_t rank = 0; rank < kListed; ++rank) {
        ASSERT_NEAR(few[rank].probability / known_share * total / odds[few[rank].node], 1, 0.05)
            << renamed << ", item " << item;
        missed +=
            (all[rank].probability - odds[few[rank].node] / total * known_share) / all[rank].probability / kListed;
      }
      ++items;
    }
    EXPECT_GT(items, 10);
    EXPECT_LT(missed / items, 0.02) << "of the chance at each rank; " << renamed;
  }
}

class Continued : public testing::TestWithParam<Diffusion> {};
INSTANTIATE_TEST_SUITE_P(Both, Continued, testing::Values(Diffusion::kLinearThreshold, Diffusion::kIndependentCascade));

using ByPlainNode = std::array<double, PlainScenario::kNodes>;

// `counts` are of `runs` plain runs, and the adopters come from `own_runs`.
void expect_shares(Span<Adopter> adopters, const ByPlainNode& counts, double runs, double own_runs) {
  ByPlainNode chances{};
  for (const auto& [node, probability] : adopters) chances.at(node) += probability;
  for (NodeId node = 0; node < counts.size(); ++node) {
    const double share = counts[node] / runs;
    const double noise = 4.5 * std::sqrt(1 / runs + 1 / own_runs);
    EXPECT_NEAR(chances[node], share, noise * std::sqrt(share * (1 - share)) + noise * noise / 2) << "node " << node;
  }
}

TEST_P(Continued, AdoptersAreThoseOfThePlainRunsThatStayedSilent) {
  const Vec<AgedActor> aged{{0, 3e8}, {1, 6e8}, {2, 0}};
  const Vec<Event> actors{{4e8, 1, 0}, {5e8, PlainScenario::kNodes, 0}, {7e8, 0, 0}, {1e9, 2, 0}};
  int judged = 0;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    PlainScenario plain(seed, GetParam(), (seed % 2 == 0 ? kExponential : kPiecewise) | (seed % 3 == 0 ? kAppeal : 0U));
    const Scenario scenario = plain.scenario();
    const LiveItem item{actors, scenario.message, 1e9};
    prepare_outcomes(scenario.model);
    ByPlainNode acts{};
    ByPlainNode firsts{};
    double runs = 0;
    plain.for_each_silent_run(aged, scenario.message, [&](const PlainScenario::Times& times) {
      ++runs;
      for (NodeId node = 3; node < times.size(); ++node) acts[node] += times[node] == kNever ? 0 : 1;
    });
    plain.lift_deadline();
    plain.for_each_silent_run(aged, scenario.message, [&](const PlainScenario::Times& times) {
      const auto* first = std::min_element(times.begin() + 3, times.end());
      firsts[first - times.begin()] += *first == kNever ? 0 : 1;
    });
    const double continued = std::reduce(firsts.begin(), firsts.end());
    if (continued < 1000) continue;
    ++judged;
    expect_shares(Continuation(scenario.model, item, scenario.deadline).adopters({0.01, seed}), acts, runs, 9604);
    expect_shares(Continuation(scenario.model, item, kNever).first_adopters(), firsts, continued, kNever);
  }
  EXPECT_GT(judged, 15);
}

TEST(DrawnGraphs, AreToldFromHonestOnes) {
  for (const Society& society : {Society{.seed = 1}, Society{.seed = 2, .items = 150},
                                 Society{.seed = 3, .nodes = 2000, .items = 400, .in_weight = 0.7}}) {
    const ClockedLog log(society);
    const ActionLog actions = log.log();
    EXPECT_FALSE(seems_drawn_from(log.truth.graph, actions)) << society.seed;
    std::set<std::pair<NodeId, NodeId>> pairs;
    for (const Referral& cause : log.causes) pairs.emplace(cause.referrer, cause.node);
    std::vector<TestEdge> edges;
    edges.reserve(pairs.size());
    for (const auto& [source, target] : pairs) edges.push_back({source, target, 0.1});
    EXPECT_TRUE(seems_drawn_from(make_model(log.nodes(), edges).graph, actions)) << society.seed;
  }
}

}  // namespace
}  // namespace influence::tests
