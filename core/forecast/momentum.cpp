// Contract: see the header. A stored Growth was fitted to exactly these signs, so a change to any of them needs a new
// array in the stored model.
#include "core/forecast/momentum.h"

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

}  // namespace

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
