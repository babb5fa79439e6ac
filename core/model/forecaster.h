// What a trained model knows of how live items go on: who comes next, and how many more come. It predicts, and says
// nothing about causes. core/forecast computes with it.
//
// It holds sums over the log, and no action. A "log" of a time is log2(1 + time / unit).
#pragma once

#include "core/graph/ids.h"
#include "core/model/background.h"
#include "core/model/perceptron.h"

namespace influence {

// Each memory of a node's activity fades by a factor of e over this part of the log's actions.
inline constexpr std::array<float, 3> kMemorySpans{1.0F / 6, 1.0F / 48, 1.0F / 384};
using Memories = std::array<float, kMemorySpans.size()>;

// How a node usually acts.
struct Habit {
  float actions;
  Memories memories;  // at the end of the log
  float first, last;  // the shares of the log's actions that came before its first and its last
  float idle;         // the time from its last action to the end
  // Means over its actions, drawn towards everybody's: the logs of its place among the actors, of the item's age and of
  // the time since the action before; and the time of day as a point on the unit circle.
  float place, age, gap, day_x, day_y;
};

// Another node that acted near one, on the same items. Each sum is stored as a code.
struct Companion {
  NodeId node;
  uint8_t next;           // the sum of 1 / the number of places by which it came later
  uint8_t after, before;  // how often it came later and earlier, with less weight on a crowded item
  uint8_t lag;            // the mean log of the time by which it came later, in steps of 1 / kLagSteps

  static constexpr float kLagSteps = 6;
  static uint8_t code_of(float sum) {
    return sum > 0 ? static_cast<uint8_t>(std::clamp(8 * std::log2(sum) + 128.5F, 1.0F, 255.0F)) : 0;
  }
  static float sum_of(uint8_t code) { return code == 0 ? 0 : std::exp2(static_cast<float>(code - 128) / 8); }
};

// Who acts next.
struct Succession {
  static constexpr size_t kInputs = 44;

  struct Settings {
    double unit, end, actions;
    double newcomer_share;  // of next actors: those whom nothing was known of
    Habit stranger;         // of a node without an action
  };
  Frozen<Settings> settings;     // one, or none if nothing was learned
  Frozen<double> period_starts;  // of a Calendar with as many actions in each period
  Frozen<Habit> habits;          // by node
  FrozenLists<Companion> companions{{}, {}};
  Perceptron ranker;  // the logarithm of a node's odds

  bool is_known() const { return !settings.empty(); }
  bool is_sound(size_t nodes) const;
};

// What a node's taking part says of an item. Both are means over its actions, shrunk towards 0: of how much more the
// item then grew than its pace predicted, and of how late in the item's life it acted.
struct Omen {
  float surprise, lateness;
};

// How many more act. Its figures are log2(1 + their number).
struct Growth {
  static constexpr size_t kInputs = 17;
  static constexpr size_t kFolds = 4;
  static constexpr size_t kQuantiles = 128;
  static constexpr size_t kBands = 4;
  static constexpr size_t kSigns = 4;
  using Signs = std::array<double, kSigns>;  // of what the model of influence expects

  struct Settings {
    double unit;
    double reach;       // the longest time ahead that the log shows
    double is_cut_off;  // 1 if items still grow by then
    Signs slopes;       // of the correction by each unusual sign
  };
  // The misses of past forecasts of about one size, in bands by how large a miss was expected.
  struct Misses {
    using Quantiles = std::array<float, kQuantiles>;
    float forecast;
    std::array<float, kBands - 1> band_ends;
    std::array<Quantiles, kBands> bands;

    const Quantiles& for_scale(float scale) const {
      return bands[std::ranges::count_if(band_ends, [&](float end) { return end < scale; })];
    }
  };

  Frozen<Settings> settings;  // one, or none if nothing was learned
  Frozen<Omen> node_omens;
  std::array<Perceptron, kFolds> centres;      // each was fitted without one stretch of the log
  Perceptron scale;                            // the mean size of a miss
  std::array<Perceptron, kSigns> usual_signs;  // all missing if the slopes are 0
  Frozen<Misses> misses;                       // by ascending forecast

  bool is_known() const { return !settings.empty(); }
  bool is_sound(size_t nodes) const;
};

}  // namespace influence
