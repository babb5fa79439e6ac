#include "core/check/credit.h"

#include "extension/input/test_log.h"
#include "extension/storage/model_reader.h"

namespace influence::pg {

INFLUENCE_FUNCTION(influence_credit) {
  const OpenModel model = open_model(call);
  if (!credits_neighbours(*model))
    notify("the model's log shows no detectable influence, so only referrers get credit");
  const TestLog input(call, *model, TestLog::WithOutsiders());
  const auto [events, causes] =
      assign_credit({.model = *model, .log = input.log, .catalog = input.catalog, .end = input.end}, input.referrals);
  for (ItemId item = 0; item < events.count(); ++item) {
    report_progress("listing the credit", item, events.count());
    for (const Event& event : events[item]) {
      for (const auto& [source, credit] : causes[event.entry]) {
        call.emit({input.items[item], input.node_id(*model, event.node),
                   source == Cause::kBackground ? Cell(std::nullopt) : Cell(input.node_id(*model, source)), credit});
      }
    }
  }
}

}  // namespace influence::pg
