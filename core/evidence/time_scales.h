// How a log's times are spread, and how finely they are given. The log has an action.
#pragma once

#include <functional>

#include "core/evidence/timeline.h"

namespace influence {

// The starts of up to 256 periods with about the same weight of actions each, and then the end of the last.
Vec<double> divide_into_periods(const ActionLog& log, const std::function<double(double time)>& weight);
Vec<double> divide_into_periods(Span<Event> events);

// The step that the log's times are rounded to, such as a second, a day or a month, in microseconds.
double find_tick(const ActionLog& log);

}  // namespace influence
