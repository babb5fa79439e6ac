#include "core/learn/fit.h"

#include "core/learn/caca.h"
#include "core/learn/interests.h"
#include "core/learn/pooled/pooled.h"

namespace influence {

ModelData fit(Network network, const History& history, const FitOptions& options) {
  report_progress("fitting the weights");
  const Catalog& catalog = history.catalog;
  Evidence evidence{profile_nodes(history.log, catalog), {}};
  DerivedInterests derived;
  if (options.derives_interests) {
    derived =
        derive_interests(evidence.profiles, catalog, {options.interest_threshold, options.method == Method::kPooled});
    network.interests = std::move(derived.features);
  }
  ModelData model;
  static_cast<Network&>(model) = std::move(network);
  model.diffusion = options.diffusion;
  model.max_delay = history.max_delay;

  Vec<uint32_t> adoptions;
  if (options.method == Method::kPooled) {
    evidence = {};
    adoptions = fit_pooled(model, history, derived.slack);
  } else {
    evidence.overlaps = find_overlaps(model.graph, history.log, history.max_delay);
    FittedWeights weights = fit_caca(model, evidence, catalog, [&](const Lists<NodeId>& targets) {
      return match_moments(history.log, catalog, model.interests, targets);
    });
    model.base = std::move(weights.base);
    model.boost = std::move(weights.boost);
    model.strength = std::move(weights.strength);
    adoptions = count_adoptions(evidence.overlaps, history.log.item_count);
  }
  Vec<int64_t> by_feature(catalog.feature_count);
  for (ItemId item = 0; item < adoptions.size(); ++item) {
    checkpoint();
    for (const FeatureId feature : catalog.features[item]) by_feature[feature] += adoptions[item];
  }
  model.feature_adoptions = std::move(by_feature);
  model.summary["adoptions"] = std::to_string(std::accumulate(adoptions.begin(), adoptions.end(), uint64_t{0}));
  return model;
}

}  // namespace influence
