// What a model predicts for a log.
//
// An exposure is a node and an item that an in-neighbour acted on while the node had not yet. They are made one node at
// a time and never kept.
#pragma once

#include "core/evidence/catalog.h"
#include "core/evidence/exposure_rule.h"
#include "core/model/weights.h"

namespace influence {

// A model, and a log in its node and feature numbers. Nodes beyond the model's have no edges.
struct Trial {
  const Model& model;
  const ActionLog& log;
  const Catalog& catalog;
  // An exposure that began after this time has no outcome yet, and is left out.
  double latest_start = std::numeric_limits<double>::infinity();
};

struct Exposure {
  ItemId item;
  bool adopted;
  double probability;
};

class ExposureScanner {
 public:
  // Derives the model's Weights, so inside a task they must exist already.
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
    double start = kNever;
    double all = 0;      // the probability from all earlier neighbours
    double parents = 0;  // and from its parents alone
    Weights::Into weights{};
  };

  Seen& see(NodeId node, ItemId item);
  void follow(NodeId node, EdgeId edge);

  Trial trial_;
  const Weights& weights_;
  ExposureRule rule_;
  NodeMatcher matcher_;
  Vec<uint32_t> place_;  // by item: where in `seen_`
  Vec<Seen> seen_;
  Vec<Exposure> exposures_;
};

}  // namespace influence
