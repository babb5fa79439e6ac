#include "core/check/credit.h"

#include "extension/input/test_log.h"
#include "extension/storage/model_reader.h"

namespace influence::pg {

INFLUENCE_FUNCTION(influence_credit) {
  const OpenModel model = open_model(call);
  if (!credits_neighbours(*model))
    notify("the model's log shows no detectable influence, so only referrers get credit");
  const TestLog input(call, *model, TestLog::WithOutsiders());
  const Trial trial{.model = *model, .log = input.log, .catalog = input.catalog, .end = input.end};
  assign_credit(trial, input.referrals, [&](ItemId item, NodeId node, Span<Cause> causes) {
    for (const auto& [source, credit] : causes) {
      call.emit({input.items[item], input.node_id(*model, node),
                 source == Cause::kBackground ? Cell(std::nullopt) : Cell(input.node_id(*model, source)), credit});
    }
  });
}

}  // namespace influence::pg
