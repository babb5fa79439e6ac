// A log's first actions by item, in order of time.
#pragma once

#include "core/base/sort.h"
#include "core/evidence/action_log.h"

namespace influence {

struct Event {
  double time;
  NodeId node;
  uint32_t entry;  // its place in the values of the log's first actions
};

// Each item's are by ascending node.
Lists<Event> group_by_item(const ActionLog& log);

// Ties are by ascending `tie_breaker(event)`.
template <class TieBreaker>
void sort_by_time(std::span<Event> events, const TieBreaker& tie_breaker) {
  sort_cancellably(events, [&](const Event& left, const Event& right) {
    return left.time != right.time ? left.time < right.time : tie_breaker(left) < tie_breaker(right);
  });
}

// Each item's are by time, and then by node.
Lists<Event> order_by_item(const ActionLog& log);

}  // namespace influence
