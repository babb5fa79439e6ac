#include "core/check/scores.h"

#include <bit>

#include "core/base/build_lists.h"
#include "core/base/sort.h"

namespace influence {
namespace {

// Keeps the loss finite where a model rules out what happened.
constexpr double kLeastProbability = 1e-15;
constexpr double kLeastLikelihood = 1e-200;
// Probabilities that differ by rounding alone, such as two sums of the same weights, are a tie.
constexpr double kResolution = 0x1p40;

struct Sums {
  double predicted = 0, loss = 0;

  Sums& operator+=(const Sums& other) { return *this = {predicted + other.predicted, loss + other.loss}; }
};

double rounded(double probability) { return std::rint(probability * kResolution) / kResolution; }

Vec<Level> find_levels(const Trial& trial, const ExposureScanner& original, PerWorker<ExposureScanner>& scanners) {
  const Span<NodeId> targets = original.targets();
  Lists<double> adopted =
      build_lists<double>(static_cast<uint32_t>(targets.size()), [&](uint32_t place, Vec<double>& list) {
        const NodeId node = targets[place];
        if (trial.log.first.length(node) == 0) return;
        for (const Exposure& exposure : scanners.local(original).scan_own_items(node)) {
          if (exposure.adopted) list.push_back(rounded(exposure.probability));
        }
      });
  sort_cancellably(adopted.values);
  Vec<Level> levels{{0}};
  for (const double probability : adopted.values) {
    checkpoint();
    if (probability > levels.back().probability) levels.push_back({probability});
    ++levels.back().adopted;
  }
  return levels;
}

// Finds the last level at or below a rounded probability. Positive doubles sort like their bits, so the leading bits
// index a table that leaves only a few levels to search.
class LevelFinder {
 public:
  explicit LevelFinder(Span<Level> levels) : shift_(52 - std::clamp<int>(std::bit_width(levels.size()) - 6, 0, 16)) {
    bounds_.reserve(levels.size());
    first_in_cell_.resize(cell(2) + 2);
    for (const Level& level : levels) {
      checkpoint();
      bounds_.push_back(level.probability);
      ++first_in_cell_[cell(level.probability) + 1];
    }
    std::partial_sum(first_in_cell_.begin(), first_in_cell_.end(), first_in_cell_.begin());
  }

  // Twice the level, plus 1 if the probability is above it. Without branches, since none could be predicted.
  size_t slot(double probability) const {
    size_t low = std::max(1U, first_in_cell_[cell(probability)]) - 1;
    for (size_t length = first_in_cell_[cell(probability) + 1] - low; length > 1; length -= length / 2) {
      low += bounds_[low + length / 2] <= probability ? length / 2 : 0;
    }
    return 2 * low + (bounds_[low] < probability ? 1 : 0);
  }

 private:
  size_t cell(double probability) const {
    return (std::bit_cast<uint64_t>(std::clamp(probability, 1 / kResolution, 2.0)) -
            std::bit_cast<uint64_t>(1 / kResolution)) >>
           shift_;
  }

  int shift_;
  Vec<double> bounds_;
  Vec<uint32_t> first_in_cell_;
};

}  // namespace

Scores score(const Trial& trial) {
  report_progress("scoring exposures");
  const ExposureScanner original(trial);
  PerWorker<ExposureScanner> scanners;
  Scores scores{.levels = find_levels(trial, original, scanners)};
  const LevelFinder finder(scores.levels);

  const Span<NodeId> targets = original.targets();
  PerWorker<Vec<uint64_t>> all_counts;  // for each level, `tied` and then `above`
  const auto sums = sum_over_keys<Sums>(static_cast<uint32_t>(targets.size()), [&](uint32_t place, Sums& sum) {
    Vec<uint64_t>& counts = all_counts.local(2 * scores.levels.size());
    // One logarithm serves many exposures.
    double likelihood = 1;
    for (const auto& [item, adopted, probability, background] : scanners.local(original).scan(targets[place])) {
      sum.predicted += probability;
      likelihood *= std::max(kLeastProbability, adopted ? probability : 1 - probability);
      if (likelihood < kLeastLikelihood) sum.loss -= std::log(std::exchange(likelihood, 1));
      if (!adopted) ++counts[finder.slot(rounded(probability))];
    }
    sum.loss -= std::log(likelihood);
  });
  all_counts.for_each([&](const Vec<uint64_t>& counts) {
    for (size_t level = 0; level < scores.levels.size(); ++level) {
      scores.levels[level].tied += counts[2 * level];
      scores.levels[level].above += counts[2 * level + 1];
    }
  });
  for (const Level& level : scores.levels) {
    scores.adoptions += level.adopted;
    scores.exposures += level.adopted + level.tied + level.above;
  }
  scores.predicted_adoptions = sums.predicted;
  scores.total_log_loss = sums.loss;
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
