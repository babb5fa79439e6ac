// For each action, the in-neighbours that may have caused it, and those whose own exposure of the node it cut short.
//
// A tie is of unknown order, so either end may have caused the other, but no cycle of ties explains itself. An action
// with many neighbours keeps the latest and a systematic sample of the rest, so memory follows the actions.
#pragma once

#include "core/learn/pooled/facts.h"

namespace influence {

// An in-neighbour that acted on the same item as a node did, while its edge counted.
struct Neighbour {
  static constexpr uint8_t kTooLate = UINT8_MAX;

  EdgeId edge;
  float credit;      // its share in causing the action
  uint16_t count;    // how many neighbours it stands for
  uint8_t lag;       // the bin of the time to the node's action, or kTooLate if it cannot be the cause
  uint8_t last_bin;  // that the log could have shown
};

struct Neighbours {
  Lists<Neighbour> by_entry;
  Vec<uint32_t> adoptions;   // by item, as the exposure rule counts them
  Vec<uint32_t> unprompted;  // by node: its actions that no neighbour can have caused
  size_t tied_actions = 0;   // that an in-neighbour took at the same time
};

// Also sets the facts' origins.
Neighbours find_neighbours(Facts& facts);

}  // namespace influence
