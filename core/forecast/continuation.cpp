#include "core/forecast/continuation.h"

#include "core/base/sort.h"
#include "core/diffusion/outcome_sampler.h"
#include "core/diffusion/proposals.h"
#include "core/estimate/reach.h"

namespace influence {
namespace {

struct Pull {
  NodeId target;
  uint32_t actor;  // its place
  double weight;
};

// The weighted edges from actors to others, by target.
Vec<Pull> find_pulls(const Scenario& scenario, Span<AgedActor> actors) {
  const Model& model = scenario.model;
  const auto& weights = model.derived<Weights>();
  const auto& out_edges = model.derived<OutEdges>();
  const Appeal appeal(model, scenario.message);
  const auto is_in_message = [&](FeatureId feature) { return std::ranges::binary_search(scenario.message, feature); };
  Vec<Pull> pulls;
  for (uint32_t place = 0; place < actors.size(); ++place) {
    for (const auto [target, edge] : out_edges[actors[place].node]) {
      checkpoint();
      if (std::ranges::binary_search(actors, target, {}, &AgedActor::node)) continue;
      const double weight = weights.into(target, match_of(model, model.interests[target], is_in_message), appeal)(edge);
      if (weight > 0) pulls.push_back({target, place, weight});
    }
  }
  sort_cancellably(pulls, [](const Pull& left, const Pull& right) {
    return std::pair(left.target, left.actor) < std::pair(right.target, right.actor);
  });
  return pulls;
}

// Minus the logarithm of the chance that one target is silent, given each actor's share of delays that have run out.
double hazard_of(Span<Pull> pulls, Span<double> arrived, bool is_threshold) {
  double sum = 0;
  for (const Pull& pull : pulls)
    sum += is_threshold ? pull.weight * arrived[pull.actor] : hazard(pull.weight * arrived[pull.actor]);
  return is_threshold ? hazard(sum) : sum;
}

}  // namespace

Continuation::Continuation(const Model& model, const LiveItem& item, double horizon)
    : scenario_{.model = model, .message = Message(item.features.begin(), item.features.end()), .deadline = horizon} {
  for (const Event& actor : item.actors) {
    if (actor.node < model.nodes.size()) actors_.push_back({actor.node, item.now - actor.time});
  }
  sort_cancellably(actors_, [](const AgedActor& left, const AgedActor& right) { return left.node < right.node; });
}

Vec<Adopter> Continuation::adopters(const Precision& precision, std::atomic<bool>* capped) const {
  PendingEdges edges(scenario_, actors_, false);
  const std::optional<Doubt> no_doubt;
  OutcomeSampler sampler(edges, no_doubt);
  HashMap<NodeId, uint32_t> places;
  Vec<Adopter> adopters;
  uint64_t runs = 0;
  for (double work = 0; runs < runs_for(precision.tolerance) && work < precision.budget; ++runs) {
    checkpoint();
    work += sampler.draw(substream(precision.random_seed, runs)).work;
    for (const auto* node : sampler.reached().subspan(actors_.size())) {
      checkpoint();
      const auto [place, is_new] = places.try_emplace(node->id, static_cast<uint32_t>(adopters.size()));
      if (is_new) adopters.push_back({node->id, 0});
      ++adopters[place].probability;
    }
  }
  if (capped != nullptr && runs < runs_for(precision.tolerance)) *capped = true;
  for (Adopter& adopter : adopters) adopter.probability /= static_cast<double>(runs);
  return adopters;
}

// Until somebody acts, the actors' followers are competing risks. Their hazards are taken as proportional within each
// step of time, and each step is a fifth longer than the last.
Vec<Adopter> Continuation::first_adopters() const {
  constexpr double kTail = 1e-9;  // of the delays, at each end
  constexpr double kStep = 1.2;
  const Delays& delays = scenario_.model.delays;
  const Vec<Pull> pulls = find_pulls(scenario_, actors_);
  Vec<Adopter> adopters;
  Vec<Span<Pull>> by_target;
  for (auto pull = pulls.begin(); pull != pulls.end();) {
    const auto end = std::ranges::upper_bound(pull, pulls.end(), pull->target, {}, &Pull::target);
    adopters.push_back({pull->target, 0});
    by_target.emplace_back(std::exchange(pull, end), end);
  }
  Vec<double> arrived(actors_.size());
  Vec<double> hazards(adopters.size());
  Vec<double> rises(adopters.size());
  const auto advance_to = [&](double time) {
    std::ranges::transform(actors_, arrived.begin(),
                           [&](const AgedActor& actor) { return delays.chance_within(actor.age + time); });
    for (size_t target = 0; target < hazards.size(); ++target) {
      checkpoint();
      const double until_now = hazard_of(by_target[target], arrived, scenario_.is_threshold());
      rises[target] = std::max(until_now - std::exchange(hazards[target], until_now), 0.0);
    }
    return std::accumulate(rises.begin(), rises.end(), 0.0);
  };
  advance_to(0);
  double so_far = 0;
  const double last = kStep * delays.quantile(1 - kTail);
  // No step is needed before a thousandth of all the weight could have arrived.
  double time = std::max(delays.quantile(1e-3 / static_cast<double>(pulls.size() + 1)), kTail * last);
  while (time < last) {
    const double rise = advance_to(time);
    const double per_rise = rise > 0 ? std::exp(-so_far) * -std::expm1(-rise) / rise : 0;
    for (size_t target = 0; target < adopters.size(); ++target)
      adopters[target].probability += per_rise * rises[target];
    so_far += rise;
    time *= kStep;
  }
  std::erase_if(adopters, [](const Adopter& adopter) { return adopter.probability == 0; });
  double total = 0;
  for (const Adopter& adopter : adopters) total += adopter.probability;
  for (Adopter& adopter : adopters) adopter.probability /= total;
  return adopters;
}

}  // namespace influence
