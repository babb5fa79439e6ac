#include "extension/input/seed_arguments.h"

#include "core/rounds/wave.h"
#include "extension/input/question.h"

namespace influence::pg {

SeedArguments::SeedArguments(const Call& call, const Model& model, Span<NodeId> unavailable, const char* count) {
  const bool has_budget = !call.is_null("budget");
  if (has_budget == call.is_null("node_costs")) {
    throw Error(Fault::kInvalidArgument, "node_costs and budget go together", "Pass both, or neither.");
  }
  SeedLimits& limits = request_.limits;
  limits.count = has_budget && call.is_null(count) ? model.nodes.size() : call.count(count);
  request_.epsilon = read_epsilon(call);
  request_.random_seed = call.random_seed();
  candidates_ = IdResolver::nodes(call, model).candidates(unavailable);
  if (has_budget) {
    limits.budget = call.real("budget", Bounds::above(0));
    costs_ = read_node_numbers(call, model, "node_costs", "cost", std::numeric_limits<double>::infinity()).by_node;
    std::erase_if(candidates_, [&](NodeId node) { return costs_[node] > limits.budget; });
  }
  limits.candidates = candidates_;
  limits.costs = costs_;
}

void emit_wave(Call& call, const Model& model, const WeightedGraph& weighted, Span<double> values,
               const SeedRequest& request) {
  const auto tolerance = call.is_null("tolerance") ? std::nullopt : std::optional(read_precision(call).tolerance);
  const auto [nodes, ranking] = choose_wave(weighted, values, request, tolerance);
  notice_if_capped(ranking.capped);
  for (size_t rank = 1; rank <= nodes.size(); ++rank) {
    const auto& [gain, total_gain, error] = ranking.rows[rank];
    call.emit({rank, model.nodes[nodes[rank - 1]], gain, total_gain, error});
  }
}

}  // namespace influence::pg
