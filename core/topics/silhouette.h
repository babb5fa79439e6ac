#pragma once

#include "core/topics/kmeans.h"

namespace influence {

// The mean silhouette of the first `probes` points, each measured against all the points. The distances are worked out
// once, so that scoring a grouping only adds them up.
class Silhouette {
 public:
  Silhouette(const Points& points, uint32_t probes);

  // From -1 to 1. A point that is alone in its cluster, or whose cluster is the only one, counts as 0.
  double score(Span<Assignment> assignments, uint32_t clusters) const;

 private:
  Matrix distances_;  // a row for each point, a column for each probe
};

}  // namespace influence
