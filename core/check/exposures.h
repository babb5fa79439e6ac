// What a model predicts for a log.
//
// An exposure is a node and an item that an in-neighbour acted on while the node had not yet. They are made one node at
// a time and never kept.
#pragma once

#include "core/check/outlook.h"
#include "core/check/trial.h"
#include "core/evidence/exposure_rule.h"
#include "core/model/weights.h"

namespace influence {

struct Exposure {
  ItemId item;
  bool adopted;
  double probability;
  double background = 0;  // what it would be without any influence
};

class ExposureScanner {
 public:
  // Not for use inside a task. Copies share their tables, so make one and give each thread a copy.
  explicit ExposureScanner(const Trial& trial);

  enum class Scope : uint8_t {
    kAll,
    kOwnItems,    // only those that the node acted on
    kBackground,  // only `item` and `background` are filled in
  };
  // The exposures of one node. Valid until the next scan.
  std::span<Exposure> scan(NodeId node, Scope scope = Scope::kAll);

  // The nodes that an action may expose, in the order in which they are quickest to scan.
  Span<NodeId> targets() const { return tables_->targets; }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  // So many of a source's actions are prefetched. The processor follows a longer list by itself.
  static constexpr uint32_t kFirstEntries = 8;
  static constexpr uint32_t kAhead = 4;  // the steps from one round of prefetches to the next

  struct Timing {
    double position;  // in the model's calendar
    double arriving;  // the share of the action's influence that is in time to be a later action's cause
  };

  struct Tables {
    explicit Tables(const Trial& trial);

    Outlook outlook;
    Vec<NodeId> targets;
    Moments moments;
    Moments last_moments;                    // `max_delay` later if there is one, in the same places
    Vec<Timing> timings;                     // by entry; empty without a background
    Vec<std::pair<double, double>> appeals;  // by item: the value and the dilution
  };

  // An item that the node or an in-neighbour acted on.
  struct Seen {
    ItemId item;
    bool has_parent = false;
    double own_time = kNever;
    // The first and the last action of an earlier neighbour, and the places of their moments.
    double start = kNever, latest = -kNever;
    uint32_t start_moment = 0, latest_moment = 0;
    // The chances of acting later, because of all the earlier neighbours and because of the parents alone.
    double all = 0, parents = 0;
    // The chances of acting so soon that the log shows a tie: with the neighbours at `start`, and with any others.
    double with_first = 0, with_later = 0;
    Weights::Into weights{};
  };

  Seen& see(NodeId node, ItemId item, Scope scope);
  void follow(NodeId node, EdgeId edge, Scope scope);
  void weigh(Seen& seen, const Action& action, Precedence precedence, double whole, double arriving) const;
  void prefetch_source(NodeId source, Scope scope) const;
  void prefetch_items(NodeId source) const;
  void follow_all(NodeId node, Scope scope);
  double background_chance(const Seen& seen) const;

  Trial trial_;
  EdgeClock clock_;
  const Weights& weights_;
  std::shared_ptr<const Tables> tables_;
  double tied_share_;  // of influence, which arrives too soon for the log to show a delay
  ExposureRule rule_;
  NodeMatcher matcher_;
  Viewpoint viewpoint_, last_viewpoint_;
  Vec<uint32_t> place_;  // by item: where in `seen_`
  Vec<Seen> seen_;
  Vec<Exposure> exposures_;
};

// Visits the exposures by ascending node and item, on the calling thread.
void list_exposures(const Trial& trial, const std::function<void(NodeId, Span<Exposure>)>& visit);

}  // namespace influence
