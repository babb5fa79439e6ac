#include "core/evidence/profiles.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"

namespace influence {
namespace {

// `amount(entry)` is what an entry of the catalog adds to its feature.
template <class Amount, class AmountOf>
Lists<Tally<Amount>> tally(const ActionLog& log, const Catalog& catalog, const AmountOf& amount) {
  // Listing the features in order by a scan of all of them is cheaper than a sort, unless few are touched.
  constexpr size_t kSortCost = 16;
  const Lists<FeatureId>& features = catalog.features;
  PerWorker<Vec<Amount>> all_sums;
  PerWorker<Vec<FeatureId>> all_touched;
  return build_lists<Tally<Amount>>(log.node_count(), [&](NodeId node, Vec<Tally<Amount>>& list) {
    Vec<Amount>& sums = all_sums.local(catalog.feature_count);
    Vec<FeatureId>& touched = all_touched.local();
    touched.clear();
    for (const Action& action : log.first[node]) {
      checkpoint();
      for (uint32_t entry = features.begin(action.item); entry < features.end(action.item); ++entry) {
        sums[features.values[entry]] += amount(entry);
        if (touched.size() * kSortCost < sums.size()) touched.push_back(features.values[entry]);
      }
    }
    const auto take = [&](FeatureId feature) {
      if (sums[feature] != 0) list.push_back({feature, std::exchange(sums[feature], 0)});
    };
    if (touched.size() * kSortCost < sums.size()) {
      sort_cancellably(touched);
      std::ranges::for_each(touched, take);
    } else {
      for (FeatureId feature = 0; feature < sums.size(); ++feature) take(feature);
    }
  });
}

}  // namespace

Profiles profile_nodes(const ActionLog& log, const Catalog& catalog) {
  Profiles profiles;
  profiles.items.resize(log.node_count());
  for_each_key(log.node_count(), [&](NodeId node) { profiles.items[node] = log.first.length(node); });
  profiles.counts = tally<uint32_t>(log, catalog, [](uint32_t /*entry*/) { return 1; });
  if (!catalog.shares.empty()) {
    profiles.shares = tally<uint64_t>(log, catalog, [&](uint32_t entry) { return catalog.shares[entry]; });
  }
  return profiles;
}

}  // namespace influence
