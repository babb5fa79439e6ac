#include "core/topics/silhouette.h"

#include <cmath>

namespace influence {

Silhouette::Silhouette(const Points& points, uint32_t probes)
    : distances_(points.count(), std::min(probes, points.count())) {
  PerWorker<Ruler> rulers;
  parallel_for(points.count(), [&](size_t point) {
    Ruler& ruler = rulers.local(points.axes);
    ruler.start_at(points[point]);
    for (uint32_t probe = 0; probe < distances_.columns; ++probe) {
      distances_[point][probe] = std::sqrt(ruler.squared_distance(points[probe]));
    }
  });
}

double Silhouette::score(Span<Assignment> assignments, uint32_t clusters) const {
  const size_t probes = distances_.columns;
  Matrix sums(clusters, probes);
  Vec<double> sizes(clusters);
  for (size_t point = 0; point < assignments.size(); ++point) {
    checkpoint();
    add_scaled(sums[assignments[point].cluster], distances_[point], 1);
    ++sizes[assignments[point].cluster];
  }
  double total = 0;
  for (size_t probe = 0; probe < probes; ++probe) {
    const uint32_t own = assignments[probe].cluster;
    double outside = HUGE_VAL;
    for (uint32_t other = 0; other < clusters; ++other) {
      if (other != own && sizes[other] > 0) outside = std::min(outside, sums[other][probe] / sizes[other]);
    }
    if (sizes[own] < 2 || outside == HUGE_VAL) continue;
    const double inside = sums[own][probe] / (sizes[own] - 1);
    if (inside != outside) total += (outside - inside) / std::max(inside, outside);
  }
  return total / static_cast<double>(probes);
}

}  // namespace influence
