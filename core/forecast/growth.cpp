// Contract: see the header. Method: the perceptrons give a centre, and the misses of like forecasts the distribution
// around it. Nothing makes them rise with the horizon, so they are read on a ladder of horizons, each twice the last,
// and each figure is the highest so far.
#include "core/forecast/growth.h"

#include "core/forecast/pace.h"

namespace influence {
namespace {

using Figures = std::array<double, 4>;  // mean, median, low, high

// Ascending and equally likely counts around a forecast, whose log is `centre`.
using PlausibleCounts = std::array<double, Growth::kQuantiles>;
PlausibleCounts plausible_counts(const Growth& growth, double centre, Span<float> inputs) {
  constexpr double kLargestLog = 40;
  const auto* above =
      std::ranges::upper_bound(growth.misses.begin(), growth.misses.end() - 1, centre, {}, &Growth::Misses::forecast);
  const auto* below = above == growth.misses.begin() ? above : above - 1;
  const double part = above->forecast > below->forecast
                          ? std::min((centre - below->forecast) / (above->forecast - below->forecast), 1.0)
                          : 0;
  const float scale = growth.scale(inputs);
  const auto& lower = below->for_scale(scale);
  const auto& upper = above->for_scale(scale);
  PlausibleCounts counts{};
  for (size_t level = 0; level < counts.size(); ++level) {
    const double miss = (1 - part) * lower[level] + part * upper[level];
    counts[level] = std::exp2(std::clamp(centre + miss, 0.0, kLargestLog)) - 1;
  }
  return counts;
}

Figures figures_at(const Growth& growth, const Pace& pace, const Omens& omens, const Momentum& momentum, double horizon,
                   double confidence) {
  const GrowthInputs inputs = pace.inputs(horizon, omens);
  double centre = pace.guess(horizon);
  for (const Perceptron& member : growth.centres) centre += member(inputs) / Growth::kFolds;
  const Growth::Signs signs = momentum.signs(horizon);
  for (size_t sign = 0; sign < signs.size(); ++sign) {
    const Perceptron& usual = growth.usual_signs[sign];
    if (usual.is_known()) centre += growth.settings[0].slopes[sign] * (signs[sign] - usual(inputs));
  }

  const PlausibleCounts counts = plausible_counts(growth, centre, inputs);
  const auto at = [&](double share) {
    const double level = std::clamp(share * Growth::kQuantiles - 0.5, 0.0, Growth::kQuantiles - 1.0);
    const size_t lower = std::min(static_cast<size_t>(level), Growth::kQuantiles - 2);
    return std::lerp(counts[lower], counts[lower + 1], level - static_cast<double>(lower));
  };
  // Counts are whole, so less than its half may fall below the range. The upper tail gets the rest.
  const double low = at((1 - confidence) / 2);
  const auto under = static_cast<double>(std::ranges::lower_bound(counts, std::round(low) - 0.5) - counts.begin());
  const double high = at(std::max(confidence + std::min(under / Growth::kQuantiles, (1 - confidence) / 2), 0.5));
  return {std::accumulate(counts.begin(), counts.end(), 0.0) / Growth::kQuantiles, at(0.5), low, high};
}

}  // namespace

Outcomes forecast_growth(const Model& model, const LiveItem& item, double horizon, double confidence) {
  const Growth& growth = model.growth;
  const Growth::Settings& settings = growth.settings[0];
  const Pace pace(item, settings.unit);
  const Momentum momentum(model, item);
  const Omens omens = Omens::of(item, [&](size_t place) {
    const NodeId node = item.actors[place].node;
    return node < growth.node_omens.size() ? growth.node_omens[node] : Omen{};
  });

  horizon = std::min(horizon, settings.reach);
  Figures figures{};
  double reached = 0;
  for (int halvings = std::max(std::ilogb(settings.reach / settings.unit), 0); reached < horizon; --halvings) {
    const double rung = std::ldexp(settings.reach, -halvings);
    const Figures next = figures_at(growth, pace, omens, momentum, rung, confidence);
    const double part = std::min((horizon - reached) / (rung - reached), 1.0);
    for (size_t figure = 0; figure < figures.size(); ++figure)
      figures[figure] += part * std::max(next[figure] - figures[figure], 0.0);
    reached = rung;
  }
  // The log shows few silences longer than its reach. A rate that fits one falls with its length.
  const double silence = item.now - item.actors.back().time;
  for (double& figure : figures) figure *= settings.reach / std::max(silence, settings.reach);
  return {.mean = figures[0],
          .median = std::round(figures[1]),
          .low = std::round(figures[2]),
          .high = std::round(figures[3])};
}

}  // namespace influence
