// What speaks for each node being among the next to act on a live item: the inputs of a Succession's ranker.
#pragma once

#include "core/forecast/recent_actions.h"
#include "core/forecast/regulars.h"
#include "core/forecast/sparse_table.h"

namespace influence {

// Which of the further actors a question is about.
struct Stretch {
  double places = 1;  // so many
  double time = 0;    // which take this long, or 0 if that is not known
};

// How a node stands to an item's actors. A later actor weighs more in the sums marked so.
struct Ties {
  NodeId node;
  bool has_acted = false;
  bool is_taken = false;  // see Prospects::take
  // As their follower: a count, the same by place and by time; the influence due in the stretch, ever, and so far.
  float friends = 0, late_friends = 0, fresh_friends = 0, due = 0, pending = 0, spent = 0;
  // As one whom they follow.
  float fans = 0, late_fans = 0;
  // As their companion: three sums of Companion::next, and those of `after`, `before` and both.
  float very_next = 0, next = 0, mutual = 0, after = 0, before = 0, together = 0;
  // How its usual lags behind them compare with the time that has passed.
  float lag_weight = 0, lag_excess = 0, punctual = 0;
};

// For one thread, and one item at a time. Loading costs what the latest actors and their neighbours cost.
class Prospects {
 public:
  static constexpr size_t kLatestNeighbours = 512;  // so many of the latest actors count through their edges
  static constexpr size_t kLatestCompanions = 48;   // and so many through their companions

  // Builds what all threads share. The model has a Succession, whose ranker may be missing.
  static void prepare(const Model& model);
  // The steps that loading takes, roughly.
  static size_t work_of(const Model& model, Span<Event> actors);

  // The arguments must outlive the use of this item. Its nodes and the recent ones are below `node_bound`.
  void load(const Model& model, const LiveItem& item, const Stretch& stretch, const RecentActions& recent,
            size_t node_bound);

  // The actors and the nodes that are tied to them.
  Span<Ties> tied() const { return table_.entries(); }
  Ties ties_of(NodeId node) const {
    const Ties* ties = table_.find(node);
    return ties == nullptr ? Ties{node} : *ties;
  }
  // True once for each node that has not acted.
  bool take(NodeId node) {
    Ties& ties = table_[node];
    return !ties.has_acted && !std::exchange(ties.is_taken, true);
  }
  // A rough guess from the ties alone, which adds up to at most 1.
  float lead(const Ties& ties) const { return ties.has_acted ? 0 : (ties.due / all_due_ + ties.next / all_next_) / 2; }

  using Inputs = std::array<float, Succession::kInputs>;
  Inputs describe(const Ties& ties) const;
  void prefetch(NodeId node) const;

 private:
  struct Turn;
  struct Circle {
    uint32_t node;  // a community
    float actors = 0;
  };
  struct Activity {
    Memories memories;
    double idle;  // infinite if it has never acted
  };

  void follow_edges(const Turn& turn);
  void follow_companions(const Turn& turn);
  void describe_context(const Stretch& stretch);
  Activity activity_of(NodeId node, const Habit& habit) const;

  const Model* model_ = nullptr;
  const OutEdges* out_edges_ = nullptr;
  const RecentActions* recent_ = nullptr;
  LiveItem item_{};
  SparseTable<Ties> table_;
  std::array<SparseTable<Circle>, kCommunityLevels> circles_;

  double pace_ = 0, stretch_time_ = 0;
  float appeal_ = 1, all_due_ = 0, all_next_ = 0, all_circles_ = 0;
  float log_share_ = 1;  // of the model's log that came before now
  size_t known_moments_ = 0;
  Memories fading_{};
  float place_ = 0, age_ = 0;
  std::pair<float, float> day_;
  Inputs context_{};  // the inputs that all nodes share, at the end
};

}  // namespace influence
