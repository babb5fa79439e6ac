// influence_seeds.
#include "core/seeding/ranking.h"
#include "extension/input/question.h"
#include "extension/input/seed_arguments.h"
#include "extension/storage/model_reader.h"

namespace influence::pg {

INFLUENCE_FUNCTION(influence_seeds) {
  const OpenModel model = open_model(call);
  const double tolerance = read_precision(call).tolerance;
  const Message message = read_message(call, *model);
  const IdResolver::Set given =
      call.is_null("seeds") ? IdResolver::Set() : IdResolver::nodes(call, *model).required_set("seeds");
  const SeedArguments arguments(call, *model, given.known);
  const NodeNumbers values = read_node_values(call, *model, given.unknown);

  const auto weighted = WeightedGraph::of(*model, message);
  SetSampler sampler(*weighted, values.by_node);
  SeedRequest request = arguments.request();
  request.given = given.known;
  const ChosenSeeds chosen = choose_seeds(sampler, request);
  if (chosen.nodes.empty()) return;
  if (chosen.capped) notify("sampling stopped at its cap on work, so guarantee is lower than epsilon asks");
  const Ranking ranking = measure_ranking(sampler, {given.known, chosen.nodes, tolerance, request.random_seed});
  notice_if_capped(ranking.capped);
  for (size_t rank = 1; rank < ranking.rows.size(); ++rank) {
    const auto& [gain, spread, error] = ranking.rows[rank];
    call.emit(
        {rank, model->nodes[chosen.nodes[rank - 1]], gain, spread + values.unknown_total, error, chosen.guarantee});
  }
}

}  // namespace influence::pg
