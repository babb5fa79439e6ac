// The shuffle test and the edge-reversal test. Friends who are merely alike act on the same items in any order, so
// neither changes their count of adoptions.
#include <cmath>

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/check/adoption_delays.h"
#include "core/check/diagnosis.h"

namespace influence {
namespace {

constexpr int kShuffles = 3;
// A difference counts from this many standard errors, and is large from this share.
constexpr double kSignificant = 3;
constexpr double kLarge = 0.1;
constexpr double kMicrosecondsPerSecond = 1e6;

// An item's adoptions rise and fall together, so the items are the independent observations.
struct Difference {
  double real = 0;
  double altered = 0;
  double margin = 0;

  Difference(Span<uint32_t> by_item, Span<double> altered_by_item, int rounds = 1) {
    double squares = 0;
    for (size_t item = 0; item < by_item.size(); ++item) {
      real += by_item[item];
      altered += altered_by_item[item];
      squares += std::pow(by_item[item] - altered_by_item[item] / rounds, 2);
    }
    altered /= rounds;
    margin = kSignificant * std::sqrt(squares);
  }

  bool is_loss() const { return real - altered > margin; }
  bool is_large_loss() const { return is_loss() && altered < (1 - kLarge) * real; }
  bool is_gain() const { return altered - real > margin; }
};

Vec<uint32_t> adoptions_by_item(const Graph& graph, const ActionLog& log, double max_delay) {
  return count_adoptions(find_overlaps(graph, log, max_delay), log.item_count);
}

// Deals the distinct times of some actions out again. Actions that were simultaneous stay so, since breaking their tie
// would make adoptions that the real log cannot have.
void deal_times(std::span<uint32_t> entries, Vec<Action>& actions, Random& random) {
  sort_cancellably(entries, [&](uint32_t left, uint32_t right) { return actions[left].time < actions[right].time; });
  Vec<double> times;
  for (double before = NAN; const uint32_t entry : entries) {
    checkpoint();
    if (std::exchange(before, double{actions[entry].time}) == actions[entry].time) continue;
    times.push_back(before);
    std::swap(times.back(), times[random.below(static_cast<uint32_t>(times.size()))]);
  }
  size_t dealt = 0;
  for (double before = NAN; const uint32_t entry : entries) {
    if (std::exchange(before, double{actions[entry].time}) != actions[entry].time) ++dealt;
    actions[entry].time = times[dealt - 1];
  }
}

// Shuffles the first times within each item. A node's repeats move along with its first action.
ActionLog shuffle_times(ActionLog log, Random& random) {
  Lists<uint32_t> entries = group_by_key<uint32_t>(log.item_count, [&](const auto& add) {
    for (uint32_t entry = 0; entry < log.first.values.size(); ++entry) add(log.first.values[entry].item, entry);
  });
  const auto shift_repeats = [&](double sign) {
    for_each_key(log.node_count(), [&](NodeId node) {
      for (Action& repeat : log.repeats[node]) {
        repeat.time += sign * std::ranges::lower_bound(log.first[node], repeat.item, {}, &Action::item)->time;
      }
    });
  };
  shift_repeats(-1);
  const uint64_t seed = random();
  for_each_key(log.item_count, [&](ItemId item) {
    Random own(substream(seed, item));
    deal_times(entries[item], log.first.values, own);
  });
  shift_repeats(1);
  return log;
}

Check check_order(const Trial& trial, Span<uint32_t> real, uint64_t random_seed) {
  Random random(random_seed);
  Vec<double> shuffled(real.size());
  for (int round = 0; round < kShuffles; ++round) {
    const auto counts = adoptions_by_item(trial.model.graph, shuffle_times(trial.log, random), trial.model.max_delay);
    for (size_t item = 0; item < counts.size(); ++item) shuffled[item] += counts[item];
  }
  const Difference change(real, shuffled, kShuffles);
  const auto row = [&](Verdict verdict, const char* why) {
    return Check{"shuffled_times", verdict, why, change.altered, change.real};
  };
  if (change.is_large_loss())
    return row(Verdict::kPass,
               "Shuffling the times loses many adoptions: the order of actions follows the edges, as influence would "
               "have it.");
  if (change.is_loss())
    return row(Verdict::kWarn,
               "Shuffling the times loses few adoptions: most of them may only show that friends are alike.");
  return row(Verdict::kFail,
             "Shuffling the times loses no more adoptions than chance would: the weights may only show that friends "
             "are alike.");
}

Check check_direction(const Trial& trial, Span<uint32_t> real) {
  const Graph& graph = trial.model.graph;
  const Graph reversed{transpose(graph.sources, graph.node_count())};
  const Vec<uint32_t> counts = adoptions_by_item(reversed, trial.log, trial.model.max_delay);
  const Difference change(real, Vec<double>(counts.begin(), counts.end()));
  const auto row = [&](Verdict verdict, const char* why) {
    return Check{"reversed_edges", verdict, why, change.altered, change.real};
  };
  if (reversed.sources.values == graph.sources.values && reversed.sources.offsets == graph.sources.offsets) {
    return row(Verdict::kSkipped, "Every edge runs both ways, so reversing them changes nothing.");
  }
  if (change.is_loss()) return row(Verdict::kPass, "More adoptions run along the edges than against them.");
  if (change.is_gain())
    return row(Verdict::kFail,
               "More adoptions run against the edges than along them: source and target may be swapped.");
  return row(Verdict::kWarn,
             "As many adoptions run against the edges as along them: their direction does not show in the log.");
}

Check check_delay(const Trial& trial) {
  const Vec<double> delays = adoption_delays(trial.model.graph, trial.log, trial.model.max_delay);
  if (delays.empty()) return {"median_delay", Verdict::kFail, "The log has no adoption along any edge."};
  const auto [first, last] =
      std::ranges::minmax(trial.log.first.values, {}, [](const Action& action) { return action.time; });
  const double median = quantile(delays, 0.5) / kMicrosecondsPerSecond;
  const double span = (last.time - first.time) / kMicrosecondsPerSecond;
  if (median <= kLarge * span) {
    return {"median_delay", Verdict::kPass, "Adoptions follow their exposures soon, given the time that the log spans.",
            median, span};
  }
  return {"median_delay", Verdict::kWarn,
          "Half of the adoptions take over a tenth of the time that the log spans, so many may be coincidence: try "
          "max_delay, or a longer log.",
          median, span};
}

}  // namespace

std::vector<Check> check_timing(const Trial& trial, uint64_t random_seed) {
  const Vec<uint32_t> real = adoptions_by_item(trial.model.graph, trial.log, trial.model.max_delay);
  return {check_order(trial, real, random_seed), check_direction(trial, real), check_delay(trial)};
}

}  // namespace influence
