// What a model expects of a node on a logged item, besides its edges' weights: the background, and who is there when.
#pragma once

#include "core/check/turnover.h"
#include "core/evidence/action_log.h"
#include "core/evidence/catalog.h"
#include "core/model/model.h"

namespace influence {

// Safe to read from any thread. For a model without a background, hazards are 0 and factors are 1.
class Outlook {
 public:
  // The log is in the model's numbers, and ends at `end`. Actors beyond the model's nodes count for the crowd
  // alone, and cannot be asked about. The arguments must outlive this.
  Outlook(const Model& model, const ActionLog& log, const Catalog& catalog, double end);

  // The background's hazard of the node acting on the item, from just after `time` to the end, given the actions of all
  // the others. `time` is not before the item's first action. `own_time` is that of the node's, or kNever. The chance
  // of that is 1 - exp(-hazard).
  double hazard_in_hindsight(NodeId node, ItemId item, double time, double own_time) const;

  // The same, given only the actions up to `time`. The node has not acted by then.
  double hazard_ahead(NodeId node, ItemId item, double time) const;

  // The background's rates at the node's own action, given that it was there, for each width of the first bin. The
  // others' actions up to that time count, and so do ties.
  struct Rates {
    double launch, others;
  };
  Rates rates_of_action(NodeId node, ItemId item, double time) const;
  // How many actions the launch should set off by the end, at the popularity that the item's features suggest.
  double set_off_by_launch(ItemId item) const;

  // What multiplies a weight for an action of its source at this time. The model's weights are those at the end of its
  // own log, when the source or the target may have left.
  double weight_factor(NodeId source, NodeId target, double time) const;
  double weight_factor_if_there(NodeId source, NodeId target) const;

  // The share of an edge's influence that arrives after `from` and by `to`, in time since the source's action. With
  // `from` = 0 it leaves out what arrives so soon that the log would show the same time.
  double arriving_share(double from, double to) const;

  // The longest lag that the model cannot tell from a tie, since they share its first bin.
  double unresolved_lag() const { return bins_.first_width - bins_.tick; }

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
  Span<Mark> marks_around(size_t trigger, NodeId node, ItemId item) const;
  Shares shares_of(NodeId node, double among_everybody) const;
  // Of what an action sets off within this time.
  double mean_lag(double longest) const;
  // The node's activity, as it leans towards the item.
  double activity_on(NodeId node, ItemId item) const;
  // Calls visit(bin, marks) for the marks up to this time, by their lag.
  template <class Visit>
  void for_each_bin(Span<Mark> marks, double time, const Visit& visit) const;
  // How many actions those of one group have set off by this time.
  double set_off(const Kernel& kernel, Span<Mark> marks, double launch, double time) const;
  double set_off_by_all(ItemId item, double time) const;
  // For each unit of its activity, the node's share of what the item sets off from this time on.
  double mean_share(NodeId node, ItemId item, double time, bool looks_ahead) const;
  // How much more popular an item is than the kernels expect, by its actors after the first.
  double own_popularity(double later_actors, double expected) const;
  double hazard(NodeId node, ItemId item, double time, double known_until, double own_time) const;

  const Model& model_;
  const Background& background_;
  const Catalog& catalog_;
  double end_;
  const Turnover* turnover_ = nullptr;
  LagBins bins_;
  std::array<Kernel, kTriggers> kernels_;
  Kernel any_kernel_;                            // the sum of those that actions trigger
  Vec<Course> courses_;                          // by item
  std::array<Lists<Mark>, kTriggers> marks_;     // by item: its actions by group and time
  std::array<Vec<uint32_t>, kTriggers> groups_;  // of the marks in communities, packed for searching
};

}  // namespace influence
