// What is left of a scenario once part of a cascade has been observed.
#pragma once

#include "core/model/scenario.h"

namespace influence {

enum class Feedback : uint8_t {
  kFull,    // the cascade has finished
  kMyopic,  // only the seeds have tried their edges
};

// An active node is worth nothing more. It is spent if it is known to have tried its edges, and then as good as
// removed. Otherwise it is still spreading, like a seed. Spread in the remainder is the expected number of further
// activations, given the observation (Golovin and Krause, 2011).
class Remainder {
 public:
  // `seeded` and `active` ascend. `tried(node)` is the chance that a spent node's live edge has had time to act.
  Remainder(
      const Scenario& whole, Span<NodeId> seeded, Span<NodeId> active, Feedback feedback,
      const std::function<double(NodeId)>& tried = [](NodeId) { return 1.0; });
  Remainder(const Remainder&) = delete;
  Remainder& operator=(const Remainder&) = delete;

  const Scenario& scenario() const { return scenario_; }
  Span<NodeId> spreading() const { return spreading_; }

 private:
  Vec<double> values_, weights_;
  Vec<NodeId> removed_, spreading_;
  Scenario scenario_;
};

}  // namespace influence
