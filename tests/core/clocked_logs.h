// Logs with a clock, in which influence is only one of the reasons to act, and the truth behind them.
//
// The shapes differ from the learner's on purpose: delays and activity are log-normal, and bursts come from outside
// instead of feeding themselves.
#pragma once

#include <numbers>
#include <queue>

#include "core/check/train.h"
#include "tests/core/tiny_logs.h"

namespace influence::tests {

inline constexpr double kHour = 3.6e9;
inline constexpr double kDay = 24 * kHour;

enum PlantedFeature : uint8_t { kStrong, kWeak, kIdle, kDeterring, kPlantedFeatures };

struct Society {
  uint64_t seed = 1;
  Diffusion diffusion = Diffusion::kLinearThreshold;
  uint32_t nodes = 600;
  uint32_t circle = 40;  // nodes with the same quotient by this are friends
  uint32_t items = 1200;
  double length = 200 * kDay;

  double in_weight = 0.25;  // the mean sum of a node's weights, for an item without features
  double median_delay = 6 * kHour;
  std::array<double, kPlantedFeatures> effects{1.2, 0.5, 0, -1};
  bool items_differ = true;  // in their own appeal

  double finders = 10;  // how many find the average item by themselves
  double burst_chance = 0;
  double leaving_share = 0;
  double late_edge_share = 0;  // these are linked in the second half of the log
};

class Dice : public Random {
 public:
  using Random::Random;

  double exponential() { return -std::log1p(-uniform()); }
  // The median is 1.
  double log_normal(double sigma) {
    const double radius = std::sqrt(2 * exponential());
    return std::exp(sigma * radius * std::cos(2 * std::numbers::pi * uniform()));
  }
  // The mean is 1.
  double factor(double sigma) { return log_normal(sigma) / std::exp(sigma * sigma / 2); }
  // By the running totals of the chances.
  uint32_t pick(const std::vector<double>& totals) {
    return static_cast<uint32_t>(std::ranges::lower_bound(totals, uniform() * totals.back()) - totals.begin());
  }
  std::vector<double> running_totals(uint32_t count, double sigma) {
    std::vector<double> totals;
    for (double total = 0; totals.size() < count;) totals.push_back(total += factor(sigma));
    return totals;
  }
};

// The live edges of one random world. Under LT at most one edge into a node is live.
class LiveEdges {
 public:
  LiveEdges(const ModelData& model, const std::vector<double>& weights, double appeal, uint64_t seed)
      : model_(model), weights_(weights), appeal_(appeal), seed_(seed) {}

  bool contains(EdgeId edge, NodeId target) const {
    if (model_.diffusion == Diffusion::kIndependentCascade)
      return to_unit(substream(seed_, edge)) < appeal_ * weights_[edge];
    const auto sum_to = [&](EdgeId end) {
      return appeal_ * std::accumulate(&weights_[model_.graph.sources.begin(target)], weights_.data() + end, 0.0);
    };
    const double point = to_unit(substream(seed_, target)) * std::max(1.0, sum_to(model_.graph.sources.end(target)));
    return sum_to(edge) <= point && point < sum_to(edge + 1);
  }

 private:
  const ModelData& model_;
  const std::vector<double>& weights_;
  double appeal_;
  uint64_t seed_;
};

// Three in four of a node's 4 to 10 sources are in its circle, and the rest are picked by fame.
inline ModelData planted_network(const Society& society, Dice& dice) {
  const std::vector<double> fame = dice.running_totals(society.nodes, 1.3);
  std::vector<TestEdge> edges;
  for (NodeId target = 0; target < society.nodes; ++target) {
    std::set<NodeId> sources;
    for (const uint32_t degree = 4 + dice.below(7); sources.size() < degree; sources.erase(target)) {
      sources.insert(dice.below(4) == 0 ? dice.pick(fame)
                                        : target - target % society.circle + dice.below(society.circle));
    }
    const double mean = society.in_weight * dice.factor(0.3) / static_cast<double>(sources.size());
    for (const NodeId source : sources) edges.push_back({source, target, std::min(1.0, mean * dice.factor(0.6))});
  }
  ModelData model = make_model(society.nodes, edges, {.diffusion = society.diffusion}, kPlantedFeatures);
  model.effect = Vec<double>(society.effects.begin(), society.effects.end());
  return model;
}

struct ClockedLog : TestLog {
  double end;
  std::vector<double> left_at;  // by node
  Vec<double> linked_at;        // by edge
  Vec<Referral> causes;         // of every action that was caused, ascending

  explicit ClockedLog(const Society& society) : end(society.length) {
    Dice dice(society.seed);
    truth = planted_network(society, dice);
    while (left_at.size() < nodes())
      left_at.push_back(dice.uniform() < society.leaving_share ? end * dice.uniform() : kNever);
    while (linked_at.size() < truth.graph.edge_count())
      linked_at.push_back(dice.uniform() < society.late_edge_share ? end * (1 + dice.uniform()) / 2 : -kNever);
    const std::vector<double> activity = dice.running_totals(nodes(), 0.9);
    const OutEdges out_edges(truth.graph);
    while (item_count() < society.items) {
      std::set<FeatureId>& list = features.emplace_back();
      for (uint32_t left = dice.below(3); left > 0; --left) list.insert(dice.below(kPlantedFeatures));
      spread(society, out_edges, discoveries(society, activity, dice), dice);
    }
    std::ranges::sort(causes);
  }

  double influenced_share() const { return static_cast<double>(causes.size()) / static_cast<double>(actions.size()); }

  // What the learner should find: the weights of those who are still there.
  ModelData truth_at_end() const {
    Vec<double> base(truth.base.begin(), truth.base.end());
    for (NodeId target = 0; target < nodes(); ++target) {
      for (EdgeId edge = truth.graph.sources.begin(target); edge < truth.graph.sources.end(target); ++edge) {
        if (std::min(left_at[target], left_at[truth.graph.source(edge)]) < end) base[edge] = 0;
      }
    }
    ModelData model = truth;
    model.base = std::move(base);
    return model;
  }

  // The learner is told of the links' times and the referrals only if they are passed here.
  Model learned(Span<double> known_links = {}, Span<Referral> referrals = {}) const {
    return Model(
        fit(truth, {log(), catalog(), end, kNoMaxDelay, known_links, referrals}, {.diffusion = truth.diffusion}));
  }

  // With a holdout, and so with a forecaster, on the actions up to a time.
  Model trained(double until) const {
    TestLog past = *this;
    std::erase_if(past.actions, [&](const TestAction& action) { return action.time > until; });
    return Model(train(truth, items(), {past.log(), catalog(), until}, {{.diffusion = truth.diffusion}, 0.2}));
  }

 private:
  struct Arrival {
    double time;
    NodeId node;
    std::optional<NodeId> cause{};

    auto operator<=>(const Arrival&) const = default;
  };
  using Arrivals = std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>>;

  // Who would come across a new item unprompted: the active, over a few days, and at times one circle all at once.
  Arrivals discoveries(const Society& society, const std::vector<double>& activity, Dice& dice) const {
    const double launch = end * dice.uniform();
    Arrivals due;
    due.push({launch, dice.pick(activity)});
    for (double left = society.finders * dice.factor(0.6); (left -= dice.exponential()) > 0;)
      due.push({launch + 2 * kDay * dice.log_normal(1), dice.pick(activity)});
    if (dice.uniform() >= society.burst_chance) return due;
    const NodeId first = dice.below(nodes() / society.circle) * society.circle;
    const double burst = launch + 3 * kDay * dice.exponential();
    for (NodeId node = first; node < first + society.circle; ++node) {
      const double own_activity = activity[node] - (node == 0 ? 0 : activity[node - 1]);
      if (dice.exponential() < 0.25 * own_activity) due.push({burst + 8 * kHour * dice.exponential(), node});
    }
    return due;
  }

  // Logs the newest item's actions.
  void spread(const Society& society, const OutEdges& out_edges, Arrivals due, Dice& dice) {
    const ItemId item = item_count() - 1;
    const std::vector<double> weights = plain_weights(truth, Message(features[item].begin(), features[item].end()));
    const double appeal = society.items_differ ? dice.factor(0.3) : 1;
    const LiveEdges live(truth, weights, appeal, dice());
    std::vector<char> has_acted(nodes());
    while (!due.empty() && due.top().time <= end) {
      const auto [time, node, cause] = due.top();
      due.pop();
      if (time > left_at[node] || std::exchange(has_acted[node], 1) != 0) continue;
      actions.push_back({node, item, std::round(time)});
      if (cause) causes.push_back({node, item, *cause});
      for (const auto& [target, edge] : out_edges[node]) {
        if (time >= linked_at[edge] && live.contains(edge, target))
          due.push({time + society.median_delay * dice.log_normal(0.8), target, node});
      }
    }
  }
};

// A small model with every array that training can store.
inline const ModelData& model_with_forecaster() {
  static const ModelData model = ClockedLog({.nodes = 40, .items = 200, .finders = 5}).trained(200 * kDay);
  return model;
}

// The mean number that the seeds make act, themselves not counted.
inline double simulated_forecast(const ModelData& model, const Message& message, const std::vector<NodeId>& seeds) {
  constexpr int kWorlds = 400;
  const std::vector<double> weights = plain_weights(model, message);
  const OutEdges out_edges(model.graph);
  size_t caused = 0;
  for (int world = 0; world < kWorlds; ++world) {
    const LiveEdges live(model, weights, 1, world);
    std::vector<NodeId> reached = seeds;
    std::vector<char> is_reached(model.nodes.size());
    for (const NodeId seed : seeds) is_reached[seed] = 1;
    for (size_t next = 0; next < reached.size(); ++next) {
      for (const auto& [target, edge] : out_edges[reached[next]]) {
        if (live.contains(edge, target) && std::exchange(is_reached[target], 1) == 0) reached.push_back(target);
      }
    }
    caused += reached.size() - seeds.size();
  }
  return static_cast<double>(caused) / kWorlds;
}

}  // namespace influence::tests
