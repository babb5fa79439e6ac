#pragma once

#include "core/graph/id_collector.h"
#include "core/topics/bags.h"

namespace influence {

// One bag for each key, with every id in ascending order, so that the order of the rows has left no trace.
struct KeyedBags {
  IdDictionary keys;
  IdDictionary terms;
  Bags bags;                 // a term that was added to a key twice is there twice, until merge_repeats
  Vec<uint32_t> final_term;  // by order of arrival
};

// Gathers rows of (key, term, weight).
class BagCollector {
 public:
  // Numbers a term in order of arrival.
  uint32_t number(const Id& term) { return term_ids_.add(term); }

  // Adds terms, by their numbers, to the bag of `key`.
  void add(const Id& key, Bag terms);
  void add(const Id& key, const Id& term, float weight) { add(key, std::array{Term{number(term), weight}}); }

  KeyedBags build() &&;

 private:
  struct Run {
    uint32_t key;
    uint32_t end;
  };

  IdCollector key_ids_;
  IdCollector term_ids_;
  BlockList<Run> runs_;
  BlockList<Term> terms_;
};

}  // namespace influence
