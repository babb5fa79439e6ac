#include "core/learn/edge_traits.h"

#include <bit>
#include <cmath>

#include "core/base/build_lists.h"

namespace influence {
namespace {

// Two classes for each doubling.
uint8_t size_class(uint32_t count) { return static_cast<uint8_t>(std::bit_width(uint64_t{count} * count)); }

// When a node was active.
struct Period {
  double mean = 0;
  float variance = 0;
  uint32_t items = 0;
};

Period find_period(uint32_t items, const TimeSums& sums) {
  if (items == 0) return {};
  const __uint128_t mean = sums.times / items;
  const __uint128_t deviations = sums.squares - 2 * mean * sums.times + items * mean * mean;
  return {static_cast<double>(mean), static_cast<float>(static_cast<double>(deviations) / items), items};
}

// Two classes for each standard deviation, up to four either way. Class 0 is where a period is unknown.
uint8_t lag_class(const Period& source, const Period& target) {
  constexpr double kWidest = 4;
  if (source.items == 0 || target.items == 0) return 0;
  const double lag = (target.mean - source.mean) / std::sqrt(1.0 + source.variance + target.variance);
  return static_cast<uint8_t>(1 + 2 * (std::clamp(lag, -kWidest, kWidest) + kWidest));
}

}  // namespace

Vec<EdgeTraits> classify_edges(const Graph& graph, const Profiles& profiles, const Observations& observations) {
  Vec<Period> periods(graph.node_count());
  for_each_key(graph.node_count(),
               [&](NodeId node) { periods[node] = find_period(profiles.items[node], profiles.times[node]); });
  Vec<EdgeTraits> traits(graph.edge_count());
  for_each_key(graph.node_count(), [&](NodeId target) {
    const uint8_t unprompted = size_class(profiles.items[target] - observations.adoptions(target).size());
    // A node that only ever adopted is later than its sources by the very outcome that is to be explained.
    const Period own = unprompted == 0 ? Period() : periods[target];
    for (const EdgeId edge : edges_into(graph, target)) {
      const Period& source = periods[graph.source(edge)];
      traits[edge] = {unprompted, size_class(graph.in_degree(target)), size_class(source.items),
                      lag_class(source, own)};
    }
  });
  return traits;
}

}  // namespace influence
