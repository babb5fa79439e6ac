#include "core/evidence/time_scales.h"

#include <cmath>
#include <numeric>

namespace influence {
namespace {

// Enough to place quantiles within a twentieth of a period.
template <class Timed>
Vec<double> sorted_sample(Span<Timed> actions) {
  constexpr size_t kMostTimes = size_t{1} << 17;
  Vec<double> times;
  const size_t stride = actions.size() / kMostTimes + 1;
  for (size_t entry = 0; entry < actions.size(); entry += stride) times.push_back(double{actions[entry].time});
  sort_cancellably(times);
  return times;
}

Vec<double> divide_times(Span<double> times, const std::function<double(double time)>& weight) {
  constexpr size_t kPeriods = 256;
  Vec<double> starts;
  Vec<double> before{0};
  for (const double time : times) before.push_back(before.back() + weight(time));
  for (size_t period = 0; period < kPeriods; ++period) {
    const double due = before.back() * static_cast<double>(period) / kPeriods;
    starts.push_back(times[std::ranges::upper_bound(before, due) - before.begin() - 1]);
  }
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  starts.push_back(times.back() + std::max(1.0, std::abs(times.back()) * 1e-12));
  return starts;
}

}  // namespace

Vec<double> divide_into_periods(const ActionLog& log, const std::function<double(double time)>& weight) {
  return divide_times(sorted_sample<Action>(log.first.values), weight);
}

Vec<double> divide_into_periods(Span<Event> events) {
  return divide_times(sorted_sample(events), [](double) { return 1.0; });
}

// Usually the greatest common divisor of the times. That is too small for months, which differ in length, or for dates
// with a few exact times among them. Ties then show the tick: n times spread over a span tie in about
// n (n - 1) tick / span ordered pairs.
double find_tick(const ActionLog& log) {
  constexpr size_t kStretches = 8;
  const double origin = log.first.values[0].time;
  int64_t divisor = 0;
  for (size_t entry = 0; entry < log.first.values.size() && divisor != 1; ++entry) {
    checkpoint();
    const int64_t offset = std::llround(std::clamp(log.first.values[entry].time - origin, -0x1p62, 0x1p62));
    if (divisor == 0 || offset % divisor != 0) divisor = std::gcd(divisor, offset);
  }
  const double exact_tick = static_cast<double>(std::max<int64_t>(divisor, 1));

  const Vec<double> times = sorted_sample<Action>(log.first.values);
  // Each stretch gives its own estimate, and the median is safe from a few crowded times.
  Vec<double> ticks;
  for (size_t stretch = 0; stretch < kStretches; ++stretch) {
    const auto begin = times.begin() + static_cast<ptrdiff_t>(stretch * (times.size() - 1) / kStretches);
    const auto end = times.begin() + static_cast<ptrdiff_t>((stretch + 1) * (times.size() - 1) / kStretches);
    double ties = 0;
    for (auto time = begin; time < end;) {
      const auto next = std::upper_bound(time, end, *time);
      ties += static_cast<double>((next - time) * (next - time - 1));
      time = next;
    }
    if (end - begin > 1)
      ticks.push_back((*end - *begin) * ties / static_cast<double>((end - begin) * (end - begin - 1)));
  }
  if (ticks.size() < kStretches) return exact_tick;
  std::ranges::sort(ticks);
  const double tick = ticks[kStretches / 2];
  // Ties among exact times, such as those of a launch to many at once, leave other times less than a tick apart.
  size_t close_gaps = 0;
  for (size_t place = 1; place < times.size(); ++place)
    close_gaps += times[place] > times[place - 1] && times[place] - times[place - 1] < tick / 2 ? 1 : 0;
  return tick > 4 * exact_tick && close_gaps < times.size() / 20 ? tick : exact_tick;
}

}  // namespace influence
