// Who takes the background's actions after the end of a model's log.
//
// At the end, the nodes share them by their activity and their chance of being there. Then the shares pass to
// newcomers: a week after the end, say, those hold the share that the last week's joiners held at the end. The model's
// silent nodes, which never acted, stand for the newcomers as far as there are enough of them.
#pragma once

#include "core/model/model.h"

namespace influence {

// For each unit of its activity, a node's share of what each trigger sets off around it.
using Shares = std::array<double, kTriggers>;

class Turnover {
 public:
  // The model has a background.
  explicit Turnover(const Model& model);

  // Factors on activity at some time after the end.
  struct Phase {
    float kept;            // of a node that was there
    float woken;           // of a silent node, for standing in for newcomers
    float kept_in_groups;  // of a community, which also gets its part of the newcomers whom the model lacks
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
