// A model that was fitted to a part of a log, so that the rest can show how well it foresees, and how to do better.
#pragma once

#include "core/model/model.h"

namespace influence {

struct Rehearsal {
  double cut;  // the model saw no later action
  // By item. The model saw only the sampled ones that are not set aside.
  Vec<char> is_sampled, is_set_aside;
  Vec<char> is_held_out;  // by item: sampled, and with an action after the cut
  Model model;

  // Whether the model knew nothing that happened to the item from this time on, and its actions there may be used.
  bool is_unseen(ItemId item, double time) const {
    return is_sampled[item] != 0 && (time > cut || is_set_aside[item] != 0);
  }
};

}  // namespace influence
