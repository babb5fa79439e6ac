// Tosses the coins of all of a node's out-edges in time proportional to the number that come up, as IC needs.
//
// Each edge has an exponential clock, and is live if that rings before the edge's hazard. With the hazards laid end to
// end in a row of proposals, the rings are the points of one Poisson process along it.
#pragma once

#include <boost/random/exponential_distribution.hpp>

#include "core/base/random.h"
#include "core/diffusion/proposals.h"

namespace influence {

// Calls visit(point) in ascending order. Several points may lie on one edge, and only the first counts.
template <class Visit>
void for_each_ring(const Proposals& proposals, const Proposals::Row& row, Random& random, const Visit& visit) {
  if (row.length == 0) return;
  boost::random::exponential_distribution<double> gap;
  // Where an edge has more than one point on average, it pays to skip to its end.
  const bool has_long_edges = row.length > row.end - row.begin;
  for (double point = gap(random); point < row.length; point += gap(random)) {
    checkpoint();
    proposals.prefetch_guide(row, point);
    visit(point);
    if (has_long_edges) point = proposals.end(proposals.locate(row, point));
  }
}

}  // namespace influence
