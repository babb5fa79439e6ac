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

  // The exposures of one node. Valid until the next scan.
  std::span<Exposure> scan(NodeId node) { return scan(node, false); }
  // Only those of the items that it acted on.
  std::span<Exposure> scan_own_items(NodeId node) { return scan(node, true); }

  // The nodes that an action may expose, in the order in which they are quickest to scan.
  Span<NodeId> targets() const { return tables_->targets; }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  struct Tables {
    explicit Tables(const Trial& trial);

    Outlook outlook;
    // By entry, and empty without a background: the moment of the action, that of `max_delay` later if there is one,
    // and the share of its influence that arrives in time to be a later action's cause.
    Vec<Moment> moments, last_moments;
    Vec<double> arriving;
    Vec<std::pair<double, double>> appeals;  // by item: the value and the dilution
    Vec<NodeId> targets;
  };

  // An item that the node or an in-neighbour acted on.
  struct Seen {
    ItemId item;
    bool has_parent = false;
    double own_time = kNever;
    double start = kNever;  // the first and the last action of an earlier neighbour
    double latest = -kNever;
    uint32_t start_entry = 0, latest_entry = 0;
    double all = 0;                         // the probability from all earlier neighbours
    double parents = 0;                     // and from its parents alone
    double with_first = 0, with_later = 0;  // the probability of acting at the same time as those neighbours
    Weights::Into weights{};
  };

  std::span<Exposure> scan(NodeId node, bool only_own);
  Seen& see(NodeId node, ItemId item);
  void follow(NodeId node, EdgeId edge, bool only_own);
  void prefetch(EdgeId edge) const;
  double background_chance(const Seen& seen) const;

  Trial trial_;
  const Weights& weights_;
  std::shared_ptr<const Tables> tables_;
  double tied_share_;  // of influence, which arrives too soon for the log to show a delay
  ExposureRule rule_;
  NodeMatcher matcher_;
  Viewpoint viewpoint_;
  Vec<uint32_t> place_;  // by item: where in `seen_`
  Vec<Seen> seen_;
  Vec<Exposure> exposures_;
};

}  // namespace influence
