// influence_seeds and influence_plan.
#include "core/choose/plan.h"
#include "core/choose/seeds/stability.h"
#include "core/model/doubt.h"
#include "extension/input/detection_notices.h"
#include "extension/input/question.h"
#include "extension/input/seed_arguments.h"

namespace influence::pg {

INFLUENCE_FUNCTION(influence_seeds) {
  const Question question(call, Question::Asks::kForSeeds);
  const Precision precision = read_precision(call);
  const SeedArguments arguments(call, question);
  const Model& model = question.model();
  const int64_t draws = call.is_null("draws") ? 0 : call.count("draws", 1, kMostStabilityDraws);
  notice_if_no_influence(model.summary);
  SetSampler sampler(question.scenario());
  const ChosenSeeds chosen = choose_seeds(sampler, arguments.request());
  if (chosen.nodes.empty()) return;
  if (chosen.capped) notify("sampling stopped at its cap on work, so guarantee is lower than epsilon asks");
  const Vec<Estimate> rows = estimate_seed_ranking(sampler, question.seeds(), chosen.nodes, precision);
  notice_if_capped(rows.back().capped);
  Vec<double> stability;
  if (draws > 0 && Doubt::is_known(model)) {
    stability = measure_stability(question.scenario(), arguments.request(), chosen.nodes, draws);
  } else if (draws > 0) {
    notify("stability is NULL: only a model that the default method trained knows how sure its weights are");
  }
  for (size_t rank = 1; rank < rows.size(); ++rank) {
    const NodeId node = chosen.nodes[rank - 1];
    call.emit({rank, model.nodes[node], rows[rank].spread - rows[rank - 1].spread,
               question.with_unknown_seeds(rows[rank].spread), rows[rank].error, chosen.guarantee,
               model.derived<OutDegrees>()[node],
               model.node_actions.empty() ? Cell(std::nullopt) : Cell(model.node_actions[node]),
               stability.empty() ? Cell(std::nullopt) : Cell(stability[rank - 1])});
  }
}

INFLUENCE_FUNCTION(influence_plan) {
  const Question question(call, Question::Asks::kForSeeds);
  const Model& model = question.model();
  const Scenario& scenario = question.scenario();
  const SeedArguments arguments(call, question, {}, "k_seeds");
  const Message candidates =
      IdResolver::features(call, model).candidates(scenario.message, "feature_candidates", "feature_exclude");
  const PlanRequest request{scenario, arguments.request(), candidates, static_cast<size_t>(call.count("k_features")),
                            read_precision(call)};
  const Plan plan = choose_plan(request);

  bool capped = false;
  const auto emit = [&](const char* kind, const IdDictionary& ids, Span<uint32_t> picks, const Vec<Estimate>& rows) {
    capped |= rows.back().capped;
    for (size_t rank = 1; rank < rows.size(); ++rank) {
      call.emit({kind, rank, ids[picks[rank - 1]], question.with_unknown_seeds(rows[rank].spread), rows[rank].error});
    }
  };
  if (!plan.seeds.empty()) {
    SetSampler sampler(scenario.with(plan.message(request)));
    emit("seed", model.nodes, plan.seeds,
         estimate_seed_ranking(sampler, question.seeds(), plan.seeds, request.precision));
  }
  if (!plan.features.empty()) {
    emit("feature", model.features, plan.features,
         estimate_feature_ranking(scenario, plan.all_seeds(request), plan.features, request.precision));
  }
  notice_if_capped(capped);
}

}  // namespace influence::pg
