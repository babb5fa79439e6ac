// All that a learner is told about the past, besides the network.
#pragma once

#include "core/evidence/catalog.h"
#include "core/evidence/exposure_rule.h"

namespace influence {

// A node's first action on an item has this known parent.
struct Referral {
  NodeId node;
  ItemId item;
  NodeId referrer;

  auto operator<=>(const Referral&) const = default;
};

// Times are in microseconds.
struct History {
  const ActionLog& log;
  const Catalog& catalog;
  double end;  // no first action is later
  double max_delay = kNoMaxDelay;
  // By edge: from when it counts, which may be -kNever. Empty if all always do.
  Span<double> linked_at{};
  // Ascending, at most one for each node and item. The referrer acted no later than the node.
  Span<Referral> referrals{};
  // By edge, where the graph was inferred from this log: whether the edge would be missing without any one of the items
  // that speak for it. Those items are then no evidence for its weight. Empty if the graph was given.
  Span<uint8_t> is_marginal{};
};

}  // namespace influence
