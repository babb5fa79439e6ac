#include "core/check/scores.h"

#include "core/base/build_lists.h"
#include "core/check/exposures.h"

namespace influence {
namespace {

// Keeps the loss finite where a model rules out what happened.
constexpr double kLeastProbability = 1e-15;
// A product of likelihoods is turned into a loss at this, before it can underflow.
constexpr double kLeastLikelihood = 1e-200;

struct Sums {
  double predicted = 0, loss = 0;

  Sums& operator+=(const Sums& other) { return *this = {predicted + other.predicted, loss + other.loss}; }
};

// The two passes. Their tables are gone on return, which leaves the memory to the levels.
std::pair<LevelCounter, Sums> count_exposures(const Trial& trial) {
  const ExposureScanner original(trial);
  PerWorker<ExposureScanner> scanners;
  const Span<NodeId> targets = original.targets();
  const auto count = static_cast<uint32_t>(targets.size());
  const auto list_adopted = [&](uint32_t place, Vec<double>& list) {
    const NodeId node = targets[place];
    if (trial.log.first.length(node) == 0) return;
    for (const Exposure& exposure : scanners.local(original).scan(node, ExposureScanner::Scope::kOwnItems)) {
      if (exposure.adopted) list.push_back(exposure.probability);
    }
  };
  LevelCounter counter(build_lists<double>(count, list_adopted).values);

  PerWorker<Vec<double>> buffers;
  const auto sums = sum_over_keys<Sums>(count, [&](uint32_t place, Sums& sum) {
    Vec<double>& unadopted = buffers.local();
    unadopted.clear();
    // One logarithm serves many exposures.
    double likelihood = 1;
    for (const auto& [item, adopted, probability, background] : scanners.local(original).scan(targets[place])) {
      sum.predicted += probability;
      likelihood *= std::max(kLeastProbability, adopted ? probability : 1 - probability);
      if (likelihood < kLeastLikelihood) sum.loss -= std::log(std::exchange(likelihood, 1));
      if (!adopted) unadopted.push_back(probability);
    }
    sum.loss -= std::log(likelihood);
    counter.count(unadopted);
  });
  return {std::move(counter), sums};
}

}  // namespace

Scores score(const Trial& trial) {
  report_progress("scoring exposures");
  auto [counter, sums] = count_exposures(trial);
  Scores scores{.predicted_adoptions = sums.predicted, .total_log_loss = sums.loss, .levels = counter.levels()};
  for (const Level& level : scores.levels) {
    scores.adoptions += level.adopted;
    scores.exposures += level.adopted + level.tied + level.above;
  }
  return scores;
}

std::optional<double> Scores::auc() const {
  if (adoptions == 0 || adoptions == exposures) return std::nullopt;
  double wins = 0;
  double below = 0;
  for (const Level& level : levels) {
    wins += static_cast<double>(level.adopted) * (below + static_cast<double>(level.tied) / 2);
    below += static_cast<double>(level.tied + level.above);
  }
  return wins / static_cast<double>(adoptions) / below;
}

Vec<RocPoint> roc_curve(const Scores& scores, size_t points) {
  Vec<RocPoint> curve;
  if (!scores.auc()) return curve;
  const auto share = [](uint64_t part, uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  uint64_t adopted = 0;
  uint64_t unadopted = 0;
  double next_mark = 0;
  for (auto level = scores.levels.rbegin(); level != scores.levels.rend(); ++level) {
    checkpoint();
    adopted += level->adopted;
    unadopted += level->tied + level->above;
    const RocPoint point{level->probability, share(unadopted, scores.exposures - scores.adoptions),
                         share(adopted, scores.adoptions)};
    // From 0 to points - 1 along the curve.
    const double mark = (point.false_positive_rate + point.true_positive_rate) / 2 * static_cast<double>(points - 1);
    const bool is_last = adopted + unadopted == scores.exposures;
    if (is_last || mark >= next_mark || scores.levels.size() <= points) curve.push_back(point);
    if (is_last) break;
    next_mark = std::max(next_mark, std::floor(mark) + 1);
  }
  return curve;
}

}  // namespace influence
