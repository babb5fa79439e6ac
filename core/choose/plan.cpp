#include "core/choose/plan.h"

#include <map>

#include "core/base/sort.h"
#include "core/base/spans.h"
#include "core/choose/features/select_features.h"

namespace influence {
namespace {

constexpr int kTurnsPerStart = 2;
// Two starts, with a plan after each half turn, are compared with the plain plan in one sample.
static_assert(2 * (2 * kTurnsPerStart - 1) + 1 <= kMostLanes);

Vec<uint32_t> sorted_union(Span<uint32_t> some, Span<uint32_t> more) {
  Vec<uint32_t> all = concatenated(some, more);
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
    entrants_.push_back({plain, plain.all_seeds(request_), plain.message(request_)});
    alternate(plain);
    // Seeds that are good only with the right features are found by starting from a message that has them all.
    alternate({{}, {request_.feature_candidates.begin(), request_.feature_candidates.end()}});
    return best_entrant();
  }

 private:
  struct Entrant {
    Plan plan;
    Vec<NodeId> seeds;
    Message message;
  };

  // Turns often come back to the same message or the same seeds.
  void choose_seeds_for(Plan& plan) {
    const auto [known, is_new] = seeds_by_message_.try_emplace(plan.message(request_));
    if (is_new) {
      SetSampler sampler(request_.scenario.with(known->first));
      known->second = choose_seeds(sampler, request_.seeds).nodes;
    }
    plan.seeds = known->second;
  }

  void choose_features_for(Plan& plan) {
    const auto [known, is_new] = features_by_seeds_.try_emplace(plan.all_seeds(request_));
    if (is_new) {
      known->second = select_features(request_.scenario, known->first, request_.feature_candidates,
                                      request_.feature_count, request_.precision);
    }
    plan.features = known->second;
  }

  // The plain plan, unless another is better beyond doubt. The samples are fresh, and are not the ones reported.
  const Plan& best_entrant() const {
    if (entrants_.size() == 1) return entrants_[0].plan;
    Vec<Launch> launches;
    for (const Entrant& entrant : entrants_) launches.push_back({entrant.message, entrant.seeds});
    const auto& [tolerance, random_seed, budget] = request_.precision;
    const Vec<Estimate> advantages =
        estimate_advantages(request_.scenario, launches, {tolerance / 2, substream(random_seed, 3), budget / 2});
    const auto best = std::ranges::max_element(advantages, {}, &Estimate::spread);
    return entrants_[best->spread > best->error ? best - advantages.begin() : 0].plan;
  }

  // False if the plan has been seen before.
  bool consider(const Plan& plan) {
    Entrant entrant{plan, plan.all_seeds(request_), plan.message(request_)};
    const auto is_alike = [&](const Entrant& other) {
      return other.seeds == entrant.seeds && other.message == entrant.message;
    };
    if (std::ranges::any_of(seen_, is_alike)) return false;
    if (plan.features.size() <= request_.feature_count && !is_alike(entrants_[0])) entrants_.push_back(entrant);
    seen_.push_back(std::move(entrant));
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
  std::map<Message, Vec<NodeId>> seeds_by_message_;
  std::map<Vec<NodeId>, Message> features_by_seeds_;
  std::vector<Entrant> seen_, entrants_;  // the first entrant is the plain plan
};

}  // namespace

Vec<NodeId> Plan::all_seeds(const PlanRequest& request) const { return sorted_union(request.seeds.given, seeds); }
Message Plan::message(const PlanRequest& request) const { return sorted_union(request.scenario.message, features); }

Plan choose_plan(const PlanRequest& request) { return Planner(request).run(); }

}  // namespace influence
