#include "core/selection/contest.h"

#include "core/base/random.h"

namespace influence {
namespace {

// Past the work of this many close heats in one call, the shortlist's order decides alone. Only huge cascades get
// there, and the screen is at its best on those.
constexpr double kMostHeats = 150;
// The screen accounts for rare large cascades, so a heat measures them only where they could overturn it.
constexpr double kNegligibleShare = 0.5;
// Setting a heat up costs about this much, however small the graph.
constexpr double kHeatOverhead = 200;

// Differences this small are rounding.
double tie_margin(const Samples& samples) { return 1e-10 * std::max(1.0, samples.rows[0][0]); }

bool beats(const Samples& samples, size_t lane, size_t other) {
  // Wider than one interval, because a heat gives chance fifteen tries.
  constexpr double kIntervals = 1.4;
  return samples.mean(lane, other) > kIntervals * samples.scatter(lane, other) + tie_margin(samples);
}

}  // namespace

Referee::Referee(const Campaign& campaign, const Precision& precision)
    : terrain_(campaign, kNegligibleShare),
      random_seed_(precision.random_seed),
      heat_work_(std::clamp(1200 / precision.tolerance, 1e4, 1e7)) {}

size_t Referee::run_heat(const Entrants& entrants, Span<size_t> heat, double heat_work) {
  constexpr size_t kSecondLook = 4;
  constexpr double kLevel = 0.25;
  Vec<Message> messages;
  for (const size_t entrant : heat) messages.push_back(entrants.message(entrant));
  Sampler sampler(terrain_, messages, substream(random_seed_, heats_++));
  Samples samples = sampler.sample_within(heat_work / kSecondLook);

  const auto front_runner = [&] {
    size_t best = 0;
    for (size_t lane = 1; lane < heat.size(); ++lane) {
      if (beats(samples, lane, 0) && samples.mean(lane, best) > tie_margin(samples)) best = lane;
    }
    return best;
  };
  const auto is_tied = [&](size_t lane, size_t other) {
    return std::abs(samples.mean(lane, other)) + samples.scatter(lane, other) <= tie_margin(samples);
  };
  size_t best = front_runner();
  // More samples are worth their time only if a rival is level with the front runner.
  bool is_close = false;
  for (size_t lane = 0; lane < heat.size(); ++lane) {
    is_close |= samples.mean(best, lane) < kLevel * samples.scatter(best, lane) && !is_tied(lane, best);
  }
  work_ += samples.work + kHeatOverhead;
  if (is_close && samples.work < heat_work) {
    work_ -= samples.work;
    samples = sampler.sample_within(heat_work);
    work_ += samples.work + heat_work / kSecondLook;
    best = front_runner();
  }
  for (size_t lane = 0; samples.is_exact && lane < heat.size(); ++lane) {
    if (is_tied(lane, best) && entrants.tie_rank(heat[lane]) < entrants.tie_rank(heat[best])) best = lane;
  }
  return heat[best];
}

size_t Referee::winner(const Entrants& entrants, double budget) {
  const double heat_work = heat_work_ * std::min(1.0, budget);
  const double work_before = work_;
  size_t leader = 0;
  for (size_t next = 1; next < entrants.count && work_ < kMostHeats * heat_work_;) {
    Vec<size_t> heat{leader};
    while (heat.size() < kMostLanes && next < entrants.count) heat.push_back(next++);
    leader = run_heat(entrants, heat, heat_work);
    if (work_ - work_before > budget * heat_work_ - 0.8 * heat_work) break;
  }
  return leader;
}

}  // namespace influence
