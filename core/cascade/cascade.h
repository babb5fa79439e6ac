// Cascades in sampled worlds.
//
// A world decides which edges are live, and a cascade reaches whatever live edges lead to. Under IC each edge has its
// own draw. Under LT the edges into a node share one draw and divide its range among them, so that at most one is live:
// step by step, this has the distribution of the threshold process (Kempe, Kleinberg and Tardos, 2003). A draw is a
// hash of the world's number, so a world takes no memory and can be visited again with other seeds.
#pragma once

#include "core/base/random.h"
#include "core/cascade/weighted_graph.h"

namespace influence {

// An out-edge, which is live if its draw is in [low, low + width).
struct Arc {
  NodeId target;
  uint32_t low, width;
};

// For each source, its arcs by ascending target.
class Arcs : public Lists<Arc> {
 public:
  explicit Arcs(const WeightedGraph& weighted);

  bool share_draws() const { return share_draws_; }
  // Whether all worlds are alike.
  bool are_certain() const { return are_certain_; }

  template <bool kShareDraws>
  static bool is_live(uint64_t world, size_t position, const Arc& arc) {
    const uint64_t bits = QuickRandom::at(world, kShareDraws ? arc.target : position);
    return static_cast<uint32_t>(bits >> (64 - kDrawBits)) - arc.low < arc.width;
  }

  bool is_live(uint64_t world, uint32_t position) const {
    return share_draws_ ? is_live<true>(world, position, values[position])
                        : is_live<false>(world, position, values[position]);
  }

 private:
  static constexpr int kDrawBits = 31;  // so that a weight of 1 fits
  bool share_draws_;
  bool are_certain_ = true;
};

class Cascade {
 public:
  struct Activation {
    NodeId node;
    NodeId parent;  // the node itself for a seed
  };

  explicit Cascade(const Arcs& arcs) : arcs_(arcs), is_active_(arcs.count()) {}

  // Starts afresh in a world, which is any well-mixed number.
  void enter(uint64_t world);
  // Does nothing to a node that is active already.
  void seed(NodeId node);
  // Lets the nodes activated last try their edges. False if there were none.
  bool step();
  void finish() {
    while (step()) {
    }
  }

  // All of the above.
  void run(uint64_t world, Span<NodeId> seeds);

  // In order of activation.
  Span<Activation> active() const { return {order_.data(), size_}; }
  // The nodes and edges visited in this world.
  uint64_t work() const { return size_ + edges_tried_; }

 private:
  template <bool kShareDraws>
  void try_edges(size_t end);
  void make_room(size_t more);

  const Arcs& arcs_;
  Vec<uint8_t> is_active_;
  Vec<Activation> order_;
  size_t size_ = 0;
  size_t spent_ = 0;  // how many of the active nodes have tried their edges
  uint64_t world_ = 0;
  uint64_t edges_tried_ = 0;
};

}  // namespace influence
