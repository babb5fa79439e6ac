#include "core/check/adoption_delays.h"

#include <cmath>

#include "core/base/build_lists.h"
#include "core/base/sort.h"

namespace influence {

Vec<double> adoption_delays(const Graph& graph, const ActionLog& log, double max_delay) {
  const Overlaps overlaps = find_overlaps(graph, log, max_delay);
  Lists<double> delays = build_lists<double>(graph.node_count(), [&](NodeId target, Vec<double>& list) {
    for_each_adoption(overlaps[target], [&](ItemId item, Span<Overlap> neighbours, uint32_t /*parents*/) {
      double start = HUGE_VAL;
      for (const Overlap& neighbour : neighbours) {
        if (neighbour.is_parent) start = std::min(start, log.first_time(graph.source(neighbour.edge), item));
      }
      list.push_back(log.first_time(target, item) - start);
    });
  });
  sort_cancellably(delays.values);
  return std::move(delays.values);
}

double quantile(Span<double> values, double share) {
  return values.empty() ? 0 : values[static_cast<size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1];
}

}  // namespace influence
