// What each node acted on, by feature.
#pragma once

#include "core/evidence/action_log.h"
#include "core/evidence/catalog.h"

namespace influence {

template <class Amount>
struct Tally {
  FeatureId feature;
  Amount amount;
};

// Each list is by ascending feature, and has no amount of 0.
struct Profiles {
  Vec<uint32_t> items;            // by node: how many it acted on
  Lists<Tally<uint32_t>> counts;  // by node: how many of them have the feature
  Lists<Tally<uint64_t>> shares;  // by node: the sum of their shares; no lists if the catalog has no shares
};

Profiles profile_nodes(const ActionLog& log, const Catalog& catalog);

}  // namespace influence
