#include "core/graph/pairs.h"

#include "core/base/sort.h"

namespace influence {

GroupedPairs group_pairs(const BlockList<Pair>& pairs, Span<uint32_t> final_key, Span<uint32_t> final_value,
                         const std::function<void(uint32_t, uint32_t)>& on_repeat) {
  // The value in the high half and the row in the low half.
  Lists<uint64_t> entries = group_by_key<uint64_t>(static_cast<uint32_t>(final_key.size()), [&](const auto& add) {
    for (size_t row = 0; row < pairs.size(); ++row) {
      add(final_key[pairs[row].key], uint64_t{final_value[pairs[row].value]} << 32 | row);
    }
  });
  parallel_ranges(entries.count(), 4096, [&](size_t begin, size_t end) {
    for (size_t key = begin; key < end; ++key) sort_cancellably(entries[static_cast<uint32_t>(key)]);
  });

  GroupedPairs grouped;
  Lists<uint32_t>& lists = grouped.lists;
  lists.offsets.reserve(entries.offsets.size());
  lists.values.reserve(pairs.size());
  grouped.rows.reserve(pairs.size());
  for (uint32_t key = 0; key < entries.count(); ++key) {
    checkpoint();
    for (const uint64_t entry : entries[key]) {
      const auto value = static_cast<uint32_t>(entry >> 32);
      const auto row = static_cast<uint32_t>(entry);
      if (lists.values.size() > lists.offsets.back() && lists.values.back() == value) {
        ++grouped.repeats;
        if (on_repeat) on_repeat(grouped.rows.back(), row);
      } else {
        lists.values.push_back(value);
        grouped.rows.push_back(row);
      }
    }
    lists.close_list();
  }
  return grouped;
}

}  // namespace influence
