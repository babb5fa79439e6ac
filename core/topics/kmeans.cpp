#include "core/topics/kmeans.h"

#include <boost/random/discrete_distribution.hpp>

#include "core/base/random.h"

namespace influence {
namespace {

constexpr int kMostIterations = 30;
constexpr size_t kTrials = 8;

float sum_of_squares(Bag point) {
  float sum = 0;
  for (const Term& term : point) sum += term.weight * term.weight;
  return sum;
}

// Lowers each point's `gaps` to its squared distance from `origin`, and returns their sum.
double close_gaps(const Points& points, uint32_t origin, Ruler& ruler, Vec<float>& gaps) {
  ruler.start_at(points[origin]);
  double total = 0;
  for (uint32_t point = 0; point < points.count(); ++point) {
    checkpoint();
    total += gaps[point] = std::min(gaps[point], ruler.squared_distance(points[point]));
  }
  return total;
}

// A centre that has lost its points stays where it is.
void move_centres(const Points& points, Span<Assignment> assignments, Matrix& centres) {
  Vec<float> sizes(centres.columns);
  for (const Assignment& assignment : assignments) ++sizes[assignment.cluster];
  for (uint32_t axis = 0; axis < points.axes; ++axis) {
    checkpoint();
    for (size_t cluster = 0; cluster < sizes.size(); ++cluster) centres[axis][cluster] *= sizes[cluster] > 0 ? 0 : 1;
  }
  for (uint32_t point = 0; point < points.count(); ++point) {
    checkpoint();
    const uint32_t cluster = assignments[point].cluster;
    for (const auto& [axis, value] : points[point]) centres[axis][cluster] += value / sizes[cluster];
  }
}

}  // namespace

void Ruler::start_at(Bag origin) {
  for (const Term& term : origin_) dense_[term.id] = 0;
  origin_ = origin;
  for (const Term& term : origin_) dense_[term.id] = term.weight;
  origin_squares_ = sum_of_squares(origin);
}

float Ruler::squared_distance(Bag point) const {
  float differences = 0;
  float shared_squares = 0;
  for (const auto& [axis, value] : point) {
    differences += (value - dense_[axis]) * (value - dense_[axis]);
    shared_squares += dense_[axis] * dense_[axis];
  }
  return differences + std::max(0.0F, origin_squares_ - shared_squares);
}

Vec<uint32_t> spread_out(const Points& points, uint32_t count, uint64_t seed) {
  Random random(seed);
  PerWorker<Ruler> rulers;
  Vec<uint32_t> picks{random.below(points.count())};
  Vec<float> gaps(points.count(), std::numeric_limits<float>::max());
  double total = close_gaps(points, picks[0], rulers.local(points.axes), gaps);
  std::array<Vec<float>, kTrials> trial_gaps;
  while (picks.size() < count && total > 0) {
    report_progress("spreading out centres", static_cast<double>(picks.size()), count);
    const boost::random::discrete_distribution<uint32_t> draw(gaps.begin(), gaps.end());
    std::array<uint32_t, kTrials> trials{};
    std::array<double, kTrials> totals{};
    for (uint32_t& trial : trials) trial = draw(random);
    parallel_for(kTrials, [&](size_t trial) {
      trial_gaps[trial] = gaps;
      totals[trial] = close_gaps(points, trials[trial], rulers.local(points.axes), trial_gaps[trial]);
    });
    const size_t best = std::ranges::min_element(totals) - totals.begin();
    picks.push_back(trials[best]);
    total = totals[best];
    gaps.swap(trial_gaps[best]);
  }
  return picks;
}

Vec<Assignment> assign_points(const Points& points, const Matrix& centres) {
  Vec<float> centre_squares(centres.columns);
  for (uint32_t axis = 0; axis < points.axes; ++axis) {
    checkpoint();
    for (size_t cluster = 0; cluster < centres.columns; ++cluster) {
      centre_squares[cluster] += centres[axis][cluster] * centres[axis][cluster];
    }
  }
  Vec<Assignment> assignments(points.count());
  parallel_ranges(points.count(), 2048, [&](size_t begin, size_t end) {
    Vec<float> scores;  // the squared distances, less the point's own squares
    for (uint32_t point = begin; point < end; ++point) {
      scores = centre_squares;
      for (const auto& [axis, value] : points[point]) {
        checkpoint();
        add_scaled(scores, centres[axis], -2 * value);
      }
      const auto nearest = std::ranges::min_element(scores);
      assignments[point] = {static_cast<uint32_t>(nearest - scores.begin()),
                            std::max(0.0F, *nearest + sum_of_squares(points[point]))};
    }
  });
  return assignments;
}

Matrix fit_centres(const Points& sample, Span<uint32_t> starts) {
  Matrix centres(sample.axes, starts.size());
  for (size_t cluster = 0; cluster < starts.size(); ++cluster) {
    for (const auto& [axis, value] : sample[starts[cluster]]) centres[axis][cluster] = value;
  }
  Vec<Assignment> before;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    Vec<Assignment> assignments = assign_points(sample, centres);
    if (std::ranges::equal(assignments, before, {}, &Assignment::cluster, &Assignment::cluster)) break;
    move_centres(sample, assignments, centres);
    before = std::move(assignments);
  }
  return centres;
}

}  // namespace influence
