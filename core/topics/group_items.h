// Groups items with similar features, so that each group can stand for one message and its reposts.
#pragma once

#include <optional>

#include "core/graph/ids.h"
#include "core/topics/kmeans.h"

namespace influence {

inline constexpr uint32_t kMostClusters = 1000;

struct GroupOptions {
  uint32_t fewest;
  uint32_t most;
  uint64_t random_seed = 0;
};

struct Grouping {
  struct Member {
    ItemId exemplar;  // the item of its cluster that is nearest to the centre
    float distance;   // from the centre
  };
  Vec<Member> members;               // by item
  std::optional<double> silhouette;  // none for a single cluster
};

// k-means, with the number of clusters that has the best silhouette. Makes fewer than `fewest` clusters if there are
// fewer distinct items.
Grouping group_items(const IdDictionary& items, const Points& points, const GroupOptions& options);

}  // namespace influence
