// calt_clusters.
#include "core/topics/bag_collector.h"
#include "core/topics/group_items.h"
#include "extension/input/row_source.h"

namespace influence::pg {
namespace {

KeyedBags read_item_features(const Call& call) {
  // Squares of shares, and their sums, must fit single precision.
  constexpr double kLargestShare = 1e6;
  BagCollector collector;
  RowSource(call, "item_features", {{"item"}, {"feature"}, {"share", ValueKind::kNumber, false}}).read([&](Row row) {
    if (!row[0].id || !row[1].id) return;
    const double share = row[2].number.value_or(1);
    if (!(share >= 0 && share <= kLargestShare)) {
      throw Error(Fault::kInvalidData, "item " + quote(row[0].id->to_string()) + " has share " + format_number(share),
                  "Give shares from 0 to 1e6.");
    }
    collector.add(*row[0].id, *row[1].id, static_cast<float>(share));
  });
  KeyedBags features = std::move(collector).build();
  merge_repeats(features.bags, std::ranges::max);
  return features;
}

}  // namespace

INFLUENCE_FUNCTION(calt_clusters) {
  GroupOptions options{2, static_cast<uint32_t>(call.count("max_clusters", 2, kMostClusters)), call.random_seed()};
  if (!call.is_null("clusters")) options.fewest = options.most = call.count("clusters", 1, kMostClusters);
  KeyedBags features = read_item_features(call);
  const IdDictionary& items = features.keys;
  const Grouping grouping = group_items(items, {std::move(features.bags), features.terms.size()}, options);
  for (ItemId item = 0; item < items.size(); ++item) {
    const auto [exemplar, distance] = grouping.members[item];
    call.emit({items[item], items[exemplar], distance, grouping.silhouette});
  }
}

}  // namespace influence::pg
