#include "core/evidence/timeline.h"

#include "core/base/build_lists.h"

namespace influence {

Lists<Event> group_by_item(const ActionLog& log) {
  return group_by_key<Event>(log.item_count, [&](const auto& add) {
    for (NodeId node = 0; node < log.node_count(); ++node) {
      for (uint32_t entry = log.first.begin(node); entry < log.first.end(node); ++entry) {
        add(log.first.values[entry].item, Event{log.first.values[entry].time, node, entry});
      }
    }
  });
}

Lists<Event> order_by_item(const ActionLog& log) {
  Lists<Event> events = group_by_item(log);
  for_each_key(log.item_count,
               [&](ItemId item) { sort_by_time(events[item], [](const Event& event) { return event.node; }); });
  return events;
}

}  // namespace influence
