// Contract: see the header. Method: the perceptrons give a centre and a scale, and past misses the distribution around
// it. Nothing makes them rise with the horizon, so they are read on a ladder of horizons, each twice the last, and each
// figure is the highest so far.
#include "core/forecast/growth.h"

namespace influence {
namespace {

using Figures = std::array<double, 4>;  // mean, median, low, high

Figures figures_at(const Growth& growth, const Pace& pace, const Omens& omens, const Momentum& momentum, double horizon,
                   double confidence) {
  constexpr double kLargestLog = 40;
  const GrowthInputs inputs = pace.inputs(horizon, omens);
  double centre = pace.guess(horizon);
  for (const Perceptron& member : growth.centres) centre += member(inputs) / Growth::kFolds;
  const Growth::Settings& settings = growth.settings[0];
  const Growth::Signs signs = momentum.signs(horizon, centre);
  for (size_t sign = 0; sign < signs.size(); ++sign)
    centre += settings.slopes[sign] * (signs[sign] - settings.centres[sign]);

  const auto* above =
      std::ranges::upper_bound(growth.misses.begin(), growth.misses.end() - 1, centre, {}, &Growth::Misses::forecast);
  const auto* below = above == growth.misses.begin() ? above : above - 1;
  const double part = above->forecast > below->forecast
                          ? std::min((centre - below->forecast) / (above->forecast - below->forecast), 1.0)
                          : 0;
  const double scale = scale_of(growth, inputs);
  std::array<double, Growth::kQuantiles> counts{};
  for (size_t level = 0; level < counts.size(); ++level) {
    const double miss = (1 - part) * below->quantiles[level] + part * above->quantiles[level];
    counts[level] = std::exp2(std::clamp(centre + scale * miss, 0.0, kLargestLog)) - 1;
  }
  const auto at = [&](double share) {
    const double level = std::clamp(share * Growth::kQuantiles - 0.5, 0.0, Growth::kQuantiles - 1.0);
    const size_t lower = std::min(static_cast<size_t>(level), Growth::kQuantiles - 2);
    return std::lerp(counts[lower], counts[lower + 1], level - static_cast<double>(lower));
  };
  return {std::accumulate(counts.begin(), counts.end(), 0.0) / Growth::kQuantiles,
          at(0.5), at((1 - confidence) / 2),
          at((1 + confidence) / 2)};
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
  return {.mean = figures[0],
          .median = std::round(figures[1]),
          .low = std::round(figures[2]),
          .high = std::round(figures[3])};
}

}  // namespace influence
