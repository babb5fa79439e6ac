// Who acted on what, and when.
#pragma once

#include <limits>

#include "core/graph/id_collector.h"

namespace influence {

inline constexpr double kNoMaxDelay = std::numeric_limits<double>::infinity();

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

  // Whether the node that took `earlier` last acted on its item less than `max_delay` before `time`.
  bool is_recent(NodeId node, const Action& earlier, double time, double max_delay) const;

  // The actions on the items whose flag is set.
  ActionLog only(Span<char> items) const;

  // For each item, the number of nodes that acted on it.
  Vec<uint32_t> count_actors() const;
};

// One row of a log, with ids numbered by order of arrival.
struct ActionRow {
  uint32_t node;
  uint32_t item;
  double time;
};

// Sorts each node's actions, drops exact duplicates and sets the repeated ones apart.
ActionLog arrange_actions(Lists<Action> by_node, uint32_t item_count);

// Rows of actions as they stream in.
class ActionCollector {
 public:
  ActionCollector(IdCollector& nodes, IdCollector& items) : nodes_(nodes), items_(items) {}

  // A row with a missing value is skipped, though its node becomes known.
  void add(const std::optional<Id>& node, const std::optional<Id>& item, std::optional<double> time);

  // Usable or not.
  size_t rows() const { return rows_; }

  // The arguments renumber the ids.
  ActionLog build(Span<NodeId> final_node, uint32_t node_count, Span<ItemId> final_item) &&;

 private:
  IdCollector& nodes_;
  IdCollector& items_;
  BlockList<ActionRow> kept_;
  size_t rows_ = 0;
};

}  // namespace influence
