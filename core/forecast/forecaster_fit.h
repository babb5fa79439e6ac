// Learning how live items go on.
#pragma once

#include "core/evidence/history.h"
#include "core/forecast/rehearsal.h"

namespace influence {

struct Foresight {
  Succession succession;
  Growth growth;
};

// Either part stays unknown if the log is too small for it. `graph` has the edges that the user gave, and the
// rehearsal's model has a background.
Foresight learn_forecaster(const Graph& graph, const History& history, const Rehearsal& rehearsal, uint64_t seed);

// Whether far fewer edges join nodes without a common item than an independent graph would have. Such edges were taken
// from the log, and give its future away.
bool seems_drawn_from(const Graph& graph, const ActionLog& log);

}  // namespace influence
