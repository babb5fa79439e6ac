// Who acted on what, and when.
#pragma once

#include "core/graph/ids.h"

namespace influence {

// Times are in microseconds.
#pragma pack(push, 4)
struct Action {
  ItemId item;
  double time;
};
#pragma pack(pop)

struct ActionLog {
  uint32_t item_count = 0;
  Lists<Action> first;    // by node: its first action on each item, by ascending item
  Lists<Action> repeats;  // by node: its later ones, by item and time

  uint32_t node_count() const { return first.count(); }
  size_t size() const { return first.values.size() + repeats.values.size(); }

  // An entry is a place in the values of `first`. This one is that of a node's action on an item, or else of its next.
  uint32_t entry_of(NodeId node, ItemId item) const;
  // When a node first acted on an item, or infinity.
  double first_time(NodeId node, ItemId item) const;

  // When a node last acted on an item before `time`, given its `first_action` on it, which is before that.
  double latest_before(NodeId node, const Action& first_action, double time) const;

  // For each item, the number of nodes that acted on it.
  Vec<uint32_t> count_actors() const;
  // For each item, the time of its first action, or infinity.
  Vec<double> launch_times() const;
};

// Sorts each node's actions, drops exact duplicates and sets the repeated ones apart.
ActionLog arrange_actions(Lists<Action> by_node, uint32_t item_count);

}  // namespace influence
