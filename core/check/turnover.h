// Who takes the background's actions after the end of a model's log.
//
// Each node is there by its chance, and the shares of all add up to 1. As time goes on they pass to newcomers: some
// time after the end, those hold as much as the nodes that joined in the same time before the end hold then. The
// model's nodes that never acted stand for the newcomers, as far as there are enough of them.
#pragma once

#include "core/model/model.h"

namespace influence {

// For each unit of its activity, a node's share of what each trigger sets off around it.
using Shares = std::array<double, kTriggers>;

class Turnover {
 public:
  // The model has a background.
  explicit Turnover(const Model& model);

  // What multiplies the activity of those who were there, and what is added for the silent. Newcomers whom the model
  // lacks go where the others are, so a community keeps more than its members do.
  struct Phase {
    float kept, woken, kept_in_groups;
  };
  // The time is not before the end.
  Phase phase_at(double time) const;

  // With `is_there` the node is known to be present.
  Shares shares_in(const Phase& phase, NodeId node, bool is_there = false) const;

 private:
  static constexpr double kTiny = 1e-100;

  // The activity of a group.
  struct Members {
    double present = 0;  // each by its chance of being there at the end
    double silent = 0;   // of those that never acted
  };
  struct Joined {
    double nodes = 0, activity = 0;
  };

  const Background& background_;
  Members everybody_;
  std::array<Vec<Members>, kCommunityLevels> communities_;
  double silent_nodes_ = 0;
  Vec<Joined> joined_;  // by period: from its start on
};

}  // namespace influence
