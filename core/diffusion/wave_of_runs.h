// Counts who acts in thousands of worlds at once. They are the worlds of a Cascade, but there is no deadline.
//
// One wide cascade waits for memory at every node. Here the nodes that any run has reached queue up by ranges of ids,
// and a range's turn serves them in order (propagation blocking: Beamer, Asanovic and Patterson, 2017). So the runs
// share each read of a row, and the reads are in sequence. Under IC a node has a bit for each run. Under LT it needs
// none, since one edge at most leads to it.
#pragma once

#include <deque>

#include "core/diffusion/arcs.h"

namespace influence {

class WaveOfRuns {
 public:
  static constexpr size_t kMostRuns = size_t{1} << 16;

  // The arguments must outlive this.
  WaveOfRuns(const WeightedGraph& weighted, Span<NodeId> seeds);

  // Adds to each node's count the worlds in which it acts.
  void count(Span<uint64_t> worlds, std::span<uint32_t> counts);

  // The memory that the latest wave needed. Vectors that grow by doubling may hold up to twice as much.
  double bytes_per_run() const { return bytes_per_run_; }

 private:
  static constexpr int kRangeBits = 12;
  static constexpr uint32_t kRange = 1U << kRangeBits;

  void send(Span<NodeInRun> arrivals);
  void receive(uint32_t range);
  void keep_new();
  void try_edges(Span<uint64_t> worlds);

  const Arcs& arcs_;
  Span<NodeId> seeds_;
  bool is_threshold_;
  size_t words_per_node_ = 0;
  // Under IC, a bit for each node and run. Under LT, a bit for each node, set for the seeds alone.
  Vec<uint64_t> is_active_;

  Vec<Vec<uint32_t>> inboxes_;  // by range; an entry is run * kRange + the node's place in the range
  std::deque<uint32_t> due_;    // the ranges whose inbox is not empty

  double bytes_per_run_ = 0;
  Vec<NodeInRun> turn_, live_;
};

}  // namespace influence
