#pragma once

#include "core/evidence/history.h"
#include "core/forecast/live_item.h"
#include "core/forecast/rehearsal.h"

namespace influence {

// Learns who acts next from the actions that the rehearsal did not see. Unknown if they are too few. `actors` are the
// history's, by item, as order_actors leaves them.
Succession learn_succession(const History& history, const Lists<Event>& actors, const Rehearsal& rehearsal, double unit,
                            uint64_t seed);

}  // namespace influence
