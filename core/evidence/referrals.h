// Actions whose parent the log names, as in a table of invitations or of reposts.
#pragma once

#include "core/evidence/history.h"

namespace influence {

// A row that names a referrer.
struct ReferredAction {
  Referral referral;
  double time;
};

// A referrer that had not acted on the item by its first referral gets an action in `log`, one tick before that. The
// result has the referrals of first actions, as History takes them; among several for one action, the smallest id's.
Vec<Referral> settle_referrals(Span<ReferredAction> rows, ActionLog& log);

}  // namespace influence
