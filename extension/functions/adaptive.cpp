// influence_next_seeds and influence_adaptivity.
#include "core/rounds/adaptivity.h"
#include "extension/input/question.h"
#include "extension/input/seed_arguments.h"

namespace influence::pg {
namespace {

Feedback read_feedback(const Call& call) { return static_cast<Feedback>(call.choice("feedback", {"full", "myopic"})); }

}  // namespace

INFLUENCE_FUNCTION(influence_next_seeds) {
  const OpenModel model = open_model(call);
  const Feedback feedback = read_feedback(call);
  const IdResolver nodes = IdResolver::nodes(call, *model);
  // array_agg gives NULL before the first wave.
  const Vec<NodeId> seeded = nodes.optional_set("seeded");
  const Vec<NodeId> active = nodes.optional_set("active");
  Vec<NodeId> unavailable;
  std::ranges::set_union(seeded, active, std::back_inserter(unavailable));
  const SeedArguments arguments(call, *model, unavailable);
  const NodeNumbers values = read_node_values(call, *model);

  const auto whole = WeightedGraph::of(*model, read_message(call, *model));
  const Remainder remainder(*whole, values.by_node, seeded, active, feedback);
  SeedRequest request = arguments.request();
  request.given = remainder.spreading();
  emit_wave(call, *model, remainder.weighted(), remainder.values(), request);
}

INFLUENCE_FUNCTION(influence_adaptivity) {
  const OpenModel model = open_model(call);
  const Vec<NodeId> candidates = IdResolver::nodes(call, *model).candidates({});
  const NodeNumbers values = read_node_values(call, *model);
  AdaptivityRequest request{
      {{static_cast<size_t>(call.count("k", 1)), candidates}, {}, read_epsilon(call), call.random_seed()},
      values.by_node,
      read_feedback(call),
      static_cast<size_t>(call.count("batch", 1))};
  if (!call.is_null("worlds")) request.worlds = call.count("worlds", 2, 1'000'000);

  const auto [adaptive, nonadaptive, ratio, worlds, capped] =
      compare_adaptivity(*WeightedGraph::of(*model, read_message(call, *model)), request);
  if (capped) notify("sampling stopped at its cap on work, after " + std::to_string(worlds) + " worlds");
  call.emit({adaptive.spread, adaptive.error, nonadaptive.spread, nonadaptive.error,
             ratio ? Cell(ratio->spread) : Cell(std::nullopt), ratio ? Cell(ratio->error) : Cell(std::nullopt),
             worlds});
}

}  // namespace influence::pg
