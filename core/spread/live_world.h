// One IC world, revealed as far as the cascade of any of several messages reaches.
#pragma once

#include <boost/random/exponential_distribution.hpp>
#include <utility>

#include "core/base/random.h"
#include "core/spread/message_lanes.h"
#include "core/spread/proposals.h"

namespace influence {

inline double exponential(Random& random) { return boost::random::exponential_distribution<double>()(random); }

// How many times larger than the cascade around it a potential must be to need special care.
inline constexpr float kDwarfs = 32;

// A row with many live edges is a large cascade by itself.
inline float bar_for(const Proposals::Row& row, float bar) {
  return std::max(bar, kDwarfs * static_cast<float>(row.length));
}

template <size_t Lanes>
class LiveWorld {
 public:
  using Node = typename LaneWeights<Lanes>::Node;

  LiveWorld(const Campaign& campaign, LaneWeights<Lanes>& weights) : campaign_(campaign), weights_(weights) {}

  // Starts a new world with just the seeds active.
  void reset() {
    for (const Node* node : reached_) states_[node->index] = {};
    reached_.clear();
    live_edges_.clear();
    revealed_ = 0;
    for (const NodeId seed : campaign_.seeds) {
      const Node& node = weights_.node(seed);
      states_[node.index].lanes = kAllLanes;
      reached_.push_back(&node);
    }
  }

  size_t size() const { return reached_.size(); }

  bool has_ended() const { return revealed_ == reached_.size(); }

  struct Limits {
    float bar;           // edges into nodes of a higher potential are left undecided
    size_t gated_until;  // but only while the cascade is smaller than this
    size_t pause_at;
  };

  // Runs the cascade on, adding what it newly reaches to `draw`, times `weight`, and the sources of undecided edges to
  // `gated`.
  void spread(const Proposals& proposals, const Limits& limits, double weight, Random& random, Draw<Lanes>& draw,
              Vec<const Node*>& gated) {
    const auto [bar, gated_until, pause_at] = limits;
    // In stages over many hits, so that their cache misses overlap.
    constexpr size_t kHitsAtOnce = 64;
    while (!has_ended() && size() < pause_at) {
      hits_.clear();
      while (!has_ended() && hits_.size() < kHitsAtOnce) {
        const Node& source = *reached_[revealed_++];
        const Proposals::Row& row = proposals.row(source.id);
        ++draw.work;
        if (row.length == 0) continue;
        draw.is_exact &= row.narrowest >= hazard(1);
        const bool is_gated = reached_.size() < gated_until && row.peak_potential > bar_for(row, bar);
        if (is_gated) {
          gated.push_back(&source);
        } else {
          draw.luck -= weight * row.usual_catch;
        }
        scatter_hits(proposals, {&source, &row, 0, 0, is_gated}, random);
      }
      for (const Hit& hit : hits_) proposals.prefetch_edge(*hit.row, hit.point);
      for (Hit& hit : hits_) {
        hit.position = proposals.locate(*hit.row, hit.point);
        weights_.prefetch_node(proposals.edge(hit.position).target);
        __builtin_prefetch(&proposals.row(proposals.edge(hit.position).target));
      }
      weights_.prepare(hits_, [&](const Hit& hit) { return proposals.edge(hit.position).target; });
      uint32_t previous = UINT32_MAX;
      for (const Hit& hit : hits_) {
        const OutEdge& edge = proposals.edge(hit.position);
        if (std::exchange(previous, hit.position) == hit.position) continue;
        if (hit.is_gated && proposals.potential(edge.target) > bar_for(*hit.row, bar)) continue;
        if (!hit.is_gated) draw.luck += weight * proposals.potential(edge.target);
        ring(*hit.source, edge, hit.point - proposals.start(*hit.row, hit.position), weight, draw);
      }
    }
  }

  // The edge's clock rings at `time`, so it is live in the lanes where its hazard is longer.
  void ring(const Node& source, const OutEdge& edge, double time, double weight, Draw<Lanes>& draw) {
    checkpoint();
    ++draw.work;
    const Node& target = weights_.node(edge.target);
    if (states_[target.index].lanes == kAllLanes) return;
    const LaneValues<Lanes> weights = LaneWeights<Lanes>::weights(target, edge.edge);
    const double needed =
        time < 1e-2 ? time * (1 - time * (1.0 / 2 - time * (1.0 / 6 - time / 24))) : 1 - std::exp(-time);
    unsigned live = 0;
    for (size_t lane = 0; lane < Lanes; ++lane) {
      live |= weights[lane] > needed ? 1U << lane : 0;
      draw.is_exact &= weights[lane] == 0 || weights[lane] == 1;
    }
    if (live == 0) return;

    State& from = states_[source.index];
    if (from.lanes != kAllLanes) {  // more lanes may arrive here later
      live_edges_.push_back({&target, from.last_edge, static_cast<LaneMask>(live)});
      from.last_edge = static_cast<uint32_t>(live_edges_.size());
    }
    activate(target, from.lanes & live, weight, draw);
    while (!arrivals_.empty()) {
      checkpoint();
      const auto [node, lanes] = arrivals_.back();
      arrivals_.pop_back();
      activate(*node, lanes, weight, draw);
    }
  }

 private:
  static constexpr auto kAllLanes = static_cast<LaneMask>((1U << Lanes) - 1);

  // Edges are numbered from 1, and each links to the source's edge before it.
  struct State {
    uint32_t last_edge = 0;
    LaneMask lanes = 0;
  };
  struct LiveEdge {
    const Node* target;
    uint32_t previous;
    LaneMask lanes;
  };

  struct Hit {
    const Node* source;
    const Proposals::Row* row;
    double point;
    uint32_t position;
    bool is_gated;
  };

  // A Poisson process along the row. The first point on an edge is when its clock rings.
  void scatter_hits(const Proposals& proposals, Hit hit, Random& random) {
    const Proposals::Row& row = *hit.row;
    const bool has_long_edges = row.length > row.end - row.begin;
    for (double point = exponential(random); point < row.length; point += exponential(random)) {
      checkpoint();
      hit.point = point;
      hits_.push_back(hit);
      proposals.prefetch_guide(row, point);
      if (has_long_edges) point = proposals.end(proposals.locate(row, point));
    }
  }

  void activate(const Node& node, unsigned lanes, double weight, Draw<Lanes>& draw) {
    State& state = states_[node.index];
    lanes &= ~unsigned{state.lanes};
    if (lanes == 0) return;
    if (state.lanes == 0) reached_.push_back(&node);
    state.lanes |= lanes;
    const double value = weight * campaign_.value(node.id);
    for (size_t lane = 0; lane < Lanes; ++lane) draw.beyond_seeds[lane] += value * static_cast<int>(lanes >> lane & 1);
    for (uint32_t edge = state.last_edge; edge != 0; edge = live_edges_[edge - 1].previous) {
      arrivals_.emplace_back(live_edges_[edge - 1].target, lanes & live_edges_[edge - 1].lanes);
    }
  }

  const Campaign& campaign_;
  LaneWeights<Lanes>& weights_;
  ByIndex<State> states_;
  Vec<const Node*> reached_;
  size_t revealed_ = 0;
  Vec<Hit> hits_;
  Vec<LiveEdge> live_edges_;
  Vec<std::pair<const Node*, unsigned>> arrivals_;
};

}  // namespace influence
