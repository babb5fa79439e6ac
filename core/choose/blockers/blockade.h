// A search for the nodes whose blocking leaves least in one sample: greedy, and then exchanges.
#pragma once

#include "core/base/budget.h"
#include "core/choose/blockers/savings.h"
#include "core/graph/ids.h"

namespace influence {

// By PlaceIndex.
struct Sites {
  Vec<NodeId> nodes;
  Vec<double> values;
  Vec<double> costs;  // infinite unless it is a candidate; without a budget, 1
};

class Blockade {
 public:
  // What greedy goes by.
  enum class Rule : uint8_t {
    kSavingPerCost,
    kSaving,
    kCarriedPerCost,  // finds routes in parallel, none of which saves much until the others are blocked
  };
  struct Pick {
    PlaceIndex place;
    double saving, variance;  // when it was made
  };

  // The arguments must outlive it. Trials under a deadline end at the work limit.
  Blockade(const Pieces& pieces, const Sites& sites, size_t count, double budget, double work_limit);

  Span<Pick> picks() const { return picks_; }
  double left() const { return savings_.left(); }
  double work() const { return savings_.work(); }

  // Picks while the limits allow and anything can be saved.
  void fill(Rule rule);
  // Replaces picks one at a time, until that saves no more than `enough` in a round. Drops those that save nothing.
  // It starts from the last, and stops after this much work.
  bool exchange(double enough, double most_work);
  void clear();
  // Picks just these, the largest saving first.
  void rank(Span<Pick> chosen);

  // After `fill`: how much a choice that knew the true savings could expect to gain, by the normal approximation.
  double expected_regret() const;
  // After `fill`: how much routes in parallel may hide from greedy. It adds up, for as many nodes as there are picks,
  // what each carries beyond both its own saving and the least that a pick saves for its cost.
  double hidden_saving() const;

 private:
  struct Entry {
    double score;
    NodeId node;
    PlaceIndex place;

    bool operator<(const Entry& other) const { return std::pair(score, other.node) < std::pair(other.score, node); }
  };
  // A lazy heap: an entry is at least the place's score, and counts only if it is the one in `queued`.
  struct Queue {
    Rule rule;
    Vec<Entry> heap{};
    Vec<double> queued{};
  };

  double score(Rule rule, PlaceIndex place, double saving) const;
  double score(Rule rule, PlaceIndex place) const;
  void offer(Queue& queue, PlaceIndex place) const;
  Queue& queue_for(Rule rule);
  Vec<PlaceIndex> leaders(Rule rule, size_t count);
  std::optional<Pick> best(Rule rule);
  Pick appraise(PlaceIndex place);
  void set_blocked(PlaceIndex place, bool is_blocked);
  double margin() const;

  const Sites& sites_;
  Savings savings_;
  bool has_deadline_;
  size_t count_;
  double budget_, spent_ = 0, work_limit_;
  Vec<uint8_t> is_allowed_;
  Vec<Queue> queues_;
  Vec<Pick> picks_;
};

}  // namespace influence
