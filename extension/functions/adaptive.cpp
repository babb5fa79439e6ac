// influence_next_seeds and influence_adaptivity.
#include "core/choose/rounds/adaptivity.h"
#include "extension/input/question.h"
#include "extension/input/seed_arguments.h"

namespace influence::pg {
namespace {

Feedback read_feedback(const Call& call) { return static_cast<Feedback>(call.choice("feedback", {"full", "myopic"})); }

}  // namespace

INFLUENCE_FUNCTION(influence_next_seeds) {
  const Question question(call, Question::Asks::kForSeeds);
  const Feedback feedback = read_feedback(call);
  const IdResolver nodes = IdResolver::nodes(call, question.model());
  // array_agg gives NULL before the first wave.
  const Vec<NodeId> seeded = nodes.optional_set("seeded");
  const Vec<NodeId> active = nodes.optional_set("active");
  Vec<NodeId> unavailable = seeded;
  unavailable.insert(unavailable.end(), active.begin(), active.end());
  const SeedArguments arguments(call, question, unavailable);
  const Remainder remainder(question.scenario(), seeded, active, feedback);
  SeedRequest request = arguments.request();
  request.given = remainder.spreading();
  emit_wave(call, remainder.scenario(), request);
}

INFLUENCE_FUNCTION(influence_adaptivity) {
  const Question question(call, Question::Asks::kForSeeds);
  const Vec<NodeId> candidates = IdResolver::nodes(call, question.model()).candidates(question.unavailable());
  AdaptivityRequest request{
      {{static_cast<size_t>(call.count("k", 1)), candidates}, {}, read_epsilon(call), call.random_seed()},
      read_feedback(call),
      static_cast<size_t>(call.count("batch", 1))};
  if (!call.is_null("worlds")) request.worlds = call.count("worlds", 2, 1'000'000);
  if (request.feedback == Feedback::kMyopic && question.scenario().has_deadline()) {
    throw Error(Fault::kInvalidArgument, "feedback 'myopic' takes no within here",
                "Myopic waves follow each other by steps, not by the clock. Leave one of the two out.");
  }

  const auto [adaptive, nonadaptive, ratio, worlds, capped] = compare_adaptivity(question.scenario(), request);
  if (capped) notify("sampling stopped at its cap on work, after " + std::to_string(worlds) + " worlds");
  call.emit({adaptive.spread, adaptive.error, nonadaptive.spread, nonadaptive.error,
             ratio ? Cell(ratio->spread) : Cell(std::nullopt), ratio ? Cell(ratio->error) : Cell(std::nullopt),
             worlds});
}

}  // namespace influence::pg
