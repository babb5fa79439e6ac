// A log's first actions by item, in order of time.
#pragma once

#include <functional>

#include "core/evidence/action_log.h"

namespace influence {

struct Event {
  double time;
  NodeId node;
  uint32_t entry;  // its place in the values of the log's first actions
};

// Ties are by ascending node.
Lists<Event> order_by_item(const ActionLog& log);

// The starts of up to 256 periods with about the same weight of actions each, and then the end of the last.
Vec<double> divide_into_periods(const ActionLog& log, const std::function<double(double time)>& weight);
Vec<double> divide_into_periods(Span<Event> events);

// The step that the log's times are rounded to, such as a second, a day or a month, in microseconds.
double find_tick(const ActionLog& log);

}  // namespace influence
