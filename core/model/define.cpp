#include "core/model/define.h"

#include <algorithm>
#include <array>

#include "core/base/random.h"

namespace influence {
namespace {

template <class Visit>
void for_each_edge(const Graph& graph, const Visit& visit) {
  parallel_ranges(graph.node_count(), 4096, [&](size_t begin, size_t end) {
    for (auto target = static_cast<NodeId>(begin); target < end; ++target) {
      for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) visit(target, edge);
    }
  });
}

// Hashes the users' ids, so that an edge keeps its draw when other edges come and go.
void draw_trivalency(ModelData& model, uint64_t random_seed) {
  constexpr std::array kLevels{0.1, 0.01, 0.001};
  Vec<double> base(model.graph.edge_count());
  Vec<double> boost(model.graph.edge_count());
  for_each_edge(model.graph, [&](NodeId target, EdgeId edge) {
    Random random(substream(random_seed, model.nodes[model.graph.source(edge)].hash(), model.nodes[target].hash()));
    base[edge] = kLevels[random.below(kLevels.size())];
    boost[edge] = kLevels[random.below(kLevels.size())];
  });
  model.base = std::move(base);
  model.boost = std::move(boost);
}

// The sigmoid reads a match as a share of the node's interests.
void require_unit_strengths(const ModelData& model) {
  for (FeatureId feature = 0; feature < model.features.size(); ++feature) {
    if (model.strength[feature] == 1) continue;
    throw Error(Fault::kInvalidData,
                "scaled_weighted_cascade takes no strengths, but feature " +
                    quote(model.features[feature].to_string()) + " has strength " +
                    format_number(model.strength[feature]),
                "Give edges the columns weight and boost, or leave the column strength out of node_features.");
  }
}

}  // namespace

ModelData define_model(NetworkBuilder::Built built, const DefineOptions& options, const FeatureNumbers& numbers) {
  ModelData model;
  static_cast<Network&>(model) = std::move(built.network);
  model.diffusion = options.diffusion;
  numbers.store_in(model, built.final_feature);
  switch (options.scheme) {
    case WeightScheme::kGiven:
      model.base = std::move(built.base);
      if (std::ranges::any_of(built.boost, [](double boost) { return boost > 0; }))
        model.boost = std::move(built.boost);
      break;
    case WeightScheme::kWeightedCascade:
      break;
    case WeightScheme::kScaledWeightedCascade:
      require_unit_strengths(model);
      model.link = Link::kSigmoid;
      model.sigmoid_share = std::min(options.alpha, 1.0);
      model.full_match_factor = options.full_match_factor;
      if (built.base.empty()) break;
      for_each_edge(model.graph, [&](NodeId target, EdgeId edge) {
        built.base[edge] = std::min(options.alpha * built.base[edge] * model.graph.in_degree(target), 1.0);
      });
      model.base = std::move(built.base);
      break;
    case WeightScheme::kTrivalency:
      draw_trivalency(model, options.random_seed);
      break;
  }
  if (!model.effect.empty() && (model.base.empty() || model.link != Link::kLinear)) {
    throw Error(Fault::kInvalidData, "a weighted cascade takes no general effects of features",
                "Give edges the column weight, or leave the column effect out of node_features.");
  }
  return model;
}

}  // namespace influence
