#pragma once

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/graph/ids.h"

namespace influence {

// The items in random order. It comes from hashes of their ids, so another item does not change the order of these.
inline Vec<ItemId> shuffle_items(const IdDictionary& items, uint64_t seed) {
  Vec<std::pair<uint64_t, ItemId>> keyed(items.size());
  parallel_ranges(keyed.size(), 1 << 16, [&](size_t begin, size_t end) {
    for (ItemId item = begin; item < end; ++item) keyed[item] = {substream(seed, items[item].hash()), item};
  });
  sort_cancellably(keyed);
  Vec<ItemId> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), &std::pair<uint64_t, ItemId>::second);
  return order;
}

}  // namespace influence
