// The evidence as the pooled learner sees it: the adoptions one by one, and the exposures summed by edge or by feature.
#pragma once

#include "core/evidence/evidence.h"
#include "core/model/model.h"

namespace influence {

struct Matches {
  Vec<float> by_adoption;
  Vec<float> by_edge;  // summed over its exposures
};

class Observations {
 public:
  // With the `slack` of derived interests, an adopted item does not count towards its adopter's interests.
  // Otherwise every adoption would seem to match, which no future one can.
  Observations(const Network& network, const Evidence& evidence, const Catalog& catalog, Span<float> slack);

  // Adoptions are numbered by target.
  uint32_t count() const { return parents.count(); }
  Run adoptions(NodeId target) const { return {first_adoption[target], first_adoption[target + 1]}; }
  Vec<uint32_t> first_adoption;  // by target, and one more
  Lists<EdgeId> parents;         // by adoption
  Lists<FeatureId> matched;      // by adoption: the features of the item that interest the target

  Vec<uint32_t> exposures;  // by edge

  void sum_matches(Span<double> strength, Matches& matches) const;

  // For each feature, the sum of `boost` over the edges of the exposures that it matches.
  Vec<double> sum_boosts(Span<float> boost) const;

 private:
  void list_adoptions();
  void list_matches(Span<float> slack);
  template <class Visit>
  void join_interests(const Visit& visit) const;

  const Network& network_;
  const Evidence& evidence_;
  const Catalog& catalog_;
  Lists<OutEdge> matchable_;  // by source: the edges on which an exposure can match
};

}  // namespace influence
