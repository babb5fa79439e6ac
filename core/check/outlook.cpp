// Contract: see the header. Method: a trigger's kernel is constant on each bin, so what a group of actions has set off
// by some time is a sum over the bins, from prefix sums of the actions' times. The node's share of it changes slowly,
// and is taken as constant on stretches that grow geometrically.
#include "core/check/outlook.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/evidence/timeline.h"
#include "core/model/message.h"

namespace influence {

Outlook::Outlook(const Model& model, const ActionLog& log, const Catalog& catalog, double end)
    : model_(model), background_(model.background), catalog_(catalog), end_(end) {
  if (!background_.is_known()) return;
  bins_ = background_.settings[0].bins;
  for (size_t trigger = 0; trigger < kTriggers; ++trigger)
    kernels_[trigger] = Kernel(bins_, background_.settings[0].masses[trigger]);
  const Lists<Event> events = order_by_item(log);
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    marks_[trigger] = build_lists<Mark>(events.count(), [&](ItemId item, Vec<Mark>& marks) {
      const size_t begin = marks.size();
      for (const Event& event : events[item]) marks.push_back({group_of(trigger, event.node), event.time, 0});
      sort_cancellably(std::span(marks).subspan(begin), [](const Mark& left, const Mark& right) {
        return std::pair(left.group, left.time) < std::pair(right.group, right.time);
      });
      double ages = 0;
      for (Mark& mark : std::span(marks).subspan(begin)) mark.ages = ages += mark.time - events[item][0].time;
    });
  }
}

uint32_t Outlook::group_of(size_t trigger, NodeId node) const {
  return trigger == kCrowd ? 0 : background_.communities[trigger - kCoarseCommunity][node];
}

double Outlook::set_off(const Kernel& kernel, Span<Mark> marks, double launch, double time) const {
  double total = 0;
  const Mark* end = std::ranges::upper_bound(marks.data(), marks.data() + marks.size(), time, {}, &Mark::time);
  while (end != marks.data()) {
    const uint8_t bin = bins_.of(time - end[-1].time);
    if (bin + 1 == kLagBins) return total + static_cast<double>(end - marks.data()) * kernel.total();
    const Mark* first =
        std::ranges::upper_bound(marks.data(), end - 1, time + bins_.tick / 2 - bins_.end(bin), {}, &Mark::time);
    const auto count = static_cast<double>(end - first);
    const double mean_time = first->time + (end[-1].ages - first->ages - (count - 1) * (first->time - launch)) / count;
    const double part = 1 - (bins_.end(bin) - (time - mean_time) - bins_.tick) / bins_.width(bin);
    total += count * kernel.mass({bin, std::clamp(part, 0.0, 1.0)});
    end = first;
  }
  return total;
}

double Outlook::hazard(NodeId node, ItemId item, double time, double known_until, double own_time) const {
  if (!background_.is_known() || time >= end_ || marks_[kCrowd].length(item) == 0) return 0;
  const double launch = marks_[kCrowd][item][0].time;
  const Span<FeatureId> features = catalog_.features[item];
  std::array<Span<Mark>, kTriggers> marks;
  std::array<double, kTriggers> scales{Appeal(background_.popularity_effects, features).value(), 1};
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    const uint32_t group = group_of(trigger, node);
    const Span<Mark> all = std::ranges::equal_range(marks_[trigger][item], group, {}, &Mark::group);
    marks[trigger] = {all.begin(), std::ranges::upper_bound(all, known_until, {}, &Mark::time)};
    if (trigger != kCrowd) scales[trigger] = 1 / background_.community_shares[trigger - kCoarseCommunity][group];
  }
  const auto set_off_by = [&](double until) {
    double total = scales[kLaunch] * kernels_[kLaunch].mass(bins_.cover(until - launch));
    for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
      const double own = own_time <= until ? kernels_[trigger].mass(bins_.cover(until - own_time)) : 0;
      total += scales[trigger] * (set_off(kernels_[trigger], marks[trigger], launch, until) - own);
    }
    return total;
  };

  const Calendar calendar{background_.period_starts};
  const double periods = calendar.periods();
  const double all = set_off_by(end_);
  double before = set_off_by(time);
  const double negligible = 0.02 * (all - before);
  double total = 0;
  double position = calendar.position(time);
  for (double length = 1; before < all; length = std::min(2 * length, periods / 8 + 1)) {
    const double next = std::min(position + length, periods);
    double after = next == periods || calendar.time_at(next) >= end_ ? all : set_off_by(calendar.time_at(next));
    if (all - after <= negligible) after = all;
    const double middle = (position + next) / 2;
    total += (after - before) * background_.stays[node].chance_at(middle) /
             background_.present_activity[static_cast<size_t>(std::min(middle, periods - 1))];
    before = after;
    position = next;
  }
  const Span<FeatureId> interests = model_.interests[node];
  return std::max(total, 0.0) * background_.activity[node] *
         mean_affinity(background_.affinities, features,
                       [&](FeatureId feature) { return std::ranges::binary_search(interests, feature); });
}

double Outlook::hazard_in_hindsight(NodeId node, ItemId item, double time, double own_time) const {
  return hazard(node, item, time, kNever, own_time);
}

// The actions that are set off set off more. Two generations are counted, each with half of the time that is left.
double Outlook::hazard_ahead(NodeId node, ItemId item, double time) const {
  double offspring = 0;
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger)
    offspring += kernels_[trigger].mass(bins_.cover(std::max(end_ - time, 0.0) / 2));
  offspring = std::min(offspring, 1.0);
  return hazard(node, item, time, time, kNever) * (1 + offspring + offspring * offspring);
}

double Outlook::weight_factor(NodeId source, NodeId target, double time) const {
  if (!background_.is_known()) return 1;
  const Stay& stay = background_.stays[target];
  const Calendar calendar{background_.period_starts};
  const double presence = time >= calendar.starts.back() ? stay.is_there : stay.chance_at(calendar.position(time));
  return presence / Background::staying_factor(background_.stays[source], stay, background_.settings[0].usual_presence);
}

double Outlook::arriving_share(double from, double to) const {
  if (!background_.is_known()) return 1;
  const auto by = [&](double lag) { return lag == kNever ? 1 : model_.delays.chance_within(lag + bins_.tick / 2); };
  return std::max(by(to) - by(from), 0.0);
}

}  // namespace influence
