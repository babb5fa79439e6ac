#pragma once

#include "core/evidence/history.h"
#include "core/forecast/live_item.h"
#include "core/forecast/rehearsal.h"

namespace influence {

// Learns how items grow. Unknown if the log has too few. `actors` are the history's, by item, in order of time, and
// `ages` an ascending sample of the items' positive ages at their actions. Edges play a part only if they are trusted.
Growth learn_growth(const History& history, const Lists<Event>& actors, Span<double> ages, const Rehearsal& rehearsal,
                    bool trusts_edges, double unit, uint64_t seed);

}  // namespace influence
