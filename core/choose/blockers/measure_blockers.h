// Measures a ranking of blockers on samples that did not choose it.
//
// Lanes take 16 rows at a time. For a longer ranking a second estimator races them, which gets all rows from one world:
// a node is reached until every route to it holds a pick, and a search for widest paths finds when that is.
#pragma once

#include "core/estimate/spread.h"

namespace influence {

// The spread with the first 0, 1, 2, ... of `picks` removed. See `estimate_blocker_ranking`.
Vec<Estimate> measure_blockers(const Scenario& scenario, Span<NodeId> sources, Span<NodeId> picks,
                               const Precision& precision);

// The second estimator, for a scenario without a deadline. The arguments must outlive it.
Estimator all_rows_estimator(const Scenario& scenario, Span<NodeId> sources, Span<NodeId> picks, uint64_t random_seed);

}  // namespace influence
