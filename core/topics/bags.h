// Sparse vectors: the terms of a text, the topics of a term, the features of an item.
#pragma once

#include "core/base/lists.h"
#include "core/base/sort.h"

namespace influence {

struct Term {
  uint32_t id;
  float weight;

  auto operator<=>(const Term&) const = default;
};

using Bag = Span<Term>;
using Bags = Lists<Term>;

inline float total_weight(Bag bag) {
  double total = 0;
  for (const Term& term : bag) total += term.weight;
  return static_cast<float>(total);
}

inline bool is_heavier(const Term& left, const Term& right) {
  return left.weight != right.weight ? left.weight > right.weight : left.id < right.id;
}

// Leaves the heaviest terms, heaviest first.
inline void keep_heaviest(Vec<Term>& terms, size_t count) {
  sort_cancellably(terms, is_heavier);
  terms.resize(std::min(count, terms.size()));
}

// Sorts each bag by id, and makes one term of those with the same id by `merge(weight, weight)`.
template <class Merge = std::plus<>>
void merge_repeats(Bags& bags, const Merge& merge = {}) {
  parallel_ranges(bags.count(), 1024, [&](size_t begin, size_t end) {
    for (size_t bag = begin; bag < end; ++bag) sort_cancellably(bags[bag]);
  });
  uint32_t kept = 0;
  for (uint32_t bag = 0, next = 0; bag < bags.count(); ++bag) {
    checkpoint();
    for (; next < bags.end(bag); ++next) {
      const Term term = bags.values[next];
      if (kept > bags.begin(bag) && bags.values[kept - 1].id == term.id) {
        bags.values[kept - 1].weight = merge(bags.values[kept - 1].weight, term.weight);
      } else {
        bags.values[kept++] = term;
      }
    }
    bags.offsets[bag + 1] = kept;
  }
  bags.values.resize(kept);
}

}  // namespace influence
