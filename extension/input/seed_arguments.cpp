#include "extension/input/seed_arguments.h"

#include "core/choose/rounds/wave.h"

namespace influence::pg {

SeedArguments::SeedArguments(const Call& call, const Question& question, Span<NodeId> unavailable, const char* count) {
  const Model& model = question.model();
  const bool has_budget = !call.is_null("budget");
  if (has_budget == call.is_null("node_costs")) {
    throw Error(Fault::kInvalidArgument, "node_costs and budget go together", "Pass both, or neither.");
  }
  SeedLimits& limits = request_.limits;
  limits.count = has_budget && call.is_null(count) ? model.nodes.size() : call.count(count);
  request_.epsilon = read_epsilon(call);
  request_.random_seed = call.random_seed();
  candidates_ = IdResolver::nodes(call, model).candidates(question.unavailable(unavailable));
  request_.given = question.seeds();
  if (has_budget) {
    limits.budget = call.real("budget", Bounds::above(0));
    costs_ = read_node_numbers(call, model, "node_costs", "cost", std::numeric_limits<double>::infinity()).by_node;
    std::erase_if(candidates_, [&](NodeId node) { return costs_[node] > limits.budget; });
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
