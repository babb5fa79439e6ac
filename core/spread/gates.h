// A gate is an IC edge into a node whose potential dwarfs a typical cascade. Plain sampling would open one too rarely
// to measure what lies behind it.
#pragma once

#include "core/base/hash_map.h"
#include "core/spread/live_world.h"

namespace influence {

template <size_t Lanes>
class Gates {
 public:
  using Node = typename LaneWeights<Lanes>::Node;

  Gates(LaneWeights<Lanes>& weights, const Proposals& proposals, float bar)
      : weights_(weights), proposals_(proposals), bar_(bar) {}

  bool are_for(const Proposals& proposals, float bar) const { return &proposals == &proposals_ && bar == bar_; }

  // The chance that one of these nodes' gates opens.
  double chance(Span<const Node*> sources) {
    double total = 0;
    for (const Node* source : sources) total += of(*source).hazard;
    return total == 0 ? 0 : -std::expm1(-total);
  }

  // What these nodes' gates lead to, by the potentials.
  double promise(Span<const Node*> sources) {
    double total = 0;
    for (const Node* source : sources) {
      Source& known = of(*source);
      if (!known.promise) {
        known.promise = 0;
        for (const Gate& gate : gates_of(known))
          *known.promise += weight_of(*gate.edge) * proposals_.potential(gate.edge->target);
      }
      total += *known.promise;
    }
    return total;
  }

  // Decides these nodes' gates, with the first clock to ring at `time`. Calls ring(source, edge, time) for the open
  // ones.
  template <class Ring>
  void decide(Span<const Node*> sources, double time, Random& random, const Ring& ring) {
    for (const Node* source : sources) {
      const Source known = of(*source);
      if (time >= known.hazard) {
        time -= known.hazard;
        continue;
      }
      for (const Gate& gate : gates_of(known)) {
        if (time < gate.hazard) ring(*source, *gate.edge, time);
        time = time < gate.hazard ? exponential(random) : time - gate.hazard;
      }
    }
  }

 private:
  struct Gate {
    const OutEdge* edge;
    double hazard;
  };
  struct Source {
    size_t first = 0, count = 0;  // in gates_
    double hazard = 0;
    std::optional<double> promise;
  };

  Span<Gate> gates_of(const Source& source) const { return Span<Gate>(gates_).subspan(source.first, source.count); }

  double weight_of(const OutEdge& edge) {
    const Node& target = weights_.node(edge.target);
    return target.is_seed ? 0 : largest(LaneWeights<Lanes>::weights(target, edge.edge));
  }

  Source& of(const Node& node) {
    // A gate may open and then be thinned out. That is cheap, unless a wide bound hides a rare edge.
    constexpr double kWide = 0.01;
    const auto [entry, is_new] = sources_.try_emplace(node.id);
    Source& source = entry;
    if (!is_new) return source;
    checkpoint();
    source.first = gates_.size();
    const Proposals::Row& row = proposals_.row(node.id);
    for (uint32_t position = row.begin; position < row.end; ++position) {
      const OutEdge& edge = proposals_.edge(position);
      if (proposals_.potential(edge.target) <= bar_for(row, bar_)) continue;
      const double width = proposals_.end(position) - proposals_.start(row, position);
      gates_.push_back({&edge, width > kWide ? hazard(weight_of(edge)) : width});
      source.hazard += gates_.back().hazard;
    }
    source.count = gates_.size() - source.first;
    return source;
  }

  LaneWeights<Lanes>& weights_;
  const Proposals& proposals_;
  float bar_;
  HashMap<NodeId, Source> sources_;
  Vec<Gate> gates_;
};

}  // namespace influence
