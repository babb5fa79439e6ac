#include "core/topics/bag_collector.h"

namespace influence {

void BagCollector::add(const Id& key, Bag terms) {
  for (const Term& term : terms) terms_.push_back(term);
  runs_.push_back({key_ids_.add(key), Bags::checked_offset(terms_.size())});
}

KeyedBags BagCollector::build() && {
  IdCollector::Sorted keys = key_ids_.sorted();
  IdCollector::Sorted terms = term_ids_.sorted();
  Bags bags = group_by_key<Term>(keys.dictionary.size(), [&](const auto& add) {
    for (size_t run = 0, next = 0; run < runs_.size(); ++run) {
      const uint32_t key = keys.final_number[runs_[run].key];
      for (; next < runs_[run].end; ++next) add(key, Term{terms.final_number[terms_[next].id], terms_[next].weight});
    }
  });
  *this = {};
  return {std::move(keys.dictionary), std::move(terms.dictionary), std::move(bags), std::move(terms.final_number)};
}

}  // namespace influence
