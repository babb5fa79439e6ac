// Contract: see the header. Method: a trigger's kernel is constant on each bin, so what a group of actions has set off
// by some time is a sum over the bins, from prefix sums of the actions' times. The node's share of it changes slowly,
// and is averaged over a few stretches of the calendar, weighted by what the item sets off in each among everybody.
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
      for (const Event& event : events[item]) marks.push_back({group_of(trigger, event.node), event.time, 0, 0});
      sort_cancellably(std::span(marks).subspan(begin), [](const Mark& left, const Mark& right) {
        return std::pair(left.group, left.time) < std::pair(right.group, right.time);
      });
      Mark last{};
      for (Mark& mark : std::span(marks).subspan(begin)) {
        if (mark.group != last.group) last = {};
        mark.ages = last.ages + (mark.time - events[item][0].time);
        mark.by_the_end = last.by_the_end + kernels_[trigger].mass(bins_.cover(end_ - mark.time));
        last = mark;
      }
    });
  }
  ByBin masses{};
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger)
    std::ranges::transform(masses, kernels_[trigger].masses(), masses.begin(), std::plus());
  any_kernel_ = Kernel(bins_, masses);
  const Calendar calendar{background_.period_starts};
  courses_.resize(events.count());
  for_each_key(events.count(), [&](ItemId item) {
    if (events.length(item) == 0) return;
    Course& course = courses_[item];
    course.popularity = static_cast<float>(Appeal(background_.popularity_effects, catalog.features[item]).value());
    for (size_t stretch = 0; stretch < kStretches; ++stretch) {
      const double until = stretch + 1 == kStretches
                               ? end_
                               : calendar.time_at(static_cast<double>((stretch + 1) * calendar.periods()) / kStretches);
      course.set_off[stretch] = static_cast<float>(set_off_by_all(item, std::min(until, end_)));
    }
  });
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

double Outlook::set_off_by_all(ItemId item, double time) const {
  const double launch = marks_[kCrowd][item][0].time;
  if (time < launch) return 0;
  return courses_[item].popularity * kernels_[kLaunch].mass(bins_.cover(time - launch)) +
         set_off(any_kernel_, marks_[kCrowd][item], launch, time);
}

double Outlook::mean_share(NodeId node, ItemId item, double time, bool looks_ahead) const {
  const Calendar calendar{background_.period_starts};
  const double periods = calendar.periods();
  const Stay& stay = background_.stays[node];
  const auto share_at = [&](double position) {
    return stay.chance_at(position) /
           background_.present_activity[static_cast<size_t>(std::min(position, periods - 1))];
  };
  const double position = calendar.position(time);
  const auto current = static_cast<size_t>(position / periods * kStretches);
  const auto& totals = courses_[item].set_off;
  if (!looks_ahead || current + 1 >= kStretches || totals[current] == totals.back()) return share_at(position);
  const double soon = std::max(totals[current] - set_off_by_all(item, time), 0.0);
  double sum = soon * share_at(position);
  for (size_t stretch = current + 1; stretch < kStretches; ++stretch) {
    sum +=
        (totals[stretch] - totals[stretch - 1]) * share_at((static_cast<double>(stretch) + 0.5) * periods / kStretches);
  }
  return sum / (soon + totals.back() - totals[current]);
}

double Outlook::hazard(NodeId node, ItemId item, double time, double known_until, double own_time) const {
  if (!background_.is_known() || time >= end_ || marks_[kCrowd].length(item) == 0) return 0;
  const auto still_to_come = [&](size_t trigger, double since) {
    return kernels_[trigger].mass(bins_.cover(end_ - since)) -
           (since <= time ? kernels_[trigger].mass(bins_.cover(time - since)) : 0);
  };
  const double launch = marks_[kCrowd][item][0].time;
  double total = courses_[item].popularity * still_to_come(kLaunch, launch);
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    const uint32_t group = group_of(trigger, node);
    Span<Mark> marks = marks_[trigger][item];
    if (trigger != kCrowd)
      marks = {std::ranges::lower_bound(marks, group, {}, &Mark::group),
               std::ranges::upper_bound(marks, group, {}, &Mark::group)};
    if (known_until < end_) marks = {marks.begin(), std::ranges::upper_bound(marks, known_until, {}, &Mark::time)};
    if (marks.empty()) continue;
    const double own = own_time <= end_ ? still_to_come(trigger, own_time) : 0;
    total += (marks.back().by_the_end - set_off(kernels_[trigger], marks, launch, time) - own) /
             (trigger == kCrowd ? 1 : background_.community_shares[trigger - kCoarseCommunity][group]);
  }
  const Span<FeatureId> interests = model_.interests[node];
  const double affinity = mean_affinity(background_.affinities, catalog_.features[item], [&](FeatureId feature) {
    return std::ranges::binary_search(interests, feature);
  });
  return std::max(total, 0.0) * background_.activity[node] * affinity *
         mean_share(node, item, time, known_until > time);
}

double Outlook::hazard_in_hindsight(NodeId node, ItemId item, double time, double own_time) const {
  if (!background_.is_known() || marks_[kCrowd].length(item) == 0) return 0;
  // The others' actions show how much more popular the item is than the kernels expect.
  const Background::Settings& settings = background_.settings[0];
  const bool has_acted = own_time <= end_;
  const double seen = settings.share * std::max(marks_[kCrowd].length(item) - (has_acted ? 2.0 : 1.0), 0.0);
  const double expected =
      courses_[item].set_off.back() - (has_acted ? any_kernel_.mass(bins_.cover(end_ - own_time)) : 0);
  return hazard(node, item, time, kNever, own_time) * (settings.popularity_shape + seen) /
         (settings.popularity_shape + std::max(expected, 0.0));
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
