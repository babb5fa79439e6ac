// Who deserves the credit for each action of a log: an in-neighbour, or the background.
#pragma once

#include <functional>

#include "core/check/trial.h"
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

// An action's causes descend by credit, with a sum of 1 and no zero.
using VisitCauses = std::function<void(ItemId item, NodeId node, Span<Cause> causes)>;

// Visits the first actions by item and time, on the calling thread. The log and the referrals, which are as History
// takes them, may have nodes beyond the model's.
void assign_credit(const Trial& trial, Span<Referral> referrals, const VisitCauses& visit);

}  // namespace influence
