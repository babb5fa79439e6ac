// What is left of a network once part of a cascade has been observed.
#pragma once

#include "core/cascade/weighted_graph.h"

namespace influence {

enum class Feedback : uint8_t {
  kFull,    // the cascade has finished
  kMyopic,  // only the seeds have tried their edges
};

// An active node is worth nothing more and cannot be activated again. It is spent if it is known to have tried its
// edges, and otherwise still spreading, like a seed. Spread in the remainder is then the expected number of further
// activations, given the observation.
class Remainder {
 public:
  // `seeded` ascends. `whole` must outlive this.
  Remainder(const WeightedGraph& whole, Span<double> values, Span<NodeId> seeded, Span<NodeId> active,
            Feedback feedback);
  Remainder(const Remainder&) = delete;
  Remainder& operator=(const Remainder&) = delete;

  const WeightedGraph& weighted() const { return weighted_; }
  Span<double> values() const { return values_; }
  Span<NodeId> spreading() const { return spreading_; }

 private:
  enum class State : uint8_t { kInactive, kSpreading, kSpent };

  void weights_into(NodeId node, Vec<double>& weights) const;

  const WeightedGraph& whole_;
  Vec<State> states_;
  Vec<double> values_;
  Vec<NodeId> spreading_;
  WeightedGraph weighted_;
};

}  // namespace influence
