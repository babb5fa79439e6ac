// What each node acted on, by feature. Profiles of disjoint sets of items add up.
#pragma once

#include "core/evidence/action_log.h"
#include "core/evidence/catalog.h"

namespace influence {

template <class Amount>
struct Tally {
  FeatureId feature;
  Amount amount;
};

// Of the times of a node's first actions, in whole milliseconds since long ago.
struct TimeSums {
  __uint128_t times = 0;
  __uint128_t squares = 0;
};

// Each list is by ascending feature, and has no amount of 0.
struct Profiles {
  Vec<uint32_t> items;            // by node: how many it acted on
  Vec<TimeSums> times;            // by node
  Lists<Tally<uint32_t>> counts;  // by node: how many of them have the feature
  Lists<Tally<uint64_t>> shares;  // by node: the sum of their shares; no lists if the catalog has no shares
};

Profiles profile_nodes(const ActionLog& log, const Catalog& catalog);

Profiles operator+(const Profiles& left, const Profiles& right);
// `part` covers some of the items of `whole`.
Profiles operator-(const Profiles& whole, const Profiles& part);

}  // namespace influence
