// The candidates in order of marginal gain per price, on a sample, as seeds are taken one by one.
//
// Gains only fall, so they are recomputed lazily. Only a shortlist of the best candidates is indexed; it is drawn up
// again, twice as long, when its gains fall below that of the best candidate left out.
#pragma once

#include "core/choose/seeds/set_sample.h"

namespace influence {

struct Offer {
  double score;  // gain per price
  double gain;
  NodeId node;
  float tie_breaker = 0;
  uint32_t slot = 0;   // in the shortlist
  uint32_t as_of = 0;  // the number of seeds taken when the gain was computed

  // Full ties go to the smaller id.
  bool operator<(const Offer& other) const {
    return std::tie(score, tie_breaker, other.node) < std::tie(other.score, other.tie_breaker, node);
  }
};

// For each thread's share of the blocks: the uncovered sets that hold each node, in that share and those before it.
// It is kept between uses because it is as large as the graph.
using MemberCounts = Vec<Vec<uint32_t>>;

class Marginals {
 public:
  // The sample's settled nodes are no candidates. `prices` are positive and by node, or empty if each is 1.
  // The shortlist starts out about this long, which is at least 32.
  Marginals(const SetSample& sample, Span<NodeId> candidates, Span<double> prices, size_t shortlist_size,
            MemberCounts& counts);

  // The best offers, in order, until their prices add up to `capacity`. Valid until the next call.
  Span<Offer> best(double capacity);
  // These two remove the best offer, and the first marks its sets as covered.
  void take_best();
  void skip_best();
  // Leaves the candidates for which `is_out` holds off future shortlists.
  void exclude(std::function<bool(NodeId)> is_out) { is_out_ = std::move(is_out); }
  size_t shortlist_size() const { return shortlist_size_; }

 private:
  Offer offer(NodeId node, uint32_t sets) const;
  bool collect(double capacity);
  Offer pop();
  void push(const Offer& offer);
  template <class Visit>
  void for_each_block(const Visit& visit);
  void count_members();
  Vec<Offer> best_offers(Span<NodeId> nodes, const Offer& floor, size_t wanted) const;
  std::optional<Offer> sampled_bar() const;
  void draw_up_shortlist();
  void index_shortlist();

  const SetSample& sample_;
  Span<NodeId> candidates_;
  Span<double> prices_;
  MemberCounts& counts_;
  Span<float> tie_breakers_;
  double unit_;
  size_t shortlist_size_;
  std::function<bool(NodeId)> is_out_;

  Vec<bool> is_gone_;     // by node
  Vec<uint8_t> is_open_;  // by set number: not yet covered
  uint32_t taken_ = 0;
  Vec<Offer> heap_, best_;
  std::optional<Offer> best_left_out_;  // or an upper bound on it; empty if all are listed
  Lists<uint32_t> sets_of_;             // by slot: the sets that hold its node. Built when a seed is first taken.
};

}  // namespace influence
