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
        for (const Exposure& exposure : scanners.local(original).scan(node, ExposureScanner::Scope::kOwnItems)) {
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

  // Counts each at twice its level, plus 1 if it is above that. In stages, so that their cache misses overlap.
  void count(Span<double> probabilities, Vec<uint64_t>& counts) const {
    constexpr size_t kAtOnce = 32;
    std::array<size_t, kAtOnce> lows;
    std::array<size_t, kAtOnce> lengths;
    while (!probabilities.empty()) {
      checkpoint();
      const Span<double> some = probabilities.first(std::min(kAtOnce, probabilities.size()));
      probabilities = probabilities.subspan(some.size());
      size_t longest = 0;
      for (size_t place = 0; place < some.size(); ++place) {
        lows[place] = std::max(1U, first_in_cell_[cell(some[place])]) - 1;
        lengths[place] = first_in_cell_[cell(some[place]) + 1] - lows[place];
        longest = std::max(longest, lengths[place]);
      }
      // Without branches, since none could be predicted.
      for (; longest > 1; longest -= longest / 2) {
        for (size_t place = 0; place < some.size(); ++place) {
          const size_t half = lengths[place] / 2;
          lows[place] += static_cast<size_t>(bounds_[lows[place] + half] <= some[place]) * half;
          lengths[place] -= half;
        }
      }
      for (size_t place = 0; place < some.size(); ++place)
        ++counts[2 * lows[place] + static_cast<size_t>(bounds_[lows[place]] < some[place])];
    }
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
  PerWorker<Vec<double>> all_unadopted;
  const auto sums = sum_over_keys<Sums>(static_cast<uint32_t>(targets.size()), [&](uint32_t place, Sums& sum) {
    Vec<double>& unadopted = all_unadopted.local();
    unadopted.clear();
    // One logarithm serves many exposures.
    double likelihood = 1;
    for (const auto& [item, adopted, probability, background] : scanners.local(original).scan(targets[place])) {
      sum.predicted += probability;
      likelihood *= std::max(kLeastProbability, adopted ? probability : 1 - probability);
      if (likelihood < kLeastLikelihood) sum.loss -= std::log(std::exchange(likelihood, 1));
      if (!adopted) unadopted.push_back(rounded(probability));
    }
    sum.loss -= std::log(likelihood);
    finder.count(unadopted, all_counts.local(2 * scores.levels.size()));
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
