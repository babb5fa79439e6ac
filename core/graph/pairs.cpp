// Contract: see the header. Method: a counting sort in two passes, first into blocks of keys and then within each
// block, so that either pass writes to few places at a time. Both run in parallel.
#include "core/graph/pairs.h"

#include "core/base/sort.h"

namespace influence {
namespace {

constexpr unsigned kBlockBits = 12;
constexpr size_t kKeysPerBlock = size_t{1} << kBlockBits;
constexpr size_t kPairsPerTask = size_t{1} << 18;

// For each key, its ascending entries. `entry_of(row)` makes one.
template <class Entry, class EntryOf>
Lists<Entry> sort_by_key(const BlockList<Pair>& pairs, Span<uint32_t> final_key, const EntryOf& entry_of) {
  const size_t blocks = final_key.size() / kKeysPerBlock + 1;
  const size_t tasks = Lists<Entry>::checked_offset(pairs.size()) / kPairsPerTask + 1;
  Vec<uint32_t> next(tasks * blocks);  // by task and block
  parallel_ranges(pairs.size(), kPairsPerTask, [&](size_t begin, size_t end) {
    uint32_t* own = &next[begin / kPairsPerTask * blocks];
    for (size_t row = begin; row < end; ++row) ++own[final_key[pairs[row].key] >> kBlockBits];
  });
  Vec<uint32_t> block_starts{0};
  for (size_t block = 0; block < blocks; ++block) {
    checkpoint();
    uint32_t place = block_starts.back();
    for (size_t task = 0; task < tasks; ++task) place += std::exchange(next[task * blocks + block], place);
    block_starts.push_back(place);
  }

  Lists<Entry> lists{Vec<uint32_t>(final_key.size() + 1), Vec<Entry>(pairs.size())};
  Vec<uint16_t> keys_in_block(pairs.size());
  parallel_ranges(pairs.size(), kPairsPerTask, [&](size_t begin, size_t end) {
    // Looked up ahead of the writes, whose places would otherwise wait for each miss.
    constexpr size_t kAtOnce = 256;
    std::array<std::pair<uint32_t, Entry>, kAtOnce> ready;
    uint32_t* own = &next[begin / kPairsPerTask * blocks];
    for (size_t first = begin; first < end; first += kAtOnce) {
      const std::span some(ready.data(), std::min(kAtOnce, end - first));
      for (size_t index = 0; index < some.size(); ++index)
        some[index] = {final_key[pairs[first + index].key], entry_of(first + index)};
      for (const auto& [key, entry] : some) {
        const uint32_t place = own[key >> kBlockBits]++;
        lists.values[place] = entry;
        keys_in_block[place] = static_cast<uint16_t>(key % kKeysPerBlock);
      }
    }
  });

  parallel_for(blocks, [&](size_t block) {
    const uint32_t start = block_starts[block];
    const auto keys = static_cast<uint32_t>(std::min(kKeysPerBlock, final_key.size() - block * kKeysPerBlock));
    Lists<Entry> within = group_by_key<Entry>(keys, [&](const auto& add) {
      for (size_t place = start; place < block_starts[block + 1]; ++place)
        add(keys_in_block[place], lists.values[place]);
    });
    for (uint32_t key = 0; key < keys; ++key) {
      sort_cancellably(within[key]);
      lists.offsets[block * kKeysPerBlock + key + 1] = start + within.end(key);
    }
    std::ranges::copy(within.values, lists.values.begin() + start);
  });
  return lists;
}

// In place. `is_repeat(kept, entry)` compares an entry with the latest one that was kept of its key.
template <class Entry, class IsRepeat>
void drop_repeats(Lists<Entry>& lists, const IsRepeat& is_repeat) {
  uint32_t kept = 0;
  for (uint32_t key = 0, place = 0; key < lists.count(); ++key) {
    for (const uint32_t first = kept; place < lists.end(key); ++place) {
      checkpoint();
      if (kept == first || !is_repeat(lists.values[kept - 1], lists.values[place]))
        lists.values[kept++] = lists.values[place];
    }
    lists.offsets[key + 1] = kept;
  }
  lists.values.resize(kept);
}

}  // namespace

GroupedPairs group_pairs(const BlockList<Pair>& pairs, Span<uint32_t> final_key, Span<uint32_t> final_value,
                         const std::function<void(uint32_t, uint32_t)>& on_repeat) {
  GroupedPairs grouped;
  if (!on_repeat) {
    grouped.lists = sort_by_key<uint32_t>(pairs, final_key, [&](size_t row) { return final_value[pairs[row].value]; });
    drop_repeats(grouped.lists, std::equal_to());
  } else {
    // The value in the high half and the row in the low half.
    Lists<uint64_t> entries = sort_by_key<uint64_t>(
        pairs, final_key, [&](size_t row) { return uint64_t{final_value[pairs[row].value]} << 32 | row; });
    drop_repeats(entries, [&](uint64_t kept, uint64_t entry) {
      if (kept >> 32 == entry >> 32) on_repeat(static_cast<uint32_t>(kept), static_cast<uint32_t>(entry));
      return kept >> 32 == entry >> 32;
    });
    grouped.lists.offsets = std::move(entries.offsets);
    grouped.lists.values.reserve(entries.values.size());
    grouped.rows.reserve(entries.values.size());
    for (const uint64_t entry : entries.values) {
      checkpoint();
      grouped.lists.values.push_back(static_cast<uint32_t>(entry >> 32));
      grouped.rows.push_back(static_cast<uint32_t>(entry));
    }
  }
  grouped.repeats = pairs.size() - grouped.lists.values.size();
  return grouped;
}

}  // namespace influence
