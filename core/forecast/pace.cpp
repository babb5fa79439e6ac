// Contract: see the header. A stored Growth was fitted to exactly these inputs, so a change to any of them needs a new
// array in the stored model.
#include "core/forecast/pace.h"

#include "core/model/message.h"

namespace influence {
namespace {

// By node: the sum of b over its out-edges.
struct OutWeights : Frozen<float> {
  explicit OutWeights(const Model& model) {
    Frozen<float>& own = *this;
    const auto build = [&] {
      Vec<float> sums(model.nodes.size());
      for (EdgeId edge = 0; edge < model.graph.edge_count(); ++edge) {
        checkpoint();
        sums[model.graph.source(edge)] += static_cast<float>(model.base[edge]);
      }
      own = std::move(sums);
    };
    model.share("out_weights", build, own);
  }
};

float log_count(double count) { return static_cast<float>(std::log2(1 + count)); }

}  // namespace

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

void Momentum::prepare(const Model& model) { model.derived<OutWeights>(); }

Momentum::Momentum(const Model& model, const LiveItem& item)
    : delays_(model.delays),
      appeal_(Appeal(model, item.features).value()),
      popularity_(Appeal(model.background.popularity_effects, item.features).value()) {
  const auto& out_weights = model.derived<OutWeights>();
  const LagBins& bins = model.background.settings[0].bins;
  for (const Event& actor : item.actors) {
    checkpoint();
    if (actor.node >= out_weights.size()) continue;
    Cohort& cohort = cohorts_[bins.of(item.now - actor.time)];
    cohort.weight += appeal_ * out_weights[actor.node];
    cohort.lag += appeal_ * out_weights[actor.node] * (item.now - actor.time + bins.tick / 2);
  }
  // What the silent followers would have brought by now.
  double spent = 0;
  for (Cohort& cohort : cohorts_) {
    if (cohort.weight == 0) continue;
    cohort.lag /= cohort.weight;
    cohort.arrived = delays_.chance_within(cohort.lag);
    spent += cohort.weight * cohort.arrived;
  }
  shown_appeal_ = static_cast<double>(item.actors.size()) / (1 + spent);
}

Growth::Signs Momentum::signs(double horizon) const {
  double due = 0;
  for (const auto& [weight, lag, arrived] : cohorts_) {
    if (weight > 0) due += weight * std::max(delays_.chance_within(lag + horizon) - arrived, 0.0);
  }
  const auto log_factor = [](double factor) { return std::log2(std::clamp(factor, 0x1p-8, 0x1p8)); };
  return {log_count(due), log_count(due * shown_appeal_), log_factor(appeal_) * due / (1 + due),
          log_factor(popularity_)};
}

}  // namespace influence
