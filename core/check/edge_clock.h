// What the time of a logged action does to its edges' weights: who is there then, and how much arrives soon enough.
#pragma once

#include "core/model/model.h"

namespace influence {

// The model must outlive this. Without a background it was not fitted to times, and its weights stay whole.
class EdgeClock {
 public:
  explicit EdgeClock(const Model& model)
      : background_(model.background),
        delays_(model.delays),
        bins_(background_.is_known() ? background_.settings[0].bins : LagBins()) {}

  // An edge's weight for an action of its source at this time. The model's `weight` is that at the end of its own log,
  // when the source or the target may have left.
  double logged_weight(double weight, NodeId source, NodeId target, double time) const {
    if (background_.is_known()) weight *= presence(target, position(time)) * factor_if_there(source, target);
    return std::min(1.0, weight);
  }

  // The share of an edge's influence that arrives after `from` and by `to`, in time since the source's action. With
  // `from` = 0 it leaves out what arrives so soon that the log would show the same time.
  double arriving_share(double from, double to) const {
    if (!background_.is_known()) return 1;
    const auto by = [&](double lag) { return delays_.chance_within(lag + bins_.tick / 2); };
    return std::max(by(to) - by(from), 0.0);
  }

  // The longest lag that the model cannot tell from a tie, since they share its first bin.
  double unresolved_lag() const { return bins_.first_width - bins_.tick; }

  // The rest needs a background.

  bool is_after_calendar(double time) const { return time >= background_.period_starts.back(); }
  // In the model's calendar, or kNever after it.
  double position(double time) const {
    return is_after_calendar(time) ? kNever : Calendar{background_.period_starts}.position(time);
  }
  // The chance that the node is there at a position.
  double presence(NodeId node, double position) const {
    return position == kNever ? background_.stays[node].is_there : background_.stays[node].chance_at(position);
  }
  // What multiplies the model's weight once both ends are known to be there.
  double factor_if_there(NodeId source, NodeId target) const {
    return 1 / Background::staying_factor(background_.stays[source], background_.stays[target],
                                          background_.settings[0].usual_presence);
  }

 private:
  const Background& background_;
  const Delays& delays_;
  LagBins bins_;
};

}  // namespace influence
