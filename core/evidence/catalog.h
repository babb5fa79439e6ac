// What each item is about.
#pragma once

#include "core/graph/id_collector.h"
#include "core/graph/pairs.h"

namespace influence {

// A share is a whole number of these parts, so that sums of shares do not depend on their order.
inline constexpr uint32_t kWholeShare = 1'000'000'000;

struct Catalog {
  Lists<FeatureId> features;  // by item, ascending
  Vec<uint32_t> shares;       // beside features.values; empty where no rule needs them
  uint32_t feature_count = 0;

  double share(uint32_t entry) const { return shares.empty() ? 1 : static_cast<double>(shares[entry]) / kWholeShare; }
};

// Rows of item features as they stream in.
class CatalogCollector {
 public:
  // Rows about other features than the first `most_features` are ignored.
  CatalogCollector(IdCollector& items, IdCollector& features, uint32_t most_features = UINT32_MAX)
      : items_(items), features_(features), most_features_(most_features) {}

  // A row with a missing id is skipped, though its feature becomes known. Give every row a share, or none.
  void add(const std::optional<Id>& item, const std::optional<Id>& feature, std::optional<double> share = std::nullopt);

  // Usable or not.
  size_t rows() const { return rows_; }

  // The arguments renumber the ids.
  Catalog build(Span<ItemId> final_item, Span<FeatureId> final_feature) &&;

 private:
  IdCollector& items_;
  IdCollector& features_;
  uint32_t most_features_;
  BlockList<Pair> pairs_;
  BlockList<uint32_t> shares_;
  size_t rows_ = 0;
};

}  // namespace influence
