// influence_seeds and influence_plan.
#include "core/seeding/plan.h"
#include "core/seeding/ranking.h"
#include "extension/input/question.h"
#include "extension/input/seed_arguments.h"

namespace influence::pg {
namespace {

// The arguments of a campaign that has no feedback yet, with `seeds` already chosen.
class Launch {
 public:
  Launch(const Call& call, const char* count)
      : model(open_model(call)),
        precision(read_precision(call)),
        message(read_message(call, *model)),
        given(call.is_null("seeds") ? IdResolver::Set() : IdResolver::nodes(call, *model).required_set("seeds")),
        arguments(call, *model, given.known, count),
        values(read_node_values(call, *model, given.unknown)) {}

  SeedRequest request() const {
    SeedRequest request = arguments.request();
    request.given = given.known;
    return request;
  }

  Ranking measure(SetSampler& sampler, Span<NodeId> picks) const {
    Ranking ranking = measure_ranking(sampler, {given.known, picks, precision.tolerance, precision.random_seed});
    for (Ranking::Row& row : ranking.rows) row.spread += values.unknown_total;
    return ranking;
  }

  const OpenModel model;
  const Precision precision;
  const Message message;
  const IdResolver::Set given;

  const SeedArguments arguments;
  const NodeNumbers values;
};

}  // namespace

INFLUENCE_FUNCTION(influence_seeds) {
  const Launch launch(call, "k");
  const auto weighted = WeightedGraph::of(*launch.model, launch.message);
  SetSampler sampler(*weighted, launch.values.by_node);
  const ChosenSeeds chosen = choose_seeds(sampler, launch.request());
  if (chosen.nodes.empty()) return;
  if (chosen.capped) notify("sampling stopped at its cap on work, so guarantee is lower than epsilon asks");
  const Ranking ranking = launch.measure(sampler, chosen.nodes);
  notice_if_capped(ranking.capped);
  for (size_t rank = 1; rank < ranking.rows.size(); ++rank) {
    const auto& [gain, spread, error] = ranking.rows[rank];
    call.emit({rank, launch.model->nodes[chosen.nodes[rank - 1]], gain, spread, error, chosen.guarantee});
  }
}

INFLUENCE_FUNCTION(influence_plan) {
  const Launch launch(call, "k_seeds");
  const Model& model = *launch.model;
  const Message candidates =
      IdResolver::features(call, model).candidates(launch.message, "feature_candidates", "feature_exclude");
  const PlanRequest request{model,
                            launch.values.by_node,
                            launch.request(),
                            launch.message,
                            candidates,
                            static_cast<size_t>(call.count("k_features")),
                            launch.precision};
  const Plan plan = choose_plan(request);

  const auto weighted = WeightedGraph::of(model, plan.message(request));
  SetSampler sampler(*weighted, request.values);
  const Ranking seeds = launch.measure(sampler, plan.seeds);
  for (size_t rank = 1; rank < seeds.rows.size(); ++rank) {
    call.emit({"seed", rank, model.nodes[plan.seeds[rank - 1]], seeds.rows[rank].spread, seeds.rows[rank].error});
  }
  if (plan.features.empty()) return notice_if_capped(seeds.capped);
  const Vec<NodeId> all_seeds = plan.all_seeds(request);
  const Vec<Estimate> features =
      estimate_ranking({model, all_seeds, request.values}, launch.message, plan.features, launch.precision);
  for (size_t rank = 1; rank < features.size(); ++rank) {
    call.emit({"feature", rank, model.features[plan.features[rank - 1]],
               features[rank].spread + launch.values.unknown_total, features[rank].error});
  }
  notice_if_capped(seeds.capped || features.back().capped);
}

}  // namespace influence::pg
