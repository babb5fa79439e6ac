#include "core/learn/pooled/stays.h"

#include <bitset>

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/evidence/time_scales.h"

namespace influence {
namespace {

// Keeps the chance of being there above 0, so that a weight can be scaled back to an earlier time.
constexpr double kLeastPresence = 1e-6;

struct Population {
  double periods;
  double shape = 1, rate = 1;  // of the gamma distribution of a node's active periods per period
  double joining = 0.25, leaving = 0.25;
};

// What a silence at one end of the log says, after `active` periods in a stay of length `stay`.
struct Silence {
  double odds;  // the likelihood if the node left, over that if it stayed
  double gap;   // the mean time until it left, if it did

  Silence(const Population& population, double active, double stay, double silence) {
    const double power = population.shape + active;
    const double scale = population.rate + stay;
    const double growth = std::log1p(silence / scale);
    // The integral of x^-p from 1 to 1 + silence / scale.
    const auto integral = [&](double p) {
      return std::abs(p - 1) < 1e-9 ? growth : std::expm1((1 - p) * growth) / (1 - p);
    };
    const double mass = integral(power);
    odds = scale * mass / population.periods * std::exp(std::min(power * growth, 600.0));
    gap = std::clamp(mass > 0 ? scale * (integral(power - 1) / mass - 1) : 0, 1e-3, std::max(silence, 1e-3));
  }

  double chance_of_leaving(double share) const { return share * odds / (share * odds + 1 - share); }
};

std::pair<Silence, Silence> update(Stay& stay, double active, const Population& population) {
  const double periods = population.periods;
  const Silence after(population, active, stay.last - stay.from(), periods - stay.last);
  stay.is_there = static_cast<float>(std::max(1 - after.chance_of_leaving(population.leaving), kLeastPresence));
  stay.leaving_gap = static_cast<float>(after.gap);
  const Silence before(population, active, stay.until(periods) - stay.first, stay.first);
  stay.was_there = static_cast<float>(1 - before.chance_of_leaving(population.joining));
  stay.joining_gap = static_cast<float>(before.gap);
  return {before, after};
}

// The share that is likeliest for these silences, by bisection, since the log-likelihood is concave.
double likeliest_share(Span<Silence> silences) {
  double low = 0;
  double high = 0.99;
  while (high - low > 1e-4) {
    checkpoint();
    const double share = (low + high) / 2;
    double total = 0;
    for (const Silence& silence : silences) total += silence.chance_of_leaving(share);
    (total > share * static_cast<double>(silences.size()) ? low : high) = share;
  }
  return low;
}

// By moments, with each node weighted by the length of its stay.
void fit_rates(Span<Stay> stays, Span<float> active, Population& population) {
  double counts = 0, lengths = 0, pairs = 0, squares = 0;
  for (size_t node = 0; node < stays.size(); ++node) {
    const double length = stays[node].until(population.periods) - stays[node].from();
    counts += active[node];
    lengths += length;
    pairs += active[node] * (active[node] - 1);
    squares += length * length;
  }
  const double mean = (counts + 1) / (lengths + 1);
  population.shape = 1 / std::clamp(pairs / (squares + 1) / (mean * mean) - 1, 0.01, 100.0);
  population.rate = population.shape / mean;
}

// Of one node, at random, of every `stride`.
Vec<Stay> fit_some_stays(const ActionLog& log, const Calendar& calendar, uint32_t stride) {
  constexpr size_t kMostSampled = 8192;
  constexpr int kMostRounds = 30;
  const uint32_t nodes = log.node_count() / stride;
  Vec<Stay> stays(nodes);
  Vec<float> active(nodes);
  for_each_key(nodes, [&](uint32_t node) {
    const Span<Action> actions = log.first[node * stride + scramble(node) % stride];
    std::bitset<256> periods;
    Stay& stay = stays[node] = {actions.empty() ? 0.0F : HUGE_VALF, 0, 1, 1, 1, 1};
    for (const Action& action : actions) {
      const uint32_t period = calendar.period_of(action.time);
      periods.set(period);
      stay.first = std::min(stay.first, static_cast<float>(period));
      stay.last = std::max(stay.last, static_cast<float>(period + 1));
    }
    active[node] = static_cast<float>(periods.count());
  });

  Vec<Stay> sample;
  Vec<float> sample_active;
  for (size_t node = 0; node < stays.size(); node += stays.size() / kMostSampled + 1) {
    sample.push_back(stays[node]);
    sample_active.push_back(active[node]);
  }
  Population population{static_cast<double>(calendar.periods())};
  for (int round = 0; round < kMostRounds; ++round) {
    fit_rates(sample, sample_active, population);
    Vec<Silence> befores;
    Vec<Silence> afters;
    for (size_t node = 0; node < sample.size(); ++node) {
      const auto [before, after] = update(sample[node], sample_active[node], population);
      // A node that never acted cannot be told from one that never joined.
      if (sample_active[node] > 0) befores.push_back(before);
      afters.push_back(after);
    }
    const Population last = population;
    population.joining = likeliest_share(befores);
    population.leaving = likeliest_share(afters);
    if (std::abs(population.joining - last.joining) + std::abs(population.leaving - last.leaving) < 0.005) break;
  }
  for_each_key(nodes, [&](uint32_t node) {
    update(stays[node], active[node], population);
    if (stays[node].was_there < 1) update(stays[node], active[node], population);
  });
  return stays;
}

}  // namespace

Vec<Stay> fit_stays(const ActionLog& log, const Calendar& calendar) { return fit_some_stays(log, calendar, 1); }

Vec<double> find_even_periods(const ActionLog& log) {
  // So many nodes with an action give the number of those who are there within about 1%.
  constexpr uint32_t kEnoughActors = 32768;
  uint32_t actors = 0;
  for (NodeId node = 0; node < log.node_count(); ++node) actors += log.first.length(node) > 0 ? 1 : 0;
  const Vec<double> starts = divide_into_periods(log, [](double) { return 1; });
  const Calendar calendar{starts};
  const Vec<Stay> stays = fit_some_stays(log, calendar, std::max(actors / kEnoughActors, 1U));
  Vec<double> present(calendar.periods() + 1);
  for (const Stay& stay : stays) {
    checkpoint();
    if (stay.last == 0) continue;
    ++present[static_cast<size_t>(stay.from())];
    --present[static_cast<size_t>(std::ceil(std::min<double>(stay.until(calendar.periods()), calendar.periods())))];
  }
  std::partial_sum(present.begin(), present.end(), present.begin());
  // The few who were there first must not take most of the periods.
  const double least = std::ranges::max(present) / 4;
  return divide_into_periods(log, [&](double time) { return 1 / std::max(present[calendar.period_of(time)], least); });
}

}  // namespace influence
