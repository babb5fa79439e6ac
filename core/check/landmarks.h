// Predictions without hindsight.
//
// A landmark is a moment of an exposure at which the model says, from the actions so far, whether the node will act
// later. An exposure has one when it begins, and another whenever its active in-neighbours have doubled since the last.
// So whether a landmark exists never depends on what came after it, and an exposure costs its neighbours about twice.
// A node that acts so soon that the model cannot tell it from a tie has acted by then.
#pragma once

#include "core/check/trial.h"

namespace influence {

struct Landmark {
  NodeId node;
  ItemId item;
  double time;
  uint32_t friends;  // the in-neighbours that have acted
  bool acts_later;
  double probability;
};

struct Forecasts {
  Vec<Landmark> landmarks;  // by node, item and time
  uint64_t adoptions = 0;   // the exposures whose node acted later
  // Their expected number. The background is forecast when an exposure begins, and each neighbour counts as it acts.
  double predicted_adoptions = 0;
};

// Of the exposures of `nodes` that began after `cut`.
Forecasts forecast_exposures(const Trial& trial, double cut, Span<NodeId> nodes);

}  // namespace influence
