// Max-min coverage: chooses options so that the least-covered group has the largest share, then the next, and so on.
//
// SATURATE (Krause, McMahan, Guestrin and Gupta, 2008) bisects on a level, and for each runs greedy on the sum of the
// shares cut off at that level. Here a group is also cut off at all that it can get, so one that cannot be raised holds
// no other back. Exchanges of one pick follow. The problem has no approximation ratio unless P = NP.
#pragma once

#include "core/base/lists.h"

namespace influence {

// In fixed point, so that sums are exact in any order.
using Share = int64_t;
inline constexpr double kWholeShare = 0x1p52;

struct CoverProblem {
  struct Element {
    uint32_t group;
    Share share;
  };

  Vec<Share> settled;      // by group: what it has without any pick
  Vec<Element> elements;   // in order of group
  Lists<uint32_t> covers;  // by option: its elements, in order of group
  Vec<double> costs;       // by option; all 0 without a budget
  double budget = 0;
  size_t count = 0;
};

struct FairCover {
  Vec<uint32_t> picks;  // fewer than the limits allow if no more would raise a group
  Vec<Share> shares;    // by group
  Vec<Share> start_shares;
};

// The result is no worse than `start`, which is within the limits. Exchanges stop after about `effort` steps, and with
// none the bisection is coarse too.
FairCover cover_fairly(const CoverProblem& problem, Span<uint32_t> start, double effort);

}  // namespace influence
