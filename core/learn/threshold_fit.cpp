// A node whose weights exceed 1 has a budget, best spent on the edges with the most exposures. With `kept` the share of
// its adoptions that rescaling leaves, an edge with n exposures is multiplied by n / (kept n / typical n + 1 - kept),
// up to a common scale. That is a fixed point, since the multipliers change what is kept.
#include "core/learn/threshold_fit.h"

#include "core/base/build_lists.h"

namespace influence {
namespace {

constexpr int kRounds = 4;
constexpr int kStepsPerRound = 2;
// Where a log is too far from any LT model, making up for all the loss would distort the nodes that do fit.
constexpr double kMostMakeUp = 1.5;

// Expected adoptions, before and after rescaling.
struct Yield {
  double free = 0;
  double kept = 0;

  void operator+=(const Yield& other) { *this = {free + other.free, kept + other.kept}; }
};

class ThresholdFit {
 public:
  ThresholdFit(const Graph& graph, FittedWeights& weights, const Observations& observations, const Matches& matches)
      : graph_(graph),
        weights_(weights),
        observations_(observations),
        matches_(matches),
        multiplier_(graph.edge_count(), 1) {}

  void run() {
    const uint32_t nodes = graph_.node_count();
    for (int round = 0; round < kRounds; ++round) {
      const Yield total = sum_over_keys<Yield>(nodes, [&](NodeId target, Yield& sum) { sum += improve(target); });
      make_up_ = total.kept > 0 ? std::min(kMostMakeUp, total.free / total.kept) : 1;
    }
    for_each_key(nodes, [&](NodeId target) {
      const double scale = measure(target).scale;
      for (const EdgeId edge : edges_into(graph_, target)) {
        weights_.base[edge] *= scale * multiplier_[edge];
        weights_.boost[edge] *= scale * multiplier_[edge];
      }
    });
  }

 private:
  // The weights into one node under the current multipliers.
  struct Budget {
    double adoptions = 0;  // that the free weights expect
    double scale = 0;      // at which the multiplied weights expect as many, times `make_up_`
    double base = 0;       // their sums at that scale
    double boost = 0;
    double typical_exposures = 0;
    double typical_match = 0;
  };

  // One more than were seen, so that an edge without any keeps some weight.
  double exposures(EdgeId edge) const { return observations_.exposures[edge] + 1.0; }

  Budget measure(NodeId target) const {
    Budget budget;
    double multiplied = 0;
    for (const EdgeId edge : edges_into(graph_, target)) {
      const double adoptions = weights_.base[edge] * exposures(edge) + weights_.boost[edge] * matches_.by_edge[edge];
      const double base = multiplier_[edge] * weights_.base[edge];
      budget.adoptions += adoptions;
      multiplied += multiplier_[edge] * adoptions;
      budget.base += base;
      budget.boost += multiplier_[edge] * weights_.boost[edge];
      budget.typical_exposures += base * exposures(edge);
      budget.typical_match += base * matches_.by_edge[edge];
    }
    if (budget.base == 0) return {.scale = make_up_};
    budget.scale = make_up_ * budget.adoptions / multiplied;
    budget.typical_match /= budget.typical_exposures;
    budget.typical_exposures /= budget.base;
    budget.base *= budget.scale;
    budget.boost *= budget.scale;
    return budget;
  }

  // The node's adoptions are a sample of the matches at which it adopts. A typical exposure is added to it.
  double share_kept(NodeId target, const Budget& budget) const {
    const auto kept_at = [&](double match) { return 1 / std::max(1.0, budget.base + budget.boost * match); };
    double kept = kept_at(budget.typical_match);
    for (const uint32_t adoption : observations_.adoptions(target)) kept += kept_at(matches_.by_adoption[adoption]);
    return kept / (observations_.adoptions(target).size() + 1);
  }

  Yield improve(NodeId target) {
    for (int step = 0;; ++step) {
      const Budget budget = measure(target);
      const double kept = share_kept(target, budget);
      if (step == kStepsPerRound || kept == 1) return {budget.adoptions, kept * budget.adoptions};
      for (const EdgeId edge : edges_into(graph_, target)) {
        const double relative = exposures(edge) / budget.typical_exposures;
        multiplier_[edge] = static_cast<float>(relative / (kept * relative + 1 - kept));
      }
    }
  }

  const Graph& graph_;
  FittedWeights& weights_;
  const Observations& observations_;
  const Matches& matches_;
  Vec<float> multiplier_;  // by edge
  double make_up_ = 1;
};

}  // namespace

void fit_to_threshold(const Graph& graph, FittedWeights& weights, const Observations& observations,
                      const Matches& matches) {
  ThresholdFit(graph, weights, observations, matches).run();
}

}  // namespace influence
