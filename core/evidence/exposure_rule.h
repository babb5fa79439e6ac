// Who exposes whom to an item, and who gets the credit.
//
// A node is exposed by each in-neighbour whose first action on the item came strictly before its own, which may be
// never. If the node acted, those of them that last acted on the item less than `max_delay` before are its parents, and
// the action is an adoption.
#pragma once

#include "core/evidence/action_log.h"
#include "core/model/delays.h"

namespace influence {

inline constexpr double kNoMaxDelay = kNever;

// What an in-neighbour is to a node, on one item.
enum class Precedence : uint8_t { kParent, kOnlyEarlier, kNotEarlier };

class ExposureRule {
 public:
  ExposureRule(const ActionLog& log, double max_delay) : log_(log), max_delay_(max_delay) {}

  // `first` is the in-neighbour's first action on the item. `own_time` is that of the node's, or kNever.
  static bool is_earlier(const Action& first, double own_time) { return first.time < own_time; }

  Precedence precedence(NodeId source, const Action& first, double own_time) const {
    if (!is_earlier(first, own_time)) return Precedence::kNotEarlier;
    if (own_time == kNever) return Precedence::kOnlyEarlier;
    const bool is_recent = !has_max_delay() || own_time - first.time < max_delay_ ||
                           own_time - log_.latest_before(source, first, own_time) < max_delay_;
    return is_recent ? Precedence::kParent : Precedence::kOnlyEarlier;
  }

  // Without one, every in-neighbour that is earlier than an action is its parent.
  bool has_max_delay() const { return max_delay_ != kNoMaxDelay; }

 private:
  const ActionLog& log_;
  double max_delay_;
};

}  // namespace influence
