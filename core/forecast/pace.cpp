// Contract: see the header. A stored Growth was fitted to exactly these inputs, so a change to any of them needs a new
// array in the stored model.
#include "core/forecast/pace.h"

namespace influence {

Pace::Pace(const LiveItem& item, double unit) : item_(item), unit_(unit), age_(item.age() + unit) {
  counts_[0] = static_cast<float>(item.actors.size());
  for (size_t stretch = 0; stretch < kRecent.size(); ++stretch)
    counts_[stretch + 1] = count_within(age_ * kRecent[stretch]);
}

float Pace::count_within(double lag) const {
  return static_cast<float>(item_.actors.end() -
                            std::ranges::lower_bound(item_.actors, item_.now - lag, {}, &Event::time));
}

// Each action sets off more at a rate that falls as a power of the time since, as in Crane and Sornette (2008). The
// middle actor of each stretch stands for all of it.
float Pace::guess(double horizon) const {
  double count = 0;
  for (size_t stretch = 0; stretch + 1 < counts_.size(); ++stretch) {
    if (counts_[stretch] == counts_[stretch + 1]) continue;
    const auto back =
        std::min(static_cast<size_t>((counts_[stretch] + counts_[stretch + 1]) / 2), item_.actors.size() - 1);
    const double lag = (item_.now - item_.actors[item_.actors.size() - 1 - back].time) / age_ + 0.05;
    count += (counts_[stretch] - counts_[stretch + 1]) * (1 / std::sqrt(lag) - 1 / std::sqrt(lag + horizon / age_));
  }
  return log_count(count);
}

GrowthInputs Pace::inputs(double horizon, const Omens& omens) const {
  const float all = log_count(counts_[0]);
  const auto share = [&](float count) { return log_count(count) - all; };
  const auto log_ratio = [](double above, double below) { return static_cast<float>(std::log2(above / below)); };
  return {all,
          log_ratio(age_, unit_),
          log_ratio(horizon, unit_),
          log_ratio(age_ + horizon, age_),
          log_ratio(horizon, age_ + horizon),
          log_ratio(item_.now - item_.actors.back().time + unit_, age_),
          share(counts_[1]),
          share(counts_[2]),
          share(counts_[3]),
          share(counts_[4]),
          share(counts_[5]),
          share(count_within(horizon)),
          guess(horizon) - all,
          omens.surprise,
          omens.late_surprise,
          omens.first_surprise,
          omens.lateness};
}

}  // namespace influence
