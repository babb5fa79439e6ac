// The interests of the nodes, derived from what they acted on.
#pragma once

#include "core/learning/profiles.h"

namespace influence {

class InterestRule {
 public:
  // With a threshold, the paper's rule: a feature's mean share over the node's items exceeds it. Without one, the
  // feature is more common among the node's items than among all actions.
  InterestRule(const Profiles& profiles, const Catalog& catalog, std::optional<double> threshold);

  // For each node, its ascending interests.
  Lists<FeatureId> apply() const;

  // What a node's items add up to for each feature: a count, or a sum of shares.
  template <class Visit>
  void for_each_amount(NodeId node, const Visit& visit) const {
    const auto visit_all = [&](const auto& lists) {
      for (const auto& [feature, amount] : lists[node]) visit(feature, uint64_t{amount});
    };
    catalog_.shares.empty() ? visit_all(profiles_.counts) : visit_all(profiles_.shares);
  }

  // Whether the node would still be interested in the feature of a catalog entry had it not acted on that item.
  bool holds_without(NodeId node, uint64_t amount, uint32_t entry) const {
    return holds(catalog_.features.values[entry], amount - (catalog_.shares.empty() ? 1 : catalog_.shares[entry]),
                 profiles_.items[node] - 1);
  }

 private:
  bool holds(FeatureId feature, uint64_t amount, uint32_t items) const {
    return items > 0 && static_cast<double>(amount) / items > bar_[feature];
  }

  const Profiles& profiles_;
  const Catalog& catalog_;
  Vec<double> bar_;  // by feature: the mean amount to exceed
};

}  // namespace influence
