// What a live item's course so far says of how many more will act: the inputs of a Growth's perceptrons.
#pragma once

#include "core/forecast/live_item.h"
#include "core/model/forecaster.h"

namespace influence {

using GrowthInputs = std::array<float, Growth::kInputs>;

// The means of the omens of an item's actors.
struct Omens {
  float surprise = 0, late_surprise = 0, first_surprise = 0, lateness = 0;

  // `of_actor` takes a place among the actors. An even sample stands for very many.
  template <class OfActor>
  static Omens of(const LiveItem& item, const OfActor& of_actor) {
    constexpr size_t kMostActors = 256;
    const size_t count = std::min(item.actors.size(), kMostActors);
    Omens omens{.first_surprise = of_actor(0).surprise};
    const auto whole = static_cast<float>(count);
    for (size_t step = 0; step < count; ++step) {
      const Omen omen = of_actor(step * item.actors.size() / count);
      omens.surprise += omen.surprise / whole;
      omens.late_surprise += omen.surprise * static_cast<float>(2 * step + 1) / (whole * whole);
      omens.lateness += omen.lateness / whole;
    }
    return omens;
  }
};

// Costs a few binary searches, however many have acted.
class Pace {
 public:
  // The item's actors must outlive this.
  Pace(const LiveItem& item, double unit);

  // log2(1 + a rough count of those to come), which grows in step with the item. A perceptron adds to it.
  float guess(double horizon) const;
  GrowthInputs inputs(double horizon, const Omens& omens) const;

 private:
  // Recent stretches, as shares of the item's age.
  static constexpr std::array kRecent{0.85, 0.5, 0.2, 0.05, 0.0125};

  float count_within(double lag) const;

  LiveItem item_;
  double unit_, age_;
  std::array<float, kRecent.size() + 2> counts_{};  // of all actors, of those in each stretch, and 0
};

}  // namespace influence
