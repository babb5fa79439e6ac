#include "core/learn/fit.h"

#include "core/learn/caca.h"
#include "core/learn/interests.h"
#include "core/learn/pooled.h"

namespace influence {

ModelData fit(Network network, const History& history, const FitOptions& options) {
  report_progress("fitting the weights");
  const Catalog& catalog = history.catalog;
  const Evidence evidence = gather_evidence({network.graph, catalog, history.max_delay}, history.log);
  DerivedInterests derived;
  if (options.derives_interests) {
    derived =
        derive_interests(evidence.profiles, catalog, {options.interest_threshold, options.method == Method::kPooled});
    network.interests = std::move(derived.features);
  }
  const auto moments_of = [&](const Lists<NodeId>& targets) {
    return match_moments(history.log, catalog, network.interests, targets);
  };
  FittedWeights weights = options.method == Method::kCaca
                              ? fit_caca(network, evidence, catalog, moments_of)
                              : fit_pooled(network, options.diffusion, evidence, catalog, derived.slack);
  ModelData model;
  static_cast<Network&>(model) = std::move(network);
  model.diffusion = options.diffusion;
  model.max_delay = history.max_delay;
  model.base = std::move(weights.base);
  model.boost = std::move(weights.boost);
  model.strength = std::move(weights.strength);

  const Vec<uint32_t> adoptions = count_adoptions(evidence.overlaps, history.log.item_count);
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
