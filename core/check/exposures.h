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
  std::span<Exposure> scan(NodeId node);

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // An item that the node or an in-neighbour acted on.
  struct Seen {
    ItemId item;
    bool has_parent = false;
    double own_time = kNever;
    double start = kNever;  // the first and the last action of an earlier neighbour
    double latest = -kNever;
    double all = 0;                         // the probability from all earlier neighbours
    double parents = 0;                     // and from its parents alone
    double with_first = 0, with_later = 0;  // the probability of acting at the same time as those neighbours
    Weights::Into weights{};
  };

  Seen& see(NodeId node, ItemId item);
  void follow(NodeId node, EdgeId edge);
  double background_chance(NodeId node, const Seen& seen) const;

  Trial trial_;
  const Weights& weights_;
  std::shared_ptr<const Outlook> outlook_;
  double tied_share_;  // of influence, which arrives too soon for the log to show a delay
  ExposureRule rule_;
  NodeMatcher matcher_;
  Vec<uint32_t> place_;  // by item: where in `seen_`
  Vec<Seen> seen_;
  Vec<Exposure> exposures_;
};

}  // namespace influence
