// Cascades in worlds that can be visited again, for functions that list or replay what happens.
//
// A world decides which edges are live and how long each takes, and a node acts at its shortest delay from the seeds.
// Times are found by label correcting.
#pragma once

#include "core/base/random.h"
#include "core/diffusion/arcs.h"
#include "core/diffusion/delay_table.h"

namespace influence {

// The world of a run, which is the same for every function that simulates.
inline uint64_t world_of_run(uint64_t random_seed, uint64_t run) { return substream(random_seed, 0, run); }

class Cascade {
 public:
  // Without `needs_times`, only who acts is right: not when, nor after whom.
  explicit Cascade(const WeightedGraph& weighted, bool needs_times = false);

  // Starts afresh in a world, which is any well-mixed number.
  void enter(uint64_t world);
  // Starts the clock again from these nodes. What was on its way to anyone before is lost.
  void seed(Span<NodeId> nodes);
  // Lets the nodes activated last try their edges. False if there were none.
  bool step();
  void finish();
  // `enter`, `seed` and `finish`.
  void run(uint64_t world, Span<NodeId> seeds);

  // The seeds first, and then by steps, or by time if that is needed.
  Span<Activation> active() const { return {order_.data(), size_}; }
  // Microseconds since the seeds, for an active node. Empty if the model has no clock.
  std::optional<double> time_of(NodeId node) const {
    return delays_ ? std::optional<double>(arrivals_[node].time) : std::nullopt;
  }
  // Calls visit(target, is live and in time) for each edge out of an active node.
  void try_again(NodeId source, const std::function<void(NodeId, bool)>& visit);
  // The nodes and edges visited in this world.
  uint64_t work() const { return size_ + edges_tried_; }

 private:
  struct Arrival {
    float time;
    NodeId parent;
  };

  Span<Activation> try_edges(Span<Activation> sources);
  float time_along(NodeId source, NodeId target) const {
    return arrivals_[source].time + (*delays_)(QuickRandom::at(delay_seed_, uint64_t{source} << 32 | target));
  }
  void arrive(Span<Activation> reached);
  void arrive_in_time(Span<Activation> reached);

  const Arcs& arcs_;
  bool needs_times_;
  Vec<uint8_t> is_active_;
  Vec<Activation> order_, live_;
  size_t size_ = 0;
  size_t spent_ = 0;  // how many of the active nodes have tried their edges
  uint64_t world_ = 0, delay_seed_ = 0;
  uint64_t edges_tried_ = 0;

  std::optional<DelayTable> delays_;
  float deadline_;
  Vec<Arrival> arrivals_;   // by node
  Vec<Activation> sooner_;  // nodes whose time has improved
  bool was_late_ = false;   // the deadline has stopped an edge
};

}  // namespace influence
