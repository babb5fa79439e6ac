// A weighted sample of the edges that a cascade tries, for sums that would take too long over all of them.
//
// An edge's chance to be taken is in proportion to its source's chance to act, its weight's bound and its target's
// potential, up to certainty. So the way to a hub is always taken. This is systematic sampling (Madow, 1949), with the
// weights of Horvitz and Thompson (1952).
#pragma once

#include "core/diffusion/draw.h"
#include "core/diffusion/proposals.h"

namespace influence {

struct TriedEdge {
  NodeId target;
  EdgeId edge;
  float source_chance;
  float tries;       // the source's chance divided by the edge's chance to be taken
  float weight = 0;  // for the caller
};

// At most about `count` of the edges out of the visited nodes. One whose bound is 0 is never taken.
Vec<TriedEdge> sample_tried_edges(const Proposals& proposals, bool is_threshold, Span<Visit> visits, double count,
                                  uint64_t random_seed);

}  // namespace influence
