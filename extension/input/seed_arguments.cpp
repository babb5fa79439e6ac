#include "extension/input/seed_arguments.h"

#include "core/choose/rounds/wave.h"
#include "core/choose/seeds/costs.h"

namespace influence::pg {

Allowance::Allowance(const Call& call, const Model& model, const char* count_name) {
  const bool has_budget = !call.is_null("budget");
  if (has_budget == call.is_null("node_costs")) {
    throw Error(Fault::kInvalidArgument, "node_costs and budget go together", "Pass both, or neither.");
  }
  count = has_budget && call.is_null(count_name) ? model.nodes.size() : call.count(count_name);
  if (!has_budget) return;
  budget = call.real("budget", Bounds::above(0));
  costs = read_node_numbers(call, model, "node_costs", "cost", std::numeric_limits<double>::infinity()).by_node;
}

SeedArguments::SeedArguments(const Call& call, const Question& question, Span<NodeId> unavailable, const char* count) {
  const Model& model = question.model();
  Allowance allowance(call, model, count);
  SeedLimits& limits = request_.limits;
  limits.count = allowance.count;
  request_.epsilon = read_epsilon(call);
  request_.random_seed = call.random_seed();
  candidates_ = IdResolver::nodes(call, model).candidates(question.unavailable(unavailable));
  request_.given = question.seeds();
  if (!allowance.costs.empty()) {
    limits.budget = allowance.budget;
    costs_ = std::move(allowance.costs);
    std::erase_if(candidates_, [&](NodeId node) { return !fits_budget(costs_[node], limits.budget); });
  }
  limits.candidates = candidates_;
  limits.costs = costs_;
}

void emit_wave(Call& call, const Scenario& scenario, const SeedRequest& request) {
  const bool insists = !call.is_null("tolerance");
  const auto [nodes, gains, work] =
      choose_wave(scenario, request, (insists ? read_precision(call) : Precision()).tolerance, insists);
  notice_if_capped(gains.back().capped);
  for (size_t rank = 1; rank <= nodes.size(); ++rank) {
    call.emit({rank, scenario.model.nodes[nodes[rank - 1]], gains[rank].spread - gains[rank - 1].spread,
               gains[rank].spread, gains[rank].error});
  }
}

}  // namespace influence::pg
