#include "extension/input/question.h"

#include "core/base/sort.h"

namespace influence::pg {

Question::Question(const Call& call, Asks asks, const char* seeds) : model_(open_model(call)), scenario_{*model_} {
  const IdResolver nodes = IdResolver::nodes(call, *model_);
  if (asks == Asks::kAboutSeeds || !call.is_null(seeds)) seeds_ = nodes.required_set(seeds);
  if (!call.is_null("removed")) removed_ = nodes.required_set("removed");
  scenario_.removed = removed_.known;
  std::erase_if(seeds_.known, [&](NodeId seed) { return scenario_.is_removed(seed); });
  IdAppender staying;
  for (uint32_t index = 0; index < seeds_.unknown.size(); ++index) {
    if (!removed_.unknown.find(seeds_.unknown[index])) staying.append(seeds_.unknown[index]);
  }
  seeds_.unknown = std::move(staying).finish();

  scenario_.message = read_message(call, *model_);
  values_ = (asks == Asks::kForSeeds ? read_node_values : read_values_to_measure)(call, *model_, seeds_.unknown);
  scenario_.values = values_.by_node;
  if (call.is_null("within")) return;
  if (!model_->delays.are_known()) {
    throw Error(Fault::kInvalidArgument, "within needs a model with delays, and this one has none",
                "Train it again with the default method, pass delay to calt_define, such as delay => '2 hours', or "
                "leave within out.");
  }
  scenario_.deadline = call.duration("within");
}

Vec<NodeId> Question::unavailable(Span<NodeId> others) const {
  Vec<NodeId> nodes = seeds_.known;
  nodes.insert(nodes.end(), removed_.known.begin(), removed_.known.end());
  nodes.insert(nodes.end(), others.begin(), others.end());
  sort_unique(nodes);
  return nodes;
}

std::optional<double> read_eta(const Call& call, const Scenario& scenario) {
  if (call.is_null("eta")) return std::nullopt;
  if (!scenario.is_threshold()) {
    throw Error(Fault::kInvalidArgument, "eta is for LT models only", "Leave eta out: this model's diffusion is 'ic'.");
  }
  if (scenario.has_deadline()) {
    throw Error(Fault::kInvalidArgument, "eta takes no within", "SIMPATH has no clock. Leave one of the two out.");
  }
  return call.real("eta", {0, 1});
}

}  // namespace influence::pg
