// Random scenarios on small graphs with cycles, and a plain simulation of them by Dijkstra's algorithm.
#pragma once

#include "core/diffusion/aged_actor.h"
#include "core/model/scenario.h"
#include "tests/core/tiny_models.h"

namespace influence::tests {

// Hazard rates, each from its start on.
struct PlainDelays {
  Vec<double> starts, rates;

  // A clock without memory starts afresh in each piece.
  double draw(Random& random) const {
    for (size_t piece = 0;; ++piece) {
      const double time = starts[piece] - std::log1p(-random.uniform()) / rates[piece];
      if (piece + 1 == starts.size() || time < starts[piece + 1]) return time;
    }
  }
};

struct PlainMean {
  double mean, standard_error;
};

enum Twist : unsigned { kExponential = 1, kPiecewise = 2, kRemoved = 4, kDrawn = 8, kAppeal = 16, kValued = 32 };

// Nodes 0, 1 and 2 are never removed.
class PlainScenario {
 public:
  static constexpr uint32_t kNodes = 9;
  static constexpr double kRuns = 20'000;

  PlainScenario(uint64_t seed, Diffusion diffusion, unsigned twists)
      : model_(random_model(seed, diffusion, kNodes, 24)), seed_(substream(seed, twists)) {
    Random random(seed_);
    if ((twists & kAppeal) != 0 && model_.link == Link::kLinear) model_.effect = Vec<double>{-0.7, 0.9, 0, -0.2, 0.3};
    if ((twists & (kExponential | kPiecewise)) != 0) {
      delays_ = (twists & kPiecewise) != 0 ? PlainDelays{{0, 2e8, 5e8, 2e9}, {1e-10, 3e-9, 2e-10, 1e-9}}
                                           : PlainDelays{{0}, {1e-9}};
      model_.delays = Delays::of(delays_.starts, delays_.rates);
      deadline_ = 3e8 * std::pow(15, random.uniform());
    }
    if ((twists & kRemoved) != 0) removed_ = {3 + random.below(3), 6 + random.below(3)};
    for (NodeId node = 0; node < kNodes; ++node) {
      if ((twists & kValued) != 0) values_.push_back(random.below(4) == 0 ? 0 : std::pow(30, random.uniform()));
      for (uint32_t edge = 0; (twists & kDrawn) != 0 && edge < model_.graph.in_degree(node); ++edge) {
        drawn_.push_back(random.uniform() / (scenario().is_threshold() ? model_.graph.in_degree(node) : 1));
      }
    }
  }

  Scenario scenario(Message message = {0, 2}) const {
    return {model_, std::move(message), values_, deadline_, removed_, drawn_};
  }

  void lift_deadline() { deadline_ = kNever; }

  // Calls visit(times) in each of kRuns worlds, with each node's time, or kNever if it does not act by the deadline.
  template <class Visit>
  void for_each_run(Span<NodeId> seeds, const Message& message, const Visit& visit) const {
    const std::vector<double> weights = weights_of(message);
    Random random(~seed_);
    for (int run = 0; run < kRuns; ++run) visit(shortest_times(draw_world(weights, random), seeds));
  }

  // The same for a live cascade, by rejection: of kRuns worlds, those in which nobody else has acted by now, time 0.
  template <class Visit>
  void for_each_silent_run(Span<AgedActor> actors, const Message& message, const Visit& visit) const {
    const std::vector<double> weights = weights_of(message);
    Vec<NodeId> nodes;
    for (const AgedActor& actor : actors) nodes.push_back(actor.node);
    Random random(~seed_);
    for (int run = 0; run < kRuns; ++run) {
      World world = draw_world(weights, random);
      bool is_silent = true;
      for (const AgedActor& actor : actors) {
        for (NodeId node = 0; node < kNodes; ++node) {
          double& arrival = world[actor.node][node];
          arrival = std::ranges::count(nodes, node) > 0 ? kNever : arrival - actor.age;
          is_silent = is_silent && arrival > 0;
        }
      }
      if (is_silent) visit(shortest_times(world, nodes));
    }
  }

  PlainMean spread(Span<NodeId> seeds, const Message& message = {0, 2}) const {
    double sum = 0;
    double squares = 0;
    for_each_run(seeds, message, [&](const Times& times) {
      double value = 0;
      for (NodeId node = 0; node < kNodes; ++node) {
        if (times[node] != kNever) value += values_.empty() ? 1 : values_[node];
      }
      sum += value;
      squares += value * value;
    });
    // The floor is for what no run met.
    const double floor = std::pow(values_.empty() ? 1 : std::ranges::max(values_), 2);
    return {sum / kRuns, std::sqrt(squares - sum * sum / kRuns + floor) / kRuns};
  }

  using Times = std::array<double, kNodes>;

 private:
  using World = std::array<Times, kNodes>;  // delays by source and target

  std::vector<double> weights_of(const Message& message) const {
    return drawn_.empty() ? plain_weights(model_, message) : std::vector<double>(drawn_.begin(), drawn_.end());
  }

  World draw_world(const std::vector<double>& weights, Random& random) const {
    World world;
    for (Times& row : world) row.fill(kNever);
    for (NodeId node = 0; node < kNodes; ++node) {
      if (std::ranges::count(removed_, node) > 0) continue;
      double draw = random.uniform();
      for (EdgeId edge = model_.graph.sources.begin(node); edge < model_.graph.sources.end(node); ++edge) {
        if (model_.diffusion == Diffusion::kIndependentCascade) draw = random.uniform();
        if (draw >= 0 && draw < weights[edge]) {
          world[model_.graph.source(edge)][node] = delays_.starts.empty() ? 0 : delays_.draw(random);
        }
        draw -= weights[edge];
      }
    }
    return world;
  }

  Times shortest_times(const World& world, Span<NodeId> seeds) const {
    Times settled, offered;
    settled.fill(kNever);
    offered.fill(kNever);
    for (const NodeId seed : seeds) offered[seed] = 0;
    while (true) {
      const auto next = std::ranges::min_element(offered) - offered.begin();
      if (offered[next] == kNever || offered[next] > deadline_) return settled;
      settled[next] = std::exchange(offered[next], kNever);
      for (NodeId node = 0; node < kNodes; ++node) {
        if (settled[node] == kNever) offered[node] = std::min(offered[node], settled[next] + world[next][node]);
      }
    }
  }

  Model model_;
  uint64_t seed_;
  PlainDelays delays_;
  double deadline_ = kNever;
  Vec<NodeId> removed_;
  Vec<double> drawn_, values_;
};

}  // namespace influence::tests
