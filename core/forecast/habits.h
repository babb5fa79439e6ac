// What a log shows of each node by itself, and of who acts near whom.
#pragma once

#include "core/forecast/live_item.h"
#include "core/model/forecaster.h"

namespace influence {

// All of a Succession but its ranker and its share of newcomers. `actors` are by item, as order_actors leaves them,
// with at least one in all and none after `end`. If `is_asked` has a flag for each node, the others get no companions.
Succession learn_habits(const Lists<Event>& actors, uint32_t nodes, double end, double unit, Span<char> is_asked = {});

// The time of day as a point on the unit circle.
std::pair<float, float> point_of_day(double time);

}  // namespace influence
