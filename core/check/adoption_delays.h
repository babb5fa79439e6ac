#pragma once

#include "core/evidence/overlaps.h"

namespace influence {

// For each adoption, the microseconds since the first action of its earliest parent, in ascending order.
Vec<double> adoption_delays(const Graph& graph, const ActionLog& log, double max_delay);

// The smallest of the ascending values that at least this share of them do not exceed. 0 if there are none.
double quantile(Span<double> values, double share);

}  // namespace influence
