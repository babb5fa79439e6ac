#include <gtest/gtest.h>

#include <map>

#include "core/base/random.h"
#include "core/check/backtest.h"
#include "core/check/concurrent_auc.h"
#include "core/check/credit.h"
#include "core/check/diagnosis.h"
#include "core/check/exposures.h"
#include "core/check/holdout.h"
#include "core/check/landmarks.h"
#include "core/check/refit.h"
#include "core/check/scores.h"
#include "tests/core/clocked_logs.h"

namespace influence::tests {
namespace {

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

TEST(Scores, CountMoreExposuresAtALevelThanAShortCounterHolds) {
  LevelCounter counter({0.5, 0.25, 0.5});
  counter.count(Vec<double>(1 << 16, 0.25));
  counter.count(Vec<double>(200'000, 0.75));
  std::vector<std::tuple<double, uint64_t, uint64_t, uint64_t>> levels;
  for (const auto& [probability, adopted, tied, above] : counter.levels())
    levels.emplace_back(probability, adopted, tied, above);
  EXPECT_EQ(levels, (decltype(levels){{0, 0, 0, 0}, {0.25, 1, 1 << 16, 0}, {0.5, 2, 0, 200'000}}));
}

// Cascades, and besides them `finders` nodes that act on each item on their own within its minute.
TestLog with_finders(TestLog log, int finders) {
  Random random(7);
  for (ItemId item = 0; item < log.item_count(); ++item) {
    for (int left = finders; left > 0; --left) {
      log.actions.push_back({random.below(log.nodes()), item, std::floor(6e7 * (item + random.uniform()))});
    }
  }
  return log;
}

TestLog pure_noise(uint64_t seed) {
  Random random(seed);
  TestLog log{planted_model({1, 1, 1}), random_features(600, 3, random)};
  for (int left = 20'000; left > 0; --left) {
    log.actions.push_back({random.below(log.nodes()), random.below(600), std::floor(1e12 * random.uniform())});
  }
  return log;
}

// A log with a model that was fitted to it, and so has a background and delays.
struct FittedLog {
  TestLog source;
  ActionLog log = source.log();
  Catalog catalog = source.catalog();
  double end = find_end(log, kNever);
  Diffusion diffusion = Diffusion::kIndependentCascade;
  double max_delay = kNoMaxDelay;
  Model model{fit(source.truth, {log, catalog, end, max_delay}, {.diffusion = diffusion})};

  Trial trial() const { return {model, log, catalog}; }
  bool adds_up() const { return diffusion == Diffusion::kLinearThreshold; }
  double time_of(EdgeId edge, ItemId item) const { return source.first_time(model.graph.source(edge), item); }
  auto weights_for(ItemId item) const {
    return plain_weights(model, Message(source.features[item].begin(), source.features[item].end()));
  }
};

template <class Visit>
void for_each_fitted_log(const Visit& visit) {
  for (const Diffusion diffusion : {Diffusion::kIndependentCascade, Diffusion::kLinearThreshold}) {
    for (const double max_delay : {kNoMaxDelay, 7e5}) {
      visit(FittedLog{.source = with_finders(simulate_log(planted_model({1, 2, 3}, 30), 50), 4),
                      .diffusion = diffusion,
                      .max_delay = max_delay});
    }
  }
}

double plain_affinity(const FittedLog& fitted, NodeId node, ItemId item) {
  return mean_affinity(fitted.model.background.affinities, fitted.catalog.features[item], [&](FeatureId feature) {
    return std::ranges::count(fitted.model.interests[node], feature) > 0;
  });
}

Vec<NodeId> all_nodes_of(const Model& model) {
  Vec<NodeId> nodes(model.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

// The hazards at `lag` after the times of actions. With any `readers`, they come from the communities' tables.
class Hazards {
 public:
  Hazards(const Outlook& outlook, const ActionLog& log, Sight sight, double lag = 0, double readers = 0)
      : log_(log), moments_(outlook.moments(sight, readers, lag)), viewpoint_(outlook, moments_) {}

  // Somebody acted on the item at `time`.
  double operator()(NodeId node, ItemId item, double time, double own_time = kNever) {
    const auto action = std::ranges::find_if(
        log_.first.values, [&](const Action& each) { return each.item == item && each.time == time; });
    viewpoint_.load(node);
    return viewpoint_.hazard({item, time}, moments_.of_entry.at(action - log_.first.values.begin()), own_time);
  }

 private:
  const ActionLog& log_;
  Moments moments_;
  Viewpoint viewpoint_;
};

// Compares the hazards, summed and from the tables, with plain(fitted, node, item, time) at the times of actions.
template <class Plain>
void expect_plain_hazards(Sight sight, double tolerance, const Plain& plain) {
  for_each_fitted_log([&](const FittedLog& fitted) {
    const Outlook outlook(fitted.model, fitted.log, fitted.catalog, fitted.end);
    Hazards summed(outlook, fitted.log, sight);
    Hazards tabulated(outlook, fitted.log, sight, 0, 1e6);
    double total = 0;
    for (const auto& [actor, item, time] : fitted.source.actions) {
      const NodeId node = (actor + 1) % fitted.source.nodes();
      const double own = fitted.source.first_time(node, item);
      if (time != fitted.source.first_time(actor, item) || own <= time) continue;
      const double known = sight == Sight::kAhead ? kNever : own;
      const double expected = time < fitted.end ? plain(fitted, node, item, time) : 0;
      ASSERT_EQ(tabulated(node, item, time, known), summed(node, item, time, known));
      ASSERT_NEAR(summed(node, item, time, known), expected, tolerance * expected + 1e-9);
      total += expected;
    }
    EXPECT_GT(total, 1);
  });
}

// What each action up to `time` still sets off for the node, one action at a time.
double plain_hazard_ahead(const FittedLog& fitted, NodeId node, ItemId item, double time) {
  const Background& background = fitted.model.background;
  const LagBins& bins = background.settings[0].bins;
  const auto mass = [&](size_t trigger, double lag) {
    return Kernel(bins, background.settings[0].masses[trigger]).mass(bins.cover(lag));
  };
  const auto still_to_come = [&](size_t trigger, double since) {
    return mass(trigger, fitted.end - since) - mass(trigger, time - since);
  };
  double launch = kNever;
  double total = 0;
  double actors = 0;
  double expected = 0;
  for (NodeId other = 0; other < fitted.source.nodes(); ++other) {
    const double since = fitted.source.first_time(other, item);
    if (since > time) continue;
    launch = std::min(launch, since);
    total += still_to_come(kCrowd, since);
    actors += 1;
    for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) expected += mass(trigger, time - since);
    for (size_t level = 0; level < kCommunityLevels; ++level) {
      const uint32_t community = background.communities[level][node];
      if (background.communities[level][other] != community) continue;
      total += still_to_come(kCoarseCommunity + level, since) / background.community_shares[level][community];
    }
  }
  const double popularity = Appeal(background.popularity_effects, fitted.catalog.features[item]).value();
  total += popularity * still_to_come(kLaunch, launch);
  expected += popularity * mass(kLaunch, time - launch);
  const Background::Settings& settings = background.settings[0];
  total *= (settings.popularity_shape + settings.share * (actors - 1)) / (settings.popularity_shape + expected);
  const auto arrived = [&](double lag) { return fitted.model.delays.chance_within(lag + bins.tick / 2); };
  const double influenced = (1 - settings.share) * (arrived((fitted.end - time) / 2) - arrived(0));
  double offspring = 0;
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) offspring += mass(trigger, (fitted.end - time) / 2);
  offspring = std::min(offspring, 1.0);
  const Calendar calendar{background.period_starts};
  return total * (1 + offspring + offspring * offspring + influenced * offspring) * background.activity[node] *
         background.stays[node].chance_at(calendar.position(time)) /
         background.present_activity[calendar.period_of(time)] * plain_affinity(fitted, node, item);
}

TEST(Outlook, AddsUpWhatEachEarlierActionSetsOff) { expect_plain_hazards(Sight::kAhead, 1e-5, plain_hazard_ahead); }

// The same of every other node's action in the log, with the node's share averaged over 16 stretches of the calendar.
double plain_hazard_in_hindsight(const FittedLog& fitted, NodeId node, ItemId item, double time) {
  const Background& background = fitted.model.background;
  const Background::Settings& settings = background.settings[0];
  const auto mass = [&](size_t trigger, double lag) {
    return lag < 0 ? 0 : Kernel(settings.bins, settings.masses[trigger]).mass(settings.bins.cover(lag));
  };
  std::map<NodeId, double> times;
  double launch = kNever;
  for (NodeId other = 0; other < fitted.source.nodes(); ++other) {
    const double since = fitted.source.first_time(other, item);
    if (since != kNever) launch = std::min(launch, times[other] = since);
  }
  const double popularity = Appeal(background.popularity_effects, fitted.catalog.features[item]).value();
  const auto set_off_by = [&](double until) {
    double all = popularity * mass(kLaunch, until - launch);
    for (const auto& [other, since] : times) {
      for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) all += mass(trigger, until - since);
    }
    return all;
  };

  const Calendar calendar{background.period_starts};
  const double stretch = calendar.periods() / 16.0;
  const auto share_at = [&](double position) {
    return background.stays[node].chance_at(position) / background.present_activity[static_cast<size_t>(position)];
  };
  double share = share_at(calendar.position(time));
  const auto current = static_cast<int>(calendar.position(time) / stretch);
  const double whole = set_off_by(fitted.end) - set_off_by(time);
  for (int next = current + 1; next < 16 && whole > 0; ++next) {
    const double within = set_off_by(std::min(fitted.end, calendar.time_at((next + 1) * stretch))) -
                          set_off_by(std::min(fitted.end, calendar.time_at(next * stretch)));
    share += within / whole * (share_at((next + 0.5) * stretch) - share_at(calendar.position(time)));
  }

  double expected = set_off_by(fitted.end);
  for (size_t trigger = kCrowd; trigger < kTriggers && times.contains(node); ++trigger)
    expected -= mass(trigger, fitted.end - times[node]);
  times.erase(node);
  double total = popularity * (mass(kLaunch, fitted.end - launch) - mass(kLaunch, time - launch));
  for (const auto& [other, since] : times) {
    const auto to_come = [&, from = since](size_t trigger) {
      return mass(trigger, fitted.end - from) - mass(trigger, time - from);
    };
    total += to_come(kCrowd);
    for (size_t level = 0; level < kCommunityLevels; ++level) {
      const uint32_t community = background.communities[level][node];
      if (background.communities[level][other] == community)
        total += to_come(kCoarseCommunity + level) / background.community_shares[level][community];
    }
  }
  const double later_actors = static_cast<double>(times.size()) - 1;
  return total * share * (settings.popularity_shape + settings.share * later_actors) /
         (settings.popularity_shape + expected) * background.activity[node] * plain_affinity(fitted, node, item);
}

TEST(Outlook, AddsUpWhatAllTheOthersSetOff) {
  expect_plain_hazards(Sight::kHindsight, 1e-4, plain_hazard_in_hindsight);
}

// Groups of very different sizes, so that some share buckets among items and some have runs that are summed by bin.
TEST(Marks, FindEachRunAndWhatItHasSetOff) {
  constexpr uint32_t kGroups = 12;
  constexpr uint32_t kItems = 40;
  Random random(1);
  Vec<uint32_t> groups(600);
  for (uint32_t& group : groups) group = static_cast<uint32_t>(std::countr_zero(random() | 1U << (kGroups - 1)));
  Lists<Action> by_node;
  for (size_t node = 0; node < groups.size() + 5; ++node, by_node.close_list()) {
    for (int action = 0; action < 3; ++action)
      by_node.values.push_back({random.below(random.below(kItems) + 1), 1.0 * random.below(1000)});
  }
  const ActionLog log = arrange_actions(std::move(by_node), kItems);
  const LagBins bins = LagBins::covering(1000, 1);
  ByBin masses;
  for (double& mass : masses) mass = random.uniform();
  const Kernel kernel(bins, masses);
  const Marks marks(order_by_item(log), groups, kGroups, bins, kernel, 1000);
  for (uint32_t group = 0; group < kGroups; ++group) {
    for (ItemId item = 0; item < kItems; ++item) {
      const double time = random.below(1000);
      double by_then = 0;
      double by_the_end = 0;
      for (NodeId node = 0; node < groups.size(); ++node) {
        const double since = groups[node] == group ? log.first_time(node, item) : kNever;
        by_then += since <= time ? kernel.mass(bins.cover(time - since)) : 0;
        by_the_end += since != kNever ? kernel.mass(bins.cover(1000 - since)) : 0;
      }
      const Span<Mark> run = marks.run(group, item);
      ASSERT_NEAR(run.empty() ? 0 : run.back().by_the_end, by_the_end, 1e-9);
      ASSERT_NEAR(Ramp(bins, kernel).set_off(marks_until(run, time), time), by_then, 1e-9);
    }
  }
}

TEST(Exposures, CountTheBackgroundAndTheTimeThatIsLeft) {
  for_each_fitted_log([](const FittedLog& fitted) {
    const Outlook outlook(fitted.model, fitted.log, fitted.catalog, fitted.end);
    const EdgeClock clock(fitted.model);
    Hazards first(outlook, fitted.log, Sight::kHindsight);
    Hazards last(outlook, fitted.log, Sight::kHindsight, std::min(fitted.max_delay, fitted.end));
    ExposureScanner scanner(fitted.trial());
    ExposureScanner other = scanner;
    double all_hazards = 0;
    for (NodeId node = 0; node < fitted.source.nodes(); ++node) {
      std::map<ItemId, double> backgrounds;
      for (const Exposure& exposure : other.scan(node, ExposureScanner::Scope::kBackground))
        backgrounds[exposure.item] = exposure.background;
      ASSERT_EQ(backgrounds.size(), scanner.scan(node).size());
      for (const Exposure& exposure : scanner.scan(node)) {
        ASSERT_EQ(backgrounds.at(exposure.item), exposure.background);
        const ItemId item = exposure.item;
        const auto weights = fitted.weights_for(item);
        double sum = 0;
        double none = 1;
        for (const EdgeId edge : fitted.source.exposers(node, item, fitted.max_delay)) {
          const double time = fitted.time_of(edge, item);
          const double chance = clock.logged_weight(weights[edge], fitted.model.graph.source(edge), node, time) *
                                clock.arriving_share(0, std::min(fitted.end - time, fitted.max_delay));
          sum += chance, none *= 1 - chance;
        }
        std::set<double> times;
        for (const EdgeId edge : fitted.source.earlier(node, item)) times.insert(fitted.time_of(edge, item));
        const double own = fitted.source.first_time(node, item);
        for (EdgeId edge = fitted.model.graph.sources.begin(node); edge < fitted.model.graph.sources.end(node);
             ++edge) {
          const double time = fitted.time_of(edge, item);
          if (time == kNever || time <= *times.begin() || time > own) continue;
          const double together = clock.logged_weight(weights[edge], fitted.model.graph.source(edge), node, time) *
                                  (1 - clock.arriving_share(0, kNever)) / (time == own ? 2 : 1);
          sum += together, none *= 1 - together;
        }
        const double hazard =
            std::max(0.0, first(node, item, *times.begin(), own) -
                              (fitted.max_delay == kNoMaxDelay ? 0 : last(node, item, *times.rbegin(), own)));
        all_hazards += hazard;
        ASSERT_NEAR(exposure.probability, 1 - (fitted.adds_up() ? std::max(0.0, 1 - sum) : none) * std::exp(-hazard),
                    1e-9);
      }
    }
    EXPECT_GT(all_hazards, 1);
  });
}

double plain_forecast(const FittedLog& fitted, const EdgeClock& clock, Hazards& hazards, const Landmark& landmark) {
  const auto weights = fitted.weights_for(landmark.item);
  // The chances that no influence has arrived by now, and by the end.
  std::array<double, 2> spared{1, 1};
  for (const EdgeId edge : fitted.source.earlier(landmark.node, landmark.item)) {
    const double time = fitted.time_of(edge, landmark.item);
    if (time > landmark.time) continue;
    const double weight = clock.logged_weight(weights[edge], fitted.model.graph.source(edge), landmark.node, time);
    for (const size_t when : {0, 1}) {
      const double age = std::min(when == 0 ? landmark.time + clock.unresolved_lag() : kNever, fitted.end) - time;
      const double arrived = weight * clock.arriving_share(0, std::min(age, fitted.max_delay));
      spared[when] -= fitted.adds_up() ? arrived : arrived * spared[when];
    }
  }
  const double still_spared = spared[0] == spared[1] ? 1 : spared[1] <= 0 ? 0 : spared[1] / spared[0];
  return 1 - still_spared * std::exp(-hazards(landmark.node, landmark.item, landmark.time));
}

TEST(Landmarks, FollowTheirDefinition) {
  for_each_fitted_log([](const FittedLog& fitted) {
    const double cut = 6e7 * 20 + 3e5;
    const Outlook outlook(fitted.model, fitted.log, fitted.catalog, fitted.end);
    const EdgeClock clock(fitted.model);
    Hazards hazards(outlook, fitted.log, Sight::kAhead);
    const Forecasts forecasts = forecast_exposures(fitted.trial(), cut, all_nodes_of(fitted.model));
    size_t next = 0;
    uint64_t adoptions = 0;
    for (NodeId node = 0; node < fitted.source.nodes(); ++node) {
      for (ItemId item = 0; item < fitted.source.item_count(); ++item) {
        std::map<double, uint32_t> acting_at;
        for (const EdgeId edge : fitted.source.earlier(node, item)) {
          const double time = fitted.time_of(edge, item);
          if (time + clock.unresolved_lag() < fitted.source.first_time(node, item)) ++acting_at[time];
        }
        if (acting_at.empty() || acting_at.begin()->first <= cut) continue;
        const bool acts = fitted.source.first_time(node, item) != kNever;
        adoptions += acts ? 1 : 0;
        for (uint32_t friends = 0, at_last = 0; const auto& [time, count] : acting_at) {
          friends += count;
          if (friends < 2 * at_last) continue;
          at_last = friends;
          const Landmark& found = forecasts.landmarks.at(next++);
          ASSERT_EQ(std::tuple(found.node, found.item, found.time, found.friends, found.acts_later),
                    std::tuple(node, item, time, friends, acts));
          ASSERT_NEAR(found.probability, plain_forecast(fitted, clock, hazards, found), 1e-9);
        }
      }
    }
    EXPECT_GT(next, 500U);
    EXPECT_EQ(forecasts.landmarks.size(), next);
    EXPECT_EQ(forecasts.adoptions, adoptions);
  });
}

TEST(Landmarks, DoNotChangeWithWhatComesLater) {
  for_each_fitted_log([](const FittedLog& fitted) {
    const auto landmarks_until = [&](const ActionLog& log, double time) {
      std::vector<std::tuple<NodeId, ItemId, double, double>> kept;
      const Trial trial{.model = fitted.model, .log = log, .catalog = fitted.catalog, .end = fitted.end};
      for (const Landmark& found : forecast_exposures(trial, -1, all_nodes_of(fitted.model)).landmarks) {
        if (found.time <= time) kept.emplace_back(found.node, found.item, found.time, found.probability);
      }
      return kept;
    };
    for (ItemId item = 0; item < fitted.log.item_count; item += 7) {
      const double now = 6e7 * item + 8e5;
      const auto with_future = landmarks_until(fitted.log, now);
      EXPECT_FALSE(with_future.empty());
      EXPECT_EQ(landmarks_until(excerpt(fitted.log, Vec<char>(fitted.log.item_count, 1), now), now), with_future);
    }
  });
}

TEST(Landmarks, AucEqualsThatOfEveryPairInASlice) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    // Each time has enough for a slice of its own.
    Vec<Landmark> landmarks;
    for (int time = 0; time < 6; ++time) {
      for (uint32_t left = 20 + random.below(30); left > 0; --left) {
        landmarks.push_back({0, 0, 1.0 * time, 1, random.below(3) == 0, random.below(9) / 8.0});
      }
    }
    for (const size_t slices : {1, 64}) {
      double wins = 0;
      double pairs = 0;
      for (const Landmark& high : landmarks) {
        for (const Landmark& low : landmarks) {
          if (!high.acts_later || low.acts_later || (slices > 1 && high.time != low.time)) continue;
          pairs += 1;
          wins += high.probability == low.probability ? 0.5 : high.probability > low.probability ? 1 : 0;
        }
      }
      EXPECT_EQ(concurrent_auc(landmarks, &Landmark::probability, slices), wins / pairs) << seed;
    }
  }
  EXPECT_FALSE(concurrent_auc({}, &Landmark::probability));
}

// The default limit is 214 bytes for each of 10 million actions, of which the log itself takes 12.
TEST(Checks, FitTheDefaultMemoryWithDistinctTimesOnFourThreads) {
  const FittedLog fitted{.source = ClockedLog({.items = 1000, .in_weight = 0.6, .finders = 50}), .max_delay = 5 * kDay};
  const size_t actions = fitted.log.first.values.size();
  const Host before = host;
  host.threads = 4;
  host.memory_limit = memory_in_use() + 190 * actions;
  EXPECT_NO_THROW(EXPECT_GT(score(fitted.trial()).levels.size(), actions / 2));
  size_t credited = 0;
  EXPECT_NO_THROW(assign_credit(fitted.trial(), {}, [&](ItemId, NodeId, Span<Cause>) { ++credited; }));
  EXPECT_EQ(credited, actions);
  host = before;
}

HoldoutScores check_latest(const TestLog& log, Method method = Method::kPooled, const HoldoutLimits& limits = {}) {
  const ActionLog actions = log.log();
  const TrainOptions options{.fit = {.method = method, .diffusion = log.truth.diffusion}, .holdout = 0.2};
  const Catalog catalog = log.catalog();
  const History history{actions, catalog, find_end(actions, kNever)};
  return check_on_latest(rehearse(log.truth, log.items(), history, options, limits).value(), history, 0, limits);
}

TEST(Holdout, FindsNoSkillInPureNoise) {
  for (const Method method : {Method::kPooled, Method::kCaca}) {
    double total = 0;
    constexpr int kLogs = 12;
    for (int seed = 0; seed < kLogs; ++seed) total += check_latest(pure_noise(seed), method).auc.value().model;
    // A log has about 160 adoptions to score, so three standard errors of the mean.
    EXPECT_NEAR(total / kLogs, 0.5, 3 * std::sqrt(1.0 / 12 / 160 / kLogs));
  }
}

TEST(Holdout, BeatsTheSimpleRulesWhereThereIsInfluence) {
  const HoldoutScores scores = check_latest(with_finders(simulate_log(with_three_strong_features(), 3000), 2));
  ASSERT_TRUE(scores.auc);
  EXPECT_GT(scores.auc->model, scores.auc->baseline + 0.03);
  EXPECT_GT(scores.auc->model, scores.auc->content_blind + 0.03);
  EXPECT_NEAR(scores.predicted_adoptions / static_cast<double>(scores.adoptions), 1, 0.15);
}

// Nobody influences anybody. Items last for the whole log, and each node comes for a twentieth of it.
TestLog passing_visitors() {
  constexpr double kLength = 1000 * kDay;
  const Society society{.nodes = 2000};
  Dice dice(1);
  TestLog log{planted_network(society, dice), std::vector<std::set<FeatureId>>(200)};
  const std::vector<double> popularity = dice.running_totals(log.item_count(), 0.7);
  for (NodeId node = 0; node < log.nodes(); ++node) {
    const double joined = kLength * (1.05 * dice.uniform() - 0.05);
    for (double left = 6 * dice.factor(0.8); (left -= dice.exponential()) > 0;) {
      const double time = std::round(joined + kLength / 20 * dice.uniform());
      if (time > 0 && time < kLength) log.actions.push_back({node, dice.pick(popularity), time});
    }
  }
  return log;
}

TEST(Turnover, SharesOutAllOfEachGroupsActions) {
  const Model model = passing_visitors().fitted({});
  const Background& background = model.background;
  const Turnover turnover(model);
  const auto totals_after = [&](double time) {
    std::map<std::pair<size_t, uint32_t>, double> totals;
    for (NodeId node = 0; node < model.nodes.size(); ++node) {
      const Shares shares = turnover.shares_in(turnover.phase_at(1000 * kDay + time), node);
      for (size_t trigger = 0; trigger < kTriggers; ++trigger) {
        const uint32_t group =
            trigger < kCoarseCommunity ? 0 : background.communities[trigger - kCoarseCommunity][node];
        totals[{trigger, group}] += shares[trigger] * background.activity[node];
      }
    }
    return totals;
  };
  for (const auto& [group, total] : totals_after(0)) EXPECT_NEAR(total, 1, 1e-3);
  // By then more have come than the model has nodes to stand for.
  for (const auto& [group, total] : totals_after(500 * kDay)) EXPECT_LT(total, 1);
}

TEST(Holdout, ExpectsNewcomersWhereNodesComeAndGo) {
  const HoldoutScores scores = check_latest(passing_visitors());
  EXPECT_NEAR(std::log2(scores.predicted_adoptions / static_cast<double>(scores.adoptions)), 0, 1);
  EXPECT_GT(scores.auc.value().model, scores.auc.value().baseline + 0.1);
}

TEST(Holdout, DoesNotWaitForThoseWhoOnlyActTogether) {
  ClockedLog log({.in_weight = 0, .finders = 20});
  const OutEdges out_edges(log.truth.graph);
  Random random(1);
  for (const TestAction& action : std::vector(log.actions)) {
    for (const OutEdge& edge : out_edges[action.node]) {
      if (random.below(10) == 0) log.actions.push_back({edge.target, action.item, action.time});
    }
  }
  const HoldoutScores scores = check_latest(log);
  EXPECT_LT(scores.predicted_adoptions, 1.5 * static_cast<double>(scores.adoptions));
}

TEST(Holdout, SamplesABigLogAlikeOnAnyThreads) {
  const TestLog log = with_finders(simulate_log(with_three_strong_features(), 3000), 2);
  const HoldoutScores whole = check_latest(log);
  const HoldoutLimits limits{.actions = log.actions.size() / 2,
                             .late_pairs = 0.3 * static_cast<double>(log.actions.size())};
  const HoldoutScores sampled = check_latest(log, Method::kPooled, limits);
  EXPECT_NEAR(static_cast<double>(sampled.items) / static_cast<double>(whole.items), 0.5, 0.1);
  EXPECT_NEAR(static_cast<double>(sampled.adoptions) / static_cast<double>(whole.adoptions), 0.25, 0.1);
  EXPECT_NEAR(sampled.auc.value().model, whole.auc.value().model, 0.05);
  host.threads = 3;
  const HoldoutScores threaded = check_latest(log, Method::kPooled, limits);
  host.threads = 1;
  EXPECT_EQ(threaded.auc.value().model, sampled.auc.value().model);
  EXPECT_EQ(threaded.predicted_adoptions, sampled.predicted_adoptions);
}

TEST(Backtest, CountsWhatTheBackgroundBringsToExposedNodes) {
  const FittedLog fitted{with_finders(simulate_log(planted_model({0, 0, 0}), 600), 20)};
  double predicted = 0;
  double actual = 0;
  backtest(fitted.trial(), fitted.source.items(), Vec<uint32_t>(600), {.tolerance = 0.1}, [&](const Replay& replay) {
    predicted += replay.predicted.spread - replay.seeds;
    actual += replay.actors - replay.seeds;
  });
  EXPECT_NEAR(predicted / actual, 1, 0.15);
}

TEST(Backtest, CountsOnlyWhatArrivesBeforeTheLogEnds) {
  const FittedLog whole{with_finders(simulate_log(planted_model({3, 3, 3}), 300), 4)};
  const double window = whole.model.delays.quantile(0.3);
  Lists<Action> by_node;
  for (NodeId node = 0; node < whole.log.node_count(); ++node, by_node.close_list()) {
    for (ItemId item = node % 10; item < whole.log.item_count; item += 10) by_node.values.push_back({item, whole.end});
  }
  const ActionLog launches = arrange_actions(std::move(by_node), whole.log.item_count);
  const auto beyond_seeds = [&](double end, double budget) {
    double total = 0;
    backtest({.model = whole.model, .log = launches, .catalog = whole.catalog, .end = end}, whole.source.items(),
             Vec<uint32_t>(300), {.tolerance = 0.1, .budget = budget},
             [&](const Replay& replay) { total += replay.predicted.spread - replay.seeds; });
    return total;
  };
  const double soon = beyond_seeds(whole.end + window, kWorkBudget);
  EXPECT_GT(soon, 10);
  EXPECT_LT(soon, beyond_seeds(whole.end + 1000 * window, kWorkBudget) / 2);
  // Too little for a table of each item's own.
  EXPECT_NEAR(beyond_seeds(whole.end + window, 300 * 5000) / soon, 1, 0.05);
}

TEST(Backtest, DoesNotCountInfluenceAgainThatATieHasMadeASeed) {
  TestLog log = simulate_log(planted_model({1, 1, 1}), 2000);
  for (TestAction& action : log.actions) action.time = 1e6 * std::floor(action.time / 1e6 + 0.5);
  const FittedLog fitted{log};
  double predicted = 0;
  double actual = 0;
  backtest(fitted.trial(), log.items(), Vec<uint32_t>(2000), {.tolerance = 0.1}, [&](const Replay& replay) {
    predicted += replay.predicted.spread - replay.seeds;
    actual += replay.actors - replay.seeds;
  });
  EXPECT_NEAR(predicted / actual, 1, 0.25);
}

std::map<std::string, Verdict> verdicts_on(const TestLog& log) {
  const ActionLog actions = log.log();
  std::map<std::string, Verdict> verdicts;
  for (const Check& check : diagnose(log.truth, {actions, log.catalog(), find_end(actions, kNever)},
                                     {.diffusion = log.truth.diffusion}, 0)) {
    verdicts[check.name] = check.verdict;
  }
  return verdicts;
}

TEST(Diagnosis, PassesPlantedInfluence) {
  const auto verdicts = verdicts_on(simulate_log(with_three_strong_features(), 3000));
  EXPECT_EQ(verdicts.size(), 4U);
  for (const auto& [name, verdict] : verdicts) EXPECT_EQ(verdict, Verdict::kPass) << name;
}

TEST(Diagnosis, FailsFeaturesThatDoNothing) {
  const auto verdicts = verdicts_on(simulate_log(planted_model(std::vector<double>(30, 0)), 2000));
  EXPECT_EQ(verdicts.at("influence"), Verdict::kPass);
  EXPECT_EQ(verdicts.at("content"), Verdict::kFail);
}

TEST(Diagnosis, DoesNotPassPureNoise) {
  for (uint64_t seed = 0; seed < 6; ++seed)
    EXPECT_NE(verdicts_on(pure_noise(seed)).at("influence"), Verdict::kPass) << seed;
}

TEST(Diagnosis, DoesNotPassEdgesThatPointTheWrongWay) {
  TestLog log = simulate_log(with_three_strong_features(), 600);
  log.truth.graph.sources = transpose(log.truth.graph.sources, log.nodes());
  EXPECT_NE(verdicts_on(log).at("influence"), Verdict::kPass);
}

}  // namespace
}  // namespace influence::tests
