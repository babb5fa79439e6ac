// Several messages side by side, so that one sample measures them all on common random numbers.
#pragma once

#include <array>
#include <bit>

#include "core/model/weights.h"
#include "core/spread/estimate.h"
#include "core/spread/lazy_nodes.h"

namespace influence {

inline constexpr size_t kMostLanes = 16;

using LaneMask = uint16_t;

template <size_t Lanes>
using LaneValues = std::array<double, Lanes>;

// For each feature, the lanes whose message has it. Lanes past the last message repeat it.
class FeatureLanes {
 public:
  FeatureLanes(const Model& model, Span<Message> messages) : model_(model), masks_(model.features.size()) {
    for (size_t lane = 0; lane < messages.size(); ++lane) {
      const auto lanes = static_cast<LaneMask>((lane + 1 == messages.size() ? kAll : 1U) << lane);
      for (const FeatureId feature : messages[lane]) masks_[feature] |= lanes;
      is_empty_ = is_empty_ && messages[lane].empty();
    }
  }

  template <size_t Lanes>
  LaneValues<Lanes> matches(NodeId node) const {
    LaneValues<Lanes> matches{};
    if (is_empty_) return matches;
    double shared = 0;
    for (const FeatureId feature : model_.interests[node]) {
      if (masks_[feature] == 0) continue;
      const double strength = model_.strength[feature];
      shared += masks_[feature] == kAll ? strength : 0;
      for (unsigned lanes = Lanes == 1 || masks_[feature] == kAll ? 0 : masks_[feature]; lanes != 0;
           lanes &= lanes - 1) {
        matches[std::countr_zero(lanes)] += strength;
      }
    }
    for (double& match : matches) match += shared;
    return matches;
  }

 private:
  static constexpr LaneMask kAll = 0xFFFF;

  const Model& model_;
  Vec<LaneMask> masks_;
  bool is_empty_ = true;
};

// The weights of the edges that a sample meets, under each message.
template <size_t Lanes>
class LaneWeights {
 public:
  // Lanes with the same match share a level.
  struct Node {
    NodeId id;
    uint32_t index;
    bool is_seed;
    uint8_t level_count;
    std::array<uint8_t, Lanes> level_of;
    const LaneValues<Lanes>* uniform;  // set if there are several levels and the edge makes no difference
    const Weights::Into* levels;
  };

  LaneWeights(const Campaign& campaign, const FeatureLanes& features)
      : seeds_(campaign.seeds),
        interests_(campaign.model.interests),
        weights_(campaign.model.derived<Weights>()),
        features_(features),
        nodes_(campaign.model) {}

  const Node& node(NodeId id) {
    return nodes_.get(id, [this](Node& node) { describe(node); });
  }

  void prefetch_node(NodeId id) const { nodes_.prefetch(id); }

  // Overlaps the cache misses of describing those of the ids that are new, and of reading the others.
  template <class Range, class IdOf>
  void prepare(const Range& range, const IdOf& id_of) {
    bool has_new = false;
    for (const auto& element : range) {
      const NodeId id = id_of(element);
      if (nodes_.has(id)) {
        __builtin_prefetch(&node(id));
      } else {
        has_new = true;
        weights_.prefetch(id);
      }
    }
    if (!has_new) return;
    for (const auto& element : range) {
      if (!nodes_.has(id_of(element))) __builtin_prefetch(interests_[id_of(element)].data());
    }
  }

  static void prefetch(const Node& target) {
    const auto* first = target.uniform != nullptr ? reinterpret_cast<const char*>(target.uniform)
                                                  : reinterpret_cast<const char*>(target.levels);
    __builtin_prefetch(first);
    __builtin_prefetch(first + 64);
  }

  static LaneValues<Lanes> weights(const Node& target, EdgeId edge) {
    if (Lanes > 1 && target.uniform != nullptr) return *target.uniform;
    LaneValues<Lanes> by_lane;
    if (Lanes == 1 || target.level_count == 1) {
      by_lane.fill(target.levels[0](edge));
      return by_lane;
    }
    LaneValues<Lanes> by_level;
    for (size_t level = 0; level < target.level_count; ++level) by_level[level] = target.levels[level](edge);
    for (size_t lane = 0; lane < Lanes; ++lane) by_lane[lane] = by_level[target.level_of[lane]];
    return by_lane;
  }

 private:
  void describe(Node& node) {
    node.is_seed = std::ranges::binary_search(seeds_, node.id);
    const LaneValues<Lanes> matches =
        weights_.responds(node.id) ? features_.matches<Lanes>(node.id) : LaneValues<Lanes>{};
    LaneValues<Lanes> distinct;
    uint8_t count = 0;
    for (size_t lane = 0; lane < Lanes; ++lane) {
      uint8_t level = 0;
      while (level < count && distinct[level] != matches[lane]) ++level;
      if (level == count) distinct[count++] = matches[lane];
      node.level_of[lane] = level;
    }
    Arena& arena = nodes_.arena();
    auto* levels = arena.make<Weights::Into>(count);
    for (size_t level = 0; level < count; ++level) levels[level] = weights_.into(node.id, distinct[level]);
    node.levels = levels;
    node.level_count = count;
    node.uniform = nullptr;
    if (count > 1 && levels[0].is_uniform()) node.uniform = &(*arena.make<LaneValues<Lanes>>() = weights(node, 0));
  }

  Span<NodeId> seeds_;
  const Lists<FeatureId>& interests_;
  const Weights& weights_;
  const FeatureLanes& features_;
  LazyNodes<Node> nodes_;
};

template <size_t Lanes>
double largest(const LaneValues<Lanes>& values) {
  if constexpr (Lanes == 1) {
    return values[0];
  } else {
    LaneValues<Lanes / 2> halved;
    for (size_t lane = 0; lane < Lanes / 2; ++lane) {
      halved[lane] = values[lane] > values[lane + Lanes / 2] ? values[lane] : values[lane + Lanes / 2];
    }
    return largest(halved);
  }
}

// What one draw of a sampler found.
template <size_t Lanes>
struct Draw {
  LaneValues<Lanes> beyond_seeds{};
  // How much luckier than usual the draw was, by the potentials. Its expectation is exactly 0.
  double luck = 0;
  uint64_t work = 0;
  bool is_exact = true;  // chance played no part

  void add(const Draw& other, double scale = 1) {
    for (size_t lane = 0; lane < Lanes; ++lane) beyond_seeds[lane] += scale * other.beyond_seeds[lane];
    luck += scale * other.luck;
    work += other.work;
  }
};

}  // namespace influence
