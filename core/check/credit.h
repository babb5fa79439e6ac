// Who deserves the credit for each action of a log: an in-neighbour, or the background.
#pragma once

#include "core/check/exposures.h"
#include "core/evidence/history.h"

namespace influence {

// The chance that this was an action's cause.
struct Cause {
  static constexpr NodeId kBackground = UINT32_MAX;

  NodeId source;
  double credit;
};

// Weights that may be chance earn no credit. Referrals still do.
inline bool credits_neighbours(const Model& model) { return text_in(model.summary, "detects_influence") != "f"; }

struct Credit {
  Lists<Event> events;  // by item
  Lists<Cause> causes;  // by entry of the log's first actions: descending by credit, with a sum of 1 and no zero
};

// The log and the referrals, which are as History takes them, may have nodes beyond the model's.
Credit assign_credit(const Trial& trial, Span<Referral> referrals = {});

}  // namespace influence
