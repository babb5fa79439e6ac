// Draws many reverse-reachable sets, on all threads.
#pragma once

#include "core/seeding/set_search.h"

namespace influence {

// The spread of seeds is their unsampled value, plus the roots' sampled value times the chance that a set holds a seed.
class SetSampler {
 public:
  // `values` are by node, or empty, and must outlive the sampler.
  SetSampler(const WeightedGraph& weighted, Span<double> values);

  const WeightedGraph& weighted() const { return weighted_; }
  const LiveEdges& live() const { return live_; }
  Span<double> values() const { return values_; }
  const Roots& roots() const { return valued_roots_ ? *valued_roots_ : weighted_.table<Roots>(); }
  double total_value() const { return total_value_; }
  double value(Span<NodeId> nodes) const;
  double unsampled_value(Span<NodeId> nodes) const;

  struct Request {
    const Roots& roots;
    uint64_t count;
    Span<NodeId> stops;
    uint64_t random_seed;
    double work_per_set;  // as last seen, or 0 if unknown: it sizes the tasks
  };

  // Draws independent sets, each with its root from its own equal slice of the roots' distribution. `visit` sees
  // them in groups, on any thread and in any order. Returns the work.
  double draw(const Request& request, const std::function<void(const SetSearch&)>& visit);

  // All the work so far, in roots and edges tried.
  double work() const { return work_; }

 private:
  const WeightedGraph& weighted_;
  const LiveEdges& live_;
  Span<double> values_;
  double total_value_;
  std::optional<Roots> valued_roots_;
  PerWorker<SetSearch> searches_;
  double work_ = 0;
};

}  // namespace influence
