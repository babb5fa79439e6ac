// What a model predicts for a log.
//
// An exposure is a node and an item that an in-neighbour acted on while the node had not yet. They are made one node at
// a time and never kept.
#pragma once

#include "core/check/outlook.h"
#include "core/evidence/exposure_rule.h"
#include "core/evidence/times.h"
#include "core/model/weights.h"

namespace influence {

// A model, and a log in its node and feature numbers. Nodes beyond the model's have no edges.
struct Trial {
  const Model& model;
  const ActionLog& log;
  const Catalog& catalog;
  // An exposure that began after this time has no outcome yet, and is left out.
  double latest_start = std::numeric_limits<double>::infinity();
  double end = find_end(log, kNever);
};

// Among these nodes, on average.
double followers_per_action(const Trial& trial, Span<NodeId> nodes);

// An edge's weight for an action of its source at this time.
inline double logged_weight(const Outlook& outlook, double weight, NodeId source, NodeId target, double time) {
  return std::min(1.0, weight * outlook.weight_factor(source, target, time));
}

// The chance that at least one of two neighbours succeeds. Under LT it may exceed 1.
inline double either(Diffusion diffusion, double chance, double other) {
  return chance + (diffusion == Diffusion::kLinearThreshold ? other : other * (1 - chance));
}

// The chance of acting for either reason, given the chance of each.
inline double with_background(double influence, double background) {
  return either(Diffusion::kIndependentCascade, std::min(1.0, influence), background);
}

// 1 - exp(-hazard). Most hazards are so small that a few terms of the series are exact.
inline double chance_of(double hazard) {
  if (hazard > 0x1p-8) return -std::expm1(-hazard);
  return hazard * (1 - hazard * (1.0 / 2 - hazard * (1.0 / 6 - hazard * (1.0 / 24 - hazard * (1.0 / 120)))));
}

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
  // Of a source, to fetch ahead. The processor follows a longer list by itself.
  static constexpr uint32_t kFirstEntries = 8;
  static constexpr uint32_t kAhead = 4;  // the steps from one round of prefetches to the next

  struct Timing {
    double position;
    double arriving;  // the share of the action's influence that is in time to be a later action's cause
  };

  struct Tables {
    explicit Tables(const Trial& trial);

    Outlook outlook;
    Vec<NodeId> targets;
    Moments moments, last_moments;           // of the actions, and `max_delay` later if there is one
    Vec<Timing> timings;                     // by entry; empty without a background
    Vec<std::pair<double, double>> appeals;  // by item: the value and the dilution
  };

  // An item that the node or an in-neighbour acted on.
  struct Seen {
    ItemId item;
    bool has_parent = false;
    double own_time = kNever;
    double start = kNever;  // the first and the last action of an earlier neighbour
    double latest = -kNever;
    uint32_t start_moment = 0, latest_moment = 0;
    double all = 0;                         // the probability from all earlier neighbours
    double parents = 0;                     // and from its parents alone
    double with_first = 0, with_later = 0;  // the probability of acting at the same time as those neighbours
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
