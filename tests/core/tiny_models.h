// Small models for comparing the kernels with slow, obvious verifiers.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "core/base/random.h"
#include "core/model/define.h"

namespace influence::tests {

struct TestEdge {
  NodeId source, target;
  double base, boost = 0;
};

// Nodes are 0 ... nodes - 1 and features 0 ... features - 1, so ids equal their dense numbers.
inline Model make_model(uint32_t nodes, const std::vector<TestEdge>& edges, const DefineOptions& options = {},
                        uint32_t features = 0, const std::vector<std::pair<NodeId, FeatureId>>& interests = {}) {
  NetworkBuilder builder(true);
  for (NodeId node = 0; node < nodes; ++node) builder.nodes().add(Id::of(node));
  for (FeatureId feature = 0; feature < features; ++feature) builder.features().add(Id::of(feature));
  for (const TestEdge& edge : edges)
    builder.add_edge(Id::of(edge.source), Id::of(edge.target), EdgeWeight{edge.base, edge.boost});
  for (const auto& [node, feature] : interests) builder.add_interest(Id::of(node), Id::of(feature));
  return Model(define_model(std::move(builder).build(), options));
}

// Has cycles, weights of 0 and 1, in-weights above 1, and uneven strengths, general effects or the sigmoid link.
inline Model random_model(uint64_t seed, Diffusion diffusion, uint32_t nodes = 7, uint32_t edge_count = 12,
                          uint32_t features = 5) {
  Random random(seed);
  const double scale = random.below(2) == 0 ? 0.9 : 0.3;
  const auto weight = [&] {
    const uint32_t kind = random.below(10);
    return kind < 2 ? 0 : kind == 2 ? 1 : scale * random.uniform();
  };
  std::vector<TestEdge> edges;
  while (edges.size() < edge_count) {
    const TestEdge edge{random.below(nodes), random.below(nodes), weight(), weight() / 2};
    const auto same = [&](const TestEdge& other) { return other.source == edge.source && other.target == edge.target; };
    if (edge.source != edge.target && std::ranges::none_of(edges, same)) edges.push_back(edge);
  }
  std::vector<std::pair<NodeId, FeatureId>> interests;
  for (NodeId node = 0; node < nodes; ++node) {
    for (FeatureId feature = 0; feature < features; ++feature) {
      if (random.below(3) == 0) interests.emplace_back(node, feature);
    }
  }
  const bool sigmoid = random.below(4) == 0;
  ModelData model =
      make_model(nodes, edges, {sigmoid ? WeightScheme::kScaledWeightedCascade : WeightScheme::kGiven, diffusion},
                 features, interests);
  const auto draw_by_feature = [&](const auto& draw) {
    Vec<double> values(features);
    std::ranges::generate(values, draw);
    return values;
  };
  if (!sigmoid && random.below(2) == 0) {
    model.strength = draw_by_feature([&] { return 0.2 + 2 * random.uniform(); });
  }
  if (!sigmoid && random.below(3) == 0) {
    model.effect = draw_by_feature([&] { return random.below(3) == 0 ? 0 : random.uniform() - 0.5; });
  }
  return Model(std::move(model));
}

// A random model with each combination of the optional arrays that its link allows, as the seed's low bits say.
inline ModelData model_to_store(uint64_t seed) {
  ModelData model = random_model(seed, static_cast<Diffusion>(seed % 2));
  const bool has_effects = (seed & 2) != 0 && model.link == Link::kLinear;
  model.effect = has_effects ? Vec<double>{0.5, -0.25, 0, 3, -2} : Vec<double>();
  if ((seed & 4) != 0) {
    model.delays = (seed & 8) != 0 ? Delays::exponential(1e6) : Delays::of({{0, 1e6, 6e7}}, {{1e-6, 2e-8, 1e-9}});
  }
  return model;
}

// The effective weights by edge, straight from the model's definition.
inline std::vector<double> plain_weights(const ModelData& model, const Message& message) {
  const auto logit = [](double p) { return std::log(p / (1 - p)); };
  const FrozenLists<NodeId>& sources = model.graph.sources;
  double rise = 1;
  double fall = 1;
  for (const FeatureId feature : model.effect.empty() ? Message() : message) {
    rise += std::max(model.effect[feature], 0.0);
    fall *= std::exp(std::min(model.effect[feature], 0.0));
  }
  std::vector<double> weights(model.graph.edge_count());
  for (NodeId node = 0; node < sources.count(); ++node) {
    double h = 0;
    for (const FeatureId feature : model.interests[node])
      h += model.strength[feature] * std::ranges::count(message, feature);
    double total = 0;
    for (EdgeId edge = sources.begin(node); edge < sources.end(node); ++edge) {
      if (model.link == Link::kLinear) {
        const double base = model.base.empty() ? 1.0 / sources.length(node) : model.base[edge];
        weights[edge] = std::min(1.0, fall * (rise * base + (model.boost.empty() ? 0 : model.boost[edge] * h)));
      } else {
        const double x = model.base.empty() ? model.sigmoid_share : model.base[edge];
        const double full = model.full_match_factor * x;
        const double part = h / model.interests.length(node);
        const double share = h == 0 || x == 0   ? x
                             : full >= 1 - 1e-9 ? 1
                                                : 1 / (1 + std::exp(-logit(x) - (logit(full) - logit(x)) * part));
        weights[edge] = share / sources.length(node);
      }
      total += weights[edge];
    }
    if (model.diffusion == Diffusion::kIndependentCascade || total <= 1) continue;
    for (EdgeId edge = sources.begin(node); edge < sources.end(node); ++edge) weights[edge] /= total;
  }
  return weights;
}

}  // namespace influence::tests
