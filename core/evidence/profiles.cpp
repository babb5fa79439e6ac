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

template <class Amount, class Operation>
Lists<Tally<Amount>> combine(const Lists<Tally<Amount>>& left, const Lists<Tally<Amount>>& right, Operation operation) {
  return build_lists<Tally<Amount>>(left.count(), [&](NodeId node, Vec<Tally<Amount>>& list) {
    Span<Tally<Amount>> lefts = left[node];
    Span<Tally<Amount>> rights = right[node];
    const auto next = [](Span<Tally<Amount>> rest) { return rest.empty() ? UINT32_MAX : rest.front().feature; };
    const auto take = [&](Span<Tally<Amount>>& rest, FeatureId feature) {
      return next(rest) == feature ? std::exchange(rest, rest.subspan(1)).front().amount : Amount{0};
    };
    while (!lefts.empty() || !rights.empty()) {
      const FeatureId feature = std::min(next(lefts), next(rights));
      const Amount amount = operation(take(lefts, feature), take(rights, feature));
      if (amount != 0) list.push_back({feature, amount});
    }
  });
}

template <class Operation>
Profiles combine(const Profiles& left, const Profiles& right, Operation operation) {
  Profiles result{left.items, left.times, combine(left.counts, right.counts, operation),
                  combine(left.shares, right.shares, operation)};
  for_each_key(left.counts.count(), [&](NodeId node) {
    result.items[node] = operation(left.items[node], right.items[node]);
    result.times[node] = {operation(left.times[node].times, right.times[node].times),
                          operation(left.times[node].squares, right.times[node].squares)};
  });
  return result;
}

TimeSums sum_times(Span<Action> actions) {
  // Over 2,000 years either side of 1970, and small enough that no sum overflows.
  constexpr double kFurthest = 0x1p46;
  TimeSums sums;
  for (const Action& action : actions) {
    const __uint128_t time = static_cast<uint64_t>(std::clamp(action.time / 1000, -kFurthest, kFurthest) + kFurthest);
    sums = {sums.times + time, sums.squares + time * time};
  }
  return sums;
}

}  // namespace

Profiles profile_nodes(const ActionLog& log, const Catalog& catalog) {
  Profiles profiles;
  profiles.items.resize(log.node_count());
  profiles.times.resize(log.node_count());
  for_each_key(log.node_count(), [&](NodeId node) {
    profiles.items[node] = log.first.length(node);
    profiles.times[node] = sum_times(log.first[node]);
  });
  profiles.counts = tally<uint32_t>(log, catalog, [](uint32_t /*entry*/) { return 1; });
  if (!catalog.shares.empty()) {
    profiles.shares = tally<uint64_t>(log, catalog, [&](uint32_t entry) { return catalog.shares[entry]; });
  }
  return profiles;
}

Profiles operator+(const Profiles& left, const Profiles& right) { return combine(left, right, std::plus()); }

Profiles operator-(const Profiles& whole, const Profiles& part) { return combine(whole, part, std::minus()); }

}  // namespace influence
