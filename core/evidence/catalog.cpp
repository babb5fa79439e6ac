#include "core/evidence/catalog.h"

#include <cmath>

namespace influence {

void CatalogCollector::add(const std::optional<Id>& item, const std::optional<Id>& feature,
                           std::optional<double> share) {
  ++rows_;
  if (!feature) return;
  const uint32_t number = features_.add(*feature);
  if (!item || number >= most_features_) return;
  pairs_.push_back({items_.add(*item), number});
  if (!share) return;
  if (!(*share >= 0 && *share <= 1)) {
    throw Error(Fault::kInvalidData,
                "item " + quote(item->to_string()) + " has a share of " +
                    (std::isnan(*share) ? "NaN or NULL" : format_number(*share)) + " in feature " +
                    quote(feature->to_string()),
                "Shares are numbers from 0 to 1.");
  }
  shares_.push_back(static_cast<uint32_t>(std::lround(*share * kWholeShare)));
}

Catalog CatalogCollector::build(Span<ItemId> final_item, Span<FeatureId> final_feature) && {
  GroupedPairs grouped = group_pairs(pairs_, final_item, final_feature, [&](uint32_t first, uint32_t again) {
    if (shares_.empty() || shares_[first] == shares_[again]) return;
    throw Error(Fault::kInvalidData,
                "item " + quote(items_[pairs_[first].key].to_string()) + " has a feature twice, with different shares",
                "Keep one row per item and feature, for example with GROUP BY item, feature.");
  });
  Vec<uint32_t> shares = gather_column(shares_, grouped);
  pairs_ = {};
  shares_ = {};
  return {std::move(grouped.lists), std::move(shares), static_cast<uint32_t>(final_feature.size())};
}

}  // namespace influence
