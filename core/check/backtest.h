// Whole cascades, predicted from where they began.
//
// A spread leaves the background out, but the log does not. The background's actions on nodes that no neighbour had
// exposed are the seeds. Those on exposed nodes cannot be told from influence, so they are drawn by their chances,
// whatever the nodes really did, and start cascades too.
#pragma once

#include <functional>

#include "core/check/trial.h"
#include "core/estimate/spread.h"

namespace influence {

struct Replay {
  ItemId item;
  uint32_t seeds;  // the actors that did not adopt the item from a neighbour
  uint32_t actors;
  Estimate predicted;
  // The seeds times the actors per seed of all other items. Empty if there are none.
  std::optional<double> baseline;
};

// Visits the items that have an action, in order. `outsiders` counts each item's actors that the model does not know,
// who are seeds without edges.
void backtest(const Trial& trial, const IdDictionary& items, Span<uint32_t> outsiders, const Precision& precision,
              const std::function<void(const Replay&)>& visit);

}  // namespace influence
