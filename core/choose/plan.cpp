#include "core/choose/plan.h"

#include <cmath>

#include "core/base/sort.h"
#include "core/choose/features/select_features.h"

namespace influence {
namespace {

constexpr int kTurnsPerStart = 2;
// Two starts, with a plan after each half turn.
constexpr int kMostMeasures = 2 * (2 * kTurnsPerStart - 1) + 1;

Vec<uint32_t> sorted_union(Span<uint32_t> some, Span<uint32_t> more) {
  Vec<uint32_t> all(some.begin(), some.end());
  all.insert(all.end(), more.begin(), more.end());
  sort_cancellably(all);
  return all;
}

class Planner {
 public:
  explicit Planner(const PlanRequest& request) : request_(request) {}

  Plan run() {
    Plan plain;
    choose_seeds_for(plain);
    choose_features_for(plain);
    if (request_.feature_count == 0 || request_.feature_candidates.empty() || plain.seeds.empty()) return plain;
    const Estimate to_beat = measure(plain);
    alternate(plain);
    // Seeds that are good only with the right features are found by starting from a message that has them all.
    alternate({{}, {request_.feature_candidates.begin(), request_.feature_candidates.end()}});
    return best_estimate_.spread - to_beat.spread > std::hypot(best_estimate_.error, to_beat.error) ? best_ : plain;
  }

 private:
  void choose_seeds_for(Plan& plan) const {
    SetSampler sampler(request_.scenario.with(plan.message(request_)));
    plan.seeds = choose_seeds(sampler, request_.seeds).nodes;
  }

  void choose_features_for(Plan& plan) const {
    const Vec<NodeId> seeds = plan.all_seeds(request_);
    plan.features = select_features(request_.scenario, seeds, request_.feature_candidates, request_.feature_count,
                                    request_.precision);
  }

  // On samples that chose nothing and will not be reported.
  Estimate measure(const Plan& plan) const {
    const Vec<NodeId> seeds = plan.all_seeds(request_);
    return estimate_spread(request_.scenario.with(plan.message(request_)), seeds,
                           {request_.precision.tolerance / 2, substream(request_.precision.random_seed, 3),
                            request_.precision.budget / kMostMeasures});
  }

  // False if the plan has been seen before.
  bool consider(const Plan& plan) {
    std::pair key(plan.all_seeds(request_), plan.message(request_));
    if (std::ranges::find(seen_, key) != seen_.end()) return false;
    seen_.push_back(std::move(key));
    if (plan.features.size() > request_.feature_count) return true;
    if (const Estimate estimate = measure(plan); estimate.spread > best_estimate_.spread) {
      best_estimate_ = estimate;
      best_ = plan;
    }
    return true;
  }

  void alternate(Plan plan) {
    for (int turn = 1;; ++turn) {
      choose_seeds_for(plan);
      if (!consider(plan) || turn == kTurnsPerStart) return;
      choose_features_for(plan);
      if (!consider(plan)) return;
    }
  }

  const PlanRequest& request_;
  std::vector<std::pair<Vec<NodeId>, Message>> seen_;
  Plan best_;
  Estimate best_estimate_;
};

}  // namespace

Vec<NodeId> Plan::all_seeds(const PlanRequest& request) const { return sorted_union(request.seeds.given, seeds); }
Message Plan::message(const PlanRequest& request) const { return sorted_union(request.scenario.message, features); }

Plan choose_plan(const PlanRequest& request) { return Planner(request).run(); }

}  // namespace influence
