#pragma once

#include <algorithm>

#include "core/base/memory.h"
#include "core/base/parallel.h"

namespace influence {

// One list of dense ids, and then the other.
inline Vec<uint32_t> concatenated(Span<uint32_t> first, Span<uint32_t> second) {
  Vec<uint32_t> both(first.begin(), first.end());
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

// Calls visit(span) for each `size` elements in turn, after a checkpoint. The last span may be shorter.
template <class Array, class Visit>
void for_each_chunk(const Array& array, size_t size, const Visit& visit) {
  const std::span all(array);
  for (size_t first = 0; first < all.size(); first += size) {
    checkpoint();
    visit(all.subspan(first, std::min(size, all.size() - first)));
  }
}

}  // namespace influence
