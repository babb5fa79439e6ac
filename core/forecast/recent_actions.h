// Who has acted, on any item, since a model's log ended. It brings the model's memory of their activity up to date.
#pragma once

#include "core/base/hash_map.h"
#include "core/forecast/live_item.h"
#include "core/model/forecaster.h"

namespace influence {

// Moments are numbered in order of time. A node's actions at one time are one moment.
class RecentActions {
 public:
  RecentActions() = default;
  // Actions up to the end of the model's log are left out.
  RecentActions(Span<Event> actions, const Succession::Settings& settings);

  // The moments strictly before this time, which is all that a forecast may know.
  Span<Event> before(double time) const {
    return {moments_.begin(), std::ranges::lower_bound(moments_, time, {}, &Event::time)};
  }

  struct Trace {
    uint32_t moments = 0;
    double latest = 0;
    Memories memories{};
  };
  // Of a node, among the first `known` moments.
  Trace trace_of(NodeId node, size_t known) const;

  // How far each memory fades over so many moments.
  static Memories fading(double moments, double log_actions);

 private:
  struct Step {
    uint32_t moment;
    Memories memories;  // just after it
  };

  double log_actions_ = 1;
  Vec<Event> moments_;                 // `entry` holds how many moments are no later than this one
  HashMap<NodeId, uint32_t> numbers_;  // of the nodes, in `steps_`
  Lists<Step> steps_;
};

}  // namespace influence
