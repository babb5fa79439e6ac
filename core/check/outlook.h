// What a model expects of a node on a logged item, besides its edges' weights: the background, and who is there when.
#pragma once

#include "core/evidence/action_log.h"
#include "core/evidence/catalog.h"
#include "core/model/model.h"

namespace influence {

// Safe to read from any thread. For a model without a background, hazards are 0 and factors are 1.
class Outlook {
 public:
  // The log is in the model's numbers, and ends at `end`. The arguments must outlive this.
  Outlook(const Model& model, const ActionLog& log, const Catalog& catalog, double end);

  // The background's hazard of the node acting on the item, from just after `time` to the end, given the actions of all
  // the others. `time` is not before the item's first action. `own_time` is that of the node's, or kNever. The chance
  // of that is 1 - exp(-hazard).
  double hazard_in_hindsight(NodeId node, ItemId item, double time, double own_time) const;

  // The same, given only the actions up to `time`. The node has not acted by then.
  double hazard_ahead(NodeId node, ItemId item, double time) const;

  // What multiplies a weight for an action of its source at this time. The model's weights are those at the end of its
  // own log, when the source or the target may have left.
  double weight_factor(NodeId source, NodeId target, double time) const;

  // The share of an edge's influence that arrives after `from` and by `to`, in time since the source's action. With
  // `from` = 0 it leaves out what arrives so soon that the log would show the same time.
  double arriving_share(double from, double to) const;

 private:
  struct Mark {
    uint32_t group;
    double time;
    double ages;        // the sum of the item's ages at the group's marks up to this one
    double by_the_end;  // and of what they set off in the whole log
  };

  static constexpr size_t kStretches = 16;
  struct Course {
    float popularity;
    std::array<float, kStretches> set_off;  // by the end of each stretch
  };

  uint32_t group_of(size_t trigger, NodeId node) const;
  // How many actions those of one group have set off by this time.
  double set_off(const Kernel& kernel, Span<Mark> marks, double launch, double time) const;
  double set_off_by_all(ItemId item, double time) const;
  // For each unit of its activity, the node's share of what the item sets off from this time on.
  double mean_share(NodeId node, ItemId item, double time, bool looks_ahead) const;
  double hazard(NodeId node, ItemId item, double time, double known_until, double own_time) const;

  const Model& model_;
  const Background& background_;
  const Catalog& catalog_;
  double end_;
  LagBins bins_;
  std::array<Kernel, kTriggers> kernels_;
  Kernel any_kernel_;                         // the sum of those that actions trigger
  Vec<Course> courses_;                       // by item
  std::array<Lists<Mark>, kTriggers> marks_;  // by item: its actions by group and time
};

}  // namespace influence
