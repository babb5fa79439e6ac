#include "core/choose/blockers/choose_blockers.h"

#include "core/base/random.h"
#include "core/choose/blockers/blockade.h"
#include "core/choose/blockers/piece_sampler.h"
#include "core/estimate/spread.h"

namespace influence {
namespace {

using Rule = Blockade::Rule;

// The regret cannot allow for events that the sample has not met. So the first sample has this many pairs of worlds
// over epsilon, and misses an event of chance epsilon once in e^(2 * this) calls.
constexpr double kFirstPairsPerEpsilon = 4;
// Of epsilon, for the expected regret, so that the actual one seldom passes epsilon.
constexpr double kRegretShare = 0.5;
constexpr double kWorkPerChosenMember = 16;
constexpr double kMostGrowth = 8;
// Of the budget, for the last sample and greedy on it. The rest is for other starts.
constexpr double kGreedyShare = 0.5;

Sites describe_sites(Vec<NodeId> nodes, const Scenario& scenario, const BlockRequest& request) {
  Sites sites{std::move(nodes), {}, {}};
  for (const NodeId node : sites.nodes) {
    checkpoint();
    const bool is_used = node != kNoPlaceNode;
    sites.values.push_back(is_used ? scenario.value(node) : 0);
    sites.costs.push_back(!is_used || !request.is_candidate(node) ? std::numeric_limits<double>::infinity()
                          : request.costs.empty()                 ? 1
                                                                  : request.costs[node]);
  }
  return sites;
}

double work_of_drawing(const Pieces& pieces, const PieceSampler& sampler, const BlockRequest& request) {
  return kWorkPerChosenMember * static_cast<double>(pieces.places.size()) +
         sampler.worlds() * static_cast<double>(request.sources.size());
}

// Improves on greedy's picks. A change below `enough` is not worth another search.
Vec<Blockade::Pick> refine(Blockade& blockade, bool has_budget, double enough) {
  // On a large sample, exchanges have time only for the weakest picks, and a second start must promise more.
  constexpr double kSmallWork = kPilotShare * kPilotShare * kPilotShare * kWorkBudget;
  const bool is_small = blockade.work() < kSmallWork;
  const double most_work = is_small ? kSmallWork / kPilotShare : kPilotShare * blockade.work();
  Vec<Rule> starts;
  if (blockade.hidden_saving() > (is_small ? enough : enough / kPilotShare)) starts.push_back(Rule::kCarriedPerCost);
  if (has_budget) starts.push_back(Rule::kSaving);
  const bool has_changed = blockade.exchange(enough, most_work);
  Vec<Blockade::Pick> best(blockade.picks().begin(), blockade.picks().end());
  if (starts.empty() && !(has_changed && is_small)) return best;
  for (double least = blockade.left(); const Rule rule : starts) {
    blockade.clear();
    blockade.fill(rule);
    blockade.exchange(enough, most_work);
    if (blockade.left() >= least) continue;
    least = blockade.left();
    best.assign(blockade.picks().begin(), blockade.picks().end());
  }
  blockade.rank(best);
  return {blockade.picks().begin(), blockade.picks().end()};
}

}  // namespace

ChosenBlockers choose_blockers(const Scenario& scenario, const BlockRequest& request) {
  if (request.count == 0 || request.sources.empty()) return {};
  report_progress("choosing whom to block");
  PieceSampler sampler(scenario, request.sources, substream(request.random_seed, 0x626c6f63));
  Pieces pieces;
  const auto grow = [&](double factor) {
    sampler.draw(static_cast<size_t>(std::max(std::ceil(sampler.worlds() / 2 * (factor - 1)), 1.0)), pieces);
  };
  const double first_worlds = 2 * kFirstPairsPerEpsilon / request.epsilon;
  do {
    grow(std::min(2.0, first_worlds / std::max(sampler.worlds(), 1.0)));
  } while (sampler.worlds() < first_worlds &&
           work_of_drawing(pieces, sampler, request) < kPilotShare * kPilotShare * kWorkBudget);

  const bool has_budget = !request.costs.empty();
  const double negligible = negligible_error(scenario);
  while (true) {
    const Sites sites = describe_sites(sampler.nodes(), scenario, request);
    Blockade blockade(pieces, sites, request.count,
                      has_budget ? request.budget : std::numeric_limits<double>::infinity(), kWorkBudget);
    blockade.fill(Rule::kSavingPerCost);
    const double allowed = std::max(kRegretShare * request.epsilon * blockade.left(), negligible * sampler.worlds());
    // Regret falls about in proportion to the sample, since both the errors and the number of near ties do by its root.
    const double wanted = blockade.expected_regret() / allowed;
    const double affordable =
        kGreedyShare * kWorkBudget / (work_of_drawing(pieces, sampler, request) + blockade.work());
    if (wanted > 1 && affordable >= 2) {
      grow(std::clamp(1.5 * wanted, 2.0, std::min(affordable, kMostGrowth)));
      continue;
    }
    ChosenBlockers chosen{{}, wanted > 1};
    for (const Blockade::Pick& pick : refine(blockade, has_budget, allowed))
      chosen.nodes.push_back(sites.nodes[pick.place]);
    return chosen;
  }
}

}  // namespace influence
