#include "tests/hostile/plain.h"

#include <algorithm>
#include <cstdint>

namespace hostile {
namespace {

// A number in [0, 1), by MurmurHash3's finaliser.
double draw(uint64_t world, uint64_t thing) {
  uint64_t bits = world * 0x9E3779B97F4A7C15 + thing * 0xD6E8FEB86659FD93 + 1;
  bits = (bits ^ bits >> 33) * 0xFF51AFD7ED558CCD;
  bits = (bits ^ bits >> 33) * 0xC4CEB9FE1A85EC53;
  return static_cast<double>((bits ^ bits >> 33) >> 11) * 0x1p-53;
}

struct Moments {
  double count = 0, sum = 0, squares = 0;

  void add(double value) { ++count, sum += value, squares += value * value; }
  double mean() const { return sum / std::max(count, 1.0); }
  double variance_of_mean() const { return count < 2 ? 0 : std::max(squares / count - mean() * mean(), 0.0) / count; }
};

class Process {
 public:
  Process(const Network& network, const Message& message) : network_(network), states_(network.nodes.size()) {
    for (size_t node = 0; node < states_.size(); ++node) {
      for (const int feature : network.nodes[node].interests) states_[node].match += message.contains(feature) ? 1 : 0;
    }
  }

  // Returns the value reached. Stops early once `enough` nodes are active.
  double run(uint64_t world, int seed, size_t enough) {
    double value = 0;
    active_.assign(1, seed);
    states_[seed].active_in = world;
    for (size_t next = 0; next < active_.size() && active_.size() < enough; ++next) {
      const Network::Node& source = network_.nodes[active_[next]];
      value += source.value;
      work_ += static_cast<double>(1 + source.edges.size());
      for (const auto& [target, weight, boost] : source.edges) {
        State& state = states_[target];
        if (state.active_in == world) continue;
        if (!network_.is_threshold || state.touched_in != world) state.pressure = 0;
        state.touched_in = world;
        state.pressure += weight + boost * state.match;
        const uint64_t owner = network_.is_threshold ? 0 : active_[next];
        if (draw(world, owner * states_.size() + target) >= state.pressure) continue;
        state.active_in = world;
        active_.push_back(target);
      }
    }
    return value;
  }

  size_t size() const { return active_.size(); }
  double work() const { return work_; }

 private:
  struct State {
    uint64_t active_in = 0, touched_in = 0;
    double pressure = 0, match = 0;
  };

  const Network& network_;
  std::vector<State> states_;
  std::vector<int> active_;
  double work_ = 0;
};

}  // namespace

// Double sampling: if large cascades are much alike, the second half of the work only counts how many there are.
Truth simulate(const Network& network, int seed, const Message& message, double work, unsigned stream) {
  constexpr size_t kLarge = 64;
  Process process(network, message);
  Moments small, large, is_large;
  uint64_t world = uint64_t{stream} << 40;
  const auto play = [&](double until, bool finishes) {
    while (process.work() < until) {
      const double value = process.run(++world, seed, finishes ? SIZE_MAX : kLarge);
      is_large.add(process.size() >= kLarge ? 1 : 0);
      if (process.size() < kLarge) small.add(value);
      if (process.size() >= kLarge && finishes) large.add(value);
    }
  };
  play(work / 2, true);
  play(work, large.mean() < 10 * kLarge);
  const double share = is_large.mean();
  return {share * large.mean() + (1 - share) * small.mean(),
          std::sqrt(share * share * large.variance_of_mean() + (1 - share) * (1 - share) * small.variance_of_mean() +
                    std::pow(large.mean() - small.mean(), 2) * is_large.variance_of_mean())};
}

}  // namespace hostile
