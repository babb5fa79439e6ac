#include "core/learn/bandits.h"

#include <numeric>

#include "core/base/sort.h"

namespace influence {

Vec<uint32_t> rank_arms(Span<Record> arms, double round) {
  Vec<uint32_t> order(arms.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](uint32_t arm) { return std::pair(-arms[arm].mean() - arms[arm].radius(round), arm); };
  sort_cancellably(order, [&](uint32_t left, uint32_t right) { return key(left) < key(right); });
  return order;
}

Vec<double> upper_bounds(const EdgeRecords& records) {
  Vec<double> bounds(records.by_edge.size());
  parallel_ranges(bounds.size(), size_t{1} << 16, [&](size_t begin, size_t end) {
    for (size_t edge = begin; edge < end; ++edge) bounds[edge] = records.by_edge[edge].upper_bound(records.round);
  });
  return bounds;
}

}  // namespace influence
