// Small action logs: random ones for comparing the learners with their definitions, and simulated ones.
#pragma once

#include <set>
#include <vector>

#include "core/learn/fit.h"
#include "tests/core/tiny_models.h"

namespace influence::tests {

struct TestAction {
  NodeId node;
  ItemId item;
  double time;
};

// Ids equal their dense numbers.
struct TestLog {
  ModelData truth;
  std::vector<std::set<FeatureId>> features;  // by item
  std::vector<TestAction> actions{};

  uint32_t nodes() const { return truth.nodes.size(); }
  uint32_t item_count() const { return static_cast<uint32_t>(features.size()); }

  IdDictionary items() const {
    IdAppender ids;
    for (ItemId item = 0; item < item_count(); ++item) ids.append(Id::of(item));
    return std::move(ids).finish();
  }

  Catalog catalog() const {
    Catalog catalog{{}, {}, truth.features.size()};
    for (const auto& list : features) {
      catalog.features.values.insert(catalog.features.values.end(), list.begin(), list.end());
      catalog.features.close_list();
    }
    return catalog;
  }

  ActionLog log() const {
    const auto all = [&](const auto& add) {
      for (const auto& [node, item, time] : actions) add(node, Action{item, time});
    };
    return arrange_actions(group_by_key<Action>(nodes(), all), item_count());
  }

  double last_time() const { return std::ranges::max(actions, {}, &TestAction::time).time; }

  Model fitted(const FitOptions& options, double max_delay = kNoMaxDelay) const {
    return Model(fit(truth, {log(), catalog(), last_time(), max_delay}, options));
  }

  // Nothing where the log is refused for having no adoption.
  std::optional<Model> fitted_if_adopted(const FitOptions& options, double max_delay = kNoMaxDelay) const {
    try {
      return fitted(options, max_delay);
    } catch (const Error& error) {
      if (!std::string_view(error.what()).starts_with("the log has no adoption")) throw;
      return std::nullopt;
    }
  }

  // Infinite if the node never acted.
  double first_time(NodeId node, ItemId item) const {
    double first = HUGE_VAL;
    for (const TestAction& action : actions) {
      if (action.node == node && action.item == item) first = std::min(first, action.time);
    }
    return first;
  }

  // The edges into the node whose source acted before it did, and less than `max_delay` before.
  std::vector<EdgeId> earlier(NodeId node, ItemId item, double max_delay = kNoMaxDelay) const {
    const double own = first_time(node, item);
    std::set<EdgeId> edges;
    for (const TestAction& action : actions) {
      const auto edge = action.item == item ? truth.graph.find_edge(action.node, node) : std::nullopt;
      if (edge && action.time < own && (max_delay == kNoMaxDelay || own - action.time < max_delay)) edges.insert(*edge);
    }
    return {edges.begin(), edges.end()};
  }

  std::vector<EdgeId> parents(NodeId node, ItemId item, double max_delay) const {
    return first_time(node, item) == HUGE_VAL ? std::vector<EdgeId>() : earlier(node, item, max_delay);
  }

  // The edges that count towards the exposure, if there is one.
  std::vector<EdgeId> exposers(NodeId node, ItemId item, double max_delay) const {
    const std::vector<EdgeId> recent = parents(node, item, max_delay);
    return recent.empty() ? earlier(node, item) : recent;
  }
};

inline std::vector<std::set<FeatureId>> random_features(uint32_t items, uint32_t features, Random& random) {
  std::vector<std::set<FeatureId>> all(items);
  for (auto& list : all) {
    for (uint32_t left = random.below(4); left > 0; --left) list.insert(random.below(features));
  }
  return all;
}

// Has ties, repeats, duplicates and items without features. One in four has a node that is far busier than the rest.
inline TestLog random_log(uint64_t seed) {
  Random random(seed);
  const bool has_hub = seed % 4 == 3;
  const uint32_t items = has_hub ? 150 : 12;
  TestLog log{random_model(seed, static_cast<Diffusion>(seed % 2), 9, 40), random_features(items, 5, random)};
  for (int left = has_hub ? 25 : 90; left > 0; --left) {
    log.actions.push_back({random.below(9), random.below(has_hub ? 20 : items), 1.0 * random.below(8)});
  }
  for (ItemId item = 0; has_hub && item < items; ++item) log.actions.push_back({0, item, 1.0 * random.below(3)});
  return log;
}

inline double max_delay_of(uint64_t seed) { return seed % 3 == 0 ? kNoMaxDelay : static_cast<double>(1 + seed % 5); }

// An IC model in which a node has 6 in-edges and about a third of the features.
inline ModelData planted_model(const std::vector<double>& strengths, uint32_t nodes = 150) {
  Random random(1);
  std::vector<TestEdge> edges;
  std::vector<std::pair<NodeId, FeatureId>> interests;
  for (NodeId target = 0; target < nodes; ++target) {
    std::set<NodeId> sources;
    while (sources.size() < 6) sources.insert((target + 1 + random.below(nodes - 1)) % nodes);
    for (const NodeId source : sources) {
      const double weight = 0.12 * std::pow(random.uniform(), 2);
      edges.push_back({source, target, weight, 2 * weight});
    }
    for (FeatureId feature = 0; feature < strengths.size(); ++feature) {
      if (random.below(3) == 0) interests.emplace_back(target, feature);
    }
  }
  ModelData model = make_model(nodes, edges, {.diffusion = Diffusion::kIndependentCascade},
                               static_cast<uint32_t>(strengths.size()), interests);
  model.strength = Vec<double>(strengths.begin(), strengths.end());
  return model;
}

inline ModelData with_three_strong_features() { return planted_model({0.1, 0.1, 2, 0.1, 2.5, 0.1, 0.1, 3, 0.1}); }

// Each item starts at four nodes, and takes up to a second to cross an edge. Items are a minute apart.
inline TestLog simulate_log(ModelData truth, uint32_t items) {
  Random random(items);
  const uint32_t features = truth.features.size();
  TestLog log{std::move(truth), random_features(items, features, random)};
  const OutEdges out_edges(log.truth.graph);
  for (ItemId item = 0; item < items; ++item) {
    const auto weights = plain_weights(log.truth, Message(log.features[item].begin(), log.features[item].end()));
    std::set<std::pair<double, NodeId>> due;
    std::set<NodeId> active;
    while (due.size() < 4) due.emplace(6e7 * item, random.below(log.nodes()));
    for (const auto& [time, node] : due) {
      if (!active.insert(node).second) continue;
      log.actions.push_back({node, item, time});
      for (const auto& [target, edge] : out_edges[node]) {
        if (random.uniform() < weights[edge]) due.emplace(time + 1 + random.below(1'000'000), target);
      }
    }
  }
  return log;
}

}  // namespace influence::tests
