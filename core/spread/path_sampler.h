// Spread under LT, from a sample of paths.
//
// Spread is the sum of the probabilities of all simple paths from the seeds. A path whose probability times its end's
// potential reaches a threshold is always followed. A lighter one is followed with proportionally less chance, and
// weighted up by as much, which keeps the sum unbiased. So the likely hops are exact, and so is an unlikely hop to
// something large.
#pragma once

#include "core/base/random.h"
#include "core/spread/message_lanes.h"
#include "core/spread/proposals.h"

namespace influence {

template <size_t Lanes>
class PathSampler {
 public:
  PathSampler(const Campaign& campaign, LaneWeights<Lanes>& weights) : campaign_(campaign), weights_(weights) {}

  // About `effort` paths get past the exact part.
  Draw<Lanes> draw(const Proposals& proposals, double effort, uint64_t random_seed) {
    double total = 0;
    for (const NodeId seed : campaign_.seeds) total += proposals.row(seed).length;
    Walk walk{proposals, total / effort, Random(random_seed), {}};
    LaneValues<Lanes> certain;
    certain.fill(1);
    for (const NodeId seed : campaign_.seeds) {
      enter(walk, weights_.node(seed), certain, 1);
      while (depth_ > 0) step(walk);
    }
    return walk.result;
  }

 private:
  using Node = typename LaneWeights<Lanes>::Node;

  struct Walk {
    const Proposals& proposals;
    double threshold;
    Random random;
    Draw<Lanes> result;
  };

  // A node on the current path. Its out-edges are hit at `point` and then every `spacing`.
  struct Frame {
    LaneValues<Lanes> probability;
    const Proposals::Row* row;
    double point;
    double spacing;
    uint32_t next;
    uint32_t index;
  };

  void enter(Walk& walk, const Node& node, const LaneValues<Lanes>& probability, double likeliest) {
    ++walk.result.work;
    const Proposals::Row& row = walk.proposals.row(node.id);
    if (row.length == 0) return;
    const double spacing = walk.threshold / likeliest;
    walk.result.is_exact &= row.narrowest >= spacing;
    const double point = spacing * walk.random.uniform();
    if (point >= row.length) return;
    if (depth_ == path_.size()) path_.resize(2 * depth_ + 16);
    path_[depth_++] = {probability, &row, point, spacing, row.begin, node.index};
    on_path_[node.index] = 1;
  }

  void step(Walk& walk) {
    checkpoint();
    Frame& frame = path_[depth_ - 1];
    if (frame.point >= frame.row->length) {
      on_path_[frame.index] = 0;
      --depth_;
      return;
    }
    const Proposals& proposals = walk.proposals;
    const uint32_t position = proposals.locate(*frame.row, frame.next, frame.point);
    const double end = proposals.end(position);
    const double width = end - proposals.start(*frame.row, position);
    frame.next = position + 1;
    // An edge wider than the spacing is sure to be hit, and counts once.
    frame.point = std::max(end, frame.point + std::max(width, frame.spacing));

    const auto [target, edge] = proposals.edge(position);
    const Node& node = weights_.node(target);
    if (node.is_seed || on_path_[node.index] != 0) {
      ++walk.result.work;
      return;
    }
    LaneValues<Lanes> probability = LaneWeights<Lanes>::weights(node, edge);
    const double uplift = std::max(1.0, frame.spacing / width);
    const double value = campaign_.value(target);
    for (size_t lane = 0; lane < Lanes; ++lane) {
      probability[lane] *= frame.probability[lane] * uplift;
      walk.result.beyond_seeds[lane] += probability[lane] * value;
    }
    if (const double likeliest = largest(probability); likeliest > 0) {
      enter(walk, node, probability, likeliest);
    } else {
      ++walk.result.work;
    }
  }

  const Campaign& campaign_;
  LaneWeights<Lanes>& weights_;
  Vec<Frame> path_;
  size_t depth_ = 0;
  ByIndex<uint8_t> on_path_;
};

}  // namespace influence
