// Rows of two ids, such as (target, source) or (node, feature), turned into sorted lists without repeats.
#pragma once

#include <functional>

#include "core/base/lists.h"

namespace influence {

// Two ids, numbered by order of arrival.
struct Pair {
  uint32_t key;
  uint32_t value;
};

struct GroupedPairs {
  Lists<uint32_t> lists;  // for each key, its ascending values
  Vec<uint32_t> rows;     // for each entry of the lists, the first pair that gave it
  size_t repeats = 0;
};

// `final_key` and `final_value` renumber the ids. `on_repeat(first, again)` gets the indices of two equal pairs.
// Without it `rows` stays empty, which saves most of the memory.
GroupedPairs group_pairs(const BlockList<Pair>& pairs, Span<uint32_t> final_key, Span<uint32_t> final_value,
                         const std::function<void(uint32_t, uint32_t)>& on_repeat = nullptr);

// A column of the input, in the order of the lists' entries. Empty if the column is.
template <class T>
Vec<T> gather_column(const BlockList<T>& column, const GroupedPairs& grouped) {
  Vec<T> gathered(column.empty() ? 0 : grouped.rows.size());
  parallel_ranges(gathered.size(), size_t{1} << 16, [&](size_t begin, size_t end) {
    for (size_t entry = begin; entry < end; ++entry) gathered[entry] = column[grouped.rows[entry]];
  });
  return gathered;
}

}  // namespace influence
