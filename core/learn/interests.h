// The interests of the nodes, derived from what they acted on.
#pragma once

#include "core/evidence/profiles.h"

namespace influence {

struct DerivedInterests {
  Lists<FeatureId> features;  // by node, ascending
  // Beside features.values: by how much the interest clears the bar. It survives the loss of any one item whose share
  // in the feature is less than this. Where the catalog has no shares, each is 1.
  Vec<float> slack;
};

struct InterestRule {
  // The paper's rule: a feature's mean share over the node's items exceeds this. Without it, the feature has to be more
  // common among the node's items than among all actions.
  std::optional<double> threshold;
  // Whether it has to be more common than chance explains.
  bool must_be_significant = false;
};

DerivedInterests derive_interests(const Profiles& profiles, const Catalog& catalog, const InterestRule& rule);

}  // namespace influence
