#include "extension/input/live_log.h"

#include "core/base/build_lists.h"
#include "core/evidence/times.h"
#include "extension/input/log_rows.h"
#include "extension/input/log_sources.h"

namespace influence::pg {

LiveLog::LiveLog(const Call& call, const Model& model) : model_(model) {
  const double as_of = read_end_of_log(call);
  const double age = call.is_null("age") ? kNever : call.duration("age");
  if (age != kNever && !call.is_null("as_of")) {
    throw Error(Fault::kInvalidArgument, "as_of and age both say when now is",
                "Pass as_of for one moment, or age for the same time after each item's first action.");
  }
  LogRows rows(call, model, {}, as_of, false);
  item_ids_ = std::move(rows.items);
  catalog_ = std::move(rows.catalog);
  actors_ = group_by_item(rows.log);
  renumber_actors(rows.other_nodes);

  const bool looks_back = (age != kNever || as_of != kNever) && model.background.is_known();
  size_t flattered = 0;
  for (ItemId item = 0; item < actors_.count(); ++item) {
    checkpoint();
    const Span<Event> actors = actors_[item];
    if (actors.empty()) continue;
    const double now = age == kNever ? rows.end : actors[0].time + age;
    items_.push_back({actors_until(actors, now), catalog_.features[item], now});
    numbers_.push_back(item);
    if (looks_back && now + 1 < model.background.period_starts.end()[-1] - model.background.settings[0].bins.tick)
      flattered += model.trained_items.find(item_ids_[item]) ? 1 : 0;
  }
  if (flattered > 0) {
    notify("the model was trained on " + std::to_string(flattered) + " of these " + std::to_string(items_.size()) +
           " items, in a log that goes on after now, which may flatter it");
  }
}

// From the numbers of `nodes` to the model's. Leaves each item's actors in order of time.
void LiveLog::renumber_actors(const IdDictionary& nodes) {
  Vec<NodeId> numbers(nodes.size());
  IdAppender outsiders;
  NodeId next = model_.nodes.size();
  for (uint32_t place = 0; place < numbers.size(); ++place) {
    checkpoint();
    const std::optional<NodeId> known = model_.nodes.find(nodes[place]);
    if (!known) outsiders.append(nodes[place]);
    numbers[place] = known ? *known : next++;
  }
  outsiders_ = std::move(outsiders).finish();
  if (!numbers.empty() && outsiders_.size() == numbers.size())
    notify("no node of actions is in the model: check that it uses the same ids as calt_nodes()");
  for_each_key(actors_.count(), [&](ItemId item) {
    // Ties are ordered by a hash of the id, since an outsider's number depends on who else is in the log. The number
    // waits in `entry` meanwhile.
    for (Event& actor : actors_[item])
      actor = {actor.time, static_cast<NodeId>(nodes[actor.node].hash()), numbers[actor.node]};
    order_actors(actors_[item]);
    for (Event& actor : actors_[item]) actor.node = actor.entry;
  });
}

}  // namespace influence::pg
