#pragma once

#include <cstdint>
#include <limits>
#include <numeric>

#include "core/base/error.h"
#include "core/base/frozen.h"
#include "core/base/parallel.h"

namespace influence {

// One list per dense key, stored back to back (compressed sparse rows).
template <class T, template <class> class Array = Vec>
struct Lists {
  Array<uint32_t> offsets = Vec<uint32_t>{0};
  Array<T> values;

  uint32_t count() const { return static_cast<uint32_t>(offsets.size() - 1); }
  uint32_t begin(uint32_t key) const { return offsets[key]; }
  uint32_t end(uint32_t key) const { return offsets[key + 1]; }
  uint32_t length(uint32_t key) const { return end(key) - begin(key); }
  Span<T> operator[](uint32_t key) const { return {values.data() + begin(key), length(key)}; }
  auto operator[](uint32_t key) { return std::span(values.data() + begin(key), length(key)); }

  // Freezes the lists, without copying them.
  operator Lists<T, Frozen>() && { return {std::move(offsets), std::move(values)}; }

  // Ends the list that the latest values were appended to.
  void close_list() { offsets.push_back(checked_offset(values.size())); }

  static uint32_t checked_offset(size_t size) {
    if (size >= std::numeric_limits<uint32_t>::max()) {
      throw Error(Fault::kLimitExceeded, "an input has more than 4 billion rows", "Use a sample of it.");
    }
    return static_cast<uint32_t>(size);
  }
};

template <class T>
using FrozenLists = Lists<T, Frozen>;

// A stable counting sort. `produce(add)` runs twice, and calls add(key, value) for the same pairs each time.
template <class T, class Produce>
Lists<T> group_by_key(uint32_t keys, const Produce& produce) {
  Lists<T> lists;
  // Shifted by one, so that filling leaves each offset at its list's end.
  Vec<uint32_t>& next = lists.offsets;
  next.assign(size_t{keys} + 2, 0);
  size_t total = 0;
  produce([&](uint32_t key, const T&) {
    checkpoint();
    ++next[size_t{key} + 2];
    ++total;
  });
  lists.values.resize(Lists<T>::checked_offset(total));
  std::partial_sum(next.begin(), next.end(), next.begin());
  produce([&](uint32_t key, const T& value) {
    checkpoint();
    lists.values[next[size_t{key} + 1]++] = value;
  });
  next.pop_back();
  return lists;
}

// For each value, the ascending keys whose lists hold it.
template <class SomeLists>
Lists<uint32_t> transpose(const SomeLists& lists, uint32_t value_count) {
  return group_by_key<uint32_t>(value_count, [&](const auto& add) {
    for (uint32_t key = 0; key < lists.count(); ++key) {
      for (const uint32_t value : lists[key]) add(value, key);
    }
  });
}

}  // namespace influence
